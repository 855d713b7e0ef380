"""Finding utterances: by what was said, heard or only proposed, by outcome, and by concept."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from cnviz.language import scored
from cnviz.scoring.concepts import MISTAKES, Concept, Confusion, by_concept
from cnviz.scoring.errors import causes
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.outcomes import ERRORS, Outcome


class Where(StrEnum):
    EITHER = "Said or heard"
    SAID = "Said"
    HEARD = "Heard"
    PROPOSED = "Only proposed"


class Show(StrEnum):
    WRONG = "Wrong"
    MISSED = MISTAKES[Outcome.FALSE_REJECTION]
    MISTAKEN = MISTAKES[Outcome.SUBSTITUTION]
    UNWANTED = MISTAKES[Outcome.FALSE_ACCEPTANCE]
    RULES = "Wrong even if heard right"
    RIGHT = "Right"
    UNCOVERED = "No rule for what was said"
    UNJUDGED = "No reference"
    ALL = "Any outcome"


_OUTCOMES = {Show.WRONG: ERRORS, Show.RIGHT: (Outcome.RIGHT,)} | {Show(name): (one,) for one, name in MISTAKES.items()}


class Query(NamedTuple):
    show: Show = Show.ALL
    """With a concept, it is that concept's outcome."""
    concept: str | None = None
    confusion: Confusion | None = None
    text: str = ""
    where: Where = Where.EITHER
    prompt: str | None = None

    @property
    def title(self) -> str:
        what = " → ".join(self.confusion) if self.confusion else self.concept
        outcome = None if self.show is Show.ALL or self.confusion else self.show
        words = f"“{self.text}” {self.where.lower()}" if self.text else None
        return " · ".join(filter(None, (what, outcome, self.prompt and f"after {self.prompt}", words))) or "All"


@dataclass(frozen=True, eq=False)
class Index:
    """Each part of it is made when a query first needs it."""

    evaluation: Evaluation

    @cached_property
    def concepts(self) -> dict[str, Concept]:
        return {concept.name: concept for concept in by_concept(self.evaluation)}

    @cached_property
    def uncovered(self) -> list[int]:
        """Those with a transcript that the rules make nothing of, unless the reference says to reject it."""
        every = zip(self.evaluation.records, self.evaluation.wanted, strict=True)
        return [
            n
            for n, (record, wanted) in enumerate(every)
            if record.said and wanted and (wanted.inferred or wanted.interpretation)
            if self.evaluation.rules_for(n).read(record.said).interpretation is None
        ]

    @cached_property
    def faults_of_rules(self) -> list[int]:
        """The errors that a perfect recogniser would not mend."""
        return causes(self.evaluation)["rules"]

    @cached_property
    def _said(self) -> list[str]:
        return [_line(record.scoring.tokens) for record in self.evaluation.records]

    @cached_property
    def _heard(self) -> list[str]:
        decisions = self.evaluation.results().decisions
        return [_line(self._tokens(decision.words)) for decision in decisions]

    @cached_property
    def _proposed(self) -> list[str]:
        lattices = (record.lattice for record in self.evaluation.records)
        return [_line(self._tokens(compress(one.vocabulary, one.occurrences.tolist()))) for one in lattices]

    def find(self, query: Query) -> list[int]:
        """Places in the evaluation. Whole tokens match: in a row where said or heard, anywhere in a lattice."""
        found, words = self._filtered(query), self._tokens(query.text.split())
        if query.prompt:
            found = [n for n in found if self.evaluation.prompts[n] == query.prompt]
        if not words:
            return found
        phrase = _line(words)
        if query.where is Where.PROPOSED:
            each, proposed, heard = [_line([word]) for word in words], self._proposed, self._heard
            return [n for n in found if phrase not in heard[n] and all(word in proposed[n] for word in each)]
        texts = {Where.SAID: [self._said], Where.HEARD: [self._heard]}.get(query.where, [self._said, self._heard])
        return [n for n in found if any(phrase in lines[n] for lines in texts)]

    def _tokens(self, words: Iterable[str]) -> list[str]:
        return scored(words, self.evaluation.rules.language)

    def _filtered(self, query: Query) -> list[int]:
        evaluation = self.evaluation
        if query.concept:
            concept = self.concepts.get(query.concept, Concept(query.concept))
            outcomes = concept.outcomes
            among: Iterable[int] = concept.confusions.get(query.confusion, []) if query.confusion else outcomes
        else:
            every = evaluation.results().outcomes.tolist()
            outcomes, among = dict(compress(enumerate(every), evaluation.judged)), range(len(every))
        if query.show is Show.UNCOVERED:
            return sorted(set(among).intersection(self.uncovered))
        if query.show is Show.RULES:
            wrong = {n for n in among if outcomes.get(n) in ERRORS}
            return sorted(wrong.intersection(self.faults_of_rules))
        if query.show is Show.UNJUDGED:
            return [n for n in among if n not in outcomes]
        return [n for n in among if query.show is Show.ALL or outcomes.get(n) in _OUTCOMES[query.show]]


def _line(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "
