"""Starting the app, and a server under many visitors and many reruns."""

import time

import cnviz
from benchmarks.timing import megabytes, report
from tests.browser.driver import chromium, served, settle, slider, visit
from tests.helpers import SAMPLE

_VISITORS, _ROUNDS, _RERUNS = 20, 10, 1000


def _starts(browser, folder):
    for name in "first start, compiling", "later start", "later start":
        page = browser.new_context().new_page()
        began = time.perf_counter()
        with served(folder / "data", env={"NUMBA_CACHE_DIR": str(folder / "compiled")}) as server:
            page.goto(server.url)
            page.locator(".arc").first.wait_for(timeout=60_000)
            report(f"{name}, to the first picture", f"{time.perf_counter() - began:.1f} s")
        page.context.close()


def _visitors(browser, server):
    """Each steps through an utterance of their own. The server echoes the step in the URL."""
    lattices = [one for one in cnviz.read_lattices(SAMPLE / "lattices") if len(one.one_best) > 3 and len(one) > 100][
        :_VISITORS
    ]
    pages = [
        visit(browser.new_context().new_page(), f"{server.url}/build?utterance={one.id}&step=0&floor=0")
        for one in lattices
    ]
    before = megabytes(server.pid)
    for step in range(1, _ROUNDS + 1):
        for page in pages:
            page.keyboard.press("ArrowRight")
        for page in pages:
            page.wait_for_function(f"new URLSearchParams(location.search).get('step') === '{step}'", timeout=60_000)
    wrong = 0
    for page, lattice in zip(pages, lattices, strict=True):
        words = page.locator(".cn-strip tr").first.locator(".cn-word:not(.cn-gap)").all_text_contents()
        wrong += words != lattice.one_best or page.get_by_test_id("stAlert").count() > 0
        page.close()
    figure = f"{wrong} wrong or in error; server {before:.0f} MB, then {megabytes(server.pid):.0f}"
    report(f"{len(pages)} visitors stepping at once, {_ROUNDS} rounds", figure)


def _reruns(browser, server):
    page = visit(browser.new_context().new_page(), f"{server.url}/consensus?utterance=fr-c3-17")
    sizes = []
    for number in range(_RERUNS):
        slider(page, "Confidence threshold").press("Home" if number % 2 else "End")
        page.wait_for_function(f"Boolean(document.querySelector('.cn-struck')) == {1 - number % 2}")
        if number % 250 == 0:
            sizes.append(megabytes(server.pid))
    errors = settle(page).get_by_test_id("stAlert").count()
    memory = ", ".join(f"{size:.0f}" for size in [*sizes, megabytes(server.pid)])
    report(f"{_RERUNS:,} reruns in one tab", f"{errors} errors; server {memory} MB")


def run(folder):
    with chromium() as browser:
        _starts(browser, folder)
        with served(folder / "data", "--host", "127.0.0.1") as server:
            _visitors(browser, server)
            _reruns(browser, server)
