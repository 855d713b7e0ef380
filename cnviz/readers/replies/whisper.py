"""Whisper and its relatives: faster-whisper, WhisperX, whisper-timestamped, whisper.cpp, transformers and the API."""

from __future__ import annotations

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment
from cnviz.readers.replies.adapter import Adapter, JsonObject, Segments, hypothesis, number


def _recognises(message: JsonObject) -> bool:
    segment = message.peek("segments")
    return (
        all(key in segment for key in ("text", "start", "end"))
        or (message.get("segments") == [] and ("language" in message or "word_segments" in message))
        or ("text" in message and ("avg_logprob" in message or "start" in message.peek("words")))
        or "offsets" in message.peek("transcription")
        or ("text" in message and "timestamp" in message.peek("chunks"))
    )


def _segments(message: JsonObject) -> Segments:
    if "transcription" in message:
        for one in message.children("transcription"):
            span = (number(one.child("offsets").get(key), "an offset") / 1000 for key in ("from", "to"))
            yield "", Segment([Hypothesis.of(one.text("text"))], *span)
    elif "chunks" in message:
        for one in message.children("chunks"):
            times = [None if time is None else number(time, "a timestamp") for time in one.items("timestamp")[:2]]
            yield "", Segment([Hypothesis.of(one.text("text"))], *times)
    else:
        for one in [message] if message.get("words") or "segments" not in message else message.children("segments"):
            yield "", Segment([hypothesis(_words(one), one.text("text", ""))], one.number("start"), one.number("end"))


def _words(segment: JsonObject) -> list[ListWord]:
    """WhisperX's "score" is its aligner's, and no confidence. Pieces such as "l" and "'eau" are joined."""
    words: list[ListWord] = []
    for part in segment.children("words"):
        word = part.word(part.key("word", "text"), sure=part.key("probability", "confidence"))
        if words and words[-1].text.startswith(" ") and word.text[:1] in tuple("'’-.,%"):
            before = words.pop()
            sure = min((one.confidence for one in (before, word) if one.confidence is not None), default=None)
            word = ListWord(before.text + word.text, before.start, word.end, sure)
        words.append(word)
    return words


ADAPTER = Adapter(
    _recognises,
    _segments,
    "Whisper's JSON never holds alternatives; word_timestamps=True gives confidences. "
    "For a lattice, give cnviz the recording itself.",
)
