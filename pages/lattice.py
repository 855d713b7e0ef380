"""What did the recogniser hear, and what did we make of it?"""

from cnviz.ui import boards, widgets
from cnviz.ui.utterance import lattice_panels, read_options_panel
from cnviz.ui.view import current

view = current()
widgets.strip(view)
lattice_panels.summary(view)
if len(view.lattice):
    boards.lattice(view.analysis)
widgets.listen(view)
panels = {
    "What this shows": lattice_panels.guide,
    "How it was read": read_options_panel.show,
    "Arcs": lattice_panels.arcs,
    "Graph": lattice_panels.graph,
    "Download": lattice_panels.download,
}
widgets.tabs("lattice-tabs", view, panels)
