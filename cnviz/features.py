"""The facts about decisions from which tuning tells how likely each is to be right.

Stored weights go by these names, so a feature must keep its meaning.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Floats, Ints
from cnviz.evidence import Evidence
from cnviz.ragged import coded
from cnviz.rules.interpretation import canonical, interpreted
from cnviz.rules.model import Match, Meaning, Rules
from cnviz.rules.sentences import Readings, Sentences
from cnviz.text import fold
from cnviz.tuning import START, Tuning

_SUREST = 0.995
_COMMON = 40
"""Words, and concepts, that are looked at."""


class Features(NamedTuple):
    """Of some decisions."""

    measures: dict[str, Floats]
    """Those that every decision has."""
    marks: list[str]
    """Those that are 1 where they apply. Each has a colon in its name, and is one of many of its kind."""
    row: Ints
    mark: Ints
    """For each time that one applies: the decision, and its place in ``marks``."""

    def probabilities(self, tuning: Tuning, keys: Sequence[str]) -> Floats:
        """Cross-validated, where a decision's key is that of an utterance that the tuning learnt from."""
        folds, fold_of = coded(map(tuning.fold_of.get, keys))
        learnt = [tuning.weights if number is None else tuning.without_fold[number] for number in folds]
        names, measures = [*self.measures, *self.marks], len(self.measures)
        weights = np.array([[some.get(name, 0.0) for name in names] for some in learnt]).reshape(-1, len(names))
        log_odds = self.measures[START] + (weights[fold_of, :measures].T * list(self.measures.values())).sum(axis=0)
        log_odds += np.bincount(self.row, weights[fold_of[self.row], measures + self.mark], len(keys))
        return (1 + np.tanh(log_odds / 2)) / 2


def _log_odds(probability: Floats) -> Floats:
    bounded = np.minimum(np.maximum(probability, 1 - _SUREST), _SUREST)
    return np.log(bounded / (1 - bounded))


def _key(meaning: Meaning) -> str | None:
    return canonical(meaning.interpretation)


def features(evidence: Evidence, of: Ints, readings: Readings) -> Features:
    """Given the readings of the kept words of some of the evidence's utterances."""
    context, rules = evidence.context, evidence.context.rules[0]
    given = readings.each(lambda meaning: meaning.interpretation).tolist()
    own, favoured = (view.shares(of, given) for view in evidence.views)
    consensus = evidence.unfavoured.taken(of)
    words, empty = consensus.words.sizes, consensus.only(~consensus.test(rules.is_non_empty))
    sure = np.bincount(consensus.words.owner, consensus.confidence, len(of))
    own_odds, favoured_odds = _log_odds(own), _log_odds(favoured)
    measures = {
        START: own_odds,
        "constant": np.ones(len(of)),
        "probability": own,
        "probability with favour": favoured,
        "log odds with favour": favoured_odds,
        "log odds against": np.minimum(own_odds, 0.0),
        "log odds against, with favour": np.minimum(favoured_odds, 0.0),
        "the 1-best differs": 1.0 * (context.readings.each(_key)[of] != readings.each(_key)),
        "mean confidence": np.where(words, sure / np.maximum(words, 1), 1.0),
        "least confidence": consensus.least(),
        "least confidence in a phrase": readings.matched.least(),
        "words": np.log1p(words),
        "empty words": np.log1p(empty.words.sizes),
        "concepts": np.log1p([len(matches) for matches, _ in readings.distinct])[readings.number],
    }
    cases, case = coded(zip(readings.number.tolist(), map(context.prompts.__getitem__, of.tolist()), strict=True))
    named = [_marks(rules, readings.distinct[number], prompt) for number, prompt in cases]
    of_meaning = Sentences.of(named).taken(case)
    is_early = np.arange(len(empty.word)) - empty.words.spread(empty.words.starts) < _COMMON
    of_words = empty.only(is_early).parted(_word_marks)
    marks = [*of_meaning.vocabulary, *of_words.vocabulary]
    mark = np.concatenate([of_meaning.word, len(of_meaning.vocabulary) + of_words.word])
    cells = np.sort(np.concatenate([of_meaning.words.owner, of_words.words.owner]) * len(marks) + mark)
    once = cells[np.diff(cells, prepend=-1) > 0]
    return Features(measures, marks, *np.divmod(once, len(marks)))


def _marks(rules: Rules, understood: tuple[list[Match], Meaning], prompt: str) -> list[str]:
    (matches, meaning), prompt = understood, fold(prompt.strip())
    found = [f"head: {fold(interpreted(meaning.interpretation).head)}", f"prompt: {prompt}"]
    for phrase, _ in matches[:_COMMON]:
        found += f"concept: {phrase.concept}", f"after a prompt: {prompt} {phrase.concept}"
        if phrase.value is not None and rules.borrowed.get(phrase.concept, ()) is not None:
            found.append(f"value: {phrase.label}")
    return found


@lru_cache(maxsize=1 << 15)
def _word_marks(word: str) -> list[str]:
    return [] if any(map(str.isdigit, fold(word))) else [f"word: {fold(word)}"]
