"""From a lattice to its interpretation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any, TypeVar

import numpy as np

from cnviz import waiting
from cnviz.decision import Action, Decision, Decisions
from cnviz.evidence import Context, Evidence, NetworkEvidence, favoured
from cnviz.lattice.batch import Lattices, OneBests
from cnviz.lattice.model import Lattice
from cnviz.methods import method_for
from cnviz.methods.method import Method
from cnviz.network.batch import Networks
from cnviz.network.builder import NO_CONCEPT, Guide
from cnviz.network.construction import Construction
from cnviz.network.model import Network, Word, WordClass
from cnviz.network.trace import Trace
from cnviz.ragged import Ragged
from cnviz.rules.alternatives import Alternative
from cnviz.rules.model import NO_RULES, Phrase, Reading, Rules
from cnviz.rules.sentences import Readings, Sentences
from cnviz.settings import Settings

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Analysis:
    """One utterance through the whole pipeline.

    Every setting but the method only filters the network, so ``under`` tries others with no rebuilding.
    Analyses of one network under equal settings are equal.
    """

    lattice: Lattice
    built: Network
    """The network before any favour."""
    construction: Construction | None
    """The builder's record; None for a finished network."""
    rules: Rules
    """As they stand after the prompt."""
    settings: Settings
    prompt: str = ""
    """What the service had just asked, whether or not the rules name it."""
    _made: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)
    """Shared with the analyses made from this one, so that each favour and ratio is worked out once.

    Under its settings, it has any decision that was made with those of a batch.
    """

    def under(self, settings: Settings) -> Analysis:
        """The same network, filtered by other settings."""
        return replace(self, settings=settings)

    def but(self, **changes: Any) -> Analysis:
        """The same, with some settings changed."""
        return self.under(replace(self.settings, **changes))

    @property
    def network(self) -> Network:
        return self._shared(favoured, self.built, self.rules, self.settings.favour)

    @property
    def evidence(self) -> NetworkEvidence:
        return self._shared(
            _evidence, self.lattice, self.rules, self.prompt, self.network, self.settings.prune_ratio, self.built
        )

    def _shared(self, make: Callable[..., _Value], *arguments: object) -> _Value:
        if (make, arguments) not in self._made:
            self._made[make, arguments] = make(*arguments)
        return self._made[make, arguments]

    @cached_property
    def classes(self) -> list[WordClass]:
        """The classes that survive pruning."""
        return self.network.classes(self.settings.prune_ratio)

    @property
    def trace(self) -> Trace | None:
        """Where the network was built in passes over the arcs."""
        return self.construction if isinstance(self.construction, Trace) else None

    @property
    def method(self) -> Method:
        return method_for(self.lattice, self.settings.method)

    @cached_property
    def first_pass(self) -> str | None:
        """Why the first pass would reject the utterance, or None."""
        return self.rules.first_pass(self.lattice.labels(self.lattice.best_path), self.lattice.one_best)

    @cached_property
    def decision(self) -> Decision:
        return self._made.get(self.settings) or self._decided(self.evidence)

    @cached_property
    def one_best_decision(self) -> Decision:
        """That of a service with no network."""
        return self.decision_on(self.lattice.one_best)

    def decision_on(self, words: Sequence[str]) -> Decision:
        """Had only these words been heard, with no doubt. The first pass still judges the 1-best."""
        return self._decided(Evidence(Context.of_one(self.rules, words)))

    def _decided(self, evidence: Evidence) -> Decision:
        return Decisions.on(evidence, [self.first_pass], self.settings)[0]

    @property
    def kept(self) -> list[Word]:
        return self.decision.kept

    @property
    def reading(self) -> Reading:
        return self.decision.reading

    @property
    def rejected(self) -> str | None:
        return self.decision.rejected

    @property
    def interpretation(self) -> str | None:
        return self.decision.interpretation

    @property
    def action(self) -> Action:
        return self.decision.action

    @property
    def probability(self) -> float | None:
        return self.decision.probability

    @property
    def alternatives(self) -> list[Alternative]:
        """The interpretations of the pruned network, likeliest first."""
        return self.decision.alternatives.ranked if self.rules else []


