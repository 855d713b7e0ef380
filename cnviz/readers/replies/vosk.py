"""Vosk: an object for each stretch between pauses."""

from __future__ import annotations

from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, segment


def _recognises(message: JsonObject) -> bool:
    best, text = message.peek("alternatives"), message.get("text")
    only_text = len(message.raw) == 1 and isinstance(text, str) and text == text.lower()
    with_words = text is not None and "conf" in message.peek("result")
    return only_text or with_words or ("text" in best and "confidence" in best)


def _passages(message: JsonObject) -> Passages:
    if "partial" in message:
        yield Passage(lambda: segment([_answer(message, "partial", "partial_result")]), final=False)
    elif "text" in message or "alternatives" in message:
        yield Passage(segment(_answer(one, "text", "result") for one in message.children("alternatives") or [message]))


def _answer(one: JsonObject, text: str, words: str) -> Answer:
    """An alternative's "confidence" is the log score of its path."""
    return Answer(
        one.text(text), [word.word(sure="conf") for word in one.children(words)], score=one.number("confidence")
    )


ADAPTER = Adapter(_recognises, _passages, "For alternatives, call Vosk's SetMaxAlternatives(10) and SetWords(True).")
