"""The plain form: JSON Lines, an utterance a line."""

from __future__ import annotations

from cnviz.readers.replies.adapter import (
    Adapter,
    Answer,
    JsonObject,
    Passage,
    Passages,
    as_text,
    fields,
    number,
    segment,
)

EXAMPLE = (
    '{"id": "u1", "hypotheses": [{"text": "pay my bill", "score": -0.4}, {"text": "play my bill", "score": -1.6}]}'
)


def _recognises(line: JsonObject) -> bool:
    listed = line.get("hypotheses")
    first = line.peek("hypotheses")
    return isinstance(listed, list) and ("id" in line or "text" in first or "words" in first)


def _passages(line: JsonObject) -> Passages:
    if "hypotheses" not in line:
        raise ValueError(f'"hypotheses" is missing. A line looks like {EXAMPLE}')
    said = segment(map(_answer, line.items("hypotheses")))
    if len({one.score is None for one in said.hypotheses}) > 1:
        raise ValueError('some hypotheses have a "score" and some have none; give it to all or to none')
    yield Passage(said)


def _answer(value: object) -> Answer:
    one = {"text": value} if isinstance(value, str) else fields(value, "a hypothesis")
    text, score, words = one.get("text"), one.get("score"), []
    if text is None or "words" in one:
        listed = JsonObject(value)
        words = [word.word() for word in listed.children("words")]
        text = listed.text("text", "" if "words" in listed else None)
    return Answer(as_text(text, '"text"'), words, None, None if score is None else number(score, '"score"'))


ADAPTER = Adapter(_recognises, _passages, 'List more than one under "hypotheses".')
