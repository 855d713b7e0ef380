"""An evaluation's errors: their causes, what is confused with what, and where the methods disagree."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from cnviz.explain.alignment import align
from cnviz.rules.meaning import canonical
from cnviz.scoring.concepts import NOTHING
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import Results
from cnviz.text import fold

CAUSES = {
    "file": "The lattice could not be read",
    "rules": "The rules fail even on the reference",
    "lattice": "The words are not in the lattice",
    "network": "The network chose wrongly",
    "threshold": "The threshold",
    "first-pass": "First-pass rejection",
    "unsure": "Right, but rejected as too unsure",
}
REJECTED = "(rejected)"

Groups = dict[tuple[str, ...], list[int]]
"""Utterances, by their place in the evaluation, under some headings; the largest group first."""


def causes(evaluation: Evaluation, hypothesis: str | None = None) -> dict[str, list[int]]:
    """Each wrong interpretation under the first cause that applies."""
    results = evaluation.results(hypothesis)
    unfiltered = evaluation.but(threshold=0.0, reject_below=0.0).results(hypothesis).wrong

    def cause(n: int) -> str:
        record, wanted = evaluation.records[n], evaluation.wanted[n]
        if record.error:
            return "file"
        if (
            wanted
            and record.said is not None
            and not wanted.is_met_by(evaluation.rules.read(record.said).interpretation)
        ):
            return "rules"
        if results.rejected[n]:
            return "first-pass"
        if wanted and wanted.is_met_by(results.decision(n).reading.interpretation):
            return "unsure"
        if not unfiltered[n]:
            return "threshold"
        return "network" if record.lattice.holds_meaning else "lattice"

    found: dict[str, list[int]] = {name: [] for name in CAUSES}
    for n in np.flatnonzero(results.wrong).tolist():
        found[cause(n)].append(n)
    return found


def cause_of_each(evaluation: Evaluation, hypothesis: str | None = None) -> dict[int, str]:
    """In words, by the utterance's place."""
    found = {n: CAUSES[name] for name, some in causes(evaluation, hypothesis).items() for n in some}
    return found | {n: str(record.error) for n, record in enumerate(evaluation.records) if record.error}


def largest_first(groups: Groups) -> Groups:
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), NOTHING in item[0], item[0])))


def meaning_confusions(evaluation: Evaluation) -> Groups:
    groups: Groups = defaultdict(list)
    spelling: dict[str | None, str] = {None: REJECTED}
    results = evaluation.results()
    for n, (wanted, given) in enumerate(zip(evaluation.wanted, results.interpretations, strict=True)):
        if wanted and not wanted.is_met_by(given):
            pair = wanted.interpretation, given
            groups[tuple(spelling.setdefault(canonical(text), text or "") for text in pair)].append(n)
    return largest_first(groups)


def word_confusions(evaluation: Evaluation) -> Groups:
    groups: Groups = defaultdict(list)
    results = evaluation.results()
    for n in np.flatnonzero((results.word_errors > 0) & ~results.rejected).tolist():
        said, heard = results.said(n), results.heard(n)
        for i, j in align(said, heard):
            pair = NOTHING if i is None else said[i], NOTHING if j is None else heard[j]
            if pair[0] != pair[1]:
                groups[pair].append(n)
    return largest_first(groups)


def disagreements(evaluation: Evaluation) -> list[int]:
    """Where the 1-best and the methods do not all give one interpretation or, with no rules, the same words."""

    def result(results: Results, n: int) -> object:
        if evaluation.rules:
            return canonical(results.interpretations[n])
        return tuple(map(fold, results.decision(n).words))

    every = [evaluation.results(name) for name in evaluation.hypotheses]
    return [n for n in range(len(evaluation.records)) if len({result(results, n) for results in every}) > 1]
