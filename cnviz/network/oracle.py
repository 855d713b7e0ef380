"""The fewest word errors that any reading of a network makes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set

import numpy as np

from cnviz.lattice.oracle import NO_WORD, fewest_errors, reference_codes
from cnviz.network.model import Network
from cnviz.quantities import TOLERANCE


def network_oracle(
    network: Network,
    reference: Sequence[str],
    prune_ratios: Iterable[float],
    uncounted: Set[str] = frozenset(),
    language: str = "",
) -> list[int]:
    """Oracle errors against tokens, at each pruning ratio. A class can be skipped only if it has an epsilon."""
    codes = reference_codes(network.vocabulary, reference, uncounted, language)
    kinds = len(reference) + len(codes.several) - NO_WORD
    skippable = np.flatnonzero(network.epsilon > TOLERANCE)
    keys = np.unique(np.append(network.entry_class * kinds + codes.labels[network.word] - NO_WORD, skippable * kinds))
    place, code = keys // kinds, keys % kinds + NO_WORD
    errors: dict[int, int] = {}  # by the number of classes left, as many ratios leave the same ones
    found = []
    for ratio in prune_ratios:
        kept = network.survives(ratio)
        width = int(kept.sum())
        if width not in errors:
            arcs = kept[place]
            target = np.cumsum(kept, dtype=np.int64)[place[arcs]]
            errors[width] = fewest_errors(target - 1, target, code[arcs], 0, width, codes)
        found.append(errors[width])
    return found
