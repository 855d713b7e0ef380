"""Google Cloud Speech-to-Text, v1 and v2, and the old web endpoint."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import partial

from cnviz.lattice.nbest import ListWord, Segment
from cnviz.readers.replies.adapter import (
    Adapter,
    Answer,
    JsonObject,
    Passage,
    Passages,
    as_text,
    elsewhere,
    failure,
    number,
    segment,
)


def _recognises(message: JsonObject) -> bool:
    reply = message.peek("response") if "response" in message else message
    files = reply.get("results") if isinstance(reply.get("results"), dict) else {}
    result = reply.peek("results")
    return (
        any(key in result.peek("alternatives") for key in ("transcript", "words"))
        or any(key in result for key in ("resultEndTime", "resultEndOffset"))
        or "transcript" in reply.peek("result", "alternative")
        or any(str(address).startswith("gs://") for address in files)
        or _is_billed(reply)
        or "google.cloud.speech" in str(message.peek("metadata").get("@type"))
    )


def _is_billed(reply: JsonObject) -> bool:
    return any("totalBilledTime" in one or "totalBilledDuration" in one for one in (reply, reply.peek("metadata")))


def _passages(message: JsonObject) -> Passages:
    reply = message.child("response") if "response" in message else message
    if "response" not in message and "@type" in message.peek("metadata"):
        yield Passage(failure="the operation has not finished")
    elif isinstance(files := reply.get("results"), dict):
        for name, file in zip(_names(files), files.values(), strict=True):
            yield from (passage._replace(audio=name) for passage in _file(JsonObject(file, "a file's result")))
    else:
        yield from _results(reply)


def _names(addresses: Iterable[str]) -> list[str]:
    """Each file's name, with its folder or else its whole path where that alone tells it from another."""
    choices = []
    for address in addresses:
        path = as_text(address, "a file").removeprefix("gs://")
        *folders, name = path.split("/")
        stem = name.rsplit(".", 1)[0]
        choices.append(dict.fromkeys([stem, "/".join([*folders[-1:], stem]), path]))
    uses = Counter(name for names in choices for name in names)
    return [min(names, key=uses.__getitem__) for names in choices]


def _file(file: JsonObject) -> Passages:
    inline = (file.child("inlineResult") if "inlineResult" in file else file).child("transcript")
    address = file.child("cloudStorageResult").text("uri", "") or file.text("uri", "")
    if cause := failure(file) or (address and not inline.raw and elsewhere(address)):
        yield Passage(failure=cause)
    else:
        yield from list(_results(inline)) or [Passage()]


def _results(reply: JsonObject) -> Passages:
    results = reply.children(reply.key("results", "result"))
    if len(results) > 1 and _repeats(results[-1], results[0]):
        results.pop()
    for result in results:
        streamed = "isFinal" in result or "stability" in result
        channel = result.text("channelTag") if result.get("channelTag") else ""
        final = bool(result.get("isFinal")) or not streamed
        yield Passage(partial(_segment, result), channel, final, whole=not streamed)
    if not results and _is_billed(reply) and not reply.get("speechEventType"):
        yield Passage(whole=True)


def _segment(result: JsonObject) -> Segment:
    answers = (
        Answer(one.text("transcript", ""), list(map(_word, one.children("words"))), one.confidence())
        for one in result.children(result.key("alternatives", "alternative"))
    )
    return segment(answers, None, _seconds(result, "resultEndTime", "resultEndOffset"))


def _repeats(last: JsonObject, first: JsonObject) -> bool:
    """With diarisation, a last result lists every word again with its speaker. It may have new text of its own."""
    again, word = last.peek("alternatives", "words"), first.peek("alternatives", "words")
    if not (again.get("speakerTag") or again.get("speakerLabel")):
        return False
    text, opening = (one.peek("alternatives").text("transcript", "").strip() for one in (last, first))
    return not text or (text.startswith(opening) and bool(word.raw) and _word(again)[:3] == _word(word)[:3])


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


ADAPTER = Adapter(_recognises, _passages, "For alternatives, set maxAlternatives in Google's recognition config.")
