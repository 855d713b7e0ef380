"""Lessons, and the file that holds one. docs/reference/lessons.md gives its format."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from cnviz import limits
from cnviz.errors import CnvizError, InputError
from cnviz.lattice.model import Lattice
from cnviz.learn import typed
from cnviz.learn.moment import position
from cnviz.pipeline import Analysis, analyse
from cnviz.quantities import number
from cnviz.rules.loader import parse_rules
from cnviz.settings import Settings
from cnviz.text import decode, quote

_FOLDER = Path(__file__).with_name("course")
_NEEDED = ("Question", "Choices", "Answer", "Explanation", "Lattice")
_SECTIONS = (*_NEEDED, "Settings", "Rules")
_NUMBERS = {"threshold": "threshold", "pruning ratio": "prune_ratio"}
_BULLET = re.compile(r"^[-*+•]\s+")


@dataclass(frozen=True)
class Lesson:
    """The introduction, question and explanation are Markdown."""

    id: str
    text: str
    """The whole file."""
    title: str
    introduction: str
    question: str
    choices: tuple[str, ...]
    answer: str
    explanation: str
    rules: str
    analysis: Analysis
    moment: str

    @cached_property
    def step(self) -> int | None:
        """Where the stepper opens. None shows the finished network instead."""
        return position(self.analysis, self.moment)


class _Section(NamedTuple):
    line: int
    """That of its heading."""
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    def filled(self) -> list[tuple[int, str]]:
        return [(n, line.strip()) for n, line in enumerate(self.lines, self.line + 1) if line.strip()]


@cache
def course() -> dict[str, Lesson]:
    """The lessons that come with cnviz, by id and in order."""
    files = sorted(_FOLDER.glob("*.md"), key=lambda path: int(path.name.split("-")[0]))
    return {path.stem: read(path.read_bytes(), path.name, path.stem) for path in files}


def warm_up() -> None:
    """Run the kernels that a first picture needs."""
    read((_FOLDER / "2-overlap.md").read_bytes(), "2-overlap.md")


def read(data: bytes, file: str, id: str = "lesson") -> Lesson:
    """Raises ``InputError``, with the line of the fault."""
    if len(data) > limits.LESSON_BYTES:
        raise InputError(file, None, f"it is over the limit of {limits.LESSON_BYTES >> 20} MB for a lesson")
    text = decode(data, file)
    title, sections = _sections(text, file)
    choices = tuple(dict.fromkeys(_BULLET.sub("", line) for _, line in sections["Choices"].filled()))
    if len(choices) < 2:
        raise InputError(file, sections["Choices"].line, "give at least two choices, one a line")
    answer = _answer(sections["Answer"], choices, file)
    settings, (line, moment) = _settings(sections["Settings"], file)
    rules = sections["Rules"]
    # The blank lines put in front make the rules' own line numbers those of the lesson.
    parsed = parse_rules("\n" * rules.line + "\n".join(rules.lines), file) if rules.text else None
    analysis = analyse(replace(_lattice(sections["Lattice"], file), id=id, file=file), parsed, settings)
    try:
        position(analysis, moment)
    except CnvizError as error:
        raise InputError(file, line, str(error)) from None
    return Lesson(
        id=id,
        text=text,
        title=title,
        introduction=sections[""].text,
        question=sections["Question"].text,
        choices=choices,
        answer=answer,
        explanation=sections["Explanation"].text,
        rules="\n".join(rules.lines).strip("\n") + "\n" if rules.text else "",
        analysis=analysis,
        moment=moment,
    )


def _sections(text: str, file: str) -> tuple[str, dict[str, _Section]]:
    """The title, and the sections by name. The introduction's is empty."""
    title, name, found = "", "", {"": _Section(0, [])}
    for n, line in enumerate(text.split("\n"), 1):
        heading = re.match(r"\s*(#+)(.*)", line)
        named = heading[2].strip().strip("#: ").capitalize() if heading else ""
        if not title and line.strip():
            if not (heading and named) or named in _SECTIONS:
                raise InputError(file, n, "a lesson starts with its title, as in “# Posteriors”")
            title = heading[2].strip()
        elif named in _SECTIONS:
            if named in found:
                raise InputError(file, n, f"“## {named}” is already on line {found[named].line}")
            name, found[named] = named, _Section(n, [])
        elif heading and heading[1] == "##" and name != "Rules":
            raise InputError(file, n, f"{quote(named)} is no part of a lesson; choose from {', '.join(_SECTIONS)}")
        else:
            found[name].lines.append("" if line.lstrip().startswith("```") else line)
    for needed in _NEEDED:
        if needed not in found:
            raise InputError(file, text.rstrip().count("\n") + 1, f"the lesson ends with no “## {needed}”")
        if not found[needed].text:
            raise InputError(file, found[needed].line, f"there is nothing under “## {needed}”")
    return title, dict.fromkeys(_SECTIONS, _Section(0, [])) | found


def _answer(section: _Section, choices: tuple[str, ...], file: str) -> str:
    given = _BULLET.sub("", section.text)
    same = [choice for choice in choices if choice.casefold().split() == given.casefold().split()]
    if not same:
        raise InputError(file, section.filled()[0][0], f"the answer {quote(given)} is none of the choices")
    return given if given in same else same[0]


def _settings(section: _Section, file: str) -> tuple[Settings, tuple[int, str]]:
    """With the moment to show, and its line."""
    settings, moment, seen = Settings(), (section.line, ""), set()
    for n, line in section.filled():
        name, _, value = (part.strip() for part in _BULLET.sub("", line).partition(":"))
        name = name.lower()
        try:
            if name in seen:
                raise CnvizError(f"“{name}” is set twice")
            seen.add(name)
            if name == "show":
                moment = n, value
            elif name == "method":
                settings = replace(settings, method=value.lower())
            elif name in _NUMBERS:
                settings = replace(settings, **{_NUMBERS[name]: number(value)})  # type: ignore[arg-type]
            else:
                raise CnvizError(f"{quote(name)} is no setting; write method:, threshold:, pruning ratio: or show:")
        except CnvizError as error:
            raise InputError(file, n, str(error)) from None
    return settings, moment


def _lattice(section: _Section, file: str) -> Lattice:
    """The first row names the columns. Cells are parted by spaces or tabs, or by the bars of a Markdown table."""
    rows = [(n, line.replace("|", " ").split()) for n, line in section.filled() if line.strip("|-: \t")]
    first, columns = (rows[0][0], [name.lower() for name in rows[0][1]]) if rows else (section.line, [])
    if len(set(columns)) < len(columns) or not set(typed.COLUMNS[:3]) <= set(columns) <= set(typed.COLUMNS):
        raise InputError(file, first, f"the first row names the columns, as in “{' '.join(typed.COLUMNS)}”")
    table = {}
    for n, cells in rows[1:]:
        if len(cells) != len(columns):
            raise InputError(file, n, f"give one cell for each of “{' '.join(columns)}”; this row has {len(cells)}")
        row = dict(zip(columns, cells, strict=True))
        table[n] = [None if name == "word" and row[name] == "-" else row.get(name) for name in typed.COLUMNS]
    try:
        return typed.lattice_of(table, "line")
    except InputError as error:
        raise InputError(file, error.line or first, error.cause) from None
