"""What the rest of cnviz knows of a method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cnviz.network.steps import Step

if TYPE_CHECKING:
    from cnviz.lattice.model import Lattice
    from cnviz.network.builder import Guide
    from cnviz.network.construction import Construction
    from cnviz.network.model import Network
    from cnviz.network.trace import Trace


class Style(NamedTuple):
    """How its line is drawn in charts, in Plotly's terms."""

    colour: str
    symbol: str = "circle"
    dash: str = "solid"


def in_passes(lattice: Lattice, steps: Sequence[Step], guide: Guide | None) -> tuple[Network, Trace]:
    """The paper's builder. Like any builder, it imports Numba only when called, so that listing methods is quick."""
    from cnviz.network.builder import build

    return build(lattice, steps, guide)


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    """For people, where ``name`` is for commands and links."""
    caption: str
    style: Style
    uses_rules: bool = False
    """Whether the builder is given a guide."""
    steps: tuple[Step, ...] = ()
    builder: Callable[[Lattice, Sequence[Step], Guide | None], tuple[Network, Construction | None]] = in_passes

    def build(self, lattice: Lattice, guide: Guide | None) -> tuple[Network, Construction | None]:
        """The network, and the builder's own record of how it came about."""
        return self.builder(lattice, self.steps, guide if self.uses_rules else None)
