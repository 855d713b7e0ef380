"""What tuning learnt from references: how often an interpretation is really right. Applying it takes only sums."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cnviz.rules.model import Rules

Weights = Mapping[str, float]
"""By the name of a feature."""
START = "log odds"
"""The feature that is the recogniser's own doubt. With no weights, it is the result."""


@dataclass(frozen=True, repr=False)
class Tuning:
    """A logistic regression, and the same with each fold of its utterances left out."""

    weights: Weights
    without_fold: Sequence[Weights]
    fold_of: Mapping[str, int]
    """For each utterance that it learnt from, by ``Context.keys``."""
    turns: int
    rules: str
    """The ``Rules.digest`` of those that it learnt under."""
    source: str = ""
    """The name of its corpus."""

    def __repr__(self) -> str:
        return f"<Tuning on {self.turns:,} turns>"

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self.weights.values()))

    def is_outdated(self, rules: Rules) -> bool:
        return rules.digest != self.rules
