"""Amazon Transcribe: batch results, streams and Call Analytics."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import partial

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment
from cnviz.lattice.timing import counterparts
from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, elsewhere, failure, segment
from cnviz.text import fold

_LEAST = 1e-4
"""The smallest confidence that the service prints."""


def _recognises(message: JsonObject) -> bool:
    event = _event(message)
    return (
        ("transcripts" in message.peek("results") and "items" in message.peek("results"))
        or "IsPartial" in event.peek("Results")
        or "IsPartial" in event.peek("UtteranceEvent")
        or "ParticipantRole" in message.peek("Transcript")
        or "TranscriptionJobStatus" in message.peek("TranscriptionJob")
    )


def _event(message: JsonObject) -> JsonObject:
    """A stream is saved with or without its wrappings."""
    for key in "TranscriptEvent", "Transcript":
        if isinstance(message.get(key), dict):
            message = message.child(key)
    return message


def _passages(message: JsonObject) -> Passages:
    if "TranscriptionJob" in message:
        job = message.child("TranscriptionJob")
        address = job.child("Transcript").text("TranscriptFileUri", "").partition("?")[0]
        yield Passage(failure=failure(job) or (elsewhere(address) if address else "the job has not finished"))
    elif isinstance(message.get("results"), dict):
        yield from _batch(message.child("results"))
    elif isinstance(message.get("Transcript"), list):
        for turn in message.children("Transcript"):
            yield Passage(_segment([turn]), turn.text("ParticipantRole", "").lower(), whole=True)
    else:
        event = _event(message)
        for result in event.children("Results") or [event.child("UtteranceEvent")]:
            read = partial(_segment, result.children("Alternatives") or [result])
            channel = result.text(result.key("ChannelId", "ParticipantRole"), "").removeprefix("ch_").lower()
            yield Passage(read, channel, final=not result.get("IsPartial"))


def _batch(results: JsonObject) -> Passages:
    channels = {
        channel.text("channel_label").removeprefix("ch_"): _segment([channel])
        for channel in results.child("channel_labels").children("channels")
    }
    if not results.items("segments"):
        text = results.peek("transcripts").text("transcript", "")
        for name, said in (channels or {"": segment([Answer(text, _words(results))])}).items():
            yield Passage(said, name, whole=True)
    # A segment does not name its channel, but its words stand in that channel's list.
    heard = {name: _timed_words(said) for name, said in channels.items()}
    for one in results.children("segments"):
        said = _segment(one.children("alternatives"))
        own = _timed_words(said) if heard else set()
        yield Passage(said, max(heard, key=lambda name: len(own & heard[name]), default=""), whole=True)


def _timed_words(said: Segment) -> set[object]:
    return {(fold(word.text), word.start, word.end) for one in said.hypotheses for word in one.words}


def _segment(alternatives: list[JsonObject]) -> Segment:
    said = segment(Answer(one.text(one.key("transcript", "content"), ""), _words(one)) for one in alternatives)
    return Segment(_scored([list(one.words) for one in said.hypotheses]))


def _words(holder: JsonObject) -> list[ListWord]:
    words = []
    for item in holder.children("items"):
        if item.get("type") != "punctuation":
            said = item.peek("alternatives") if "alternatives" in item else item
            start, end = item.span("start_time", "end_time")
            if start is None:
                start, end = item.span("BeginOffsetMillis", "EndOffsetMillis", 1000)
            words.append(ListWord(said.text("content"), start, end, said.confidence()))
    return words


def _scored(alternatives: list[list[ListWord]]) -> list[Hypothesis]:
    """Word confidences are posteriors, so a sentence weighs their product, and a repeated sentence adds nothing.

    To leave out a word of the first costs what that word and its rivals leave of 1.
    """
    distinct: dict[tuple[str, ...], list[ListWord]] = {}
    for words in alternatives:
        distinct.setdefault(tuple(fold(word.text) for word in words), words)
    if len(distinct) < 2 or any(word.confidence is None for words in distinct.values() for word in words):
        return [Hypothesis(words) for words in distinct.values()]
    first = next(iter(distinct))
    places = dict(zip(distinct, counterparts(distinct, first), strict=True))
    rivals: dict[int, dict[str, float]] = defaultdict(dict)
    for key, words in distinct.items():
        for place, folded, word in zip(places[key], key, words, strict=True):
            rivals[place].setdefault(folded, word.confidence or 0.0)
    scores = []
    for key, words in distinct.items():
        left_out = set(range(len(first))).difference(places[key])
        factors = [word.confidence or 0.0 for word in words] + [1 - sum(rivals[place].values()) for place in left_out]
        scores.append(sum(math.log(max(factor, _LEAST)) for factor in factors))
    return [Hypothesis(words, score) for words, score in zip(distinct.values(), scores, strict=True)]


ADAPTER = Adapter(
    _recognises,
    _passages,
    "For alternatives, set ShowAlternatives and MaxAlternatives in the settings of an Amazon Transcribe batch job.",
    "word products",
)
