"""What is a confusion network, in ten minutes?"""

from cnviz.ui import learn_panels
from cnviz.ui.view import current

number = learn_panels.choose()
if number == learn_panels.OWN:
    learn_panels.own_lattice(current())
else:
    learn_panels.lesson(number)
