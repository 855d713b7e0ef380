"""Tuning: learn how often an interpretation is right, set the levels from the costs, and say what that really saves.

Acting rightly costs nothing. A confirmation of a wrong interpretation costs a repeat as well, since the caller says no.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.decision import is_below, is_confirmed
from cnviz.quantities import TOLERANCE
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.fitting import fit
from cnviz.scoring.results import ONE_BEST, Results
from cnviz.scoring.rivals import Rivalry, rivalry
from cnviz.scoring.service import policy
from cnviz.scoring.significance import Difference, dialogues, paired_bootstrap, printed_gap
from cnviz.settings import Costs, Settings
from cnviz.tuning import Tuning

FEWEST = 20
"""Utterances with a reference interpretation. With fewer, nothing is chosen."""
_FOLDS = 10


class Price(NamedTuple):
    """How often each of the ``Costs`` is paid."""

    wrong: int
    confirm: int
    repeat: int


class Choice(NamedTuple):
    """Costs are of 100 turns."""

    costs: Costs
    tuned: Settings
    """With what was learnt from the whole corpus, and the levels for the costs."""
    cost: float
    """Cross-validated: each turn is served with the settings chosen on the other nine tenths."""
    one_best_cost: float
    one_best_confirms: bool
    """Whether the 1-best is cheaper with every interpretation confirmed than with every one acted on."""
    gain: Difference
    turns: int
    price: Price
    """Of all the turns, cross-validated like ``cost``."""
    one_best_price: Price
    has_own_levels: bool
    """Whether some rule's own level for confirming came into it."""
    rivals: Rivalry

    @property
    def settings(self) -> Settings | None:
        """None if the 1-best wins."""
        return self.tuned if self.gain.points > TOLERANCE else None

    @property
    def rivalry(self) -> str:
        return self.rivals.sentence

    @property
    def summary(self) -> str:
        return f"{self.advice} {self.whole_price}"

    @property
    def advice(self) -> str:
        places = max(0, 1 - math.floor(math.log10(max(self.cost, self.one_best_cost) or 100)))

        def shown(cost: float) -> str:
            return f"{cost:z,.{places}f}".replace("-", "−")

        rival = f"{'confirming' if self.one_best_confirms else 'acting on'} every first guess"
        ours, theirs = shown(self.cost), shown(self.one_best_cost)
        if self.settings is None:
            return f"At these costs, nothing beats {rival}: 100 turns cost {theirs}, against {ours} with tuning."
        saved = shown(printed_gap(self.cost, self.one_best_cost, places))
        chance = "is unlikely to be" if self.gain.low > 0 else "may be"
        return (
            f"It is cheapest to {policy(self.settings, self.has_own_levels)}. "
            f"Then 100 turns cost {ours}, against {theirs} for {rival}. "
            f"That saves {saved} on turns not used in choosing. The true saving probably lies between "
            f"{shown(self.gain.low)} and {shown(self.gain.high)}, so this {chance} chance."
        )

    @property
    def whole_price(self) -> str:
        pairs = zip(self.one_best_price, self.price, strict=True)
        wrong, confirm, repeat = (f"from {theirs:,} to {ours:,}" for theirs, ours in pairs)
        return (
            f"Over all {self.turns:,} scored turns, wrong actions go {wrong}, confirmations {confirm} and repeats "
            f"{repeat}, counting each “no” to a confirmation. A wrong action costs {self.costs.wrong:,.10g}, "
            f"a confirmation {self.costs.confirm:,.10g} and a repeat {self.costs.repeat:,.10g}."
        )


class Learnt(NamedTuple):
    """What tuning finds, whatever the costs. Arrays have an entry for each judged utterance."""

    settings: Settings
    """With the tuning."""
    probability: Floats
    """Cross-validated; NaN where there is no interpretation."""
    wrong: Flags
    own_levels: Floats
    one_best_rejected: Flags
    one_best_wrong: Flags
    one_best_levels: Floats
    dialogue: Ints
    """Numbered from 0."""
    rivals: Rivalry


def lack(evaluation: Evaluation) -> str:
    """What a choice needs and the corpus does not have, if anything."""
    if evaluation.judged.sum() < FEWEST:
        return f"the meanings of {FEWEST} or more turns"
    calls = dialogues(evaluation.references, evaluation.judged).max() + 1
    return f"turns from {_FOLDS} or more dialogues" if calls < _FOLDS else ""


