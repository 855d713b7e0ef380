"""Deepgram: a batch reply, or a stream's messages."""

from __future__ import annotations

from cnviz.lattice.nbest import Segment
from cnviz.readers.replies.adapter import Adapter, JsonObject, Segments, hypothesis, ranked_confidence


def _recognises(message: JsonObject) -> bool:
    holders = message.peek("channel"), message.peek("results", "channels")
    return any("transcript" in channel.peek("alternatives") for channel in holders)


def _segments(message: JsonObject) -> Segments:
    for place, channel in enumerate(message.child("results").children("channels")):
        yield str(place), _segment(channel)
    if "alternatives" in message.peek("channel") and message.get("is_final") is not False:
        yield str(next(iter(message.items("channel_index")), 0)), _segment(message.child("channel"))


def _segment(channel: JsonObject) -> Segment:
    hypotheses = [
        hypothesis(
            [word.word() for word in one.children("words")], one.text("transcript"), ranked_confidence(one, rank)
        )
        for rank, one in enumerate(channel.children("alternatives"), 1)
    ]
    return Segment(hypotheses)


ADAPTER = Adapter(
    _recognises,
    _segments,
    "Deepgram's alternatives parameter gives more with its older models; Nova-2 does not support it.",
    "ranked confidences",
)
