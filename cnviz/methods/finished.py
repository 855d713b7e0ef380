"""What stands in for any method where a file holds a finished network."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cnviz.methods.method import Method, Style

if TYPE_CHECKING:
    from cnviz.lattice.model import Lattice
    from cnviz.network.model import Network


def _as_given(lattice: Lattice, *_: object) -> tuple[Network, None]:
    from cnviz.network.model import of_slots

    return of_slots(lattice), None


METHOD = Method(
    name="network", title="Word choices", caption="As the file gives it", style=Style("#3b7ddd"), builder=_as_given
)
