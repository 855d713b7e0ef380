"""The controls on each page's first screen at 1280x720, sidebar included, on the sample that the app opens on."""

from benchmarks.timing import report
from tests.browser.driver import chromium, controls, served, visit


def run(folder):
    total = 0
    with served(folder / "controls") as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for name in "lattice", "build", "consensus", "rules", "corpus":
            found = controls(visit(page, f"{server.url}/{name}?files=english"))
            report(f"{name}: {len(found)}", ", ".join(found))
            total += len(found)
    report("the five together", str(total))
