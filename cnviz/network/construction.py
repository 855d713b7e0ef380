"""What any builder's record can say of how its network came about."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from cnviz.network.model import Network


class Construction(Protocol):
    """A position counts the moves made so far: decisions, merges or iterations, then epsilon and pruning."""

    @property
    def kind(self) -> str:
        """The name under which the stepper finds how to draw it."""

    @property
    def stage_ends(self) -> dict[str, int]:
        """Each stage's name and last position."""

    def arc_position(self, arc: int) -> int | None:
        """Where an arc is placed, first merged or first aligned. None if it never is."""

    def class_position(self, network: Network, place: int) -> int:
        """Where a class of the network that it built begins to form."""
