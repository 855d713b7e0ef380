"""What did the recogniser hear, and what did we make of it?"""

from cnviz.ui import boards, widgets
from cnviz.ui.utterance import lattice_panels
from cnviz.ui.view import current

view = current()
widgets.strip(view)
lattice_panels.guide(view)
if len(view.lattice):
    boards.lattice(view.analysis)
lattice_panels.onward(view)
lattice_panels.details(view)
