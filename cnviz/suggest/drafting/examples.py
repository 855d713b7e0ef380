"""The sentences and meanings that rules are drafted from, or checked on."""

from __future__ import annotations

from typing import NamedTuple

from cnviz.references.aside import set_aside
from cnviz.references.model import References
from cnviz.scoring.evaluation import Evaluation


class Example(NamedTuple):
    id: str
    words: tuple[str, ...]
    interpretation: str | None
    """None if it should be rejected."""
    prompt: str = ""


def examples_of(
    references: References, switched_on: bool, run: Evaluation | None = None
) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those set aside. The run's first guesses stand in for missing transcripts."""
    pairs = zip(run.references, run.records, strict=True) if run else ()
    heard = {row.id: record.lattice.one_best for row, record in pairs if row and row.words is None}
    aside = set_aside(references, switched_on)
    found = [
        Example(row.id, tuple(words), row.interpretation or None, row.prompt)
        for row in references.rows.values()
        if row.interpretation is not None
        and (words := heard.get(row.id) if row.words is None else row.words) is not None
    ]
    return [one for one in found if one.id not in aside], [one for one in found if one.id in aside]
