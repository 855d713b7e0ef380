"""An evaluation's errors: their causes, what is confused with what, and where the methods disagree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from cnviz.evidence import favoured
from cnviz.explain.alignment import edits
from cnviz.explain.causes import CAUSES as CAUSES
from cnviz.explain.causes import Provenance, WhyNot
from cnviz.language import tokens
from cnviz.references.cells import NOTHING
from cnviz.rules.interpretation import canonical
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST, Results

REJECTED = "(rejected)"

Groups = dict[tuple[str, ...], list[int]]
"""Utterances, by their place in the evaluation, under some headings; the largest group first."""

_causes: WeakKeyDictionary[Results, dict[str, list[int]]] = WeakKeyDictionary()


def causes(evaluation: Evaluation, hypothesis: str | None = None) -> dict[str, list[int]]:
    """Each wrong interpretation under the first cause that applies."""
    results = evaluation.results(hypothesis)
    if results not in _causes:
        # The 1-best is judged by what its lattice offered.
        method = hypothesis if hypothesis and hypothesis != ONE_BEST else evaluation.settings.method
        found: dict[str, list[int]] = {name: [] for name in CAUSES}
        known: dict[object, WhyNot] = {}
        for n in np.flatnonzero(results.wrong).tolist():
            found[_cause(results, method, n, known)].append(n)
        _causes[results] = found
    return _causes[results]


def _cause(results: Results, method: str, n: int, known: dict[object, WhyNot]) -> str:
    """Utterances that the rules read alike, both as heard and as said, share what is ``known``."""
    record, wanted, decision = results.truth.records[n], results.truth.wanted[n], results.decision(n)
    if record.error or wanted is None:
        return "file"
    rules, said = decision.rules, record.said
    key = (
        results.decided.readings.number.item(n),
        wanted,
        None if said is None else tuple(filter(rules.matcher.seen, said)),
    )
    if (found := known.get(key)) is None:
        found = known[key] = WhyNot(
            rules, decision.reading, wanted.interpretation, None if said is None else rules.read(said)
        )
    provenance = Provenance(record.lattice, lambda: favoured(record.network(method), rules, decision.settings.favour))
    return found.cause(decision, wanted.is_met_by, provenance)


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
    spelt = cache(lambda text: spelling.setdefault(canonical(text), text or ""))
    for n in np.flatnonzero(results.wrong).tolist():
        if wanted := evaluation.wanted[n]:
            groups[spelt(wanted.interpretation), spelt(results.interpretations[n])].append(n)
    return largest_first(groups)


def word_confusions(evaluation: Evaluation) -> Groups:
    groups: Groups = defaultdict(list)
    results = evaluation.results()
    for n in np.flatnonzero((results.word_errors > 0) & ~results.rejected).tolist():
        for said, heard in edits(results.said[n], results.heard[n]):
            groups[said or NOTHING, heard or NOTHING].append(n)
    return largest_first(groups)


def disagreements(evaluation: Evaluation) -> list[int]:
    """Where the 1-best and the methods do not all give one interpretation or, with no rules, the same words."""

    def each(results: Results) -> Iterable[object]:
        if evaluation.rules:
            return map(canonical, results.interpretations)
        return results.decided.kept.parted(partial(tokens, language=evaluation.rules.language)).tuples()

    every = zip(*(each(evaluation.results(name)) for name in evaluation.hypotheses), strict=True)
    return [n for n, kinds in enumerate(map(set, every)) if len(kinds) > 1]
