"""What an adapter provides, and the checked view of JSON that it reads."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment, check_words
from cnviz.readers.replies.spelling import spelled
from cnviz.text import quote

ROUNDING = 0.01


class JsonObject:
    """A JSON object. Keys match whatever their case and underscores. A wrong value raises ``ValueError``."""

    __slots__ = ("_values", "raw")

    def __init__(self, value: Any, name: str = "the reply") -> None:
        self._values = fields(value, name)
        self.raw: dict[str, Any] = value

    def __contains__(self, key: str) -> bool:
        return self._values.get(_plain(key)) is not None

    def get(self, key: str) -> Any:
        return self._values.get(_plain(key))

    def key(self, *keys: str) -> str:
        """The first of these that it has, or else the first."""
        return next((key for key in keys if key in self), keys[0])

    def child(self, key: str) -> JsonObject:
        return JsonObject(self.get(key) if key in self else {}, f'"{key}"')

    def items(self, key: str) -> list[Any]:
        if (found := self._values.get(_plain(key))) is None:
            return []
        if not isinstance(found, list):
            raise ValueError(f'"{key}" should be a list, not {_shown(found)}')
        check_words(len(found))
        return found

    def children(self, key: str) -> list[JsonObject]:
        return [JsonObject(one, f'each of "{key}"') for one in self.items(key)]

    def peek(self, *keys: str) -> JsonObject:
        """For recognising, so it never fails: the object down these keys, taking the first of each list."""
        found = self.get(keys[0])
        found = found[0] if isinstance(found, list) and found else found
        part = JsonObject(found if isinstance(found, dict) else {})
        return part.peek(*keys[1:]) if keys[1:] else part

    def text(self, key: str, default: str | None = None) -> str:
        if (found := self._values.get(_plain(key))) is None and (found := default) is None:
            raise ValueError(f'"{key}" is missing from {_shown(self.raw)}')
        return as_text(found, f'"{key}"')

    def number(self, key: str) -> float | None:
        return None if (found := self._values.get(_plain(key))) is None else number(found, f'"{key}"')

    def confidence(self, key: str = "confidence") -> float | None:
        return None if (found := self._values.get(_plain(key))) is None else confidence(found, f'"{key}"')

    def probability(self, key: str) -> float | None:
        """From a natural log."""
        return None if (log := self.number(key)) is None else math.exp(min(log, 0.0))

    def span(self, start: str = "start", end: str = "end", per_second: int = 1) -> tuple[float | None, float | None]:
        """In seconds."""
        first, last = self.number(start), self.number(end)
        return first and first / per_second, last and last / per_second

    def word(self, text: str = "word", start: str = "start", end: str = "end", sure: str = "confidence") -> ListWord:
        return ListWord(self.text(text), self.number(start), self.number(end), self.confidence(sure))


class Passage(NamedTuple):
    """A segment as a service sent it, with all that tells which recording it belongs to."""

    segment: Segment | Callable[[], Segment] = Segment(())
    """A stream gives the way to it, since most of its messages are superseded before they are needed."""
    channel: str = ""
    final: bool = True
    whole: bool = False
    """Whether its message is a complete reply, rather than one of a stream."""
    audio: str = ""
    """The recording's name, in a reply that covers several files."""
    turn: str = ""
    revises: bool = False
    """Whether it replaces the first version of its turn, if that came just before."""
    failure: str = ""
    """Why there are no words, if it is not that none were heard."""

    def read(self) -> Segment:
        return self.segment if isinstance(self.segment, Segment) else self.segment()


Passages = Iterator[Passage]


class Adapter(NamedTuple):
    recognises: Callable[[JsonObject], object]
    """Looks for what only this vendor writes."""
    passages: Callable[[JsonObject], Passages]
    """Those of one message. A file may hold a stream of messages."""
    advice: str = ""
    scores: str = "log scores"
    """As in ``NBest``."""


def fields(value: object, name: str) -> dict[str, Any]:
    """An object's values, by keys in lower case and without underscores."""
    if not isinstance(value, dict):
        raise ValueError(f"{name} should be an object, not {_shown(value)}")
    return value if _are_plain(*value) else {_plain(key): one for key, one in value.items()}


def as_text(value: object, name: str) -> str:
    if type(value) not in (str, int):
        raise ValueError(f"{name} should be text, not {_shown(value)}")
    return str(value).encode(errors="replace").decode()  # JSON can hold half a surrogate pair


def number(value: Any, name: str) -> float:
    """Some services write numbers as text."""
    try:
        found = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        found = math.nan
    if not abs(found) < 1e18:
        raise ValueError(f"{name} should be a number, not {_shown(value)}")
    return found


def confidence(value: Any, name: str) -> float:
    if not 0 <= (found := number(value, name)) <= 1 + ROUNDING:
        raise ValueError(f"{name} should lie from 0 to 1, not at {found:g}")
    return min(found, 1.0)


class Answer(NamedTuple):
    """One of a service's rival sentences, as it wrote it."""

    text: str
    words: Sequence[ListWord] = ()
    """Whatever it lists beside the text: words or pieces of words, all or some."""
    confidence: float | None = None
    """Of the sentence. Services write 0 for none."""
    score: float | None = None


def segment(
    answers: Iterable[Answer], start: float | None = None, end: float | None = None, weighed: bool = False
) -> Segment:
    """The one way from a service's answers to hypotheses, so that each spells its own text.

    A sentence's confidence stands for those of its words that have none. It is not the sentence's probability, since
    rivals can all be near 0.9; so where answers are ``weighed`` by it, their ranks count too.
    """
    hypotheses, size = [], 0
    for rank, (text, listed, sure, score) in enumerate(answers, 1):
        words = spelled(text, listed)
        check_words(size := size + len(words))
        if sure and rank == 1:
            words = [ListWord(*word[:3], sure) if word.confidence is None else word for word in words]
        hypotheses.append(Hypothesis(words, math.log(sure) - math.log(rank) if weighed and sure else score))
    return Segment(hypotheses, start, end)


def reported(error: str) -> str:
    return f"the service reported an error: {quote(error, 300)}"


def elsewhere(address: str) -> str:
    return f"the reply holds no words; the service put them in {quote(address, 300)}. Open that file"


def failure(message: JsonObject) -> str:
    """A service's own error, in any of the shapes that they give it; or nothing."""
    if not (error := message.get("error")):
        said = message.get("err_msg") or message.get("FailureReason")
        if message.get("type") == "Error":
            said = message.get("description")
        elif message.get("detail") and "status" in message.peek("detail"):
            said = message.peek("detail").get("message")
    elif isinstance(error, dict):
        said = error.get("message") if error.keys() & {"code", "type", "status"} else None
    else:
        said = error if any(key in message for key in ("code", "error_code", "message_type", "audio_url")) else None
    return reported(as_text(said, "an error")) if isinstance(said, str) and said else ""


@lru_cache(maxsize=1024)
def _plain(key: str) -> str:
    return key.replace("_", "").lower()


@lru_cache(maxsize=1024)
def _are_plain(*keys: str) -> bool:
    return all(key == _plain(key) for key in keys)


def _shown(value: object) -> str:
    return quote(value, 40) if isinstance(value, str) else quote(json.dumps(value, default=str), 40)[1:-1]
