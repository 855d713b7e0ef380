"""The steppers of the textbook methods, the offline page and the slides."""

import io
import zipfile
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

import cnviz
from cnviz.locations import LESSONS
from cnviz.methods import METHODS
from tests.browser.driver import go, settle, visit
from tests.browser.test_stepper import at, menu, stage
from tests.helpers import slf

LEVELS = "/build?files=lessons&utterance=5-levels&method="
"""pay, then: bill (.40, 0.40-1.00 s), or the bill (.35), or my invoice (.25), whose second words start at 0.60 s."""


@pytest.fixture
def offline(browser, tmp_path):
    """Opens a page's text from a file, with the network off."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("request", lambda request: request.url.startswith(("file:", "blob:", "data:")) or faults.append(request))

    def opened(text):
        (tmp_path / "page.html").write_text(text, "utf-8")
        page = context.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        expect(page.locator(".arc").first).to_be_attached()
        return page

    yield opened
    context.close()
    assert not faults


def exported(path, method):
    return cnviz.export(cnviz.analyse(cnviz.read_lattice(path), None, cnviz.Settings(method)), "html")


def saved(page, button):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=button).click()
    return waiting.value.path().read_bytes()


def slides(page, *choices):
    menu(page, "Zoom").get_by_role("button", name="Download slides").click()
    for choice in choices:
        page.get_by_role("radio", name=choice).check()
    archive = zipfile.ZipFile(io.BytesIO(saved(page, "Download zip")))
    assert archive.testzip() is None
    return archive


def test_clustering_says_why_each_pair_merges(page, url):
    visit(page, url + LEVELS + "clustering")
    expect(page.locator(".cluster")).to_have_count(6)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".headline")).to_contain_text("Two clusters of “bill” merge")
    expect(page.locator(".details")).to_contain_text("overlap 0.400 × posteriors 0.400 × 0.350 = 0.056")  # .4/(.6+.4)
    expect(page.locator(".cluster")).to_have_count(5)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".headline")).to_contain_text("“bill” and “invoice” merge as rivals")
    expect(page.locator(".details dd").last).to_be_in_viewport(ratio=1)
    page.wait_for_url("**step=2**")
    page.reload()
    expect(settle(page).locator(".cluster.merged")).to_contain_text("invoice")
    page.keyboard.press("End")
    expect(page.locator(".class")).to_have_count(3)


def test_mbr_shows_the_expected_errors_fall(page, url):
    """pay bell .40, play bill .35, say bill .25: "pay bell" expects 2 x .6 errors, and "pay bill" .4 + .6."""
    visit(page, url + "/build?files=lessons&utterance=1-posteriors&method=mbr")
    expect(page.locator(".pill")).to_have_text(["pay", "bell"])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".headline")).to_contain_text("“bill” replaces “bell”")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".pill")).to_have_text(["pay", "bill"])
    expect(page.locator(".errors")).to_have_text("1.200 → 1.000")


@pytest.mark.parametrize(
    ("method", "by_class", "by_arc"),
    [("clustering", "Two clusters of “bill”", "“the” and “my”"), ("mbr", "it is the consensus", "Against all")],
)
def test_a_class_and_an_arc_lead_to_the_stepper(page, url, method, by_class, by_arc):
    go(visit(page, url + LEVELS + method), "Consensus").locator(".class", has_text="invoice").click()
    settle(page).get_by_role("button", name="Watch it being built").click()
    expect(page.locator(".headline")).to_contain_text(by_class)
    go(settle(page), "Lattice").locator(".arc text", has_text="my").click()
    expect(page.locator(".headline")).to_contain_text(by_arc)


@pytest.mark.parametrize("method", METHODS)
def test_the_downloaded_page_steps_as_the_app_does(page, url, offline, method):
    visit(page, url + LEVELS + method + "&favour=5").keyboard.press("ArrowRight")
    away = offline(saved(menu(page, "Zoom"), "offline page").decode())
    at(away, page.locator(".board").get_attribute("data-position"))
    for key in "ArrowRight", "PageDown", "End", "ArrowLeft":
        page.keyboard.press(key)
        away.keyboard.press(key)
        for part in ".headline", ".details":
            assert away.locator(part).text_content() == page.locator(part).text_content()
    away.keyboard.press("End")
    expect(away.locator(".details")).to_contain_text("Favour 5×")
    position = away.locator(".board").get_attribute("data-position")
    away.wait_for_url(f"**#step={position}")
    away.reload()
    expect(away.locator(".board")).to_have_attribute("data-position", position)


@pytest.mark.parametrize("method", ["pivot", "clustering", "mbr"])
def test_words_stay_text_in_the_page_and_its_slides(offline, tmp_path, method):
    word, path = "</script><u>{x}&amp;", tmp_path / "<u>odd.slf"
    path.write_text((LESSONS / "1-posteriors.slf").read_text().replace("bill", word))
    page = offline(exported(path, method))
    page.keyboard.press("End")
    expect(page.locator(".so-far").first).to_contain_text(word)
    expect(page.locator("u")).to_have_count(0)
    archive = slides(page, "SVG")
    assert word in "".join(ElementTree.fromstring(archive.read(archive.namelist()[-2])).itertext())


def test_marked_moments_become_numbered_captioned_pictures(page, url):
    visit(page, url + LEVELS + "clustering")
    for key in "ArrowRight", "ArrowRight", "M", "ArrowLeft", "m", "ArrowLeft", "m", "m":
        page.keyboard.press(key)
    archive = slides(page)
    assert archive.namelist() == ["001.png", "002.png", "captions.txt"]
    first, second = archive.read("captions.txt").decode().splitlines()
    assert "Two clusters of “bill”" in first
    assert "merge as rivals" in second
    pictures = [Image.open(archive.open(name)) for name in archive.namelist()[:2]]
    assert pictures[0].size == pictures[1].size
    assert pictures[0].tobytes() != pictures[1].tobytes()
    expect(page.locator(".board")).to_have_attribute("data-position", "0")


def test_a_slide_of_the_posteriors_holds_its_sum(offline, tmp_path):
    arcs = [(0, 1, "pay", 0.3), (0, 1, "say", 0.1), (1, 2, "bill", 0.5)]
    (tmp_path / "x.slf").write_text(slf([0, 0.4, 1], arcs))
    page = offline(exported(tmp_path / "x.slf", "pivot"))
    stage(page, "Posteriors")
    for key in "PageDown", "m":
        page.keyboard.press(key)
    lines = ElementTree.fromstring(slides(page, "SVG").read("001.svg")).itertext()
    assert "0.4 × 0.5 (“bill”) = 0.2 (forward weight)" in " ".join(lines)


def test_a_finished_network_shows_its_classes(offline, tmp_path):
    (tmp_path / "x.mesh").write_text("name x\nnumaligns 1\nposterior 1\nalign 0 yes 0.7 no 0.3\n")
    page = offline(exported(tmp_path / "x.mesh", "pivot"))
    expect(page.locator("header")).to_contain_text("finished network")
    expect(page.locator(".class")).to_contain_text("yes")


@pytest.mark.parametrize("method", ["clustering", "mbr"])
@pytest.mark.parametrize(("word", "classes"), [("yes", 1), ("!NULL", 0)])
def test_a_lattice_with_nothing_to_decide(offline, tmp_path, method, word, classes):
    (tmp_path / "x.slf").write_text(f"VERSION=1.0\nN=2 L=1\nI=0 t=0\nI=1 t=1\nJ=0 S=0 E=1 W={word} a=-1\n")
    page = offline(exported(tmp_path / "x.slf", method))
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".class")).to_have_count(classes)
