"""Times for the words of a list that have none."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, pairwise

Span = tuple[float, float]
Places = Sequence[int | None]
"""As ``counterparts`` gives them."""

_BORROWED = 1 / 3
"""The share of a neighbour's time that an inserted word takes, where there is no pause."""
_PAUSE = 0.05
_CELLS = 400
"""Two differing stretches are compared letter by letter up to this many pairs of words; longer ones pair in order."""


def filled(words: Sequence[str], spans: Sequence[Span | None], start: float, end: float) -> list[Span]:
    """Each run of words without times shares the gap that it stands in, a long word taking more."""
    found: list[Span] = []
    for missing, group in groupby(spans, lambda span: span is None):
        run = list(group)
        if not missing:
            found += filter(None, run)
            continue
        after = len(found) + len(run)
        following = spans[after] if after < len(spans) else None
        left = found[-1][1] if found else start
        right = max(left, following[0] if following else end)
        letters = [0, *accumulate(len(word) + 4 for word in words[len(found) : after])]
        found += pairwise(round(left + (right - left) * count / letters[-1], 6) for count in letters)
    return found


def with_room(
    first: Sequence[str], others: Iterable[tuple[Sequence[str], Places]], start: float, end: float
) -> list[Span]:
    """Times for a first hypothesis that has none, with a pause wherever another inserts words."""
    inserted: list[list[str]] = [[] for _ in range(len(first) + 1)]
    for words, places in others:
        gap, run = 0, list[str]()
        for word, place in zip(words, places, strict=True):
            if place is None:
                run.append(word)
                inserted[gap] = max(inserted[gap], run, key=len)
            else:
                gap, run = place + 1, []
    row = [word for run, own in zip(inserted, first, strict=False) for word in (*run, own)] + inserted[-1]
    spans = filled(row, [None] * len(row), start, end)
    return [spans[after - 1] for after in accumulate(len(run) + 1 for run in inserted[:-1])]


def aligned(words: Sequence[str], places: Places, first_spans: Sequence[Span], bounds: Span) -> list[Span]:
    """A word takes the time of its counterpart in the first hypothesis; an inserted one, a pause or a neighbour's."""
    spans = [None if place is None else first_spans[place] for place in places]
    if all(spans):
        return list(filter(None, spans))
    start, end = bounds
    at = 0
    for inserted, length in [(key, len(list(run))) for key, run in groupby(span is None for span in spans)]:
        before, at = at - 1, at + length
        if not inserted:
            continue
        left, right = spans[before] if before >= 0 else None, spans[at] if at < len(spans) else None
        pause = (right[0] if right else end) - (left[1] if left else start)
        if left and pause < _PAUSE:
            spans[before] = left[0], round(left[1] - (left[1] - left[0]) * _BORROWED, 6)
        elif right and pause < _PAUSE:
            spans[at] = round(right[0] + (right[1] - right[0]) * _BORROWED, 6), right[1]
    return filled(words, spans, start, end)


def counterparts(words: Sequence[str], first: Sequence[str]) -> list[int | None]:
    """For each word, its place in the first hypothesis, or None if it is inserted."""
    from rapidfuzz.distance import Levenshtein

    found: list[int | None] = []
    edits = Levenshtein.opcodes(words, first, score_hint=1)
    for same, group in groupby(edits, lambda edit: edit.tag == "equal"):
        run = list(group)
        ours, theirs = words[run[0].src_start : run[-1].src_end], first[run[0].dest_start : run[-1].dest_end]
        if not same and 1 < len(ours) * len(theirs) <= _CELLS:
            places = _by_spelling(ours, theirs)
        else:
            places = [place if place < len(theirs) else None for place in range(len(ours))]
        found += [None if place is None else run[0].dest_start + place for place in places]
    return found


def _by_spelling(ours: Sequence[str], theirs: Sequence[str]) -> list[int | None]:
    """The pairing, in order, with the most likeness. Any pair counts for something, and a like one for more."""
    from rapidfuzz.distance import Indel

    best = [[0.0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for i in reversed(range(len(ours))):
        for j in reversed(range(len(theirs))):
            paired = best[i + 1][j + 1] + 0.5 + Indel.normalized_similarity(ours[i], theirs[j])
            best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
    places: list[int | None] = [None] * len(ours)
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if best[i][j] == best[i + 1][j]:
            i += 1
        elif best[i][j] == best[i][j + 1]:
            j += 1
        else:
            places[i], i, j = j, i + 1, j + 1
    return places
