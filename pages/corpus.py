"""How would callers be served, which settings are best, and where are the errors?"""

from functools import partial

from cnviz.ui import widgets
from cnviz.ui.corpus import corpus_panels, service_panels
from cnviz.ui.view import View, current


def page(view: View) -> None:
    if not (found := corpus_panels.evaluation(view)):
        return
    (service_panels.of_100 if found.rules else corpus_panels.verdict)(view, found)
    corpus_panels.remarks(view, found)
    panels = {
        "Errors": corpus_panels.errors,
        "The paper's tables": corpus_panels.paper_tables,
        "Pruning and confidence": corpus_panels.overviews,
        "Export": corpus_panels.exports,
    }
    if found.judged.any():
        panels = {"Trade-off": service_panels.trade_off, **panels}
    widgets.tabs("corpus-tabs", view, {name: partial(panel, found=found) for name, panel in panels.items()})


page(current())
