"""The large lattices that some page holds. A corpus run uses them too, since an hour's recording is slow to read."""

from __future__ import annotations

import threading
from weakref import WeakValueDictionary

from cnviz.lattice.model import Lattice
from cnviz.read_options import ReadOptions
from cnviz.readers.utterance import Utterance

_LARGE = 100_000
"""Arcs. A smaller lattice is read again, in a batch with its neighbours."""
_held: WeakValueDictionary[tuple[Utterance, ReadOptions], Lattice] = WeakValueDictionary()
_lock = threading.Lock()


def load(utterance: Utterance, options: ReadOptions) -> Lattice:
    if len(lattice := utterance.load(options)) > _LARGE:
        with _lock:
            _held[utterance, options] = lattice
    return lattice


def held(options: ReadOptions) -> list[tuple[Utterance, Lattice]]:
    with _lock:
        return [(utterance, lattice) for (utterance, used), lattice in _held.items() if used == options]
