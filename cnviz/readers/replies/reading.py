"""From a file of JSON to utterances: whose reply it is, and which of its segments belong together."""

from __future__ import annotations

import json
import math
import pickle
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from cnviz.errors import InputError
from cnviz.lattice.graph import Graph
from cnviz.lattice.nbest import NBest, Segment, to_graph
from cnviz.read_options import INPUT_FORMATS, NETWORK_FORMATS, ReadOptions
from cnviz.readers import slots
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.replies import aws, azure, deepgram, google, plain, vosk, watson, whisper
from cnviz.readers.replies.adapter import JsonObject

ADAPTERS = {  # in the order in which they are tried
    "nbest": plain.ADAPTER,
    "aws": aws.ADAPTER,
    "azure": azure.ADAPTER,
    "deepgram": deepgram.ADAPTER,
    "watson-network": watson.NETWORK,
    "watson": watson.LISTS,
    "google": google.ADAPTER,
    "vosk": vosk.ADAPTER,
    "whisper": whisper.ADAPTER,
}
_START = r"""\s*(?:[^\s{\[][^\n]*\n\s*)??(?=(?:\[\s*)*\{\s*["'}]|\[\s*(?:[\]"]|[\d.]+\s*[,\]]))"""
"""Up to the JSON, past a title if there is one."""
_BETWEEN = re.compile(r"[\s,`]*")
_WHOLE_LINE = re.compile(r"\{.+\n\s*?(?=^\{)", re.MULTILINE)
_NEXT_LINE = re.compile(r"\n(?=\{)")
_TELLTALE = re.compile(r'"(hypotheses|transcripts?|lexical|avg_logprob|conf|word_alternatives)"\s*:', re.IGNORECASE)
"""Tells a damaged reply from other damaged JSON."""
_LOOKED_AT = 1000
"""Messages in which a reply must show itself. A stream begins with many that are not final."""
_FAULTS = 20
_OVERLAP = 0.25
"""Seconds. A message that starts further back than this in the one before is another recording's."""
_UNKNOWN = (
    "this JSON is no reply that cnviz knows (Vosk, Google, Azure, AWS, Deepgram, Watson or Whisper). "
    f"Any other can be written in the plain form, an utterance a line: {plain.EXAMPLE}"
)


class _Message(NamedTuple):
    line: int
    value: Any
    """Parsed JSON, or an ``InputError``."""


def _messages(text: str, file: str) -> Iterator[_Message]:
    """The values that follow one another in a text; a list gives its items. After a fault, the next line's."""
    decoder, start = json.JSONDecoder(strict=False), re.match(_START, text)
    at, counted, line, faults = start.end() if start else 0, 0, 1, 0
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            where = getattr(error, "pos", at)
            # In JSON Lines, a line that is cut off runs into the next before the decoder stops.
            following = _WHOLE_LINE.match(text, at) or _NEXT_LINE.search(text, where)
            at = following.end() if following else len(text)
            last = counted + len(text[counted:at].rstrip())
            where = min(where, last)
            cause = getattr(error, "msg", "it is nested too deep, or a number is too long").removesuffix(" at")
            cut_off = where == last or cause.startswith("Unterminated")
            cause = "the JSON is cut off" if cut_off else f"the JSON is damaged ({cause})"
            if (faults := faults + 1) == _FAULTS:
                cause, at = f"{cause}. After {_FAULTS} such faults, the rest was not read", len(text)
            value = InputError(file, line + text.count("\n", counted, where), cause)
        yield from (_Message(line, one) for one in (value if isinstance(value, list) else [value]))


