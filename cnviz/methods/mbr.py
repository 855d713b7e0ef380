"""Minimum Bayes risk (Xu, Povey, Mangu and Zhu, 2011)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cnviz.methods.method import Method, Style

if TYPE_CHECKING:
    from cnviz.lattice.model import Lattice
    from cnviz.network.mbr import Iterations
    from cnviz.network.model import Network


def _build(lattice: Lattice, *_: object) -> tuple[Network, Iterations]:
    from cnviz.network.mbr import decode

    return decode(lattice)


METHOD = Method(
    name="mbr",
    title="Minimum Bayes risk",
    caption="Fewest expected errors",
    style=Style("#d6528c", "x", "longdash"),
    builder=_build,
)
