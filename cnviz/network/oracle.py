"""The fewest word errors that any reading of a network makes."""

from __future__ import annotations

from collections.abc import Iterable, Set

import numpy as np

from cnviz.compiled import Ints
from cnviz.lattice.distance import NO_WORD, fewest_errors
from cnviz.lattice.oracle import Wordings, reference_codes
from cnviz.network.batch import Networks
from cnviz.quantities import TOLERANCE


def network_oracles(
    networks: Networks,
    wordings: Wordings,
    prune_ratios: Iterable[float],
    uncounted: Set[str] = frozenset(),
    language: str = "",
) -> list[Ints]:
    """At each pruning ratio, the oracle errors of each. A class can be skipped only if it has an epsilon."""
    whole, classes = networks.whole, networks.classes
    codes = reference_codes(whole.vocabulary, wordings, uncounted, language)
    skippable = np.flatnonzero(whole.epsilon > TOLERANCE)
    place = np.insert(whole.entry_class, whole.offset[skippable], skippable)
    code = np.insert(codes.labels[whole.word], whole.offset[skippable], NO_WORD)
    found = []
    for ratio in prune_ratios:
        kept = whole.survives(ratio)
        chosen, left = np.flatnonzero(kept[place]), classes.where(kept)
        target = (kept.cumsum() + classes.owner)[place[chosen]]  # each network has a node more than it has classes
        first = left.starts + np.arange(len(left))
        arcs = classes.among(place[chosen])
        found.append(fewest_errors(target - 1, target, code[chosen], arcs, first, codes))
    return found
