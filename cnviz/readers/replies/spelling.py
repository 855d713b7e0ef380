"""A reply's text says which words were heard. What it lists beside the text only lends them times and confidences."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from cnviz.lattice.nbest import ListWord, parted, tidied
from cnviz.lattice.timing import divided
from cnviz.text import fold

_WORD_START = "▁"
"""SentencePiece's mark."""
_SOUND = re.compile(r"\[([^\[\]]{1,80})\]|(?<!\w)\(([^()\d]{1,80})\)|(?<![\w*])\*(\w[^*\d]{0,80})\*(?![\w*])|[♪♫]+")
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
"""How Unicode's names begin in the scripts that put no space between words."""


def with_sounds_marked(text: str) -> str:
    """A subtitle's note, such as "(door closes)", becomes the non-word "[door_closes]"."""
    return _SOUND.sub(lambda note: f" [{'_'.join((note[1] or note[2] or note[3] or 'music').split())}] ", text)


def spelled(text: str, listed: Sequence[ListWord]) -> list[ListWord]:
    """The words of the text. With no text, those of the list, where a space or ``▁`` shows which pieces start one."""
    if not text.strip():
        if not any(word.text.startswith((" ", _WORD_START)) for word in listed):
            return tidied(listed)
        text = "".join(word.text for word in listed)
    if _WORD_START in text:
        text = re.sub(r" (?!▁)", "", text) if text.lstrip().startswith(_WORD_START) else text
        text = text.replace(_WORD_START, " ")
    written = parted(text)
    if not listed:
        return _untimed(written)
    if len(written) == len(listed) and all(
        fold(a) == fold(b.text.strip()) for a, b in zip(written, listed, strict=True)
    ):
        return tidied(listed)
    return tidied(_matched([word.text for word in _untimed(written)], tidied(listed)))


def _untimed(written: list[str]) -> list[ListWord]:
    return list(filter(None, map(_tidy, written)))


@lru_cache(maxsize=1 << 14)
def _tidy(text: str) -> ListWord | None:
    return next(iter(tidied([ListWord(text)])), None)


def _matched(words: list[str], listed: list[ListWord]) -> list[ListWord]:
    from rapidfuzz.distance import Levenshtein

    ours, theirs = list(map(_letters, words)), [_letters(word.text) for word in listed]
    if "".join(ours) == "".join(theirs):
        return _by_letters(words, listed)
    if theirs[-len(ours) :] == ours:  # a stream that tells speakers apart lists every word so far
        return _by_letters(words, listed[-len(ours) :])
    found = []
    for _, group in groupby(Levenshtein.opcodes(ours, theirs, score_hint=1), lambda edit: edit.tag == "equal"):
        run = list(group)
        found += _by_letters(words[run[0].src_start : run[-1].src_end], listed[run[0].dest_start : run[-1].dest_end])
    return found


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, fold(word)))


def _by_letters(words: list[str], listed: list[ListWord]) -> list[ListWord]:
    """Each word spans the listed items that share its letters, and is as sure as the least sure of them."""
    if not words or not listed:
        return list(map(ListWord, words))
    edges = _edges("".join(map(_letters, words)), [_letters(item.text) for item in listed])
    words = _cut(words, set(edges))
    starts = [0, *accumulate(len(_letters(word)) for word in words[:-1])]
    shares: list[list[ListWord]] = [[] for _ in words]
    for item, (start, end) in zip(listed, pairwise(edges), strict=True):
        first = bisect_right(starts, start) - 1
        covered = words[first : max(bisect_left(starts, end), first + 1)]
        for place, word in enumerate(_shared(item, covered), first):
            shares[place].append(word)
    return list(map(_joined, words, shares))


def _joined(word: str, items: list[ListWord]) -> ListWord:
    sure = min((item.confidence for item in items if item.confidence is not None), default=None)
    return ListWord(word, items[0].start, items[-1].end, sure) if items else ListWord(word)


def _shared(item: ListWord, words: list[str]) -> list[ListWord]:
    if len(words) == 1 or item.start is None or item.end is None:
        return [item] * len(words)
    return [ListWord(item.text, *span, item.confidence) for span in divided(words, item.start, item.end)]


def _edges(letters: str, items: list[str]) -> list[int]:
    """Where among the letters each item starts, and where the last one ends."""
    from rapidfuzz.distance import Levenshtein

    edits = list(Levenshtein.opcodes("".join(items), letters, score_hint=1))
    starts, edges = [edit.src_start for edit in edits], [0]
    for at in accumulate(map(len, items[:-1])):
        edit = edits[bisect_right(starts, at) - 1] if edits else None
        edges.append(min(edit.dest_start + at - edit.src_start, edit.dest_end) if edit else 0)
    return [*edges, len(letters)]


def _cut(words: list[str], edges: set[int]) -> list[str]:
    """In a script without spaces, only the list shows where words end."""
    found, at = [], 0
    for word in words:
        if word.isascii() or word.startswith("["):
            found.append(word)
            at += len(_letters(word))
            continue
        start, before = 0, ""
        for place, letter in enumerate(word):
            if letter.isalnum():
                if (
                    before
                    and at in edges
                    and any(unicodedata.name(one, "").startswith(_UNSPACED) for one in (before, letter))
                ):
                    found.append(word[start:place])
                    start = place
                at, before = at + len(_letters(letter)), letter
        found.append(word[start:])
    return found
