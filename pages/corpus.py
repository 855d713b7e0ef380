"""Which method and threshold are best overall, and where are the errors?"""

from functools import partial

from cnviz.ui import corpus_panels, widgets
from cnviz.ui.view import current

view = current()
if found := corpus_panels.evaluation(view):
    corpus_panels.lead(view, found)
    panels = {
        "Operating point": corpus_panels.choose,
        "Errors": corpus_panels.errors,
        "The paper's tables": corpus_panels.paper_tables,
        "Pruning and confidence": corpus_panels.overviews,
        "Export": corpus_panels.exports,
    }
    widgets.tabs("corpus-tabs", view, {name: partial(panel, found=found) for name, panel in panels.items()})
