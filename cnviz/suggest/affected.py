"""The utterances whose interpretation one phrase, added or removed, could change on their networks as they stand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from cnviz.language import tokens_of
from cnviz.rules.model import Phrase, Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.suggest.proposals import Kind, Proposal


class WordIndex:
    """Utterances are known by their places in the evaluation, and words by their tokens."""

    def __init__(self, evaluation: Evaluation) -> None:
        rules, settings = evaluation.rules, evaluation.settings
        self._rules, self._size = rules, len(evaluation.records)
        # A word can matter where it is heard or, once favoured or weighed, wherever the network holds it.
        self._weighed = settings.favour != 1 or bool(settings.reject_below)
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        self._skipping: defaultdict[str, list[int]] = defaultdict(list)
        """Where an empty word lies between the words of a match."""
        self._matching: defaultdict[Phrase, list[int]] = defaultdict(list)
        results = evaluation.results()
        for n, record in enumerate(evaluation.records):
            heard, one_best = results.decision(n).reading, record.lattice.one_best
            held = record.network(settings.method).vocabulary if self._weighed else heard.words
            for word in set(tokens_of((*held, *one_best), rules.language)):
                self._holding[word].append(n)
            for reading in (
                (heard, evaluation.rules_for(n).read(one_best)) if rules.reject_without_concept else (heard,)
            ):
                for phrase, positions in reading.matches:
                    self._matching[phrase.as_written].append(n)
                    for token in tokens_of(reading.words[positions[0] : positions[-1] + 1], rules.language):
                        if token not in rules.matcher.words:
                            self._skipping[token].append(n)

    def has_all(self, words: Iterable[str]) -> bool:
        return all(word in self._holding for word in words)

    def holding(self, words: Iterable[str]) -> set[int]:
        """Those with any of the words."""
        return set().union(*(self._holding.get(word, ()) for word in words))

    def at_stake(self, proposal: Proposal, words: frozenset[str], edited: Rules) -> list[int]:
        """A reading changes only where the phrase matches, or where a word becomes empty or parts a match."""
        if proposal.phrase.pattern.braces:  # any word may stand in them, or become empty without them
            return list(range(self._size))
        matcher = self._rules.matcher
        if self._weighed or (proposal.kind is Kind.HARMFUL and proposal.phrase.concept in matcher.named):
            return sorted(self.holding(words))
        if proposal.kind is Kind.HARMFUL:
            return sorted(self.holding(words - edited.matcher.words).union(self._matching.get(proposal.phrase, ())))
        complete = set.intersection(*(self.holding([word]) for word in words))  # a proposal has no optional word
        if matcher.empty:  # a new word may also part a number, or end a hesitation's harmlessness
            return sorted(complete | self.holding(words - matcher.words))
        return sorted(complete.union(*(self._skipping.get(word, ()) for word in words)))
