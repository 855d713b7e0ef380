"""The topological pivot algorithm (Minescu and Damnati, section 1)."""

from cnviz.methods.method import Method, Style
from cnviz.network.steps import Admits, Step

METHOD = Method(
    name="pivot",
    title="Topological pivot",
    caption="Arcs in time order",
    style=Style("#d9822b", "square", "dash"),
    steps=(Step("All arcs", "Every other arc tries the class it overlaps most.", Admits.EVERY_WORD),),
)
