"""The pages in Chromium, each against a text-only Streamlit page that is timed in turn with it."""

import re
import statistics
import sys

import cnviz
from benchmarks import inputs
from benchmarks.timing import report, seconds
from cnviz.exports.converting import to_slf
from cnviz.methods import METHODS
from tests.browser.driver import chromium, go, served, settle, slider, tab, upload, visit
from tests.helpers import COFFEE, ROOT

_WATCH = (ROOT / "benchmarks" / "watch.js").read_text().split("\n", 1)[1]
_MARKS = {
    "Lattice": (".board[data-mode=lattice] svg", "."),
    "Build": (".board[data-mode=build] svg", "."),
    "Consensus": (".board[data-mode=consensus] svg", "."),
    "Rules": (".cn-outcome", "→"),
    "Corpus": (".cn-lead", "."),
    "Learn": (".cn-drawing", "bell"),
}
_SLIDERS = (
    ("Confidence threshold", "threshold", ".cn-strip"),
    ("Confidence threshold", "threshold, to the table that the server redraws", ".cn-compare"),
    ("Favour known words", "favour", ".cn-strip"),
    ("Favour known words", "favour, to the board that the server redraws", ".board[data-mode=consensus] svg"),
    ("Confirm below", "confirm level", ".cn-strip"),
    ("Pruning ratio", "pruning ratio", ".cn-note b"),
)
_EFFECT_SHOWN = """note => document.body.innerText.includes(note)
    && document.querySelector("[data-test-script-state=notRunning] .cn-parts")
    && !document.querySelector("[data-testid=stProgress]")"""
_BASELINE = sys.executable, "-m", "streamlit", "run", ROOT / "benchmarks" / "text_page.py"


def milliseconds(page, act, selector, wanted=None):
    page.bring_to_front()
    page.evaluate(_WATCH, [selector, wanted])
    act()
    took = page.evaluate(
        "Promise.race([window.painted, new Promise((_, fail) => setTimeout(fail, 60000, 'no change'))])"
    )
    page.wait_for_timeout(150)
    return took


def _slide(baseline):
    return milliseconds(baseline, lambda: slider(baseline, "Baseline").press("ArrowRight"), "[data-testid=stText]")


def _switch(baseline):
    links = baseline.get_by_test_id("stTopNavLink")
    milliseconds(baseline, links.last.click, "[data-testid=stText]", "Another")
    return milliseconds(baseline, links.first.click, "[data-testid=stText]", "Value")


def _against(baseline, name, trial, rounds=10, text_only=_slide):
    ours, theirs = map(statistics.median, zip(*((trial(n), text_only(baseline)) for n in range(rounds)), strict=True))
    report(name, f"{ours:.0f} ms, {ours / theirs:.1f}x the text page's {theirs:.0f} ms")


def _controls(page, baseline, label):
    go(page, "Build").locator(".stages span").nth(2).click()
    steps = [milliseconds(page, lambda: page.keyboard.press("ArrowRight"), ".board") for _ in range(20)]
    report(f"{label}: a step", f"{statistics.median(steps):.0f} ms, at worst {max(steps):.0f}")
    go(settle(page), "Consensus")
    if not slider(page, "Confirm below").count():
        page.get_by_text("More settings").click()
    for name, what, shows in _SLIDERS:
        if name == "Confirm below":
            slider(page, name).press("Home")  # so that the first move changes the action
        if what in ("favour", "confirm level") and settle(page).locator(".cn-strip .cn-reject").count():
            continue  # the strip of a rejected utterance need not change

        def slide(n, name=name, shows=shows):
            return milliseconds(page, lambda: slider(page, name).press("Home" if n % 2 else "End"), shows)

        _against(baseline, f"{label}: {what}", slide)

    for _ in range(6):  # back to the usual ratio
        slider(page, "Pruning ratio").press("ArrowRight")

    def method(n):
        settle(page).get_by_role("combobox", name="Method").click()
        option = page.get_by_role("option", name=METHODS[("multilevel-no-empty", "multilevel")[n % 2]].title + ":")
        return milliseconds(page, option.click, ".cn-note b")

    _against(baseline, f"{label}: method", method, 6)


