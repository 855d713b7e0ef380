"""Proposed edits, each tried on the corpus before it is offered.

Every proposal is first tried on the networks as they stand. The promising ones are then tried in full, with the
networks that they would reshape built again, so that the figures are those that the edit itself will give.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from cnviz import waiting
from cnviz.language import tokens_of
from cnviz.read_options import ReadOptions
from cnviz.rules.model import Rules
from cnviz.scoring.changes import Change, change_of
from cnviz.scoring.evaluation import Evaluation
from cnviz.suggest.affected import WordIndex
from cnviz.suggest.proposals import Kind, Proposal, proposals
from cnviz.suggest.rebuilding import is_built, rebuilt
from cnviz.suggest.sampling import is_hopeless

_SHORTLIST = 12
_MISHEARINGS = 4
"""At most, on the shortlist."""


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
        words = self.proposal.words()
        was_said = any(not words.isdisjoint(tokens_of(change.record.said or (), "")) for change in fixed)
        return len(fixed) >= 2 * (len(fixed) - self.gain) and (was_said or self.gain > 2)


Tried = list[tuple[Proposal, Change | None]]


def suggest(evaluation: Evaluation, options: ReadOptions, jobs: int | None = None) -> list[Suggestion]:
    """Those that fix more than they break or make worse, the most promising first."""
    return ranked(trials(evaluation, options, jobs))


def trials(evaluation: Evaluation, options: ReadOptions, jobs: int | None = None) -> Generator[Tried, None, None]:
    """What each shortlisted proposal does to each utterance, an utterance at a time."""
    rules, results, index = evaluation.rules, evaluation.results(), WordIndex(evaluation)
    given, wrong = results.interpretations, results.wrong.tolist()

    def change(n: int, edited: Rules, now: str | None) -> Change | None:
        return change_of(evaluation, n, given[n], now, edited)

    def as_they_stand(places: list[int], edited: Rules) -> list[Change]:
        """Nothing, once it is plain that the edit cannot gain. Only the wrong can be fixed, so they go first."""
        found: dict[int, Change | None] = {}

        def gains(some: Iterable[int]) -> list[int]:
            """Of all that have been tried, once these have been."""
            waiting.check()
            new = [n for n in some if n not in found]
            for n, now in zip(new, evaluation.interpretations_under(edited, new), strict=True):
                found[n] = change(n, edited, now)
            return [one.gain for one in found.values() if one]

        if is_hopeless(places, gains):
            return []
        if sum(gains(n for n in places if wrong[n])) <= 0 or sum(gains(places)) <= 0:
            return []
        return [one for n in places if (one := found[n])]

    screened: list[Suggestion] = []
    shortlist: list[Suggestion] = []
    for _, some in groupby(sorted(proposals(evaluation), key=_standing), _standing):
        for proposal in some:
            words = proposal.words(rules.language)
            if proposal.kind is Kind.HARMFUL or index.has_all(words):
                edited = proposal.applied(rules)
                if changed := as_they_stand(index.at_stake(proposal, words, edited), edited):
                    screened.append(Suggestion(proposal, changed, len(index.holding(words))))
        if len(shortlist := _shortlist(screened)) == _SHORTLIST:  # the others would come after these
            break

    for one in shortlist:
        yield [(one.proposal, found) for found in one.changes if not is_built(found.record)]
    edits = [(one.proposal, one.proposal.applied(rules)) for one in shortlist]
    with closing(rebuilt(evaluation, edits, options, jobs)) as tried:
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
        phrase = one.proposal.phrase
        simplest = len(one.proposal.words()), one.holding, -len(phrase.text), phrase.text, phrase.label
        return _standing(one.proposal), -one.gain, simplest

    kept: list[Suggestion] = []
    fixes: list[set[str]] = []
    for one in sorted((one for one in suggestions if one.is_worth_offering), key=order):
        fixed = {change.record.id for change in one.of_kind("fixed")}
        repeats = any(fixed <= others for others in fixes) or any(_same_words(one, other) for other in kept)
        if not repeats and (kept or not one.proposal.is_function_word):
            kept.append(one)
            fixes.append(fixed)
    return kept


def _standing(proposal: Proposal) -> tuple[bool, int]:
    """What places a suggestion before its gain does."""
    return proposal.is_function_word, list(Kind).index(proposal.kind)


def _same_words(one: Suggestion, other: Suggestion) -> bool:
    return one.proposal.phrase.text == other.proposal.phrase.text


def _shortlist(screened: Sequence[Suggestion]) -> list[Suggestion]:
    useful = _useful(screened)
    surplus = [one.proposal for one in useful if one.proposal.kind is Kind.MISHEARING][_MISHEARINGS:]
    return [one for one in useful if one.proposal not in surplus][:_SHORTLIST]
