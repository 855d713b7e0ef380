"""Vosk: an object for each stretch between pauses."""

from __future__ import annotations

from cnviz.lattice.nbest import Segment
from cnviz.readers.replies.adapter import Adapter, JsonObject, Segments, hypothesis


def _recognises(message: JsonObject) -> bool:
    best, text = message.peek("alternatives"), message.get("text")
    only_text = len(message.raw) == 1 and isinstance(text, str) and text == text.lower()
    with_words = text is not None and "conf" in message.peek("result")
    return only_text or with_words or ("text" in best and "confidence" in best)


def _segments(message: JsonObject) -> Segments:
    alternatives = message.children("alternatives") or ([message] if "text" in message else [])
    hypotheses = [
        # An alternative's "confidence" is the log score of its path.
        hypothesis(
            [word.word(sure="conf") for word in one.children("result")], one.text("text"), one.number("confidence")
        )
        for one in alternatives
    ]
    yield "", Segment(hypotheses)


ADAPTER = Adapter(_recognises, _segments, "For alternatives, call Vosk's SetMaxAlternatives(10) and SetWords(True).")
