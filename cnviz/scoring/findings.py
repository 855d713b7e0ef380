"""What an evaluation shows beyond its rates: the verdict, the causes of errors, confusions and calibration."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.explain.alignment import align
from cnviz.locations import ENGLISH_SAMPLE, SAMPLE
from cnviz.rules.meaning import canonical
from cnviz.scoring.concepts import NOTHING
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST, Results
from cnviz.settings import Settings
from cnviz.text import count, fold, is_spoken, listing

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
_RESAMPLES = 10_000

Groups = dict[tuple[str, ...], list[int]]
"""Utterances, by their place in the evaluation, under some headings; the largest group first."""


class Difference(NamedTuple):
    """One rate less another, in points, with its 95% interval."""

    points: float
    low: float
    high: float

    @property
    def worded(self) -> str:
        return f"{self.points:+.1f} points, 95% interval {self.low:+.1f} to {self.high:+.1f}".replace("-", "−")

    def is_noise(self, utterances: int) -> bool:
        return self.low <= 0 <= self.high or utterances < 10


def paired_bootstrap(extra_errors: Ints | Floats, chances: Ints | Flags) -> Difference:
    """Resample utterances, each with both systems' errors. Equal ones are drawn together, which is quicker."""
    kinds, sizes = np.unique(np.stack([extra_errors, chances.astype(np.int64)], axis=1), axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLES) @ kinds
    low, high = np.percentile(100 * totals[:, 0] / np.maximum(totals[:, 1], 1), [2.5, 97.5])
    return Difference(float(100 * extra_errors.sum() / chances.sum()), float(low), float(high))


def difference(evaluation: Evaluation, settings: Settings) -> tuple[str, Difference] | None:
    """On IER if there is one, else on WER."""
    ours, theirs = (evaluation.results(name, settings) for name in (settings.method, ONE_BEST))
    if evaluation.in_domain.any():
        extra, counted = ours.wrong.astype(np.int64) - theirs.wrong, evaluation.judged
        return "ier", paired_bootstrap(extra[counted], evaluation.in_domain[counted])
    if evaluation.reference_words.any():
        extra, counted = ours.word_errors - theirs.word_errors, evaluation.transcribed
        return "wer", paired_bootstrap(extra[counted], evaluation.reference_words[counted])
    return None


def verdict(evaluation: Evaluation, settings: Settings) -> str:
    total, name = count(len(evaluation.records), "utterance"), "the network" if evaluation.finished else settings.method
    if (found := difference(evaluation, settings)) is None:
        networks = "networks" if evaluation.finished else "methods"
        return f"The {networks} and the 1-best disagree on {len(disagreements(evaluation, settings)):,} of {total}."
    rate, (points, low, high) = found
    ours, theirs = (getattr(evaluation.score(name, settings), rate) for name in (settings.method, ONE_BEST))
    what = "an interpretation" if rate == "ier" else "a word"
    opening = f"On {total}, {name} has {what} error rate of {ours:.1f}% against {theirs:.1f}% for the 1-best"
    interval = found[1].worded
    if low == high == 0:
        return f"{opening}. They make the same number of errors on every utterance."
    if found[1].is_noise(len(evaluation.records)):
        return f"{opening}. The difference is within noise ({interval})."
    return f"{opening}. That is {'better' if points < 0 else 'worse'} by more than noise ({interval})."


def remarks(evaluation: Evaluation) -> list[str]:
    """What the rates leave out or assume."""
    found = []
    source = evaluation.records[0].utterance.source
    if source and {SAMPLE, ENGLISH_SAMPLE} & set(Path(source.path).resolve().parents):
        found.append("The sample is synthetic speech, made for teaching. Its figures are no evidence of accuracy.")
    if evaluation.finished:
        found.append("These files hold finished networks, so no method is run. The 1-best is each class's best entry.")
    if failures := evaluation.failures:
        found.append(
            f"{count(len(failures), 'lattice')} could not be read. Each that has a reference counts as rejected."
        )
    if repeated := [record.id for record in evaluation.repeats if not record.error]:
        found.append(f"Only the first lattice with each id counts. These came again: {listing(repeated)}.")
    if not evaluation.plan.references.rows:
        added = "word and interpretation error rates, the operating curve and the causes of errors"
        return [*found, f"There are no references. An utterances.tsv or a Kaldi text file would add {added}."]
    without_reference, without_lattice = unmatched(evaluation)
    if without_reference:
        found.append(f"Left out of the rates, for want of a reference: {listing(without_reference)}.")
    if without_lattice:
        found.append(f"Left out of the rates, for want of a lattice: {listing(without_lattice)}.")
    if not evaluation.rules:
        found.append("There is no rule file, so nothing is interpreted and every word counts as non-empty.")
    elif any(wanted and wanted.inferred for wanted in evaluation.wanted):
        found.append("The references have no interpretation column, so the rules' reading of each reference stands in.")
    return found


