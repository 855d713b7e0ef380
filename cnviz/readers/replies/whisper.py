"""Whisper and its relatives: faster-whisper, WhisperX, whisper-timestamped, whisper.cpp, transformers and the API."""

from __future__ import annotations

from cnviz.lattice.nbest import ListWord, Segment
from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, number, segment
from cnviz.readers.replies.spelling import with_sounds_marked

_DONE = ("transcript.text.done", "conversation.item.input_audio_transcription.completed")
"""The final events of OpenAI's streams."""


def _recognises(message: JsonObject) -> bool:
    first = message.peek("segments")
    from_api = (
        message.peek("usage").get("type") in ("duration", "tokens")
        or "token" in message.peek("logprobs")
        or ("word" in message.peek("words") and any(key in message for key in ("task", "duration", "language")))
    )
    return (
        all(key in first for key in ("text", "start", "end"))
        or (message.get("segments") == [] and ("language" in message or "word_segments" in message))
        or ("text" in message and (from_api or "avg_logprob" in message or "probability" in message.peek("words")))
        or message.get("type") in _DONE
        or "offsets" in message.peek("transcription")
        or ("transcription" in message and "systeminfo" in message)
        or ("text" in message and "timestamp" in message.peek("chunks"))
    )


def _passages(message: JsonObject) -> Passages:
    listed = message.key("transcription", "chunks", "segments")
    if message.items(listed) and not message.get("words"):
        yield from (Passage(_segment(one), whole=True) for one in message.children(listed))
    elif "type" in message:
        if message.get("type") in _DONE:
            yield Passage(_segment(message))
    else:
        yield Passage(_segment(message), whole="start" not in message)


def _segment(one: JsonObject) -> Segment:
    text = with_sounds_marked(one.text(one.key("text", "transcript"), ""))
    return segment([Answer(text, _words(one), one.probability("avg_logprob"))], *_span(one))


def _span(one: JsonObject) -> tuple[float | None, float | None]:
    if "offsets" in one:
        return one.child("offsets").span("from", "to", 1000)
    if "timestamp" not in one:
        return one.span()
    start, end = (
        None if time is None else number(time, "a timestamp") for time in [*one.items("timestamp"), None, None][:2]
    )
    return start, end


def _words(one: JsonObject) -> list[ListWord]:
    """WhisperX's "score" is its aligner's, and no confidence."""
    if words := one.children("words"):
        return [word.word(word.key("word", "text"), sure=word.key("probability", "confidence")) for word in words]
    if "p" in one.peek("tokens"):
        tokens = [token for token in one.children("tokens") if not token.text("text").startswith(("[_", "<|"))]
        return [ListWord(token.text("text"), *_span(token), token.confidence("p")) for token in tokens]
    return [
        ListWord(token.text("token", ""), confidence=token.probability("logprob")) for token in one.children("logprobs")
    ]


ADAPTER = Adapter(
    _recognises,
    _passages,
    "Whisper's JSON never holds alternatives; word_timestamps=True gives confidences. "
    "For a lattice, give cnviz the recording itself.",
)
