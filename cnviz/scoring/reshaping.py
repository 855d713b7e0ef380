"""An edit that changes a result through the network: the rules guide the builder, so they can move words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cnviz.evidence import favoured
from cnviz.explain.alignment import align
from cnviz.network.model import Network, Word, WordClass
from cnviz.references.cells import NOTHING
from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.text import fold


class Reshaping(NamedTuple):
    word: str
    """The word that the change turns on."""
    before: WordClass
    after: WordClass

    def entries(self, side: WordClass) -> list[tuple[str, float]]:
        """The word and its chief rivals in one of the classes, best first."""
        named = [*((word.word, word.posterior) for word in side.words), (NOTHING, side.epsilon)]
        ranked = enumerate(sorted(named, key=lambda entry: -entry[1]))
        return [(word, share) for n, (word, share) in ranked if word == self.word or (n < 4 and share >= 0.005)]


def reshapings(before: Evaluation, after: Evaluation, changed: Iterable[tuple[int, int]]) -> dict[str, Reshaping]:
    """By id, given the places in both of some utterances whose interpretation changed.

    One is left out if the new rules would have given the same result on the old network.
    """
    settings, given, found = after.settings, after.results().interpretations, {}
    pairs = ((n, m, before.records[n], after.records[m]) for n, m in changed)
    rebuilt = {n: m for n, m, old, new in pairs if old is not new and old.utterance == new.utterance}
    unbuilt = before.interpretations_under(after.rules, list(rebuilt), [after.prompts[m] for m in rebuilt.values()])
    for (n, m), interpretation in zip(rebuilt.items(), unbuilt, strict=True):
        if canonical(interpretation) != canonical(given[m]):
            networks = (
                favoured(one.records[place].network(settings.method), one.rules, settings.favour)
                for one, place in ((before, n), (after, m))
            )
            if one := _reshaping(after.rules_for(m), *networks):
                found[after.records[m].id] = one
    return found


def _reshaping(new: Rules, before: Network, after: Network) -> Reshaping | None:
    was, now = _heard(before, new), _heard(after, new)
    lost, gained = _unshared(was, now), _unshared(now, was)
    # A word of a concept that came or went explains more than one that merely moved.
    ranked = [*_deciding(was, now, new), *_deciding(now, was, new)]
    words = [*(one for one in ranked if one in lost or one in gained), *lost, *gained]
    word = words[0] if words else _most_moved(was, now)
    if word is None or not (len(before) and len(after)):
        return None
    return Reshaping(word.word, _class_of(word, before), _class_of(word, after))


def _heard(network: Network, rules: Rules) -> list[Word]:
    return [word for word in network.consensus if rules.bears(word.word)]


def _unshared(ours: list[Word], theirs: list[Word]) -> list[Word]:
    mine, other = ([fold(word.word) for word in words] for words in (ours, theirs))
    return [ours[i] for i, j in align(mine, other) if i is not None and (j is None or mine[i] != other[j])]


def _deciding(ours: list[Word], theirs: list[Word], rules: Rules) -> Iterator[Word]:
    mine, other = (rules.read([word.word for word in words]) for words in (ours, theirs))
    for match in mine.matches:
        if match.phrase.label not in other.concepts:
            yield from (ours[i] for i in match.positions)


def _most_moved(was: list[Word], now: list[Word]) -> Word | None:
    """Where the words are the same, a confidence has crossed a level."""
    moves = {old: abs(old.posterior - new.posterior) for old, new in zip(was, now, strict=True)}
    return max(moves, key=moves.__getitem__, default=None)


def _class_of(word: Word, network: Network) -> WordClass:
    """The class that holds most of the word at that time or, failing that, the nearest."""

    def fit(one: WordClass) -> tuple[float, float]:
        same = (own for own in one.words if own.word == word.word and own.start <= word.end and word.start <= own.end)
        return sum(own.posterior for own in same), min(one.end, word.end) - max(one.start, word.start)

    return max(network.classes(), key=fit)