def unmatched(evaluation: Evaluation) -> tuple[list[str], list[str]]:
    """The lattices with no reference, and the references with no lattice."""
    rows, used = evaluation.plan.references.rows, {reference.id for reference in evaluation.references if reference}
    pairs = zip(evaluation.records, evaluation.references, strict=True)
    return [record.id for record, found in pairs if rows and not found], [
        name for name in rows if evaluation.whole and name not in used
    ]


def causes(evaluation: Evaluation, hypothesis: str, settings: Settings) -> dict[str, list[int]]:
    """Each wrong interpretation under the first cause that applies."""
    results = evaluation.results(hypothesis, settings)
    unfiltered = evaluation.results(hypothesis, replace(settings, threshold=0.0, reject_below=0.0)).wrong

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


def cause_of_each(evaluation: Evaluation, hypothesis: str, settings: Settings) -> dict[int, str]:
    """In words, by the utterance's place."""
    found = {n: CAUSES[name] for name, some in causes(evaluation, hypothesis, settings).items() for n in some}
    return found | {n: str(record.error) for n, record in enumerate(evaluation.records) if record.error}


def largest_first(groups: Groups) -> Groups:
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), NOTHING in item[0], item[0])))


def meaning_confusions(evaluation: Evaluation, settings: Settings) -> Groups:
    groups: Groups = defaultdict(list)
    spelling: dict[str | None, str] = {None: REJECTED}
    results = evaluation.results(settings.method, settings)
    for n, (wanted, given) in enumerate(zip(evaluation.wanted, results.interpretations, strict=True)):
        if wanted and not wanted.is_met_by(given):
            pair = wanted.interpretation, given
            groups[tuple(spelling.setdefault(canonical(text), text or "") for text in pair)].append(n)
    return largest_first(groups)


def word_confusions(evaluation: Evaluation, settings: Settings) -> Groups:
    groups: Groups = defaultdict(list)
    results = evaluation.results(settings.method, settings)
    for n in np.flatnonzero((results.word_errors > 0) & ~results.rejected).tolist():
        said, heard = results.said(n), results.heard(n)
        for i, j in align(said, heard):
            pair = NOTHING if i is None else said[i], NOTHING if j is None else heard[j]
            if pair[0] != pair[1]:
                groups[pair].append(n)
    return largest_first(groups)


def disagreements(evaluation: Evaluation, settings: Settings) -> list[int]:
    """Where the 1-best and the methods do not all give one interpretation or, with no rules, the same words."""

    def result(results: Results, n: int) -> object:
        if evaluation.rules:
            return canonical(results.interpretations[n])
        return tuple(map(fold, results.decision(n).words))

    every = [evaluation.results(name, settings) for name in evaluation.hypotheses]
    return [n for n in range(len(evaluation.records)) if len({result(results, n) for results in every}) > 1]


def reliability(evaluation: Evaluation, method: str, settings: Settings) -> list[tuple[float, float, int]]:
    """For each tenth of confidence that has words: their mean confidence, the share that is right, and their number."""
    confidence, right = [], []
    for record, evidence in zip(evaluation.records, evaluation.results(method, settings).evidence, strict=True):
        if record.said is not None:
            words = [word for word in evidence.consensus if is_spoken(word.word, evaluation.rules.markers)]
            said, _ = record.scoring.closest([fold(word.word) for word in words])
            for i, j in align(said, [word.word for word in words]):
                if j is not None:
                    confidence.append(words[j].posterior)
                    right.append(i is not None and said[i] == fold(words[j].word))
    tenth = np.minimum(np.array(confidence) * 10, 9).astype(np.int64)
    sums = np.bincount(tenth, confidence), np.bincount(tenth, right), np.bincount(tenth)
    return [
        (float(total / words), float(hits / words), int(words))
        for total, hits, words in zip(*sums, strict=True)
        if words
    ]
