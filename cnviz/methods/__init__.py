"""The ways of building a network. A new one is a module here, and a line in ``METHODS``."""

from collections.abc import Iterable
from typing import Protocol

from cnviz.methods import clustering, finished, mbr, multilevel, multilevel_no_empty, pivot
from cnviz.methods.method import Method

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        pivot.METHOD,
        multilevel.METHOD,
        multilevel_no_empty.METHOD,
        clustering.METHOD,
        mbr.METHOD,
    )
}
FINISHED = finished.METHOD
IN_THE_PAPER = pivot.METHOD.name, multilevel.METHOD.name, multilevel_no_empty.METHOD.name
"""What a corpus run compares unless told otherwise."""


class _Input(Protocol):
    """A lattice, an utterance or a whole corpus."""

    @property
    def finished(self) -> bool: ...


def methods_for(given: _Input, names: Iterable[str]) -> list[Method]:
    """Those named, unless the files hold finished networks, which stand for every method."""
    return [FINISHED] if given.finished else [METHODS[name] for name in names]


def method_for(given: _Input, name: str) -> Method:
    return methods_for(given, [name])[0]
