"""Fit the weights of a tuning. Only this imports SciPy's optimiser."""

from __future__ import annotations

import numpy as np

from cnviz import waiting
from cnviz.compiled import Flags, Floats, Ints
from cnviz.features import Features
from cnviz.tuning import START, Weights

_SPREADS = {"": 1.5, "word": 0.4}
_SPREAD = 0.7
"""How far a weight is expected to lie from 0, by the kind of its feature, and for any other kind."""
_FEW = 120
"""With fewer examples than this, weights are held ever nearer to 0, where the probability is the untuned one."""
_MOST, _RARE = 3000, 2
"""Features, the commonest first; and the uses that are too few to learn from."""
_ROUGH, _FINE = 1.0, 1e-3
"""A search ends where no weight is further from the best than about this many of its own standard errors."""


def fit(features: Features, right: Flags, fold: Ints, folds: int) -> tuple[Weights, list[Weights]]:
    """A logistic regression on all the rows, and one without each fold. Each starts from the recogniser's odds."""
    from scipy import linalg, optimize, sparse

    if len(right) <= _RARE:
        return {}, [{}] * folds
    common = _common(features)
    names = [*features.measures, *(features.marks[mark] for mark in common.tolist())]
    spread = np.array([_SPREADS.get(name.partition(":")[0] if ":" in name else "", _SPREAD) for name in names])
    measures, start = np.array(list(features.measures.values())), features.measures[START]
    cells = np.ones(len(features.row)), (features.mark, features.row)
    marks = sparse.csr_array(cells, shape=(len(features.marks), len(right)))[common]
    by_row, sign = marks.T.tocsr(), 2.0 * right - 1

    def odds_of(weights: Floats) -> Floats:
        return start + weights[: len(measures)] @ measures + by_row @ weights[len(measures) :]

    def stiffness_for(chosen: Flags) -> Floats:
        return (1 + (_FEW / max(chosen.sum(), 1)) ** 3) / spread**2

    def curvature(weights: Floats) -> Floats:
        """The loss's, on all the rows, as a Cholesky factor. A search that allows for it takes only a few steps."""
        doubt = (1 - np.tanh(odds_of(weights) / 2) ** 2) / 4
        across = marks @ (weighed := measures * doubt).T
        hessian = np.block([[weighed @ measures.T, across.T], [across, ((marks * doubt) @ by_row).toarray()]])
        return linalg.cholesky(hessian + np.diag(stiffness_for(fold >= 0)), overwrite_a=True, check_finite=False)

    def fitted(chosen: Flags, guess: Floats, factor: Floats, within: float = _FINE) -> Floats:
        stiffness, counted = stiffness_for(chosen), 1.0 * chosen

        def weights_at(step: Floats) -> Floats:
            return guess + linalg.solve_triangular(factor, step, check_finite=False)

        def loss(step: Floats) -> tuple[float, Floats]:
            waiting.check()
            odds = odds_of(weights := weights_at(step))
            lean = np.tanh(odds / 2)
            errors = counted * (lean - sign) / 2
            slope = np.append(measures @ errors, marks @ errors) + stiffness * weights
            surprise = (np.abs(odds) - sign * odds) / 2 - np.log((1 + np.abs(lean)) / 2)
            total = counted @ surprise + stiffness @ weights**2 / 2
            return float(total), linalg.solve_triangular(factor, slope, "T", check_finite=False)

        options = {"ftol": 0, "gtol": within}
        return weights_at(optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options=options).x)

    def named(weights: Floats) -> Weights:
        return {name: weight for name, weight in sorted(zip(names, weights.round(3).tolist(), strict=True)) if weight}

    zero = np.zeros(len(names))
    factor = curvature(rough := fitted(fold >= 0, zero, curvature(zero), _ROUGH))
    best = fitted(fold >= 0, rough, factor)  # each fold has one best fit, so starting from here tells it nothing
    return named(best), [named(fitted(fold != number, best, factor)) for number in range(folds)]


def _common(features: Features) -> Ints:
    """The marks that are worth a weight. Of those that are equally common, the first to be met come first."""
    marks, first, uses = np.unique(features.mark, return_index=True, return_counts=True)
    return marks[np.lexsort((first, -uses))[: min(_MOST - len(features.measures), (uses > _RARE).sum())]]
