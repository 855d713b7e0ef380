"""Amazon Lex V2: the event that it sends to a Lambda function."""

from __future__ import annotations

from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, segment


def _recognises(event: JsonObject) -> bool:
    return "inputTranscript" in event and any(key in event for key in ("transcriptions", "invocationSource"))


def _passages(event: JsonObject) -> Passages:
    answers = [
        Answer(one.text("transcription", ""), confidence=one.confidence("transcriptionConfidence"))
        for one in event.children("transcriptions")
    ]
    if text := event.text("inputTranscript", ""):  # what the bot acted on is its first answer
        same = [one for one in answers if one.text == text] or [Answer(text)]
        answers = same + [one for one in answers if one.text != text]
    yield Passage(segment(answers, weighed=True), whole=True)


ADAPTER = Adapter(
    _recognises, _passages, "Lex gives alternatives for speech only, and not in every language.", "ranked confidences"
)
