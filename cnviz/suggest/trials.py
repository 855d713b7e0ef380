"""Proposed edits, each tried on the corpus before it is offered.

Every proposal is first tried on the networks as they stand. The promising ones are then tried in full, with the
networks that they would reshape built again, so that the figures are those that the edit itself will give.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from typing import NamedTuple

from cnviz.corpus.records import Record
from cnviz.errors import InputError
from cnviz.language import tokens_of
from cnviz.lattice.batch import Lattices
from cnviz.pipeline import Analyses
from cnviz.read_options import ReadOptions
from cnviz.readers.batch import each_group, in_batches
from cnviz.readers.sources import Source
from cnviz.readers.utterance import Utterance
from cnviz.rules.automaton import Automaton
from cnviz.rules.model import Rules
from cnviz.scoring.changes import Change, change_of
from cnviz.scoring.evaluation import Evaluation
from cnviz.suggest.affected import WordIndex
from cnviz.suggest.proposals import Kind, Proposal, proposals

_SHORTLIST = 12
_MISHEARINGS = 4
"""At most, on the shortlist."""
_Retried = tuple[int, int, str | None]
"""An utterance and an edit, by their places, and the interpretation that they give."""


class Suggestion(NamedTuple):
    proposal: Proposal
    changes: list[Change]
    holding: int = 0
    """The utterances in which its words were heard. Of two that fix the same, the rarer is the safer."""

    def of_kind(self, kind: str) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    @property
    def gain(self) -> int:
        return sum(change.gain for change in self.changes)

    @property
    def worse(self) -> list[Change]:
        return [change for change in self.changes if change.worse]

    @property
    def also_changed(self) -> str:
        """What it does besides fixing and breaking. Empty if nothing."""
        changed = len(self.of_kind("changed"))
        worse = f" ({len(self.worse):,} for the worse)" if self.worse else ""
        return f"{changed:,} changed{worse}" if changed else ""

    @property
    def is_worth_offering(self) -> bool:
        """A sound phrase is not removed because it was misheard once or twice."""
        fixed = self.of_kind("fixed")
        if self.gain <= 0 or (len(fixed) == 1 and not self.proposal.speaks_for_itself):
            return False
        if self.proposal.kind is not Kind.HARMFUL:
            return True
        words = _words(self.proposal)
        was_said = any(not words.isdisjoint(tokens_of(change.record.said or (), "")) for change in fixed)
        return len(fixed) >= 2 * (len(fixed) - self.gain) and (was_said or self.gain > 2)


Tried = list[tuple[Proposal, Change | None]]


def suggest(evaluation: Evaluation, options: ReadOptions, jobs: int | None = None) -> list[Suggestion]:
    """Those that fix more than they break or make worse, the most promising first."""
    return ranked(trials(evaluation, options, jobs))


def trials(evaluation: Evaluation, options: ReadOptions, jobs: int | None = None) -> Generator[Tried, None, None]:
    """What each shortlisted proposal does to each utterance, an utterance at a time."""
    rules, settings, prompts = evaluation.rules, evaluation.settings, evaluation.prompts
    results, index = evaluation.results(), WordIndex(evaluation)
    given, wrong = results.interpretations, results.wrong.tolist()

    def change(n: int, edited: Rules, now: str | None) -> Change | None:
        return change_of(evaluation, n, given[n], now, edited)

    def as_they_stand(places: list[int], edited: Rules) -> list[Change]:
        """Nothing, once it is plain that the edit cannot gain. Only the wrong can be fixed, so they go first."""
        found: dict[int, Change] = {}
        for are_wrong in True, False:
            some = [n for n in places if wrong[n] == are_wrong]
            if some and not are_wrong and sum(one.gain for one in found.values()) <= 0:
                return []
            now = evaluation.interpretations_under(edited, some)
            found |= {n: one for n, meant in zip(some, now, strict=True) if (one := change(n, edited, meant))}
        return [found[n] for n in sorted(found)]

    screened = []
    for proposal in proposals(evaluation):
        words = _words(proposal, rules.language)
        if proposal.kind is Kind.HARMFUL or index.has_all(words):
            edited = proposal.applied(rules)
            if changed := as_they_stand(index.at_stake(proposal, words, edited), edited):
                screened.append(Suggestion(proposal, changed, len(index.holding(words))))
    shortlist = _shortlist(screened)

    built = {record.utterance: n for n, record in enumerate(evaluation.records) if _is_built(record)}
    for one in shortlist:
        yield [(one.proposal, found) for found in one.changes if found.record.utterance not in built]
    edits = [(one.proposal, one.proposal.applied(rules), _words(one.proposal, rules.language)) for one in shortlist]

    def relevant(utterance: Utterance) -> list[int]:
        """The edits that have a word in its lattice."""
        if (n := built.get(utterance)) is None:
            return []
        vocabulary = set(tokens_of(evaluation.records[n].lattice.vocabulary, rules.language))
        return [e for e, (edit, _, words) in enumerate(edits) if edit.phrase.pattern.braces or words & vocabulary]

    def in_full(group: list[Utterance], options: ReadOptions) -> Iterator[list[_Retried]]:
        wanted = {utterance: some for utterance in group if (some := relevant(utterance))}

        def job(utterances: Sequence[Utterance], lattices: Lattices) -> list[list[_Retried]]:
            own = [prompts[built[one]] for one in utterances]
            given = cache(lambda e: Analyses(lattices, edits[e][1], settings).decisions(own).interpretations)
            return [[(built[one], e, given(e)[place]) for e in wanted[one]] for place, one in enumerate(utterances)]

        for found in in_batches(job, list(wanted), options):
            if isinstance(found, InputError):
                raise found
            yield found
        yield from ([] for _ in range(len(group) - len(wanted)))

    sources: Iterable[Source | InputError] = dict.fromkeys(one.source for one in built if one.source and edits)
    with closing(each_group(in_full, sources, options, jobs)) as tried:
        for found in tried:
            yield [(edits[e][0], change(n, edits[e][1], now)) for n, e, now in found]


def ranked(tried: Iterable[Tried]) -> list[Suggestion]:
    found: defaultdict[Proposal, list[Change]] = defaultdict(list)
    for some in tried:
        for proposal, change in some:
            if change:
                found[proposal].append(change)
    return _useful([Suggestion(*pair) for pair in found.items()])


def _useful(suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    """In order, and without those that fix only what one before them does. Function words never lead."""

    def order(one: Suggestion) -> tuple[object, ...]:
        kind, phrase = one.proposal
        simplest = len(_words(one.proposal)), one.holding, -len(phrase.text), phrase.text, phrase.label
        return one.proposal.is_function_word, list(Kind).index(kind), -one.gain, simplest

    kept: list[Suggestion] = []
    fixes: list[set[str]] = []
    for one in sorted((one for one in suggestions if one.is_worth_offering), key=order):
        fixed = {change.record.id for change in one.of_kind("fixed")}
        repeats = any(fixed <= others for others in fixes) or any(_same_words(one, other) for other in kept)
        if not repeats and (kept or not one.proposal.is_function_word):
            kept.append(one)
            fixes.append(fixed)
    return kept


def _same_words(one: Suggestion, other: Suggestion) -> bool:
    return one.proposal.phrase.text == other.proposal.phrase.text


def _shortlist(screened: Sequence[Suggestion]) -> list[Suggestion]:
    useful = _useful(screened)
    surplus = [one.proposal for one in useful if one.proposal.kind is Kind.MISHEARING][_MISHEARINGS:]
    return [one for one in useful if one.proposal not in surplus][:_SHORTLIST]


def _words(proposal: Proposal, language: str = "") -> frozenset[str]:
    return Automaton([proposal.phrase.pattern], language).words


def _is_built(record: Record) -> bool:
    return not (record.error or record.utterance.finished)
