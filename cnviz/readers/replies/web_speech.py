"""The browsers' Web Speech API. It has no JSON of its own, so these are the shapes into which pages copy it."""

from __future__ import annotations

from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, segment


def is_result(value: object) -> bool:
    """Whether it is a list of alternatives, which have a transcript, a confidence and nothing else."""
    return isinstance(value, list) and bool(value) and all(map(_is_alternative, value))


def _is_alternative(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"transcript", "confidence"}


def _recognises(message: JsonObject) -> bool:
    results = message.get("results")
    return (
        is_result(message.get("alternatives"))
        or (isinstance(results, list) and any(map(is_result, results)))
        or ("resultIndex" in message.raw and "isFinal" in message.peek("results"))
    )


def _passages(message: JsonObject) -> Passages:
    """An event lists every result so far. Those from its ``resultIndex`` on are new."""
    results = (
        message.items("results")[int(message.number("resultIndex") or 0) :] if "results" in message else [message.raw]
    )
    for value in results:
        result = JsonObject({"alternatives": value} if isinstance(value, list) else value, "a result")
        answers = (
            Answer(one.text("transcript"), confidence=one.confidence()) for one in result.children("alternatives")
        )
        yield Passage(segment(answers, weighed=True), final=result.get("isFinal") is not False)


ADAPTER = Adapter(
    _recognises, _passages, "For alternatives, set maxAlternatives on the SpeechRecognition.", "ranked confidences"
)
