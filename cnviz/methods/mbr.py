"""Minimum Bayes risk (Xu, Povey, Mangu and Zhu, 2011)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cnviz.methods.method import Method, Style, one_by_one

if TYPE_CHECKING:
    from cnviz.lattice.batch import Lattices
    from cnviz.network.batch import Built


def _build(lattices: Lattices, *_: object) -> Built:
    from cnviz.network.mbr import decode

    return one_by_one(lattices, decode)


METHOD = Method(
    name="mbr",
    title="Minimum Bayes risk",
    caption="Fewest expected errors",
    style=Style("#d6528c", "x", "longdash"),
    builder=_build,
)
