"""The lines in which two texts of a rule file differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from cnviz.text import count

_DIFF_LINES = 1000


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each run of lines that differs: its start and end among the old, and among the new.

    ``difflib`` would take minutes over a long file with many changes.
    """
    old_at = new_at = 0
    for same in Levenshtein.editops(old, new, score_hint=1).as_matching_blocks():
        if (old_at, new_at) != (same.a, same.b):
            yield old_at, same.a, new_at, same.b
        old_at, new_at = same.a + same.size, same.b + same.size


def diff(old: str, new: str) -> str:
    """A unified diff, each part headed by its line number in the new text. A very long one is cut short."""
    before, after = old.split("\n"), new.split("\n")
    lines: list[str] = []
    shown = 0  # lines of the new text
    for start, end, new_start, new_end in differences(before, after):
        if not lines or new_start - 1 > shown:
            shown = max(new_start - 1, 0)
            lines.append(f"@ line {shown + 1}")
        lines += [f" {line}" for line in after[shown:new_start]]
        lines += [f"-{line}" for line in before[start:end]] + [f"+{line}" for line in after[new_start:new_end]]
        lines += [f" {line}" for line in after[new_end : new_end + 1]]
        shown = new_end + 1
    if len(lines) > _DIFF_LINES:
        lines[_DIFF_LINES:] = [f"@ and {count(len(lines) - _DIFF_LINES, 'more line')}"]
    return "\n".join(lines)
