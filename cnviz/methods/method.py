"""What the rest of cnviz knows of a method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cnviz import waiting
from cnviz.network.steps import Step

if TYPE_CHECKING:
    from cnviz.lattice.batch import Lattices
    from cnviz.lattice.model import Lattice
    from cnviz.network.batch import Built
    from cnviz.network.builder import Guide
    from cnviz.network.construction import Construction
    from cnviz.network.model import Network


class Style(NamedTuple):
    """How its line is drawn in charts, in Plotly's terms."""

    colour: str
    symbol: str = "circle"
    dash: str = "solid"


def in_passes(lattices: Lattices, steps: Sequence[Step], guide: Guide | None) -> Built:
    """The paper's builder. Like any builder, it imports Numba only when called, so that listing methods is quick."""
    from cnviz.network.builder import build

    return build(lattices, steps, guide)


def one_by_one(lattices: Lattices, build: Callable[[Lattice], tuple[Network, Construction]]) -> Built:
    """For a builder that takes a lattice at a time."""
    from cnviz.network.batch import Built, Networks

    made = []
    for lattice in lattices:
        waiting.check()
        made.append(build(lattice))
    networks, constructions = zip(*made, strict=True)
    return Built(Networks.of(networks), lambda n, *_: constructions[n])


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
    builder: Callable[[Lattices, Sequence[Step], Guide | None], Built] = in_passes

    def build(self, lattices: Lattices, guide: Guide | None) -> Built:
        return self.builder(lattices, self.steps, guide if self.uses_rules else None)
