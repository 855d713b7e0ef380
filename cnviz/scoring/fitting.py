"""Fit the weights of a tuning. Only this imports SciPy's optimiser."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.tuning import START, Weights

_SPREADS = {"": 1.5, "word": 0.4}
_SPREAD = 0.7
"""How far a weight is expected to lie from 0, by the kind of its feature, and for any other kind."""
_FEW = 120
"""With fewer examples than this, weights are held ever nearer to 0, where the probability is the untuned one."""
_MOST = 3000
"""Features, the commonest first."""


def fit(rows: Sequence[Weights], right: Flags, fold: Ints, folds: int) -> tuple[Weights, list[Weights]]:
    """A logistic regression on all the rows, and one without each fold. Each starts from the recogniser's odds."""
    from scipy import optimize, sparse, special

    uses = Counter(name for row in rows for name in row)
    names = sorted(name for name, times in uses.most_common(_MOST) if times > 2)
    column = {name: place for place, name in enumerate(names)}
    cells = [(n, column[name], value) for n, row in enumerate(rows) for name, value in row.items() if name in column]
    if not cells:
        return {}, [{}] * folds
    at, columns, values = zip(*cells, strict=True)
    spread = np.array([_SPREADS.get(name.partition(":")[0] if ":" in name else "", _SPREAD) for name in names])
    table = sparse.csr_array((values, (at, columns)), shape=(len(rows), len(names)))
    start = np.array([row[START] for row in rows])

    def fitted(chosen: Flags, guess: Floats) -> Floats:
        some, offset, truth = table[chosen], start[chosen], right[chosen]
        across = some.T.tocsr()
        stiffness = (1 + (_FEW / max(len(truth), 1)) ** 3) / spread**2
        scale = 1 / np.sqrt(across.power(2).sum(axis=1) / 4 + stiffness)  # so that the search is quick

        def loss(scaled: Floats) -> tuple[float, Floats]:
            weights = scaled * scale
            odds = offset + some @ weights
            slope = across @ (special.expit(odds) - truth) + stiffness * weights
            return float((np.logaddexp(0, odds) - truth * odds).sum() + stiffness @ weights**2 / 2), slope * scale

        return optimize.minimize(loss, guess / scale, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x * scale

    def named(weights: Floats) -> Weights:
        return {name: weight for name, weight in zip(names, weights.round(3).tolist(), strict=True) if weight}

    zero = np.zeros(len(names))
    return named(fitted(fold >= 0, zero)), [named(fitted(fold != number, zero)) for number in range(folds)]
