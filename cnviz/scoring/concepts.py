"""Errors by concept: how each element of the interpretations fares, over the utterances that have a reference one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress
from weakref import WeakKeyDictionary

from cnviz.quantities import per
from cnviz.references.cells import NOTHING
from cnviz.rules.interpretation import Element, differing, elements
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.outcomes import ERRORS, Outcome
from cnviz.scoring.results import Results

MISTAKES = {Outcome.FALSE_REJECTION: "Missed", Outcome.SUBSTITUTION: "Mistaken", Outcome.FALSE_ACCEPTANCE: "Not wanted"}
"""A concept goes wrong in the same three ways as a whole interpretation."""

Confusion = tuple[str, str]
"""What was wanted, and what was given."""


@dataclass
class Concept:
    """Utterances are places in the evaluation."""

    name: str
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    """For each utterance that wants it or is given it."""
    confusions: dict[Confusion, list[int]] = field(default_factory=dict)
    """The commonest first."""

    def having(self, *outcomes: Outcome) -> list[int]:
        return list(compress(self.outcomes, map(outcomes.__contains__, self.outcomes.values())))

    @property
    def wrong(self) -> list[int]:
        return self.having(*ERRORS)

    @property
    def precision(self) -> float | None:
        return self._right_beside(Outcome.FALSE_ACCEPTANCE)

    @property
    def recall(self) -> float | None:
        return self._right_beside(Outcome.FALSE_REJECTION)

    def _right_beside(self, error: Outcome) -> float | None:
        return per(len(self.having(Outcome.RIGHT)), len(self.having(Outcome.RIGHT, Outcome.SUBSTITUTION, error)), 100)


_concepts: WeakKeyDictionary[Results, list[Concept]] = WeakKeyDictionary()


def by_concept(evaluation: Evaluation) -> list[Concept]:
    """The one with most errors first. A head that all interpretations share, such as ``Order``, tells nothing."""
    results = evaluation.results()
    return _concepts[results] if results in _concepts else _concepts.setdefault(results, _by_concept(results))


def _by_concept(results: Results) -> list[Concept]:
    pairs: defaultdict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    for n, (wanted, given) in enumerate(zip(results.truth.wanted, results.interpretations, strict=True)):
        if wanted:
            pairs[wanted.interpretation, given].append(n)
    found: dict[str, Concept] = {}
    spellings: dict[str, str] = {}
    for (meant, given), places in pairs.items():
        for element, outcome, confused in _compared(meant, given):
            concept = found.setdefault(element.concept, Concept(element.text.partition("=")[0].strip()))
            concept.outcomes.update(dict.fromkeys(places, outcome))
            if confused:
                first, second = (
                    ", ".join(spellings.setdefault(one.key, one.text) for one in side) or NOTHING for side in confused
                )
                concept.confusions.setdefault((first, second), []).extend(places)
    firsts = [element for pair in pairs for text in pair for element in elements(text)[:1]]
    if len(found) > 1 and all(element.is_head and element.key == firsts[0].key for element in firsts):
        del found[firsts[0].concept]
    for concept in found.values():
        concept.outcomes = dict(sorted(concept.outcomes.items()))
        ranked = sorted(concept.confusions.items(), key=lambda item: (-len(item[1]), item[0]))
        concept.confusions = {pair: sorted(places) for pair, places in ranked}
    return sorted(found.values(), key=lambda concept: (-len(concept.wrong), len(concept.outcomes), concept.name))


_Sides = tuple[list[Element], list[Element]]


@lru_cache(maxsize=1 << 14)
def _compared(meant: str | None, given: str | None) -> list[tuple[Element, Outcome, _Sides | None]]:
    """For each concept of either: an element that names it, its outcome and, if that is wrong, those confused."""
    lost, gained = differing(meant, given), differing(given, meant)
    wanted, got = ({element.concept: element for element in elements(text)} for text in (meant, given))
    found: list[tuple[Element, Outcome, _Sides | None]] = []
    for concept, element in (got | wanted).items():
        ours, theirs = ([one for one in side if one.concept == concept] for side in (lost, gained))
        if not ours and not theirs:
            found.append((element, Outcome.RIGHT, None))
        elif concept not in got:
            found.append((element, Outcome.FALSE_REJECTION, (ours, list(_stand_in(element, lost, gained)))))
        elif concept not in wanted:
            found.append((element, Outcome.FALSE_ACCEPTANCE, (list(_stand_in(element, gained, lost)), theirs)))
        else:
            found.append((element, Outcome.SUBSTITUTION, (ours, theirs)))
    return found


def _stand_in(element: Element, own: tuple[Element, ...], other: tuple[Element, ...]) -> Iterator[Element]:
    """What plainly took an element's place: the only other head, bare argument, or argument with its value."""

    def alike(side: tuple[Element, ...]) -> list[Element]:
        return [one for one in side if (one.is_head, one.value) == (element.is_head, element.value)]

    if len(alike(own)) == len(alike(other)) == 1:
        yield from alike(other)
