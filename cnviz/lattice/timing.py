"""Times for the words of a list that have none."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from cnviz.compiled import Ints, Records, helper, kernel
from cnviz.lattice.rivals import WORD, Lists

Span = tuple[float, float]

INSERTED = -1

_BORROWED = 1 / 3
"""The share of a neighbour's time that an inserted word takes, where there is no pause."""
_PAUSE = 0.05
_EFFORT = 4
"""A word takes time for its letters, and for this many more."""
_CELLS = 400
"""Two differing stretches are compared letter by letter up to this many pairs of words; longer ones pair in order."""


def divided(texts: Sequence[str], start: float, end: float) -> list[Span]:
    """The words share the time, a long one taking more."""
    words = np.zeros(len(texts), WORD)
    words["letters"], words["start"] = list(map(len, texts)), np.nan
    _fill(words, float(start), float(end), False)
    return list(zip(words["start"].tolist(), words["end"].tolist(), strict=True))


def time_words(lists: Lists, sentences: Sequence[Sequence[str]]) -> None:
    """Gives times to each word that has none. ``sentences`` has the folded words of each hypothesis as it was given."""
    places: list[int] = []
    sentences = [sentences[same] for same in lists.hypotheses["same"].tolist()]
    for first, after, _, _, all_timed in lists.segments.tolist():
        if not all_timed and (rivals := sentences[first:after]):
            places += chain.from_iterable(counterparts(rivals, next(filter(None, rivals))))
    longest, room = np.empty((2, len(lists.words) + 1), np.int64)
    _time_words(*lists, np.fromiter(places, np.int64), longest, room)


@kernel
def _time_words(
    words: Records, hypotheses: Records, segments: Records, lists: Records, places: Ints, longest: Ints, room: Ints
) -> None:
    # A word takes the time of its counterpart in the first hypothesis; an inserted one, a pause or a neighbour's.
    taken = 0
    for n in range(len(lists)):
        for number in range(lists[n].first, lists[n].after):
            segment, first = segments[number], -1
            rivals = hypotheses[segment.first : segment.after]
            for rank in range(0 if segment.all_timed else len(rivals)):
                for at in range(rivals[rank].first, rivals[rank].after):
                    words[at].place, taken = places[taken], taken + 1
                    words[at].start = math.nan if lists[n].untimed else words[at].start
            for rank in range(len(rivals)):
                own = words[rivals[rank].first : rivals[rank].after]
                untimed = len(own) > 0
                for at in range(len(own)):
                    untimed &= math.isnan(own[at].start)
                if untimed and first < 0:
                    _leave_room(own, words, rivals, segment.start, segment.end, longest, room)
                elif untimed:
                    for at in range(len(own)):
                        if own[at].place != INSERTED:
                            counterpart = words[first + own[at].place]
                            own[at].start, own[at].end = counterpart.start, counterpart.end
                _fill(own, segment.start, segment.end, untimed)
                if first < 0 and len(own):
                    first = rivals[rank].first


@helper
def _leave_room(
    first: Records, words: Records, rivals: Records, start: float, end: float, longest: Ints, room: Ints
) -> None:
    """Times for a first hypothesis that has none, with a pause for the longest run that another inserts there."""
    for gap in range(len(first) + 1):
        longest[gap] = room[gap] = 0
    for number in range(len(rivals)):
        gap = run = letters = 0
        for at in range(rivals[number].first, rivals[number].after):
            if words[at].place != INSERTED:
                gap, run, letters = words[at].place + 1, 0, 0
                continue
            run, letters = run + 1, letters + words[at].letters + _EFFORT
            if run > longest[gap]:
                longest[gap], room[gap] = run, letters
    total, done = room[len(first)], 0
    for at in range(len(first)):
        total += room[at] + first[at].letters + _EFFORT
    for at in range(len(first)):
        done = _take_share(first[at], start, end, done + room[at], total)


@kernel
def _fill(words: Records, start: float, end: float, borrows: bool) -> None:
    """Each run of words without times shares the gap that it stands in. It may widen one that is no pause."""
    for first in range(len(words)):
        after, total, done = first, 0, 0
        while after < len(words) and math.isnan(words[after].start):
            total += words[after].letters + _EFFORT
            after += 1
        if after == first:
            continue
        left = words[first - 1].end if first else start
        right = words[after].start if after < len(words) else end
        if borrows and right - left < _PAUSE:
            if first:
                left = words[first - 1].end = _rounded(left - (left - words[first - 1].start) * _BORROWED)
            elif after < len(words):
                right = words[after].start = _rounded(right + (words[after].end - right) * _BORROWED)
        for at in range(first, after):
            done = _take_share(words[at], left, right if right > left else left, done, total)


@helper
def _take_share(word: np.record, left: float, right: float, done: int, total: int) -> int:
    """Times a word that comes after so many of a stretch's letters, and returns how many are then done."""
    word.start = _rounded(left + (right - left) * done / total)
    done += word.letters + _EFFORT
    word.end = _rounded(left + (right - left) * done / total)
    return done


@helper
def _rounded(time: float) -> float:
    """As Python's ``round(time, 6)``. Where the product is a half, what it lost in its own rounding decides."""
    scaled, spread = time * 1e6, time * (2**27 + 1)
    high = spread - (spread - time)  # half of the digits, so that its product is exact (Dekker)
    lost, whole = (high * 1e6 - scaled) + (time - high) * 1e6, np.rint(scaled)
    if lost and abs(whole - scaled) == 0.5:
        whole = scaled + math.copysign(0.5, lost)
    return whole / 1e6


def counterparts(sentences: Iterable[Sequence[str]], first: Sequence[str]) -> Iterator[list[int]]:
    """For each word of each sentence, its place in the first hypothesis, or ``INSERTED``."""
    from rapidfuzz.distance import Indel, Levenshtein

    unedited, likeness = list(range(len(first))), Indel.normalized_similarity
    for words in sentences:
        found = unedited.copy()
        edits: list[Any] = Levenshtein.editops(words, first, score_hint=1).as_list()  # a tag and two places each
        while edits:  # a differing stretch at a time, from the last
            tag, at, place = edits.pop()
            end, after = at + (tag != "insert"), place + (tag != "delete")
            while edits and edits[-1][1] + (edits[-1][0] != "insert") == at:
                _, at, place = edits.pop()
            ours, theirs = end - at, after - place
            if 1 < ours * theirs <= _CELLS:
                found[place:after] = _by_spelling(words[at:end], first[place:after], place, likeness)
            elif ours != theirs:
                found[place + min(ours, theirs) : after] = [INSERTED] * (ours - theirs)
        yield found


def _by_spelling(
    ours: Sequence[str], theirs: Sequence[str], offset: int, likeness: Callable[[str, str], float]
) -> list[int]:
    """The pairing, in order, with the most likeness. Any pair counts for something, and a like one for more."""
    best = [[0.0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for i in reversed(range(len(ours))):
        for j in reversed(range(len(theirs))):
            paired = best[i + 1][j + 1] + 0.5 + likeness(ours[i], theirs[j])
            best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
    places = [INSERTED] * len(ours)
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if best[i][j] == best[i + 1][j]:
            i += 1
        elif best[i][j] == best[i][j + 1]:
            j += 1
        else:
            places[i], i, j = offset + j, i + 1, j + 1
    return places
