"""Arc clustering (Mangu, Brill and Stolcke, 2000)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cnviz.methods.method import Method, Style, one_by_one

if TYPE_CHECKING:
    from cnviz.lattice.batch import Lattices
    from cnviz.network.batch import Built


def _build(lattices: Lattices, *_: object) -> Built:
    from cnviz.network.clustering import cluster

    return one_by_one(lattices, cluster)


METHOD = Method(
    name="clustering",
    title="Clustering",
    caption="Most similar arcs merged first",
    style=Style("#9461e0", "diamond", "dashdot"),
    builder=_build,
)
