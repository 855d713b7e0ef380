"""Many n-best lists as records, end to end, and the first pass over them: weights, and the times of segments."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Records, helper, kernel

WORD = np.dtype(
    [
        ("label", np.int64),
        ("folded", np.int64),  # the same for labels that ``text.fold`` spells alike
        ("letters", np.int64),
        ("place", np.int64),  # as ``timing.counterparts`` gives it
        ("start", np.float64),  # here and below, NaN stands for a number that was not given
        ("end", np.float64),
        ("confidence", np.float64),
    ]
)
_RANGE = [("first", np.int64), ("after", np.int64)]
"""Of a hypothesis's words, a segment's hypotheses, or a list's segments."""
HYPOTHESIS = np.dtype([*_RANGE, ("score", np.float64), ("same", np.int64)])
"""``same`` is the first of its segment that differs from it only in case or punctuation; often itself."""
SEGMENT = np.dtype([*_RANGE, ("start", np.float64), ("end", np.float64), ("all_timed", np.bool_)], align=True)
"""``all_timed`` says whether each of its hypotheses has a word with times."""
FACTS = (
    "own_scores",  # its scores are the recogniser's own, so they may overturn its first answer
    "scored",  # some rivals came with scores
    "has_rivals",
    "close",  # its scores alone might not make its first answer the best path
    "rated",  # a word has a confidence
    "doubted",  # a word with no rival has a confidence under 1
    "untimed",
    "by_segments",  # a segment has no times but its own
)
LIST = np.dtype([*_RANGE, *((name, np.bool_) for name in FACTS)], align=True)

_LEAD = 0.2
"""Seconds of the silence before a segment that are left for words which an untimed hypothesis puts first."""
_TIE = 1e-11
"""Taken off a log score for each rank, so that of two equal hypotheses the earlier is the likelier."""
_BEHIND = 0.01
"""How far a log weight that we made up is kept under the first answer's."""


class Lists(NamedTuple):
    words: Records
    hypotheses: Records
    segments: Records
    lists: Records


@kernel
def survey(words: Records, hypotheses: Records, segments: Records, lists: Records) -> None:
    """Leaves each segment with its distinct hypotheses, or none if it has no word, and finds each list's facts."""
    for n in range(len(lists)):
        facts = lists[n]
        for number in range(facts.first, facts.after):
            _weigh(hypotheses, segments[number], facts)
            _measure(words, hypotheses, segments[number], facts)
        end = 0.0
        for number in range(facts.first, facts.after):
            segment = segments[number]
            if facts.untimed:  # a word of the longest hypothesis then counts as one
                segment.start, segment.end, segment.all_timed = end, end, False
                for at in range(segment.first, segment.after):
                    segment.end = max(segment.end, end + (hypotheses[at].after - hypotheses[at].first))
            if segment.after > segment.first:
                segment.start = segment.start if segment.start > end else end
                segment.end = end = max(segment.start, segment.end)


@helper
def _weigh(hypotheses: Records, segment: np.record, facts: np.record) -> None:
    """Those that are the same become the first of them, and add up. The best then has a score of 0."""
    first, after, scored = segment.first, segment.after, True
    for at in range(first, after):
        scored &= not math.isnan(hypotheses[at].score)
    facts.scored |= scored and after - first > 1
    for at in range(first, after):
        one, same = hypotheses[at], hypotheses[hypotheses[at].same]
        score = one.score if scored else -math.log(at - first + 1)
        same.score = score if one.same == at else np.logaddexp(same.score, score)
    kept, best = first, -math.inf
    for at in range(first, after):
        if hypotheses[at].same == at:
            hypotheses[kept] = hypotheses[at]
            if at > first and not (scored and facts.own_scores):
                hypotheses[kept].score = min(hypotheses[kept].score, hypotheses[first].score - _BEHIND)
            kept, best = kept + 1, max(best, hypotheses[kept].score)
    for at in range(first, kept):
        hypotheses[at].score = hypotheses[at].score - best - _TIE * (at - first)
        facts.close |= at > first and hypotheses[at].score > hypotheses[first].score - 1e-6
    facts.has_rivals |= kept - first > 1
    segment.after = kept


@helper
def _measure(words: Records, hypotheses: Records, segment: np.record, facts: np.record) -> None:
    """A segment spans its words that have times. Confidences stay only where there is no rival."""
    earliest, latest, spoken, alone = math.inf, -math.inf, False, segment.after - segment.first == 1
    segment.all_timed = True
    for number in range(segment.first, segment.after):
        timed = False
        for at in range(hypotheses[number].first, hypotheses[number].after):
            word, spoken = words[at], True
            if not math.isnan(word.start):
                earliest, latest, timed = min(earliest, word.start), max(latest, word.end), True
            rated = alone and not math.isnan(word.confidence)
            word.confidence = word.confidence if rated else 1.0
            facts.rated |= rated
            facts.doubted |= word.confidence < 1
        segment.all_timed &= timed
    if not spoken:
        segment.after = segment.first
    elif earliest < math.inf:
        segment.start, segment.end = earliest if segment.all_timed else earliest - _LEAD, latest
    else:
        facts.by_segments = True
        facts.untimed |= math.isnan(segment.end)
