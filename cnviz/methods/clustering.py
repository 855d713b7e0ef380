"""Arc clustering (Mangu, Brill and Stolcke, 2000)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cnviz.methods.method import Method, Style

if TYPE_CHECKING:
    from cnviz.lattice.model import Lattice
    from cnviz.network.clustering import Merges
    from cnviz.network.model import Network


def _build(lattice: Lattice, *_: object) -> tuple[Network, Merges]:
    from cnviz.network.clustering import cluster

    return cluster(lattice)


METHOD = Method(
    name="clustering",
    title="Clustering",
    caption="Most similar arcs merged first",
    style=Style("#9461e0", "diamond", "dashdot"),
    builder=_build,
)
