"""What a tab has chosen, and its form in the address bar. Every field of the records here goes there by its name."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, get_args, get_origin, get_type_hints

from cnviz.errors import CnvizError
from cnviz.read_options import ReadOptions
from cnviz.settings import Costs, Settings
from cnviz.workspace.languages import LANGUAGES

SETTINGS = tuple(one.name for one in fields(Settings) if one.name != "tuning")
READ_OPTIONS = tuple(one.name for one in fields(ReadOptions) if one.name != "words")
_IN_LINKS = {"word_class": "class"}


@dataclass(frozen=True)
class State:
    files: str
    """The collection."""
    utterance: str | None = None
    among: str | None = None
    """The name of the list that Previous and Next stay in."""
    step: int | None = None
    word_class: int | None = None
    floor: float | None = None
    """The posterior below which stepping skips an arc."""
    zoom: float | None = None
    """How far the board is zoomed. None leaves that to the board, and 0 fits all of it in."""
    tab: str | None = None
    """The open tab, as ``slug`` spells it. None is the first."""
    costs: tuple[float, ...] = Costs()
    lesson: str | None = None
    answer: int | None = None
    """The student's, counted from 1."""
    moment: int | None = None
    """The position of the lesson's stepper, which is apart from Build's ``step``."""
    present: bool = False
    """Whether this is the presenter's view."""
    language: str | None = None
    """That of the clips to be listened to. None has it detected."""
    settings: Settings = field(default_factory=Settings)
    read_options: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if not math.isfinite(self.floor or 0):
            raise CnvizError("the floor is a posterior")
        if not 0 <= (self.zoom or 0) < math.inf:
            raise CnvizError("the zoom is a positive number")
        if len(self.costs) != len(Costs._fields):
            raise CnvizError("there are three costs")
        Costs(*self.costs).checked()
        if self.language and self.language not in LANGUAGES:
            raise CnvizError("Whisper does not know the language")

    def values(self) -> dict[str, Any]:
        """Its own fields, and those of its settings and read options."""
        every = vars(self) | vars(self.settings) | vars(self.read_options)
        return {name: every[name] for name in _TYPES}

    def but(self, **values: Any) -> State:
        """A copy with some of those values changed. Raises ``CnvizError`` for one that is out of range."""
        settings = replace(self.settings, **{name: values.pop(name) for name in SETTINGS if name in values})
        read_options = replace(self.read_options, **{name: values.pop(name) for name in READ_OPTIONS if name in values})
        return replace(self, **{"settings": settings, "read_options": read_options, **values})


_TYPES = {
    name: kind
    for record in (State, Settings, ReadOptions)
    for name, kind in get_type_hints(record).items()
    if name not in ("settings", "read_options", "words", "tuning")
}


def slug(title: str) -> str:
    """A tab's name in a link."""
    return "-".join(re.findall(r"\w+", title.lower().replace("'", "")))


def read(query: Mapping[str, str], start: State) -> State:
    """A value that makes no sense is passed over, and the rest of the link still holds."""
    for name, kind in _TYPES.items():
        with suppress(KeyError, ValueError, CnvizError):
            start = start.but(**{name: _parse(query[_IN_LINKS.get(name, name)], kind)})
    return start


def write(state: State, default: State) -> dict[str, str]:
    usual = default.values()
    return {
        _IN_LINKS.get(name, name): as_text(value)
        for name, value in state.values().items()
        if value is not None and value != usual[name]
    }


def _parse(text: str, kind: Any) -> object:
    if get_origin(kind) is tuple:
        return tuple(_parse(part, get_args(kind)[0]) for part in text.split())
    if type(None) in get_args(kind):
        return _parse(text, get_args(kind)[0])
    return text.lower() in ("1", "true", "yes") if kind is bool else kind(text)


def as_text(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(as_text, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