def choose(
    evaluation: Evaluation, settings: Settings | None = None, costs: Costs | None = None, source: str = ""
) -> Choice | None:
    """The levels and any tuning of the settings are replaced. None where too few interpretations are known."""
    if lack(evaluation):
        return None
    return cheapest(learn(evaluation.under(settings), source), (costs or Costs()).checked())


def learnt_from(evaluation: Evaluation) -> int:
    """How many of its utterances its tuning learnt from. Their figures are cross-validated."""
    known = evaluation.settings.tuning.fold_of if evaluation.settings.tuning else {}
    return sum(map(known.__contains__, evaluation.context.keys))


def learn(evaluation: Evaluation, source: str = "") -> Learnt:
    evaluation, judged = evaluation.but(reject_below=0.0, tuning=None), evaluation.judged
    dialogue = dialogues(evaluation.references, evaluation.judged)
    fold = np.full(len(judged), -1)
    fold[judged] = np.random.default_rng(0).permutation(dialogue.max() + 1)[dialogue] % _FOLDS
    network, one_best = evaluation.results(), evaluation.results(ONE_BEST)
    (tuning, ours), (_, theirs) = (_tuned(evaluation, results, fold) for results in (network, one_best))
    wrong, one_best_wrong = network.wrong[judged], one_best.wrong[judged]
    return Learnt(
        replace(evaluation.settings, tuning=replace(tuning, source=source)),
        ours,
        wrong,
        network.decided.own_levels[judged],
        np.isnan(theirs),
        one_best_wrong,
        one_best.decided.own_levels[judged],
        dialogue,
        rivalry(theirs, one_best_wrong, network.probabilities[judged], ours, wrong),
    )


def _tuned(evaluation: Evaluation, results: Results, fold: Ints) -> tuple[Tuning, Floats]:
    """Also the cross-validated probability of each judged utterance."""
    judged, keys = evaluation.judged, np.array(evaluation.context.keys, object)
    rows = np.flatnonzero(judged & results.decided.is_interpreted)
    features = results.decided.features(rows)
    weights, without_fold = fit(features, ~results.wrong[rows], fold[rows], _FOLDS)
    fold_of = dict(zip(keys[judged].tolist(), fold[judged].tolist(), strict=True))
    tuning = Tuning(weights, without_fold, fold_of, int(judged.sum()), evaluation.rules.digest)
    probability = np.full(len(judged), np.nan)
    probability[rows] = features.probabilities(tuning, keys[rows].tolist())
    return tuning, probability[judged]


def cheapest(learnt: Learnt, costs: Costs) -> Choice:
    settings = replace(learnt.settings, confirm_below=costs.levels[0], reject_below=costs.levels[1])
    has_own = ~np.isnan(learnt.own_levels)
    confirmed = is_confirmed(learnt.probability, learnt.own_levels, settings.confirm_below)
    rejected = np.isnan(learnt.probability) | is_below(learnt.probability, settings.reject_below)
    events = _events(learnt.wrong, confirmed, rejected)

    asked = np.isinf(learnt.one_best_levels), learnt.one_best_levels != 0  # "always" and "never" bind the rival too
    their_events = [_events(learnt.one_best_wrong, some, learnt.one_best_rejected) for some in asked]
    paid, *rivals = (some @ np.array(costs, np.float64) for some in (events, *their_events))
    confirms = bool(rivals[1].sum() < rivals[0].sum())
    gain = paired_bootstrap(rivals[confirms] - paid, np.ones(len(paid), np.int64), learnt.dialogue)
    ours, theirs = 100 * float(paid.mean()), 100 * float(rivals[confirms].mean())
    price, their_price = (Price(*some.sum(axis=0).tolist()) for some in (events, their_events[confirms]))
    return Choice(
        costs, settings, ours, theirs, confirms, gain, len(paid), price, their_price, bool(has_own.any()), learnt.rivals
    )


def _events(wrong: Flags, confirmed: Flags, rejected: Flags) -> Ints:
    """A row for each turn, with a column for each of the ``Costs`` that it pays."""
    asked = confirmed & ~rejected
    return np.stack([wrong & ~confirmed & ~rejected, asked, rejected | (asked & wrong)], axis=1).astype(np.int64)
