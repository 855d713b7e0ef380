"""What an adapter provides, and the checked view of JSON that it reads."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cnviz.lattice.nbest import Hypothesis, ListWord, Segment
from cnviz.text import quote

Segments = Iterator[tuple[str, Segment]]
"""Each with the name of its channel, which is empty if the reply has none."""

_ROUNDING = 0.01


class JsonObject:
    """A JSON object. Keys match whatever their case and underscores. A wrong value raises ``ValueError``."""

    def __init__(self, value: object, name: str = "the reply") -> None:
        if not isinstance(value, dict):
            raise ValueError(f"{name} should be an object, not {_shown(value)}")
        self.raw: dict[str, Any] = value
        self._values = {_plain(key): one for key, one in value.items()}

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str) -> Any:
        return self._values.get(_plain(key))

    def key(self, *keys: str) -> str:
        """The first of these that it has, or else the first."""
        return next((key for key in keys if key in self), keys[0])

    def child(self, key: str) -> JsonObject:
        return JsonObject(self.get(key) if key in self else {}, f'"{key}"')

    def items(self, key: str) -> list[Any]:
        if not isinstance(found := self.get(key) if key in self else [], list):
            raise ValueError(f'"{key}" should be a list, not {_shown(found)}')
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
        found = self.get(key) if key in self else default
        if found is None:
            raise ValueError(f'"{key}" is missing from {_shown(self.raw)}')
        return as_text(found, f'"{key}"')

    def number(self, key: str) -> float | None:
        return number(self.get(key), f'"{key}"') if key in self else None

    def confidence(self, key: str = "confidence") -> float | None:
        return confidence(self.get(key), f'"{key}"') if key in self else None

    def word(self, text: str = "word", start: str = "start", end: str = "end", sure: str = "confidence") -> ListWord:
        return ListWord(self.text(text), self.number(start), self.number(end), self.confidence(sure))


class Adapter(NamedTuple):
    recognises: Callable[[JsonObject], object]
    segments: Callable[[JsonObject], Segments]
    """Those of one message. A file may hold a stream of messages."""
    advice: str = ""
    scores: str = "log scores"
    """As in ``NBest``."""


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
    if not 0 <= (found := number(value, name)) <= 1 + _ROUNDING:
        raise ValueError(f"{name} should lie from 0 to 1, not at {found:g}")
    return min(found, 1.0)


def hypothesis(words: Sequence[ListWord], text: str, score: float | None = None) -> Hypothesis:
    """From the list of words if there is one, and else from the text."""
    return Hypothesis(words, score) if words else Hypothesis.of(text, score)


def ranked_confidence(alternative: JsonObject, rank: int) -> float | None:
    """A sentence's confidence is not its probability: rivals can all be near 0.9. So its rank counts too."""
    sure = alternative.confidence()
    return None if sure is None else math.log(max(sure, 1e-6) / rank)


@lru_cache(maxsize=1024)
def _plain(key: str) -> str:
    return key.replace("_", "").lower()


def _shown(value: object) -> str:
    return quote(value, 40) if isinstance(value, str) else quote(json.dumps(value), 40)[1:-1]
