"""IBM Watson: its n-best lists, and its word alternatives, which are a finished network."""

from __future__ import annotations

from collections.abc import Iterator

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment
from cnviz.readers.replies.adapter import Adapter, JsonObject, Segments, as_text, confidence, hypothesis, number


def _recognises(message: JsonObject) -> bool:
    holder = message.peek("results") if "results" in message.peek("results") else message
    result = holder.peek("results")
    best = result.peek("alternatives")
    return ("result_index" in holder and "results" in holder) or (
        "transcript" in best and ("final" in result or "timestamps" in best)
    )


def _has_network(message: JsonObject) -> bool:
    nested = message.peek("results", "results")
    return "word_alternatives" in message.peek("results") or "word_alternatives" in nested


def _results(message: JsonObject) -> Iterator[JsonObject]:
    """A job nests them twice. A stream sends each again and again until it is final."""
    for result in message.children("results"):
        if "results" in result:
            yield from _results(result)
        elif result.get("final") is not False:
            yield result


def _lists(message: JsonObject) -> Segments:
    for result in _results(message):
        yield "", Segment(list(map(_hypothesis, result.children("alternatives"))))


def _hypothesis(alternative: JsonObject) -> Hypothesis:
    words = [
        ListWord(_label(word), number(start, "a timestamp"), number(end, "a timestamp"))
        for word, start, end in _rows(alternative, "timestamps", 3)
    ]
    words = list(hypothesis(words, _label(alternative.text("transcript"))).words)
    sure = [confidence(value, "a word's confidence") for _, value in _rows(alternative, "word_confidence", 2)]
    if len(sure) == len(words):
        words = [word._replace(confidence=value) for word, value in zip(words, sure, strict=True)]
    return Hypothesis(words)


def _rows(alternative: JsonObject, key: str, width: int) -> list[list[object]]:
    rows = alternative.items(key)
    if not all(isinstance(row, list) and len(row) == width for row in rows):
        raise ValueError(f'each of "{key}" should be a list of {width} values')
    return rows


def _label(text: object) -> str:
    return as_text(text, "a word").strip().replace("%HESITATION", "[hesitation]")


def _slots(message: JsonObject) -> Segments:
    """A segment for each slot, with a hypothesis for each word."""
    for result in _results(message):
        for slot in result.children("word_alternatives"):
            span = slot.number("start_time"), slot.number("end_time")
            words = [
                ListWord(_label(one.text("word")), *span, one.confidence()) for one in slot.children("alternatives")
            ]
            yield "", Segment([Hypothesis([word]) for word in words])
        if "word_alternatives" not in result:
            for best in result.children("alternatives")[:1]:
                yield from (("", Segment([Hypothesis([word])])) for word in _hypothesis(best).words)


LISTS = Adapter(
    _recognises,
    _lists,
    "For a network, set Watson's word_alternatives_threshold to 0.01; for a list, max_alternatives.",
)
NETWORK = Adapter(_has_network, _slots)
