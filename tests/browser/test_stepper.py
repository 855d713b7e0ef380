import re
import sys
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import cnviz
from cnviz.methods import METHODS
from tests.browser.driver import go, served, settle, slider, upload, visit
from tests.helpers import RULES_TEXT, SAMPLE, SLIVER, slf

LESSON = "/build?files=lessons&utterance=5-levels"
"""Decisions: pay, bill; step 1, bill; step 2, invoice; step 4, the (a split) and my. Then epsilon and pruning."""
POWERS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def at(page, position):
    expect(page.locator(".board")).to_have_attribute("data-position", str(position))


def press(page, name):
    page.get_by_role("button", name=name).click()


def menu(page, name):
    page.locator(".menu:not([open]) summary", has_text=name).click()
    return page


def stage(page, name):
    page.locator(".stages").get_by_text(name).click()


def test_stepping_by_button_and_key_and_exactly_back(page, url):
    visit(page, url + LESSON)
    at(page, 2)
    before = page.locator(".port svg").inner_html()
    press(page, "Next arc")
    expect(page.locator(".headline")).to_have_text("“bill” joins the class of “bill”, the same word.")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".headline")).to_contain_text("both mean Bill")
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator(".headline")).to_contain_text("“the” opens a new class")
    expect(page.locator(".details")).to_contain_text("the → bill")
    expect(page.locator(".details .overlap")).to_have_text("✗ “bill” 200 ms")
    expect(page.locator(".algorithm .now")).to_contain_text("If not, it opens a new class")
    expect(page.locator(".window")).to_have_count(1)
    menu(page, "Pace").get_by_label("Move by").select_option("stage")
    press(page, "Next stage")
    at(page, 6)
    for _ in range(3):
        press(page, "Back")
    at(page, 2)
    assert page.locator(".port svg").inner_html() == before
    expect(page.locator(".headline")).to_contain_text("Press Next stage to go on.")


def test_keys_step_after_a_choice_of_method(page, url):
    visit(page, url + LESSON).get_by_role("combobox", name="Method").click()
    page.get_by_role("option", name="Arcs in time order").click()
    expect(page.locator(".stages")).to_contain_text("All arcs")
    settle(page).keyboard.press("ArrowRight")
    at(page, 3)
    assert "method=pivot" in settle(page).url


def test_play_pause_and_scrub(page, url):
    visit(page, url + LESSON)
    menu(page, "Pace").get_by_label("Speed").select_option("30")
    press(page, "Play")
    expect(page.locator(".pace summary")).to_have_text("Pace: very fast")
    at(page, 8)
    expect(page.locator(".play")).to_contain_text("Play")
    page.get_by_label("Position in the construction").fill("4000")
    at(page, 4)
    menu(page, "Pace").get_by_label("Speed").select_option("0.4")
    press(page, "Play")
    press(page, "Pause")
    expect(page.locator(".play")).to_contain_text("Play")
    at(page, 5)


def test_clicks_reach_the_decision(page, url):
    visit(page, url + LESSON + "&step=8")
    page.locator("[data-entry]", has_text="invoice").hover()
    expect(page.locator(".arc.lit")).to_contain_text("invoice")
    page.locator("[data-entry]", has_text="invoice").click()
    at(page, 4)
    page.locator("[data-arc] text", has_text="my").click()
    at(page, 6)
    page.locator(".class", has_text="the").click(position={"x": 1, "y": 30})  # its edge: words fill the rest
    at(page, 5)
    go(page, "Lattice").locator("[data-arc] text", has_text="invoice").click()
    at(page, 4)


def test_a_link_reopens_the_view_and_pages_keep_it(page, visitor, url):
    visit(page, url + "/build?utterance=fr-c3-13&method=pivot&threshold=0.3&prune_ratio=5")
    page.keyboard.press("PageDown")
    page.wait_for_url(re.compile("step="))
    position = page.locator(".board").get_attribute("data-position")
    other = visit(visitor(), page.url)
    at(other, position)
    assert other.locator(".port svg").inner_html() == page.locator(".port svg").inner_html()
    expect(slider(go(page, "Consensus"), "Confidence threshold")).to_have_attribute("aria-valuetext", "0.30")
    at(go(page, "Build"), position)


