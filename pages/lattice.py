"""What did the recogniser hear, and what did we make of it?"""

from cnviz.ui import boards, settings_line, widgets
from cnviz.ui.utterance import lattice_panels
from cnviz.ui.view import current

view = current()
widgets.strip(view)
settings_line.show(view, read_options=False)
lattice_panels.introduction(view)
if len(view.lattice):
    boards.lattice(view.analysis)
lattice_panels.onward(view)
lattice_panels.details(view)
