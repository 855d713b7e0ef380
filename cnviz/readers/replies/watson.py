"""IBM Watson: its n-best lists, and its word alternatives, which are a finished network."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment
from cnviz.lattice.timing import INSERTED, counterparts
from cnviz.readers.replies.adapter import (
    Adapter,
    Answer,
    JsonObject,
    Passage,
    Passages,
    as_text,
    confidence,
    number,
    segment,
)
from cnviz.text import fold

_LEAST = 1e-4
"""The smallest confidence that the service prints."""


def _recognises(message: JsonObject) -> bool:
    holder = message.peek("results") if "results" in message.peek("results") else message
    result = holder.peek("results")
    best = result.peek("alternatives")
    return ("result_index" in holder.raw and "results" in holder) or (
        "transcript" in best and ("final" in result or "timestamps" in best)
    )


def _has_network(message: JsonObject) -> bool:
    nested = message.peek("results", "results")
    return "word_alternatives" in message.peek("results") or "word_alternatives" in nested


def _results(message: JsonObject) -> Iterator[JsonObject]:
    """A job nests them twice."""
    for result in message.children("results"):
        if "results" in result:
            yield from _results(result)
        else:
            yield result


def _lists(message: JsonObject) -> Passages:
    for result in _results(message):
        yield Passage(partial(_segment, result), final=result.get("final") is not False)


def _segment(result: JsonObject) -> Segment:
    return segment(map(_answer, result.children("alternatives")))


def _answer(alternative: JsonObject) -> Answer:
    timed = [
        ListWord(_label(word), number(start, "a timestamp"), number(end, "a timestamp"))
        for word, start, end in _rows(alternative, "timestamps", 3)
    ]
    rated = [
        ListWord(_label(word), confidence=confidence(value, "a word's confidence"))
        for word, value in _rows(alternative, "word_confidence", 2)
    ]
    if len(timed) == len(rated):
        timed = [word._replace(confidence=same.confidence) for word, same in zip(timed, rated, strict=True)]
    return Answer(_label(alternative.text("transcript")), timed or rated, alternative.confidence())


def _rows(alternative: JsonObject, key: str, width: int) -> list[list[object]]:
    rows = alternative.items(key)
    if not all(isinstance(row, list) and len(row) == width for row in rows):
        raise ValueError(f'each of "{key}" should be a list of {width} values')
    return rows


def _label(text: object) -> str:
    return as_text(text, "a word").strip().replace("%HESITATION", "[hesitation]")


def _slots(message: JsonObject) -> Passages:
    """A segment for each slot, with a hypothesis for each word. The transcript's choice comes first."""
    for result in _results(message):
        slots = []
        for slot in result.children("word_alternatives"):
            span = slot.span("start_time", "end_time")
            words = [
                ListWord(_label(one.text("word")), *span, one.confidence()) for one in slot.children("alternatives")
            ]
            slots += [words] if words else []
        for first in _segment(result).hypotheses[:1]:
            slots = list(_with_transcript(slots, first.words))
        for words in slots or [[]]:
            yield Passage(Segment([Hypothesis([word]) for word in words]), final=result.get("final") is not False)


def _with_transcript(slots: list[list[ListWord]], said: Sequence[ListWord]) -> Iterator[list[ListWord]]:
    """Watson lists no word under the threshold that it was given, not even one of its own transcript."""
    least = min((word.confidence or 0.0 for slot in slots for word in slot), default=1.0)
    done, nothing = 0, ListWord("<eps>", confidence=_LEAST)
    for word, (place, shared) in zip(said, _places(slots, said), strict=True):
        yield from (_led_by(nothing, slot) for slot in slots[done:place])
        sure = least if word.confidence is None else min(word.confidence, least)
        yield _led_by(word._replace(confidence=sure), slots[place] if shared else [])
        done = place + shared
    yield from (_led_by(nothing, slot) for slot in slots[done:])


def _places(slots: list[list[ListWord]], said: Sequence[ListWord]) -> Iterator[tuple[int, bool]]:
    """For each word, the slot that it stands in (True) or before (False): by time if it has any, else by spelling."""
    words, at = [fold(word.text) for word in said], 0
    known = set(words)
    leaders = [next((text for word in slot if (text := fold(word.text)) in known), "") for slot in slots]
    for word, place in zip(said, *counterparts([words], leaders), strict=True):
        if word.start is not None and word.end is not None:
            middle = (word.start + word.end) / 2
            while at < len(slots) and (slots[at][0].end or 0.0) < middle:
                at += 1
            place = at if at < len(slots) and (slots[at][0].start or 0.0) <= middle else INSERTED
        if place == INSERTED or place < at:
            yield at, False
        else:
            yield place, True
            at = place + 1


def _led_by(word: ListWord, slot: list[ListWord]) -> list[ListWord]:
    """A word that the slot lacks has no more than the others leave."""
    same = [one for one in slot if fold(one.text) == fold(word.text)]
    left = 1 - sum(one.confidence or 0.0 for one in slot)
    first = same[0] if same else word._replace(confidence=min(word.confidence or 0.0, left))
    return [first._replace(confidence=max(first.confidence or 0.0, _LEAST)), *(one for one in slot if one is not first)]


LISTS = Adapter(
    _recognises,
    _lists,
    "For a network, set Watson's word_alternatives_threshold to 0.01; for a list, max_alternatives.",
)
NETWORK = Adapter(_has_network, _slots)
