"""How well a probability tells right from wrong, beside fair rivals."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats
from cnviz.text import count

_KEPT = 0.8


class Rivalry(NamedTuple):
    """Wrong actions. All but the first are where a service acts on its surest turns, until it has enough right."""

    one_best: int
    tuned_one_best: int | None
    untuned: int | None
    tuned: int | None
    """None where it never has enough."""
    enough: int
    untuned_gap: float | None
    tuned_gap: float | None
    """Calibration errors, in points."""

    @property
    def sentence(self) -> str:
        said = f"Acting on every first guess takes {count(self.one_best, 'wrong action')}."
        if self.tuned is not None and self.tuned_one_best is not None:
            said += (
                f" A service can instead act only on its surest turns, until {self.enough:,} are right. That takes "
                f"{count(self.tuned_one_best, 'wrong action')} with a tuned first guess, and {self.tuned:,} with the "
                "tuned word choices."
            )
        if self.tuned_gap is not None:
            said += (
                f" The probability is off by {self.tuned_gap:.1f} points on average, "
                f"against {self.untuned_gap:.1f} untuned."
            )
        return said


def rivalry(one_best: Floats, one_best_wrong: Flags, untuned: Floats, tuned: Floats, wrong: Flags) -> Rivalry:
    """From each one's probabilities, which are NaN where it has no interpretation."""
    acts = ~np.isnan(one_best)
    enough = int(np.ceil(_KEPT * (acts & ~one_best_wrong).sum()))
    return Rivalry(
        int((acts & one_best_wrong).sum()),
        wrong_actions(one_best, one_best_wrong, enough),
        wrong_actions(untuned, wrong, enough),
        wrong_actions(tuned, wrong, enough),
        enough,
        calibration_error(untuned, wrong),
        calibration_error(tuned, wrong),
    )


def wrong_actions(probability: Floats, wrong: Flags, enough: int) -> int | None:
    """Turns that are equally sure count in proportion."""
    known = ~np.isnan(probability)
    _, level = np.unique(-probability[known].round(9), return_inverse=True)
    rights, wrongs = (np.append(0, np.bincount(level, some).cumsum()) for some in (~wrong[known], wrong[known]))
    if enough > rights[-1]:
        return None
    past = int(np.searchsorted(rights, enough))
    return round(float(np.interp(enough, rights[: past + 1][-2:], wrongs[: past + 1][-2:])))


def calibration_error(probability: Floats, wrong: Flags) -> float | None:
    """The mean gap between stated and true rates, over ten equal bands weighed by their size."""
    known = ~np.isnan(probability)
    band = np.minimum(10 * probability[known], 9).astype(np.int64)
    gaps = np.bincount(band, probability[known] - ~wrong[known])
    return 100 * float(np.abs(gaps).sum() / known.sum()) if known.any() else None
