"""A drafted rule file: what it holds, and its text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from cnviz.rules.yaml_edits import scalar, whole_line
from cnviz.text import count

Listed = dict[str, dict[str | None, list[str]]]
"""By name and value, some phrases."""
_THIN = 2
"""Examples. What has no more gets a comment."""


class OutlineRule(NamedTuple):
    when: str
    then: str
    support: int
    """The examples whose head it gives rightly."""


@dataclass(frozen=True)
class Outline:
    examples: int
    language: str
    parts: Listed
    concepts: Listed
    rules: list[OutlineRule]
    support: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """For a name and one of its phrases, the examples in which that was found."""

    @property
    def text(self) -> str:
        lines = [f"# Drafted from {count(self.examples, 'example')}. A comment marks what few of them support."]
        lines += [f"language: {self.language}"] * bool(self.language)
        lines.append("adjacent: true  # phrases are read word for word")
        for title, listed in ("parts", self.parts), ("concepts", self.concepts):
            lines += ["", f"{title}:", *self._listing(listed)] if listed else []
        lines += ["", "# In order of priority: the first rule that holds wins.", "interpretations:"]
        for when, then, support in self.rules:
            condition = textwrap.wrap(when, 106, break_long_words=False, break_on_hyphens=False)
            comment = f"  # {count(support, 'example')}" if support <= _THIN else ""
            lines += [f"  - when: {condition[0]}", *(f"      {more}" for more in condition[1:])]
            lines.append(f"    then: {whole_line(then)}{comment}")
        return "\n".join([*lines, ""])

    def _listing(self, listed: Listed) -> Iterator[str]:
        for name, values in listed.items():
            if None not in values:
                yield f"  {name}:"
            for value, phrases in values.items():
                key = f"  {name}" if value is None else f"    {scalar(value)}"
                thin = [phrase for phrase in phrases if self.support.get((name, phrase), 0) <= _THIN]
                which = "" if thin == phrases else f": {', '.join(thin)}"
                yield f"{key}: [{', '.join(map(scalar, phrases))}]" + (f"  # seldom seen{which}" if thin else "")
