"""Google Cloud Speech-to-Text, v1 and v2, and the old web endpoint."""

from __future__ import annotations

from cnviz.lattice.nbest import ListWord, Segment
from cnviz.readers.replies.adapter import Adapter, JsonObject, Segments, as_text, hypothesis, number


def _recognises(message: JsonObject) -> bool:
    reply = message.peek("response") if "response" in message else message
    files = reply.get("results") if isinstance(reply.get("results"), dict) else {}
    return (
        any(key in reply.peek("results", "alternatives") for key in ("transcript", "words"))
        or "transcript" in reply.peek("result", "alternative")
        or any(isinstance(file, dict) and "results" in _inline(JsonObject(file)) for file in files.values())
        or any(key in reply for key in ("totalBilledTime", "totalBilledDuration"))
        or "totalBilledDuration" in reply.peek("metadata")
    )


def _inline(file: JsonObject) -> JsonObject:
    return (file.peek("inlineResult") if "inlineResult" in file else file).peek("transcript")


def _segments(message: JsonObject) -> Segments:
    reply = message.child("response") if "response" in message else message
    if isinstance(files := reply.get("results"), dict):
        for address, file in files.items():
            name = as_text(address, "a file").rpartition("/")[2].rsplit(".", 1)[0]
            for channel, segment in _segments(_inline(JsonObject(file))):
                yield f"{name}-{channel}" if channel else name, segment
        return
    results = [one for one in reply.children(reply.key("results", "result")) if _is_final(one)]
    if len(results) > 1 and _repeats(results[-1], results[0]):
        results.pop()
    for result in results:
        hypotheses = [
            hypothesis(list(map(_word, one.children("words"))), one.text("transcript", ""))
            for one in result.children(result.key("alternatives", "alternative"))
        ]
        end = _seconds(result, "resultEndTime", "resultEndOffset")
        yield result.text("channelTag") if result.get("channelTag") else "", Segment(hypotheses, None, end)


def _is_final(result: JsonObject) -> bool:
    return bool(result.get("isFinal")) if "isFinal" in result or "stability" in result else True


def _repeats(last: JsonObject, first: JsonObject) -> bool:
    """With diarisation, a last result lists every word again with its speaker."""
    again, word = last.peek("alternatives", "words"), first.peek("alternatives", "words")
    if not (again.get("speakerTag") or again.get("speakerLabel")):
        return False
    return not last.peek("alternatives").get("transcript") or (bool(word.raw) and _word(again)[:3] == _word(word)[:3])


def _word(word: JsonObject) -> ListWord:
    start, end = _seconds(word, "startTime", "startOffset"), _seconds(word, "endTime", "endOffset")
    # A zero is left out of the JSON, and a confidence of 0 means that there is none.
    return ListWord(word.text("word"), start or 0.0, end, word.confidence() or None)


def _seconds(part: JsonObject, *keys: str) -> float | None:
    if (key := part.key(*keys)) not in part:
        return None
    if isinstance(value := part.get(key), dict):
        return (JsonObject(value).number("seconds") or 0) + (JsonObject(value).number("nanos") or 0) / 1e9
    return number(str(value).removesuffix("s"), f'"{key}"')


ADAPTER = Adapter(_recognises, _segments, "For alternatives, set maxAlternatives in Google's recognition config.")
