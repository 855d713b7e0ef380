"""Deepgram: a batch reply, a stream's messages, or Flux's turns."""

from __future__ import annotations

from functools import partial

from cnviz.lattice.nbest import Segment
from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, segment


def _recognises(message: JsonObject) -> bool:
    holders = message.peek("channel"), message.peek("results", "channels")
    return message.get("type") == "TurnInfo" or any("transcript" in one.peek("alternatives") for one in holders)


def _passages(message: JsonObject) -> Passages:
    for place, channel in enumerate(message.child("results").children("channels")):
        yield Passage(_segment(channel.children("alternatives")), str(place), whole=True)
    if "alternatives" in message.peek("channel"):
        read = partial(_segment, message.child("channel").children("alternatives"))
        yield Passage(read, str(next(iter(message.items("channel_index")), 0)), message.get("is_final") is not False)
    if message.get("type") == "TurnInfo":
        read = partial(_segment, [message], *message.span("audio_window_start", "audio_window_end"))
        yield Passage(read, final=message.get("event") == "EndOfTurn")


def _segment(alternatives: list[JsonObject], start: float | None = None, end: float | None = None) -> Segment:
    answers = (
        Answer(one.text("transcript"), [word.word() for word in one.children("words")], one.confidence())
        for one in alternatives
    )
    return segment(answers, start, end, weighed=True)


ADAPTER = Adapter(
    _recognises,
    _passages,
    "Deepgram's alternatives parameter gives more with its older models; Nova-2 does not support it.",
    "ranked confidences",
)