def _page_changes(page, baseline, label, rounds):
    for name, mark in _MARKS.items():

        def change(n, name=name, mark=mark):
            go(page, "Rules" if name != "Rules" else "Learn")
            return milliseconds(page, page.get_by_test_id("stTopNavLink").filter(has_text=name).click, *mark)

        _against(baseline, f"{label}: to {name}", change, rounds, _switch)


def _upload(page, path):
    box = settle(page).get_by_test_id("stSidebar").locator("input[type=file]")
    return milliseconds(page, lambda: box.set_input_files(path), _MARKS["Lattice"][0])


def add_phrase(page, phrase, concept, value=None):
    """Seconds from the click on Add until the edit's effect shows."""
    tab(page, "Why").locator(".cn-sentence button").first.click()
    page.get_by_role("textbox", name="Phrase").fill(phrase)
    for label, choice in {"Concept": concept, "Value": value}.items():
        if choice:
            settle(page).get_by_role("combobox", name=label).fill(choice)
            page.get_by_role("option", name=choice, exact=True).click()
    add = settle(page).get_by_role("dialog").get_by_role("button", name="Add")
    add.click()
    return seconds(lambda: page.wait_for_function(_EFFECT_SHOWN, arg=f'Added "{phrase}"'))


def _edits(page, folder):
    (large := folder / "large.yaml").write_text(inputs.paper_sized_rules()[0])
    # "the", "and" and "a" are in nearly every lattice, so nearly every network is built again.
    cases = (
        ("1,887 restaurant turns", [COFFEE.with_name("restaurant-calls")], ("the", "a", "and")),
        ("303 coffee orders", [COFFEE], ("the", "for", "and")),
        ("303 coffee orders, with 3,200 rules", [COFFEE, "--rules", large], ("with", "a", "and")),
    )
    for n, (label, arguments, words) in enumerate(cases):
        rules = cnviz.load_rules(large if large in arguments else arguments[0] / "rules.yaml")
        with served(folder / f"edits-{n}", *arguments) as server:
            visit(page, server.url + "/rules").get_by_role("tab", name="Suggestions").click()
            took = seconds(page.get_by_text(re.compile("Each was tried|No addition")).wait_for)
            report(f"{label}: suggestions, with the first reading", f"{took:.1f} s")
            phrase = rules.phrases[0]
            times = [add_phrase(page, word, phrase.concept, phrase.value) for word in words]
            report(f"{label}: an edit's effect", f"{statistics.median(times):.1f} s, at worst {max(times):.1f}")


def run(folder):
    with (
        chromium() as browser,
        served(folder / "data") as server,
        served(folder / "data", command=_BASELINE, port_option="--server.port") as plain,
    ):
        page, baseline = (browser.new_context(viewport={"width": 1280, "height": 720}).new_page() for _ in range(2))
        baseline.goto(plain.url)
        slider(baseline, "Baseline").wait_for()
        visit(page, server.url)
        largest = sorted(inputs.coffee(), key=len)[-5:]
        took = [_upload(page, one.file) for one in largest]
        report("upload of 50,000 arcs to its first picture", f"{statistics.median(took):.0f} ms")

        upload(page, ("medium.slf", to_slf(inputs.of_size(20_000))), inputs.RULES)
        _controls(page, baseline, "20,000 arcs")
        upload(page, inputs.LARGEST)
        _controls(page, baseline, "50,000 arcs")
        _page_changes(page, baseline, "50,000 arcs", 5)
        for make in inputs.dense, inputs.recording:
            label, path = f"500,000 arcs, {make.__name__}", make(folder, 500_000)
            go(page, "Lattice")
            report(f"{label}: upload", f"{_upload(page, path):.0f} ms")
            for name in "Build", "Consensus", "Rules", "Corpus":
                link = settle(page).get_by_test_id("stTopNavLink").filter(has_text=name)
                report(f"{label}: first time to {name}", f"{milliseconds(page, link.click, *_MARKS[name]):.0f} ms")
            _controls(settle(page), baseline, label)
        _edits(page, folder)
