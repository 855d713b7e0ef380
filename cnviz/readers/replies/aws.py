"""Amazon Transcribe's batch results."""

from __future__ import annotations

import math
from collections import defaultdict

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment, bare
from cnviz.lattice.timing import counterparts
from cnviz.readers.replies.adapter import Adapter, JsonObject, Segments
from cnviz.text import fold

_LEAST = 1e-4
"""The smallest confidence that the service prints."""


def _recognises(message: JsonObject) -> bool:
    return "transcripts" in message.peek("results") and "items" in message.peek("results")


def _segments(message: JsonObject) -> Segments:
    results = message.child("results")
    channels = {
        channel.text("channel_label").removeprefix("ch_"): _words(channel)
        for channel in results.child("channel_labels").children("channels")
    }
    if not results.items("segments"):
        for name, words in (channels or {"": _words(results)}).items():
            yield name, Segment([Hypothesis(words)])
    # A segment does not name its channel, but its words stand in that channel's list.
    heard = {name: {(fold(word.text), word.start, word.end) for word in words} for name, words in channels.items()}
    for segment in results.children("segments"):
        alternatives = list(map(_words, segment.children("alternatives")))
        own = {(fold(word.text), word.start, word.end) for words in alternatives for word in words}
        yield max(heard, key=lambda name: len(own & heard[name]), default=""), Segment(_scored(alternatives))


def _words(holder: JsonObject) -> list[ListWord]:
    words = []
    for item in holder.children("items"):
        if item.get("type") != "punctuation":
            said = item.peek("alternatives") if "alternatives" in item else item
            times = item.number("start_time"), item.number("end_time")
            words.append(ListWord(said.text("content"), *times, said.confidence()))
    return bare(words)


def _scored(alternatives: list[list[ListWord]]) -> list[Hypothesis]:
    """Word confidences are posteriors, so a sentence weighs their product, and a repeated sentence adds nothing.

    To leave out a word of the first costs what that word and its rivals leave of 1. None outweighs the first.
    """
    distinct: dict[tuple[str, ...], list[ListWord]] = {}
    for words in alternatives:
        distinct.setdefault(tuple(fold(word.text) for word in words), words)
    if len(distinct) < 2 or any(word.confidence is None for words in distinct.values() for word in words):
        return [Hypothesis(words) for words in distinct.values()]
    first = next(iter(distinct))
    places = {key: counterparts(key, first) for key in distinct}
    rivals: dict[int | None, dict[str, float]] = defaultdict(dict)
    for key, words in distinct.items():
        for place, folded, word in zip(places[key], key, words, strict=True):
            rivals[place].setdefault(folded, word.confidence or 0.0)
    scores = []
    for key, words in distinct.items():
        left_out = set(range(len(first))).difference(places[key])
        factors = [word.confidence or 0.0 for word in words] + [1 - sum(rivals[place].values()) for place in left_out]
        scores.append(sum(math.log(max(factor, _LEAST)) for factor in factors))
    return [Hypothesis(words, min(score, scores[0])) for words, score in zip(distinct.values(), scores, strict=True)]


ADAPTER = Adapter(
    _recognises,
    _segments,
    "For alternatives, set ShowAlternatives and MaxAlternatives in the settings of an Amazon Transcribe batch job.",
    "word products",
)
