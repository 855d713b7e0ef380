"""An evaluation in sentences: whether the network beats the 1-best, and what the figures leave out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from cnviz.compiled import Flags, Ints
from cnviz.figures.changed_settings import changed_settings
from cnviz.figures.strip import OUTDATED, tuned_on
from cnviz.locations import ENGLISH_SAMPLE, SAMPLE
from cnviz.methods import METHODS
from cnviz.references.model import Reference
from cnviz.scoring.choosing import learnt_from
from cnviz.scoring.errors import disagreements
from cnviz.scoring.evaluation import Evaluation, ier
from cnviz.scoring.results import ONE_BEST
from cnviz.scoring.service import policy
from cnviz.scoring.significance import dialogues, paired_bootstrap
from cnviz.settings import Settings
from cnviz.text import count, listing, sentence


def verdict(evaluation: Evaluation) -> str:
    """On IER if there is one, else on WER."""
    ours, theirs = evaluation.results(), evaluation.results(ONE_BEST)
    total = count(len(evaluation.records), "utterance")
    chances: Flags | Ints
    if evaluation.in_domain.any():
        what, scored, chances = "a meaning", evaluation.judged, evaluation.in_domain
        before, after = (ier(results.wrong.sum(), evaluation.in_domain) or 0.0 for results in (theirs, ours))
        extra = ours.wrong.astype(np.int64) - theirs.wrong
    elif evaluation.reference_words.any():
        what, scored, chances = f"a {evaluation.unit}", evaluation.transcribed, evaluation.reference_words
        before, after = theirs.wer or 0.0, ours.wer or 0.0
        extra = ours.word_errors - theirs.word_errors
    else:
        networks = "confusion networks" if evaluation.finished else "methods"
        return f"The {networks} and the first guess disagree on {len(disagreements(evaluation)):,} of {total}."
    utterances = int(scored.sum())
    name = "the confusion network" if evaluation.finished else f"the method “{METHODS[evaluation.chosen].title}”"
    among = total if scored.all() else f"the {utterances:,} scored of {total}"
    opening = f"On {among}, {name} has {what} error rate of {after:.1f}% against {before:.1f}% for the first guess"
    if not extra.any():
        return f"{opening}. They make the same number of errors on every utterance."
    dialogue = dialogues(evaluation.references, scored)
    draws, difference = int(dialogue.max()) + 1, paired_bootstrap(extra[scored], chances[scored], dialogue)
    unit = "utterances" if draws == utterances else "dialogues"
    return f"{opening}. That is {difference.judged(draws, before, after, unit)}."


def in_use(evaluation: Evaluation) -> str:
    """The settings behind the figures. The method, pruning and first pass are named only if they were changed."""
    settings = evaluation.settings
    has_own_levels = any(rule.confirm is not None for rule in evaluation.rules.interpretations)
    changed = changed_settings(settings, evaluation.finished, Settings())
    others = ", ".join(" ".join(changed[name]) for name in ("method", "prune_ratio", "first_pass") if name in changed)
    return f"The service is set to {policy(settings, has_own_levels)}.{others and f' Other settings: {others}.'}"


def tuned(evaluation: Evaluation) -> str:
    """Whether the probability is tuned, and whether the figures are then cross-validated."""
    tuning = evaluation.settings.tuning
    if tuning is None:
        return tuned_on(None) if evaluation.rules else ""
    learnt = learnt_from(evaluation)
    if not learnt:
        return f"{tuned_on(tuning)} It learnt from none of these turns."
    some = "" if learnt >= evaluation.judged.sum() else f" for the {count(learnt, 'turn')} that it learnt from"
    return f"{tuned_on(tuning)} These figures are cross-validated{some}: no turn is judged by what was learnt from it."


def outdated(evaluation: Evaluation) -> str:
    tuning = evaluation.settings.tuning
    return f"{OUTDATED} Tune it again." if tuning and tuning.is_outdated(evaluation.rules) else ""


def covered(evaluation: Evaluation) -> str:
    """Which utterances the figures are of."""
    total = len(evaluation.records)
    scored = {
        "Turns and meanings are scored on the {:,} with a reference meaning.": evaluation.judged.sum(),
        "Words are scored on the {:,} with a transcript.": evaluation.transcribed.sum(),
    }
    fewer = [sentence.format(some) for sentence, some in scored.items() if 0 < some < total]
    whole = f"These figures cover the whole corpus of {count(total, 'utterance')}."
    return " ".join([f"The corpus has {count(total, 'utterance')}.", *fewer]) if fewer else whole


def remarks(evaluation: Evaluation, columns: bool = True) -> list[str]:
    """What the rates leave out or assume, with any doubt about the references' ``columns``."""
    found = []
    source = evaluation.records[0].utterance.source
    if source and {SAMPLE, ENGLISH_SAMPLE} & set(Path(source.path).resolve().parents):
        found.append("The sample is synthetic speech, made for teaching. Its figures are no evidence of accuracy.")
    if evaluation.finished:
        found.append("These files hold finished confusion networks. The first guess is the best word at each place.")
    if failures := evaluation.failures:
        found.append(
            f"{count(len(failures), 'lattice')} could not be read. Each that has a reference counts as rejected."
        )
    if repeated := [record.id for record in evaluation.repeats if not record.error]:
        found.append(f"Only the first lattice with each id counts. These came again: {listing(repeated)}.")
    if columns:
        found += [sentence(f"{one.file}: {one.question}") for one in evaluation.plan.references.layouts if one.question]
    if not evaluation.plan.references.rows:
        added = "word errors, meaning errors and their causes"
        return [*found, f"There are no references. An utterances.tsv or a Kaldi text file would add {added}."]
    if guesses := accepted_guesses(evaluation.references):
        found.append(guesses)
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


def accepted_guesses(rows: Iterable[Reference | None]) -> str:
    """How many of the references only repeat what the app offered; empty if none does."""
    uses = Counter(name for row in rows if row for name in row.guessed or ())
    kinds = [count(uses[name], noun) for name, noun in (("meaning", "meaning"), ("words", "transcript")) if uses[name]]
    verb = "is cnviz's own guess" if uses.total() == 1 else "are cnviz's own guesses"
    said = f"Among the references, {' and '.join(kinds)} {verb}, accepted unchanged, which can flatter a score."
    return said if kinds else ""


def unmatched(evaluation: Evaluation) -> tuple[list[str], list[str]]:
    """The lattices with no reference, and the references with no lattice."""
    rows, used = evaluation.plan.references.rows, {reference.id for reference in evaluation.references if reference}
    pairs = zip(evaluation.records, evaluation.references, strict=True)
    return [record.id for record, found in pairs if rows and not found], [
        name for name in rows if evaluation.whole and name not in used
    ]
