"""The sentences and meanings that rules are drafted from, or checked on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cnviz.references.aside import set_aside
from cnviz.references.model import References


class Example(NamedTuple):
    id: str
    words: Sequence[str]
    interpretation: str | None
    """None if it should be rejected."""
    prompt: str = ""


def examples_of(
    references: References, switched_on: bool, heard: Mapping[str, Sequence[str]] | None = None
) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those set aside. Where a reference has no words, those ``heard`` for its id serve."""
    aside = set_aside(references, switched_on)
    found = [
        Example(row.id, words, row.interpretation or None, row.prompt)
        for row in references.rows.values()
        if row.interpretation is not None
        and (words := (heard or {}).get(row.id) if row.words is None else row.words) is not None
    ]
    return [one for one in found if one.id not in aside], [one for one in found if one.id in aside]