@pytest.mark.parametrize("method", METHODS)
def test_the_board_after_the_last_decision_is_the_librarys_network(page, url, method):
    visit(page, f"{url}/build?utterance=fr-c3-17&method={method}")
    menu(page, "Pace")
    if method != "mbr":  # which steps by iteration, so has no floor
        page.get_by_label("Skip").select_option("0.1")
    page.get_by_label("Speed").select_option("30")
    press(page, "Play")
    expect(page.locator(".where")).to_have_text("Pruning")
    with page.expect_download() as download:
        press(menu(page, "Zoom"), "Download as SVG")
    titles = [
        title.text for title in ElementTree.parse(download.value.path()).iter("{http://www.w3.org/2000/svg}title")
    ]
    lattice = cnviz.read_lattice(SAMPLE / "lattices" / "fr-c3-17.slf.gz")
    analysis = cnviz.analyse(lattice, cnviz.load_rules(SAMPLE / "rules.yaml"), cnviz.Settings(method))
    for title, group in zip([t for t in titles if t.startswith("Class")], analysis.network.classes(), strict=True):
        drawn = {
            word: float(p)
            for word, p in re.findall(r"[:,] (\S+) (\d[\d.e-]*\d)", title.translate(POWERS).replace("·10", "e"))
        }
        expected = {word.word: word.posterior for word in group.words} | {"ε": group.epsilon}
        assert len(drawn) == min(len(group.words), 6) + 1
        assert drawn == pytest.approx({word: expected[word] for word in drawn}, abs=6e-4)
        assert ("Pruned" in title) == (group not in analysis.classes)
    masses = page.locator(".board").evaluate("root => Array.from(root.board.scene.state.mass)")
    assert sorted(masses) == pytest.approx(sorted(analysis.network.posterior), abs=1e-6)


def test_zoom_and_pan_survive_a_rerun(page, url):
    visit(page, url + "/consensus")
    press(menu(page, "Zoom"), "Zoom in")
    page.wait_for_url(re.compile(r"zoom=1\.5"))
    view = settle(page).locator(".port svg").get_attribute("viewBox")
    slider(page, "Confidence threshold").press("ArrowRight")
    page.wait_for_url(re.compile("threshold=0.01"))
    assert settle(page).locator(".port svg").get_attribute("viewBox") == view
    assert not view.startswith("0 ")


def test_a_finished_network_has_no_construction(page, url):
    upload(visit(page, url + "/build"), ("n.mesh", "numaligns 1\nalign 0 a 0.6 b 0.4\n"))
    expect(page.get_by_text("no construction to show")).to_be_visible()
    expect(go(page, "Consensus").locator(".class")).to_have_count(1)


def test_results_follow_a_slider_while_it_is_dragged(page, url):
    visit(page, url + "/consensus")
    box = page.locator("[class*=st-key-threshold-widget] [data-orientation]").first.bounding_box()
    thumb = slider(page, "Confidence threshold").bounding_box()
    page.mouse.move(thumb["x"], thumb["y"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.8 * box["width"], thumb["y"], steps=4)
    expect(page.locator(".cn-outcome")).to_contain_text("rejected")
    expect(page.locator(".cn-band.cn-current")).to_have_text("rejected")
    expect(page.locator(".port [text-decoration=line-through]")).to_have_text(["de", "l'abonnement"])
    assert "threshold" not in page.url
    page.mouse.up()
    page.wait_for_url(re.compile(r"threshold=0\.[78]"))
    expect(settle(page).locator(".cn-strip .cn-struck")).to_have_text(["de", "l'abonnement"])


def test_a_sliver_join_shows_its_conflict_and_overlaps(page, url):
    upload(visit(page, url + "/build"), ("sliver.slf", slf(*SLIVER)), ("rules.yaml", RULES_TEXT))
    stage(page, "Step 4")
    expect(page.locator(".headline")).to_contain_text("“um” joins the sliver")
    expect(page.locator(".details")).to_contain_text("the → um")
    expect(page.locator(".details .overlap")).to_have_text(["✗ “uh” 495 ms", "✓ “bill” 5 ms"])
    expect(page.locator(".algorithm .now")).to_contain_text("joins a sliver")


NEW_METHOD = """
import sys
from streamlit.web.cli import main
from cnviz.locations import APP_ROOT
from cnviz.methods import METHODS
from cnviz.methods.method import Method, Style
from cnviz.network.steps import Admits, Step

steps = Step("Fillers", "<Fillers> go first.", Admits.EMPTY_WORDS), Step("Kin", "Then synonyms.", Admits.SYNONYMS)
METHODS["mine"] = Method("mine", "Mine", "Back to front", Style("#000000"), True, steps)
main(["run", str(APP_ROOT / "app.py"), *sys.argv[1:]])
"""


def test_a_new_method_is_explained_in_its_own_words(page, tmp_path):
    with served(tmp_path, command=(sys.executable, "-c", NEW_METHOD), port_option="--server.port") as server:
        visit(page, server.url + LESSON + "&method=mine")
        lines = ["Pivot.", "Fillers. <Fillers> go first.", "it joins", "If not", "Kin. Then synonyms.", "it waits"]
        expect(page.locator(".algorithm li")).to_contain_text([*lines, "Epsilon.", "Pruning."])
        press(page, "Next arc")
        expect(page.locator(".algorithm .within")).to_contain_text("Fillers.")
        expect(page.locator(".headline")).to_contain_text("which it overlaps most")
        stage(page, "Kin")
        expect(page.locator(".algorithm .within")).to_contain_text("Kin.")
