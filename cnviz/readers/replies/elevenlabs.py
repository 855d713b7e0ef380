"""ElevenLabs Scribe: a transcript, one for each channel, or a stream's messages."""

from __future__ import annotations

from cnviz.lattice.nbest import ListWord, Segment
from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, segment
from cnviz.readers.replies.spelling import with_sounds_marked

_PARTIAL, _COMMITTED, _TIMED = "partial_transcript", "committed_transcript", "committed_transcript_with_timestamps"


def _recognises(message: JsonObject) -> bool:
    one = message.peek("transcripts") if "transcripts" in message else message
    is_transcript = all(key in one for key in ("language_code", "language_probability", "words"))
    return is_transcript or message.get("message_type") in (_PARTIAL, _COMMITTED, _TIMED)


def _passages(message: JsonObject) -> Passages:
    if (kind := message.get("message_type")) in (_PARTIAL, _COMMITTED, _TIMED):
        text = message.text("text")
        yield Passage(
            _segment(text, message.children("words")), final=kind != _PARTIAL, turn=text, revises=kind == _TIMED
        )
    elif kind is None:
        for one in message.children("transcripts") or [message]:
            channels: dict[str, list[JsonObject]] = {}
            own = one.text("channel_index", "")
            for word in one.children("words"):
                if word.get("type") != "spacing":
                    channels.setdefault(word.text("channel_index", own), []).append(word)
            for name, words in (channels or {own: []}).items():
                text = one.text("text") if len(channels) < 2 else " ".join(word.text("text") for word in words)
                yield Passage(_segment(text, words), name, whole=True)


def _segment(text: str, words: list[JsonObject]) -> Segment:
    listed = [ListWord(word.text("text", ""), *word.span(), word.probability("logprob")) for word in words]
    return segment([Answer(with_sounds_marked(text), listed)])


ADAPTER = Adapter(_recognises, _passages, "ElevenLabs gives no alternatives.")
