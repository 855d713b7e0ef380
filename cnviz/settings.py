"""What a user can set about how networks are built, used and written."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from cnviz.errors import CnvizError
from cnviz.methods import METHODS
from cnviz.quantities import check_range
from cnviz.tuning import Tuning

OUTPUT_FORMATS = {  # each one's title and file ending
    "text": ("Plain text", ".txt"),
    "json": ("JSON", ".json"),
    "mesh": ("SRILM mesh", ".mesh"),
    "sau": ("Kaldi sausages", ".sau"),
    "ctm": ("CTM", ".ctm"),
    "textgrid": ("Praat TextGrid", ".TextGrid"),
    "csv": ("CSV", ".csv"),
    "dot": ("Graphviz DOT", ".dot"),
    "html": ("Stepper as a web page", ".html"),
}

RATIOS = (1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 50.0, 100.0, 300.0, 1000.0, math.inf)
"""The pruning ratios that sliders offer and charts sweep. Infinity prunes nothing."""

FAVOURS = (1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0)
"""The favours that sliders offer and the search for the cheapest settings tries."""

THRESHOLDS = tuple(step / 100 for step in range(101))
"""The thresholds and levels of probability that sliders offer and curves sweep."""


@dataclass(frozen=True)
class Settings:
    """How to build a network and get from it to an interpretation."""

    method: str = "multilevel"
    prune_ratio: float = 10.0
    """``math.inf`` prunes nothing."""
    threshold: float = 0.0
    first_pass: bool = True
    favour: float = 1.0
    """Multiplies the posterior of each non-empty word within its class."""
    confirm_below: float = 0.8
    reject_below: float = 0.0
    """Two levels of the interpretation's probability."""
    tuning: Tuning | None = None
    """With it, the probability is how often such an interpretation was right."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise CnvizError(f"unknown method {self.method!r}; choose from {', '.join(METHODS)}")
        check_range("pruning ratio", self.prune_ratio, 1, math.inf)
        check_range("threshold", self.threshold, 0, 1)
        check_range("favour", self.favour, 1e-3, 1e6)
        check_range("level below which to confirm", self.confirm_below, 0, 1)
        check_range("level below which to reject", self.reject_below, 0, 1)


class Costs(NamedTuple):
    """What each costs the service or its caller, in any one unit."""

    wrong: float = 5.0
    confirm: float = 1.0
    repeat: float = 2.0

    def checked(self) -> Costs:
        for name, cost in zip(("a wrong action", "a confirmation", "a repeat"), self, strict=True):
            check_range(f"cost of {name}", cost, 0, 1e9)
        return self

    @property
    def levels(self) -> tuple[float, float]:
        """Below which to confirm and to reject, at least cost if the probability is true.

        A confirmation of a wrong interpretation costs a repeat too.
        """
        wrong, confirm, repeat = self
        acts = 1 - repeat / wrong if wrong > repeat else 0.0
        asks = (confirm / repeat if repeat else 1.0), (1 - confirm / (wrong - repeat) if wrong > repeat else 0.0)
        low, high = asks if asks[0] < asks[1] else (acts, acts)
        return round(high, 2), round(low, 2)
