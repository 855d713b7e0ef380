"""Which of a reply's passages belong together. Interim messages, channels and errors are dealt with here alone."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cnviz.errors import InputError
from cnviz.lattice.nbest import Segment, check_words
from cnviz.read_options import INPUT_FORMATS
from cnviz.readers.excerpt import Excerpt
from cnviz.readers.replies.adapter import Adapter, JsonObject, Passage, failure

_OVERLAP = 0.25
"""Seconds. A message that starts further back than this in the one before is another recording's."""


class Message(NamedTuple):
    line: int
    value: Any
    """Parsed JSON, or an ``InputError``."""
    written: str = ""
    """Its JSON, if it stood by itself in a text."""


@dataclass
class Recording:
    """What becomes one utterance."""

    segments: list[Segment] = field(default_factory=list)
    failure: str = ""
    line: int | None = None
    size: int = 0
    """The words of all its hypotheses."""


@dataclass
class _Channel:
    recordings: list[Recording] = field(default_factory=list)
    interim: list[Passage] = field(default_factory=list)
    """The latest that nothing final has followed."""
    line: int = 0
    whole: bool = False
    reached: float = -math.inf
    draft: str = ""
    """The turn of the last segment, if that may still be revised."""

    def receive(self, passages: list[Passage], line: int) -> None:
        """All that one message has for this channel."""
        if failed := [one for one in passages if one.failure]:
            self.close()
        self.line, self.interim = line, [one for one in passages if not one.final]
        self._add([one for one in passages if one.final and not one.failure])
        self.recordings += [Recording(failure=one.failure, line=line) for one in failed[:1]]

    def close(self) -> None:
        """A stream that stops short keeps its last interim words."""
        self._add(self.interim)
        self.interim = []

    def _add(self, passages: list[Passage]) -> None:
        if not passages:
            return
        first, segments = passages[0], [passage.read() for passage in passages]
        segments = [segment for segment in segments if any(one.words for one in segment.hypotheses)]
        begins = min(_times(segments[0]), default=math.inf) if segments else math.inf
        if not self.recordings or self.recordings[-1].failure or (first.whole and self.whole):
            self._begin()
        elif segments and first.revises and self.draft and first.turn == self.draft:
            self.recordings[-1].segments.pop()
        elif begins < self.reached - _OVERLAP:
            self._begin()
        recording = self.recordings[-1]
        recording.segments += segments
        recording.size += sum(len(one.words) for segment in segments for one in segment.hypotheses)
        check_words(recording.size)
        self.whole, self.draft = first.whole, first.turn if segments and not first.revises else ""
        if segments:
            self.reached = max(_times(segments[-1]), default=-math.inf)

    def _begin(self) -> None:
        self.recordings.append(Recording())
        self.reached = -math.inf


def recordings(whole: Excerpt, messages: Iterable[Message], adapter: Adapter) -> Iterator[tuple[str, Recording]]:
    """With their ids. A stream's messages continue one another until their times start again."""
    files: dict[str, dict[str, _Channel]] = {}
    for line, value, _ in messages:
        if isinstance(value, InputError):
            raise value
        with _blamed(whole, line):
            message = JsonObject(value)
            sent: dict[tuple[str, str], list[Passage]] = {}
            for passage in [Passage(failure=cause)] if (cause := failure(message)) else adapter.passages(message):
                sent.setdefault((passage.audio, passage.channel), []).append(passage)
            for (audio, name), passages in sent.items():
                files.setdefault(audio, {}).setdefault(name, _Channel()).receive(passages, line)
    for audio, channels in files.items():
        for channel in channels.values():
            with _blamed(whole, channel.line):
                channel.close()
        yield from _named(audio or whole.source.stem, {name: one.recordings for name, one in channels.items()})
    if not files:
        yield whole.source.stem, Recording()


def _named(stem: str, channels: dict[str, list[Recording]]) -> Iterator[tuple[str, Recording]]:
    """Messages that name no channel, such as a stream's last, are no channel of their own beside those that do."""
    unnamed = channels.pop("", [])
    if not channels or any(one.segments for one in unnamed):
        channels[""] = unnamed
    else:
        next(iter(channels.values())).extend(one for one in unnamed if one.failure)
    for channel, found in channels.items():
        id = f"{stem}-{channel}" if channel and len(channels) > 1 else stem
        for place, recording in enumerate(found, 1):
            yield f"{id}-{place}" if len(found) > 1 else id, recording


@contextmanager
def _blamed(whole: Excerpt, line: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise whole.fault(f"as {INPUT_FORMATS[whole.format]}: {error}", line) from None


def _times(segment: Segment) -> list[float]:
    of_words = [time for word in segment.hypotheses[0].words if word.end is not None for time in word[1:3]]
    return [time for time in of_words or (segment.start, segment.end) if time is not None]
