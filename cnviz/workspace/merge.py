"""Two edits of one text, made into one. As in diff3, changes that touch are a conflict.

In a rule file a line's meaning depends on the lines above it, so changes also touch across blank lines, comments, and
lines that one of them has put under another heading.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from cnviz.rules.differences import differences

Side = Literal["mine", "theirs"]


class Conflict(NamedTuple):
    line: int
    """Where it starts in my text."""
    mine: list[str]
    theirs: list[str]


class Merged(NamedTuple):
    text: str
    conflicts: list[Conflict]


class _Change(NamedTuple):
    start: int
    end: int
    """The lines of the base that it replaces."""
    lines: list[str]
    side: Side


def merge(base: str | None, mine: str, theirs: str, prefer: Side = "mine") -> Merged:
    """Both sides' changes to ``base``, with the preferred side's lines where they conflict.

    With no base there is no telling who changed what, so every difference is a conflict.
    """
    if theirs in (base, mine):
        return Merged(mine, [])
    old = (theirs if base is None else base).split("\n")
    changes = sorted([*_changes(old, theirs, "theirs"), *_changes(old, mine, "mine")])
    lines, conflicts, done, shift = [], [], 0, 0
    for group in _touching(old, changes):
        start, end = group[0].start, max(change.end for change in group)
        my_lines, their_lines = (_changed(old, start, end, group, side) for side in ("mine", "theirs"))
        sides = {change.side for change in group}
        if base is None or (len(sides) == 2 and my_lines != their_lines):
            conflicts.append(Conflict(start + shift + 1, my_lines, their_lines))
            sides = {prefer}
        lines += old[done:start] + (my_lines if "mine" in sides else their_lines)
        done, shift = end, shift + len(my_lines) - (end - start)
    return Merged("\n".join(lines + old[done:]), conflicts)


def _changes(old: list[str], text: str, side: Side) -> Iterator[_Change]:
    new = text.split("\n")
    for start, end, new_start, new_end in differences(old, new):
        yield _Change(start, end, new[new_start:new_end], side)


def _touching(old: list[str], changes: list[_Change]) -> list[list[_Change]]:
    groups: list[list[_Change]] = []
    reach = -1
    for change in changes:
        if change.start > reach:
            groups.append([])
        groups[-1].append(change)
        before, after = _indents(old[change.start : change.end]), _indents(change.lines)
        heading = None if before == after else min(before + after)
        reach = max(reach, change.end)
        while reach < len(old) and all(heading is not None and one > heading for one in _indents([old[reach]])):
            reach += 1
    return groups


def _indents(lines: list[str]) -> list[int]:
    """Of those that are neither blank nor a comment."""
    return [len(line) - len(line.lstrip()) for line in lines if line.lstrip()[:1] not in ("", "#")]


def _changed(old: list[str], start: int, end: int, group: list[_Change], side: Side) -> list[str]:
    lines = []
    for change in group:
        if change.side == side:
            lines += old[start : change.start] + change.lines
            start = change.end
    return lines + old[start:end]
