"""From a file of JSON to utterances: its messages, whose reply they are, and their lattices."""

from __future__ import annotations

import json
import pickle
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from cnviz import limits
from cnviz.errors import InputError
from cnviz.lattice.graph import Graph
from cnviz.lattice.nbest import NBest, Segment, to_graphs
from cnviz.read_options import NETWORK_FORMATS, ReadOptions, in_text
from cnviz.readers import slots
from cnviz.readers.excerpt import Excerpt, Format, Together
from cnviz.readers.replies import (
    assemblyai,
    aws,
    azure,
    deepgram,
    elevenlabs,
    google,
    lex,
    plain,
    vosk,
    watson,
    web_speech,
    whisper,
)
from cnviz.readers.replies.adapter import JsonObject, failure
from cnviz.readers.replies.recordings import Message, Recording, recordings
from cnviz.readers.sources import Source
from cnviz.text import quote, sentence

ADAPTERS = {  # in the order in which they are tried
    "nbest": plain.ADAPTER,
    "aws": aws.ADAPTER,
    "lex": lex.ADAPTER,
    "assemblyai": assemblyai.ADAPTER,
    "elevenlabs": elevenlabs.ADAPTER,
    "web-speech": web_speech.ADAPTER,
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
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,`]*")
_WHOLE_LINE = re.compile(r"\{.+\n\s*?(?=^\{)", re.MULTILINE)
_NEXT_LINE = re.compile(r"\n(?=\{)")
_TELLTALE = re.compile(r'"(hypotheses|transcripts?|lexical|avg_logprob|conf|word_alternatives)"\s*:', re.IGNORECASE)
"""Tells a damaged reply from other damaged JSON."""
_LOOKED_AT = 1000
"""Messages in which a reply must show itself. A stream begins with many that are not final."""
_FAULTS = 20
_UNKNOWN = (
    "this JSON is no reply that cnviz knows (Amazon Lex or Transcribe, AssemblyAI, Azure, Deepgram, ElevenLabs, "
    "Google, Vosk, Watson, Web Speech or Whisper). "
    f"Any other can be written in the plain form, an utterance a line: {plain.EXAMPLE}"
)


def excerpts_of(value: object, name: str) -> Iterator[Excerpt | InputError]:
    """The utterances of a reply in memory, as JSON or already parsed. Raises ``InputError`` if it is none.

    A list holds a stream's messages, or else sentences, best first.
    """
    whole = Excerpt(Source(name, name), "", 0, 1)
    if isinstance(value, str | bytes | bytearray):
        if len(value) > limits.REPLY_BYTES:
            raise InputError(name, None, f"over the limit of {limits.REPLY_BYTES >> 20} MB for a reply")
        text = value.removeprefix("\ufeff") if isinstance(value, str) else whole.source.decode(bytes(value))
        if text.strip() and not re.match(_START, text):
            raise InputError(name, 1, f"this is not JSON: it begins {quote(text.strip(), 40)}. Put sentences in a list")
        messages = list(_messages(text, name))
    else:
        messages = _unlisted(1, list(value) if isinstance(value, tuple) else value)
    said = [one.value for one in messages if not _is_empty(one.value)]
    if all(isinstance(one, str) for one in said):
        messages = [Message(1, {"id": name, "hypotheses": said})]
    if (format := _vendor(messages, expected=True)) is None:
        raise _first_fault(messages) or InputError(name, None, _UNKNOWN)
    return _excerpts(replace(whole, format=format), messages)


def _is_empty(value: object) -> bool:
    """A reply to silence may show no vendor, as with ``{}`` or ``{"results": []}``."""
    return isinstance(value, dict) and all(isinstance(one, str | list | dict) and not one for one in value.values())


def _unlisted(line: int, value: object, written: str = "") -> list[Message]:
    """A list holds messages, unless it is one result's alternatives."""
    if not isinstance(value, list):
        return [Message(line, value, written)]
    values = [value] if web_speech.is_result(value) else value
    return [Message(line, {"alternatives": one} if web_speech.is_result(one) else one) for one in values]


def _messages(text: str, file: str) -> Iterator[Message]:
    """The values that follow one another in a text; a list gives its items. After a fault, the next line's."""
    start = re.match(_START, text)
    at, counted, line, faults = start.end() if start else 0, 0, 1, 0
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = _DECODER.raw_decode(text, at)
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
                cause, at = f"{sentence(cause)} After {_FAULTS} such faults, the rest was not read", len(text)
            value = InputError(file, line + text.count("\n", counted, where), cause)
        yield from _unlisted(line, value, text[counted:at])


def _vendor(messages: list[Message], expected: bool) -> str | None:
    """An error or a bare text shows no vendor, and any adapter reads the one as Whisper's does the other."""
    objects = [JsonObject(one.value) for one in messages[:_LOOKED_AT] if isinstance(one.value, dict)]
    for name, adapter in ADAPTERS.items():
        if any(map(adapter.recognises, objects)):
            return name
    bare = expected and any(one.raw.keys() == {"text"} for one in objects)
    return "whisper" if bare or any(map(failure, objects)) else None


def _first_fault(messages: list[Message]) -> InputError | None:
    return next((one.value for one in messages if isinstance(one.value, InputError)), None)


def _gather(whole: Excerpt, chosen: bool) -> Iterator[Excerpt | InputError]:
    source = whole.source
    text = source.decode(whole.data)
    messages = _messages(text, source.name)
    first = list(islice(messages, _LOOKED_AT))
    if (name := whole.format if chosen else _vendor(first, source.should_be_lattice)) is None:
        fault = _first_fault(first)
        if source.should_be_lattice or (fault and _TELLTALE.search(text)):
            raise fault or InputError(source.name, None, _UNKNOWN)
        return
    yield from _excerpts(replace(whole, format=name, data=b""), chain(first, messages))


def _excerpts(whole: Excerpt, messages: Iterable[Message]) -> Iterator[Excerpt | InputError]:
    if whole.format == "nbest":
        yield from _lines(whole, messages)
        return
    for id, recording in recordings(whole, messages, ADAPTERS[whole.format]):
        yield replace(whole, id=id, data=pickle.dumps(recording))


def _lines(whole: Excerpt, messages: Iterable[Message]) -> Iterator[Excerpt | InputError]:
    """Only ids and prompts are read now, so that a long list opens quickly and a bad line spoils no other."""
    source = whole.source
    for place, (line, value, written) in enumerate(messages, 1):
        if isinstance(value, InputError):
            yield value
            continue
        try:
            listed = JsonObject(value, "a line")
            id = listed.text("id", "").strip() or f"{source.stem}-{place}"
            prompt = " ".join(listed.text("prompt", "").split())
            data = (written or json.dumps(value, default=str)).encode(errors="surrogatepass")
            yield Excerpt(source, whole.format, whole.offset, line, id, prompt=prompt, data=data)
        except ValueError as error:
            yield whole.fault(str(error), line)


def _parse(excerpts: Sequence[Excerpt], options: ReadOptions) -> list[Graph]:
    format = excerpts[0].format
    adapter = ADAPTERS[format]
    if format in NETWORK_FORMATS:
        graphs = [_network(excerpt, options) for excerpt in excerpts]
    else:
        graphs = to_graphs([NBest(_segments(excerpt), adapter.scores, adapter.advice) for excerpt in excerpts], format)
    for graph in graphs:
        graph.assumed = replace(graph.assumed, from_text=True)
    return graphs


def _segments(excerpt: Excerpt) -> list[Segment]:
    if excerpt.format == "nbest":
        try:
            value, _ = _DECODER.raw_decode(excerpt.data.decode(errors="surrogatepass"))
            return [passage.read() for passage in plain.ADAPTER.passages(JsonObject(value))]
        except ValueError as error:
            raise excerpt.fault(f"utterance {excerpt.id}: {error}") from None
    recording: Recording = pickle.loads(excerpt.data)  # written by _excerpts, never taken from a file
    if recording.failure:
        raise excerpt.fault(recording.failure, recording.line)
    return recording.segments


def _network(excerpt: Excerpt, options: ReadOptions) -> Graph:
    options = replace(options, non_words=in_text(options.non_words))
    found = [_slot(segment, excerpt) for segment in _segments(excerpt)]
    graph = slots.to_graph(found, excerpt, options, complete=False)
    graph.answer = np.diff(graph.source, prepend=-1) > 0
    return graph


def _slot(segment: Segment, excerpt: Excerpt) -> slots.Slot:
    slot = slots.Slot(excerpt.line)
    for (word,), _ in segment.hypotheses:
        slot.add(word.text, 1.0 if word.confidence is None else word.confidence)
        if word.start is not None and word.end is not None:
            slot.times[word.text] = word.start, word.end
    return slot


FORMAT = Format(re.compile(_START.encode()).match, Together(_parse), gather=_gather)
