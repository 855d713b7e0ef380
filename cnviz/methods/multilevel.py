"""The multi-level algorithm (Minescu and Damnati, section 4)."""

from cnviz.methods.method import Method, Style
from cnviz.network.steps import Admits, Step

METHOD = Method(
    name="multilevel",
    title="Multi-level",
    caption="Meaningful words first",
    style=Style("#3b7ddd"),
    uses_rules=True,
    steps=(
        Step("Step 1: same word", "A word of the pivot joins the class it opened.", Admits.PIVOT_WORDS),
        Step("Step 2: synonyms", "A synonym joins the class of its concept.", Admits.SYNONYMS),
        Step("Step 3: rule words", "Each tries the class it overlaps most.", Admits.NON_EMPTY_WORDS),
        Step("Step 4: empty words", "Words that no rule uses do the same.", Admits.EMPTY_WORDS),
    ),
)
