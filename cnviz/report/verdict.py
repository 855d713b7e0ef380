"""An evaluation in sentences: whether the network beats the 1-best, and what the figures leave out."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from cnviz.locations import ENGLISH_SAMPLE, SAMPLE
from cnviz.scoring.errors import disagreements
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST
from cnviz.scoring.significance import Difference, paired_bootstrap
from cnviz.text import count, listing


def difference(evaluation: Evaluation) -> tuple[str, Difference] | None:
    """On IER if there is one, else on WER."""
    ours, theirs = (evaluation.results(name) for name in (evaluation.settings.method, ONE_BEST))
    if evaluation.in_domain.any():
        extra, counted = ours.wrong.astype(np.int64) - theirs.wrong, evaluation.judged
        return "ier", paired_bootstrap(extra[counted], evaluation.in_domain[counted])
    if evaluation.reference_words.any():
        extra, counted = ours.word_errors - theirs.word_errors, evaluation.transcribed
        return "wer", paired_bootstrap(extra[counted], evaluation.reference_words[counted])
    return None


def verdict(evaluation: Evaluation) -> str:
    total, name = (
        count(len(evaluation.records), "utterance"),
        "the network" if evaluation.finished else evaluation.settings.method,
    )
    if (found := difference(evaluation)) is None:
        networks = "networks" if evaluation.finished else "methods"
        return f"The {networks} and the 1-best disagree on {len(disagreements(evaluation)):,} of {total}."
    rate, (_, low, high) = found
    ours, theirs = (getattr(evaluation.score(name), rate) for name in (evaluation.settings.method, ONE_BEST))
    what = "an interpretation" if rate == "ier" else "a word"
    opening = f"On {total}, {name} has {what} error rate of {ours:.1f}% against {theirs:.1f}% for the 1-best"
    if low == high == 0:
        return f"{opening}. They make the same number of errors on every utterance."
    utterances = len(evaluation.records)
    subject = "The difference" if found[1].is_noise(utterances) else "That"
    return f"{opening}. {subject} is {found[1].judged(utterances)}."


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
