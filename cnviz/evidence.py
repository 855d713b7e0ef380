"""What the decisions on some utterances rest on. One utterance is a batch of one."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.lazy import lazy
from cnviz.network.model import Network, Word
from cnviz.quantities import TOLERANCE
from cnviz.ragged import Ragged
from cnviz.rules.alternatives import Alternatives, Posteriors, alternatives
from cnviz.rules.matcher import Matcher
from cnviz.rules.model import Rules
from cnviz.rules.sentences import Readings, Sentences

_VIEWS = (1.0, 10.0), (5.0, 100.0)
"""The favours and pruning ratios under which tuning looks at a network, whatever the settings are."""


@dataclass(frozen=True, eq=False, repr=False)
class Context:
    """What is known of one or more utterances besides their networks."""

    rules: Sequence[Rules]
    """The same rules, as they stand after each one's prompt."""
    one_best: Sequence[Sequence[str]]
    prompts: Sequence[str]
    ids: Sequence[str]
    """Empty but in a corpus, whose figures must not rest on having learnt from it."""

    @classmethod
    def of_one(cls, rules: Rules, one_best: Sequence[str], prompt: str = "") -> Context:
        return cls([rules], [one_best], [prompt], [""])

    @property
    def matcher(self) -> Matcher:
        return self.rules[0].matcher

    @lazy
    def keys(self) -> list[str]:
        """Another corpus may use the same ids, but hardly with the same words."""
        pairs = zip(self.ids, self.one_best, strict=True)
        return [id and f"{zlib.crc32(' '.join([id, *words]).encode(errors='replace')):08x}" for id, words in pairs]

    @lazy
    def sentences(self) -> Sentences:
        return Sentences.of(self.one_best)

    @lazy
    def readings(self) -> Readings:
        """Of the 1-bests."""
        return Readings.of(self.sentences.parted(self.matcher.seen), self.rules)


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """The 1-bests alone. Their words have no confidences, so no threshold touches them and they leave no doubt."""

    context: Context

    def __len__(self) -> int:
        return len(self.context.rules)

    @property
    def consensus(self) -> Sentences:
        return self.context.sentences

    @lazy
    def seen(self) -> Sentences:
        """The consensus, as the matcher sees it."""
        return self.consensus.parted(self.context.matcher.seen)

    @property
    def unfavoured(self) -> Sentences:
        """The consensus before any favour."""
        return self.consensus

    @property
    def views(self) -> Sequence[Evidence]:
        """As tuning looks at it: with no favour, and with some."""
        return self, self

    def words(self, n: int) -> list[Word]:
        """One utterance's consensus."""
        return [Word(word, 1.0, 0.0, 0.0, place) for place, word in enumerate(self.context.one_best[n])]

    def alternatives(self, n: int) -> Alternatives:
        readings = self.context.readings
        return Alternatives({readings.distinct[readings.number[n]][1]: 1.0})

    def shares(self, of: Ints, interpretations: Sequence[str | None]) -> Floats:
        """For some utterances, the untuned probability of what each one's kept words mean."""
        return np.ones(len(of))


@dataclass(frozen=True, eq=False, repr=False)
class NetworkEvidence(Evidence):
    """Networks, already favoured, under a pruning ratio. They serve any threshold and any levels."""

    classes: Ragged
    network: Network
    """Those of all the utterances, end to end."""
    prune_ratio: float
    built: Network
    """Before any favour."""

    @lazy
    def consensus(self) -> Sentences:
        return _consensus(self.network, self.classes)

    @property
    def unfavoured(self) -> Sentences:
        return self.consensus if self.built is self.network else _consensus(self.built, self.classes)

    @property
    def views(self) -> Sequence[Evidence]:
        return [view or self for view in self._other_views]

    @lazy
    def _other_views(self) -> list[Evidence | None]:
        """None stands for this one, which would otherwise refer to itself and outlive its use."""
        views = [(favoured(self.built, self.context.rules[0], favour), ratio) for favour, ratio in _VIEWS]
        own = self.network, self.prune_ratio
        return [
            None if view == own else NetworkEvidence(self.context, self.classes, *view, self.built) for view in views
        ]

    def words(self, n: int) -> list[Word]:
        network, own = self.network, self.classes[n]
        found = network.entries(network.offset[own][network.wins[own]])
        return [word._replace(place=word.place - own.start) for word in found] if own.start else found

    def alternatives(self, n: int) -> Alternatives:
        if (found := self._alternatives.get(n)) is None:
            rules = self.context.rules[n]
            found = self._alternatives[n] = alternatives(self._row(n) if rules else (), rules, len(self))
        return found

    @lazy
    def _alternatives(self) -> dict[int, Alternatives]:
        return {}

    def shares(self, of: Ints, interpretations: Sequence[str | None]) -> Floats:
        """That is the share of the pruned network's readings that mean the same."""
        return np.fromiter(map(Alternatives.probability, map(self.alternatives, of.tolist()), interpretations), float)

    def _row(self, n: int) -> list[Posteriors]:
        """The classes that survive pruning and can bear on a reading. Choices that the matcher sees alike are one."""
        bounds, places, choices, shares = self._choices
        own = slice(bounds[n], bounds[n + 1])
        unlisted = self.context.matcher.empty  # as are the rivals that a record leaves out, or that were never named
        row: dict[int, dict[tuple[str, ...], float]] = {}
        for place, choice, share in zip(places[own].tolist(), choices[own], shares[own].tolist(), strict=True):
            posteriors = row.setdefault(place, {})
            posteriors[choice] = posteriors.get(choice, 0.0) + share
        for posteriors in row.values():
            if (rest := 1 - sum(posteriors.values())) > TOLERANCE:
                posteriors[unlisted] = rest
            if not posteriors.get((), 1):
                del posteriors[()]
        return list(row.values())

    @lazy
    def _choices(self) -> tuple[list[int], Ints, list[tuple[str, ...]], Floats]:
        """The bounds of each utterance's, then each one's class, tokens and posterior."""
        network, matcher = self.network, self.context.matcher
        seen, survives = [*map(matcher.seen, network.vocabulary), ()], network.survives(self.prune_ratio)
        differs: Flags = np.array([tokens != matcher.empty for tokens in seen], np.bool_)
        chosen = (differs[network.word] & survives[network.entry_class]).nonzero()[0]
        place, word, share = network.entry_class[chosen], network.word[chosen], network.posterior[chosen]
        if matcher.empty:  # saying nothing then differs from saying an empty word, and comes first in its class
            every = survives.nonzero()[0]
            at = place.searchsorted(every)
            place, word = np.insert(place, at, every), np.insert(word, at, -1)
            share = np.insert(share, at, network.epsilon[every])
        return self.classes.among(place).offset.tolist(), place, list(map(seen.__getitem__, word.tolist())), share


def _consensus(network: Network, classes: Ragged) -> Sentences:
    places = network.wins.nonzero()[0]
    best = network.offset[places]
    return Sentences(network.vocabulary, network.word[best], network.posterior[best], classes.among(places))


def favoured(network: Network, rules: Rules, favour: float) -> Network:
    """A caller is likelier to say a word that the service knows."""
    if favour == 1:
        return network
    non_empty = np.array(list(map(rules.is_non_empty, network.vocabulary)), np.bool_) if rules else None
    return network.favoured(non_empty, favour)
