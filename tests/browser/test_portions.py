"""A lattice that is sent in portions behaves as it does in the offline page, which holds it whole."""

import json
import sys

import pytest
from playwright.sync_api import expect

import cnviz
from cnviz.locations import LAUNCH
from tests.browser.driver import go, served, settle, visit
from tests.browser.test_stepper import at, menu, press
from tests.browser.test_taking_away import offline, slides  # noqa: F401
from tests.helpers import RULES, RULES_TEXT, random_lattice, read, slf

SMALL_PORTIONS = """
import sys
from streamlit.web.cli import main
from cnviz.locations import APP_ROOT
from cnviz.stepper import portions

portions.WHOLE_ARCS, portions.MARGIN_ARCS, portions.MARGIN_POSITIONS = 0, 1, 8
main(["run", str(APP_ROOT / "app.py"), *sys.argv[1:]])
"""
SHOWN = """(root) => {
  const said = [".where", ".headline", ".details"].map((part) => root.querySelector(part).textContent);
  const classes = root.querySelectorAll(".class:has([stroke='#e08a00']) title, .merged title");
  return [...said, ...Array.from(classes, (title) => title.textContent).slice(0, 3)]; // the two differ in width
}"""


def in_a_row(seeds):
    times, arcs = [0], []
    for own_times, own_arcs in filter(all, map(random_lattice, seeds)):  # those that have times
        arcs += [(len(times) - 1 + source, len(times) - 1 + target, *rest) for source, target, *rest in own_arcs]
        times += [round(times[-1] + time, 3) for time in own_times[1:]]
    return slf(times, arcs)


LONG = in_a_row(range(60))


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    (folder / "x.slf").write_text(LONG)
    (folder / "rules.yaml").write_text(RULES_TEXT)
    options = {"command": (sys.executable, "-c", SMALL_PORTIONS), "port_option": "--server.port"}
    with served(tmp_path_factory.mktemp("data"), env={LAUNCH: json.dumps({"paths": [str(folder)]})}, **options) as app:
        yield app.url


def analysed(method="multilevel"):
    return cnviz.analyse(read(LONG), RULES, cnviz.Settings(method))


def arrived(page):
    expect(page.locator(".frame")).to_have_attribute("aria-busy", "false")
    return page


def assert_alike(page, whole):
    at(page, whole.locator(".board").get_attribute("data-position"))
    assert arrived(page).locator(".board").evaluate(SHOWN) == whole.locator(".board").evaluate(SHOWN)


@pytest.mark.parametrize("method", ["multilevel", "clustering", "mbr"])
def test_keys_lead_to_the_same_moments_however_fast_they_come(page, url, offline, method):  # noqa: F811
    analysis = analysed(method)
    whole = offline(cnviz.export(analysis, "html"))
    visit(page, f"{url}/build?method={method}")
    sent = page.locator(".board").evaluate("root => root.board.data.drawnArc.length")
    assert sent < whole.locator(".board").evaluate("root => root.board.data.drawnArc.length") / 2
    runs = [["ArrowRight"] * 12, ["Shift+ArrowRight"] * 4, ["]", "ArrowLeft"], ["End"], ["["] * 2, ["ArrowLeft"] * 10]
    for keys in [*runs, ["Shift+ArrowLeft"] * 3, ["Home"], ["]"] * 3, ["]"]]:
        for one in page, whole:
            for key in keys:
                one.keyboard.press(key)
        assert_alike(page, whole)


def test_a_link_play_and_slides_reach_other_portions(page, url, offline):  # noqa: F811
    whole = offline(cnviz.export(analysed(), "html"))
    step = analysed().trace.stage_ends["Epsilon"] - 40
    whole.goto(f"{whole.url}#step={step}")
    at(whole, step)
    assert_alike(visit(page, f"{url}/build?step={step}"), whole)
    assert slides(page, "SVG").read("captions.txt") == slides(whole, "SVG").read("captions.txt")
    for one in page, whole:
        menu(one, "Pace").get_by_label("Speed").select_option("30")
        press(one, "Play")
        expect(one.locator(".where")).to_have_text("Pruning")
    assert_alike(page, whole)


def test_panning_brings_the_far_end_and_its_clicks_lead_on(page, url):
    def pan_to_the_end():
        page.locator(".port").hover()
        page.mouse.wheel(10**6, 0)
        expect(page.locator(".frame")).not_to_contain_class("more-right")
        return settle(arrived(page))

    analysis = analysed()
    visit(page, url)
    last = analysis.lattice.pivot[-1]
    pan_to_the_end().locator(".arc", has_text=f"arc {analysis.lattice.position[last]}").click()
    at(page, len(analysis.lattice.pivot))
    go(page, "Consensus")
    pan_to_the_end().locator(".class").last.click()
    expect(page.locator(".st-key-chosen-class")).to_contain_text(f"lass {len(analysis.network)}")
    press(menu(page, "Zoom"), "Fit")
    expect(page.locator(".class")).to_have_count(len(analysis.network))
