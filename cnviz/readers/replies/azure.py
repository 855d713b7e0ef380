"""Azure Speech: real time, and batch v2 and v3."""

from __future__ import annotations

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment
from cnviz.readers.replies.adapter import Adapter, JsonObject, Segments, hypothesis, ranked_confidence

_TICKS = 10_000_000


def _recognises(message: JsonObject) -> bool:
    known = ("RecognitionStatus", "recognizedPhrases", "AudioFileResults")
    return any(key in message for key in known) or "Lexical" in message.peek("NBest")


def _segments(message: JsonObject) -> Segments:
    phrases = [phrase for file in message.children("AudioFileResults") for phrase in file.children("SegmentResults")]
    for phrase in phrases or message.children("recognizedPhrases") or [message]:
        hypotheses = [
            hypothesis(list(map(_word, one.children("Words"))), one.text("Lexical"), ranked_confidence(one, rank))
            for rank, one in enumerate(phrase.children("NBest"), 1)
        ]
        hypotheses = hypotheses or [Hypothesis.of(phrase.text("DisplayText", ""))]
        span = _span(phrase) if any(one.words for one in hypotheses) else (None, None)
        yield phrase.text(phrase.key("channel", "ChannelNumber"), ""), Segment(hypotheses, *span)


def _word(word: JsonObject) -> ListWord:
    return ListWord(word.text("Word"), *_span(word), word.confidence())


def _span(part: JsonObject) -> tuple[float | None, float | None]:
    start, length = (part.number(part.key(f"{name}InTicks", name)) for name in ("Offset", "Duration"))
    return (None, None) if start is None or length is None else (start / _TICKS, (start + length) / _TICKS)


ADAPTER = Adapter(
    _recognises,
    _segments,
    "For alternatives, ask Azure for the detailed output format (format=detailed, or OutputFormat.Detailed).",
    "ranked confidences",
)