def _gather(whole: Excerpt, chosen: bool) -> Iterator[Excerpt | InputError]:
    source = whole.source
    text = source.decode(whole.data)
    messages = _messages(text, source.name)
    first = list(islice(messages, _LOOKED_AT))
    parts = [JsonObject(one.value) for one in first if isinstance(one.value, dict)]
    known = (name for name, adapter in ADAPTERS.items() if any(map(adapter.recognises, parts)))
    if (name := whole.format if chosen else next(known, None)) is None:
        fault = next((one.value for one in first if isinstance(one.value, InputError)), None)
        if source.should_be_lattice or (fault and _TELLTALE.search(text)):
            raise fault or InputError(source.name, None, _UNKNOWN)
        return
    whole = replace(whole, format=name, data=b"")
    yield from (_lines if name == "nbest" else _recordings)(whole, chain(first, messages))


def _lines(whole: Excerpt, messages: Iterable[_Message]) -> Iterator[Excerpt | InputError]:
    """Only the ids are read now, so that a long list opens quickly and a bad line spoils no other."""
    for place, (line, value) in enumerate(messages, 1):
        if isinstance(value, InputError):
            yield value
            continue
        try:
            id = JsonObject(value, "a line").text("id", "").strip() or f"{whole.source.stem}-{place}"
            yield replace(whole, line=line, id=id, data=json.dumps(value).encode())
        except ValueError as error:
            yield whole.fault(str(error), line)


def _recordings(whole: Excerpt, messages: Iterable[_Message]) -> Iterator[Excerpt]:
    """An utterance for each channel. Messages continue one another, until their times start again."""
    found: dict[str, list[list[Segment]]] = {}
    reached: dict[str, float] = {}
    for line, value in messages:
        if isinstance(value, InputError):
            raise value
        try:
            segments = list(ADAPTERS[whole.format].segments(JsonObject(value)))
        except ValueError as error:
            raise whole.fault(f"as {INPUT_FORMATS[whole.format]}: {error}", line) from None
        earlier, spoken = dict(reached), [one for one in segments if any(said.words for said in one[1].hypotheses)]
        for channel, segment in spoken:
            recordings, times = found.setdefault(channel, [[]]), _times(segment)
            if times and min(times) < earlier.pop(channel, -math.inf) - _OVERLAP:
                recordings.append([])
            recordings[-1].append(segment)
            reached[channel] = max(times, default=-math.inf)
        for channel, _ in segments:
            if channel:
                found.setdefault(channel, [[]])
    for channel, recordings in (found or {"": [[]]}).items():
        for place, recording in enumerate(recordings, 1):
            id = whole.source.stem
            if len(found) > 1 and channel:
                id = f"{id}-{channel}" if channel.isdigit() else channel
            yield replace(whole, id=f"{id}-{place}" if len(recordings) > 1 else id, data=pickle.dumps(recording))


def _times(segment: Segment) -> list[float]:
    of_words = [time for word in segment.hypotheses[0].words if word.end is not None for time in word[1:3]]
    return [time for time in of_words or (segment.start, segment.end) if time is not None]


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    adapter = ADAPTERS[excerpt.format]
    if excerpt.format != "nbest":
        segments = pickle.loads(excerpt.data)  # written by _recordings, never taken from a file
    else:
        try:
            segments = [segment for _, segment in adapter.segments(JsonObject(json.loads(excerpt.data)))]
        except ValueError as error:
            raise excerpt.fault(f"utterance {excerpt.id}: {error}") from None
    if excerpt.format in NETWORK_FORMATS:
        return slots.to_graph([_slot(segment, excerpt) for segment in segments], excerpt, options, complete=False)
    return to_graph(NBest(segments, adapter.scores, adapter.advice), excerpt.format)


def _slot(segment: Segment, excerpt: Excerpt) -> slots.Slot:
    slot = slots.Slot(excerpt.line)
    for (word,), _ in segment.hypotheses:
        slot.add(word.text, 1.0 if word.confidence is None else word.confidence)
        if word.start is not None and word.end is not None:
            slot.times[word.text] = word.start, word.end
    return slot


FORMAT = Format(re.compile(_START.encode()).match, _parse, gather=_gather)
