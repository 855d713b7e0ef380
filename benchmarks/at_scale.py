"""The app on very many small utterances, and on an hour's recording. Each page is timed as it first opens."""

import shutil
import statistics
from functools import partial

import psutil

import cnviz
from benchmarks import inputs
from benchmarks.pages import add_phrase
from benchmarks.timing import megabytes, report, seconds
from tests.browser.driver import IDLE, chromium, served, settle
from tests.helpers import SAMPLE

_UTTERANCES, _HOUR, _DENSE_ARCS = 50_000, 3600, 3_000_000
_EDITS = "the", "a", "and", "i", "in", "of", "for", "is", "what", "you"
_DONE = """idle => {
    const busy = !document.querySelector(idle) || document.querySelector("[data-testid=stProgress]");
    if (busy || !window.quietSince) window.quietSince = performance.now();
    return performance.now() - window.quietSince > 300;
}"""
_QUIET = 0.3
"""Seconds for which ``_DONE`` watches an idle page."""


def _recording(corpus, lattices, rules):
    """Its reference is its 1-best, less every seventh word."""
    corpus.mkdir()
    shutil.copyfile(rules, corpus / "rules.yaml")
    (corpus / "joined.slf").write_text(inputs.joined(lattices, in_a_row=True), "utf-8")
    said = [word for n, word in enumerate(word for one in lattices for word in one.one_best) if n % 7]
    (corpus / "utterances.tsv").write_text(f"id\treference\njoined\t{' '.join(said)}\n", "utf-8")
    return corpus


def _count_sent(page):
    """Adds the size of each of the server's messages to ``page.sent``. The app's own scripts come apart from these."""

    def count(message):
        page.sent += len(message)

    page.on("websocket", lambda socket: socket.on("framereceived", count))


def _timed(page, server, act):
    """Seconds until the page has nothing more to work out, the server's processor time, and what it sent."""
    clock = psutil.Process(server.pid).cpu_times

    def work():
        act()
        page.evaluate("window.quietSince = 0")
        page.wait_for_function(_DONE, arg=IDLE, polling=50)

    page.sent = 0
    before, took = sum(clock()[:2]), seconds(work) - _QUIET
    if page.get_by_test_id("stException").count():
        raise RuntimeError(page.get_by_test_id("stException").inner_text())
    return f"{took:.1f} s ({sum(clock()[:2]) - before:.1f} s of the server's processor), {page.sent / 1e6:.1f} MB sent"


def _link(page, name):
    return page.get_by_test_id("stTopNavLink").filter(has_text=name).click


def _corpus(page):
    _link(page, "Corpus")()
    page.locator(".cn-squares").first.wait_for()


def _jump(page):
    page.locator(".stages").get_by_text("Step 3").click()
    page.locator(".algorithm .within", has_text="Step 3").wait_for()


def _many_utterances(page, folder):
    corpus, label = inputs.lists(folder, _UTTERANCES), f"{_UTTERANCES:,} lists"
    phrase = cnviz.load_rules(corpus / "rules.yaml").phrases[0]
    with served(folder / "many-data", corpus) as server:
        timed = partial(_timed, page, server)
        report(f"{label}: first page", timed(partial(page.goto, server.url)))
        report(f"{label}: Corpus", timed(partial(_corpus, page)))
        report(f"{label}: server", f"{megabytes(server.pid):.0f} MB")
        timed(_link(page, "Rules"))
        report(f"{label}: Suggestions", timed(page.get_by_role("tab", name="Suggestions").click))
        took = [add_phrase(page, word, phrase.concept, phrase.value) for word in _EDITS]
        report(f"{label}: an edit's effect", f"{statistics.median(took):.1f} s, at worst {max(took):.1f}")
        report(f"{label}: server after {len(_EDITS)} edits", f"{megabytes(server.pid):.0f} MB")


def _an_hour(page, corpus, label):
    with served(corpus.with_name(f"{corpus.name}-data"), corpus) as server:
        timed = partial(_timed, page, server)
        report(f"{label}: Lattice, with the reading", timed(partial(page.goto, server.url)))
        report(f"{label}: Build", timed(_link(settle(page), "Build")))
        report(f"{label}: Build, a jump to another stage", timed(partial(_jump, page)))
        for name in "Consensus", "Rules":
            report(f"{label}: {name}", timed(_link(settle(page), name)))
        report(f"{label}: Corpus", timed(partial(_corpus, settle(page))))
        report(f"{label}: server", f"{megabytes(server.pid):.0f} MB")


def _hours(page, folder):
    small = [one for one in cnviz.read_lattices(SAMPLE / "lattices") if one.one_best and len(one) < 60 * one.duration]
    sparse = small * round(_HOUR / sum(one.duration for one in small))
    for name, lattices, rules in (
        ("sparse", sparse, SAMPLE / "rules.yaml"),
        ("dense", inputs.in_a_row(_DENSE_ARCS), inputs.RULES),
    ):
        _an_hour(page, _recording(folder / name, lattices, rules), f"an hour in {sum(map(len, lattices)):,} arcs")


def run(folder):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(600_000)
        _count_sent(page)
        _hours(page, folder)
        _many_utterances(page, folder)
