"""AssemblyAI: a transcript, or a stream's turns. Times are milliseconds."""

from __future__ import annotations

from functools import partial

from cnviz.lattice.nbest import ListWord, Segment
from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, reported, segment


def _recognises(message: JsonObject) -> bool:
    is_transcript = "status" in message and (
        "audio_url" in message or ("audio_duration" in message and "words" in message)
    )
    return is_transcript or ("turn_order" in message and "end_of_turn" in message)


def _passages(message: JsonObject) -> Passages:
    words = message.children("words")
    if "turn_order" in message:
        read, turn = partial(_segment, message.text("transcript", ""), words), message.text("turn_order")
        yield Passage(
            read, final=bool(message.get("end_of_turn")), turn=turn, revises=bool(message.get("turn_is_formatted"))
        )
    elif (status := message.text("status", "")) == "error":
        yield Passage(failure=reported(message.text("error", status)))
    elif status in ("queued", "processing"):
        yield Passage(failure=f"the transcript is still {status}")
    elif status:
        channels: dict[str, list[JsonObject]] = {}
        for word in words:
            channels.setdefault(word.text("channel", ""), []).append(word)
        text = message.text("text", "") if len(channels) < 2 else ""  # it mixes the channels
        for name, own in (channels or {"": []}).items():
            yield Passage(_segment(text, own), name, whole=True)


def _segment(text: str, words: list[JsonObject]) -> Segment:
    listed = [ListWord(word.text("text"), *word.span(per_second=1000), word.confidence()) for word in words]
    return segment([Answer(text, listed)])


ADAPTER = Adapter(_recognises, _passages, "AssemblyAI gives no alternatives.")
