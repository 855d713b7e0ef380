"""The multi-level algorithm without its last step: the mass of the empty words goes to epsilon."""

from cnviz.methods import multilevel
from cnviz.methods.method import Method, Style

METHOD = Method(
    name="multilevel-no-empty",
    title="Multi-level, rule words only",
    caption="Empty words left out",
    style=Style("#1f9e89", "triangle-up", "dot"),
    uses_rules=True,
    steps=multilevel.METHOD.steps[:-1],
)