class Analyses:
    """A batch through the builder. What follows that is worked out only for the utterances that are taken from it."""

    def __init__(self, lattices: Lattices, rules: Rules | None = None, settings: Settings | None = None) -> None:
        self.lattices, self.rules, self.settings = lattices, rules or NO_RULES, settings or Settings()
        method = method_for(lattices, self.settings.method)
        guide = guide_for(lattices.one_bests, rules) if rules and method.uses_rules else None
        self._built = method.build(lattices, guide)

    @property
    def networks(self) -> Networks:
        """After the favour."""
        built = self._built.networks
        return built.as_in(favoured(built.whole, self.rules, self.settings.favour))

    def one(self, n: int, prompt: str | None = None) -> Analysis:
        lattice, network = self.lattices[n], self._built.networks[n]
        prompt = self.rules.prompt or lattice.assumed.prompt if prompt is None else prompt
        construction = self._built.construction(n, lattice, network)
        return Analysis(lattice, network, construction, self.rules.after(prompt), self.settings, prompt)

    def decisions(self, prompts: Sequence[str]) -> Decisions:
        """Given each one's prompt."""
        lattices, built = self.lattices, self._built.networks
        one_bests = lattices.pivots.split(lattices.labels(lattices.pivot))
        labels = lattices.best_paths.split(lattices.labels(lattices.best_path))
        context = Context(list(map(self.rules.after, prompts)), one_bests, prompts, [""] * len(prompts))
        first_pass = list(map(Rules.first_pass, context.rules, labels, one_bests))
        evidence = NetworkEvidence(context, built.classes, self.networks.whole, self.settings.prune_ratio, built.whole)
        return Decisions.on(evidence, first_pass, self.settings)

    def each(self, prompts: Sequence[str]) -> Iterator[Analysis]:
        """As ``one`` gives them, but their decisions are made together."""
        decisions = self.decisions(prompts)
        for n, prompt in enumerate(prompts):
            waiting.check()
            analysis = self.one(n, prompt)
            analysis._made[self.settings] = decisions[n]
            yield analysis


def _evidence(
    lattice: Lattice, rules: Rules, prompt: str, network: Network, prune_ratio: float, built: Network
) -> NetworkEvidence:
    context = Context.of_one(rules, lattice.one_best, prompt)
    return NetworkEvidence(context, Ragged.of([len(network)]), network, prune_ratio, built)


def analyse(
    lattice: Lattice, rules: Rules | None = None, settings: Settings | None = None, prompt: str | None = None
) -> Analysis:
    """Build the network, take its consensus and interpret it. With no ``prompt``, that of the lattice's file holds."""
    return Analyses(Lattices.of(lattice), rules, settings).one(0, prompt)


def guide_for(one_bests: OneBests, rules: Rules) -> Guide:
    """What the multi-level builder needs to know of the rules."""
    rules, vocabulary = rules.after(None), one_bests.vocabulary  # no prompt shapes a network
    seen = list(map(rules.matcher.seen, vocabulary))
    # Numbered by first appearance in this batch, so that an edit elsewhere in the file gives an equal guide.
    numbers: dict[str, int] = {}

    def number(phrase: Phrase | None) -> int:
        return numbers.setdefault(phrase.label, len(numbers)) if phrase else NO_CONCEPT

    word_concept = list(map(number, map(rules.matcher.alone, vocabulary)))
    sentences = Sentences(vocabulary, one_bests.word, np.ones(len(one_bests.word)), one_bests.words)
    readings = Readings.of(sentences.parted(rules.matcher.seen), repeat(rules, len(sentences)))
    phrases, match, first, last = readings.every_match
    word_of = Ragged.holding(seen).taken(one_bests.word)[0].owner
    is_one_word = word_of[first] == word_of[last]  # only such a match gives a word of the pivot its concept
    used, which = np.unique(match[is_one_word], return_inverse=True)
    pivot_concept = np.full(len(one_bests.word), NO_CONCEPT)
    pivot_concept[word_of[first[is_one_word]]] = np.array([number(phrases[n]) for n in used.tolist()], np.int64)[which]
    return Guide(tuple(map(any, seen)), tuple(word_concept), tuple(pivot_concept.tolist()))
