"""What does asking first save and cost, and which settings are cheapest?"""

from cnviz.ui.corpus import corpus_panels, research
from cnviz.ui.view import current

view = current()
if found := corpus_panels.evaluation(view):
    corpus_panels.answer(view, found)
    if found.rules:
        corpus_panels.choose_for_me(view, found)
    corpus_panels.remarks(view, found)
    research.show(view)
