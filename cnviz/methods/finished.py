"""What stands in for any method where a file holds a finished network."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cnviz.methods.method import Method, Style

if TYPE_CHECKING:
    from cnviz.lattice.batch import Lattices
    from cnviz.network.batch import Built


def _as_given(lattices: Lattices, *_: object) -> Built:
    from cnviz.network.batch import Built
    from cnviz.network.gathering import of_slots

    return Built(of_slots(lattices), lambda *_: None)


METHOD = Method(
    name="network", title="Word choices", caption="As the file gives it", style=Style("#3b7ddd"), builder=_as_given
)
