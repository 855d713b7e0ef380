"""Azure Speech: real time, fast transcription, and batch v2 and v3."""

from __future__ import annotations

from cnviz.lattice.nbest import ListWord
from cnviz.readers.replies.adapter import Adapter, Answer, JsonObject, Passage, Passages, reported, segment

_TICKS = 10_000_000
_HEALTHY = {"success", "nomatch", "initialsilencetimeout", "endsilencetimeout", "babbletimeout", "initialbabbletimeout"}
_HEALTHY |= {"endofdictation", "0", "1", "2", "3", "5"}


def _recognises(message: JsonObject) -> bool:
    known = ("RecognitionStatus", "recognizedPhrases", "AudioFileResults", "combinedPhrases")
    return any(key in message for key in known) or "Lexical" in message.peek("NBest")


def _passages(message: JsonObject) -> Passages:
    phrases = [phrase for file in message.children("AudioFileResults") for phrase in file.children("SegmentResults")]
    phrases = phrases or message.children(message.key("recognizedPhrases", "phrases"))
    for phrase in phrases or [message]:
        channel = phrase.text(phrase.key("channel", "ChannelNumber"), "")
        if (status := phrase.text("RecognitionStatus", "Success")).lower() not in _HEALTHY:
            yield Passage(channel=channel, failure=reported(f"RecognitionStatus is {status}"))
            continue
        said = segment(map(_answer, phrase.children("NBest") or [phrase]), *_span(phrase), weighed=True)
        final = bool(phrases) or "Text" not in phrase or "RecognitionStatus" in phrase
        yield Passage(said, channel, final, whole=bool(phrases))


def _answer(one: JsonObject) -> Answer:
    """The lexical form has the words as they were said. Whisper models and fast transcription give none."""
    text = one.text("Lexical", "") or one.text(one.key("Display", "DisplayText", "Text"), "")
    words = [
        ListWord(word.text(word.key("Word", "displayText", "text")), *_span(word), word.confidence())
        for word in one.children("Words") or one.children("displayWords")
    ]
    return Answer(text, words, one.confidence())


def _span(one: JsonObject) -> tuple[float | None, float | None]:
    if "offsetInTicks" in one:
        start, length = one.span("offsetInTicks", "durationInTicks", _TICKS)
    elif "offsetMilliseconds" in one:
        start, length = one.span("offsetMilliseconds", "durationMilliseconds", 1000)
    else:
        start, length = one.span("Offset", "Duration", _TICKS)
    return (None, None) if start is None or length is None else (start, round(start + length, 7))


ADAPTER = Adapter(
    _recognises,
    _passages,
    "For alternatives, ask Azure for the detailed output format (format=detailed, or OutputFormat.Detailed).",
    "ranked confidences",
)
