"""The controls on each page's first screen at 1280x720, sidebar included, on the sample that the app opens on."""

from benchmarks.timing import report
from tests.browser.driver import chromium, served, settle, visit

_CONTROLS = "button, a[href], input, select, textarea, summary, audio, [role=slider], [role=tab]"
_ON_SHOW = """all => all.filter(one => {
  const isDrawnByItsLabel = one.matches("[type=radio], [type=checkbox], [data-testid=stSlider] input");
  const seen = isDrawnByItsLabel ? one.parentElement.parentElement : one;
  const box = seen.getBoundingClientRect();
  return box.top < innerHeight && box.bottom > 0 && box.left < innerWidth && box.right > 0 && box.width > 1
    && seen.checkVisibility({opacityProperty: true, visibilityProperty: true})
    && !one.closest("[data-testid=stHeader], [data-testid=stSelectbox] button:not([aria-label^=Help])");
}).map(one => (one.ariaLabel || one.innerText || one.title || one.type || one.tagName).trim().slice(0, 20))"""


def controls(page):
    """The name of each control in view, but for the menu of pages."""
    page.wait_for_timeout(1500)
    return settle(page).locator(_CONTROLS).evaluate_all(_ON_SHOW)


def run(folder):
    total = 0
    with served(folder / "controls") as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for name in "lattice", "build", "consensus", "rules", "corpus":
            found = controls(visit(page, f"{server.url}/{name}?files=english"))
            report(f"{name}: {len(found)}", ", ".join(found))
            total += len(found)
    report("the five together", str(total))
