"""Phrases for the arguments of the meanings. Each is kept only if it pays under the real matcher."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import TypeVar

from rapidfuzz import fuzz

from cnviz import waiting
from cnviz.language import hesitations, tokens, written
from cnviz.rules.function_words import FUNCTION_WORDS
from cnviz.rules.matcher import Match, Matcher, Phrase, by_words
from cnviz.rules.phrases import parse_phrase
from cnviz.suggest.drafting.labels import Label, Scheme, words_of
from cnviz.suggest.sampling import is_hopeless

Tokens = tuple[str, ...]
"""A sentence, or a run of its words."""
_Item = TypeVar("_Item")
_ROUNDS, _TRIALS = 4, 150
"""Rounds of proposals, and the proposals that are tried in each."""
_FRAMES = 6
"""Ways of leading up to a part or a built-in that are tried for each concept."""
_LONGEST = 3
_ALIKE = 80
"""Spellings that are so many per cent alike are taken for forms of one word."""
_SYNTAX = re.compile(r"[()\[\]{}|]|^[^\w%$£€]*$")


def is_writable(token: str) -> bool:
    return not _SYNTAX.search(token)


def runs(sentence: Tokens) -> Iterator[Tokens]:
    tails = [sentence[start:] for start in range(_LONGEST)]
    return chain(*[zip(*tails[:size], strict=False) for size in range(1, _LONGEST + 1)])


def _places(each: Iterable[Iterable[_Item]]) -> defaultdict[_Item, set[int]]:
    """For each item, the places of the collections that hold it."""
    found: defaultdict[_Item, set[int]] = defaultdict(set)
    for n, items in enumerate(each):
        for item in items:
            found[item].add(n)
    return found


class Lexicon:
    """Some phrases, and the errors that they leave in the arguments of some sentences."""

    def __init__(self, sentences: Sequence[Tokens], scheme: Scheme, wanted: Sequence[frozenset[Label]], language: str):
        self.sentences, self.scheme, self.wanted, self.language = sentences, scheme, wanted, language
        self.phrases: list[Phrase] = []
        self.parts: dict[str, list[Phrase]] = {}
        self.matches: list[list[Match]] = [[] for _ in sentences]
        self._meaning = _places(wanted)
        """The sentences that want each label."""
        counting = {
            (head, has_main): scheme.concepts(head) - (scheme.apart if has_main else set())
            for head in {one.head for one in scheme.parsed}
            for has_main in (False, True)
        }
        self._counting = [
            counting[one.head, scheme.has_main(one.labels)] if one.head else set(scheme.values) for one in scheme.parsed
        ]
        """For each sentence, the concepts that would spoil its meaning if they were found wrongly."""
        self._wrong = list(map(len, wanted))
        """The errors that its matches leave."""

    @cached_property
    def _holding(self) -> defaultdict[Tokens, set[int]]:
        return _places(map(runs, self.sentences))

    def wanting(self, wanted: Sequence[frozenset[Label]]) -> Lexicon:
        """An empty one for the same sentences, with other labels."""
        other = Lexicon(self.sentences, self.scheme, wanted, self.language)
        other._holding = self._holding
        return other

    def phrase(self, label: Label, text: str) -> Phrase:
        return Phrase(*label, text, 0, parse_phrase(text, self.language))

    def _reader(self, phrases: Sequence[Phrase]) -> Callable[[Tokens], list[Match]]:
        matcher = Matcher(phrases, self.parts, self.language, adjacent=True)

        @cache
        def read(sentence: Tokens) -> list[Match]:
            each = list(map(matcher.seen, sentence))
            return by_words(matcher.match(list(chain.from_iterable(each)))[0], each)

        return read

    def _given(self, matches: list[Match]) -> set[Label]:
        """A rule takes a concept's first value, unless it takes them all."""
        firsts = {phrase.concept: phrase.value for phrase, _ in reversed(matches)}
        return {*firsts.items(), *(one[:2] for one, _ in matches if one.concept in self.scheme.several)}

    def _errors(self, n: int, matches: list[Match]) -> int:
        found = self._given(matches)
        return len(self.wanted[n] - found) + sum(concept in self._counting[n] for concept, _ in found - self.wanted[n])

    def _start_from(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        self.matches = list(map(self._reader(phrases), self.sentences))
        self._wrong = [self._errors(n, matches) for n, matches in enumerate(self.matches)]

    def attempt(self, phrases: list[Phrase], places: Collection[int], price: float) -> bool:
        """Take other phrases, if they gain at least the price in the only sentences where they can differ.

        Those with most errors are read first, so that it is soon plain when the rest cannot pay.
        """
        waiting.check()
        words = set(chain.from_iterable(map(self.sentences.__getitem__, places)))
        near = [
            one
            for one in phrases
            if "{" in one.text or not words.isdisjoint(one.pattern.leaves()) or not one.text.isascii()
        ]
        read, wrong, after = self._reader(near), self._wrong, []
        gained, lost = sum(map(wrong.__getitem__, places)), 0  # as if those not yet read were all put right

        def pays() -> bool:
            return gained - lost >= price and (price <= 0 or gained >= 2 * lost)

        if is_hopeless(places, lambda some: [wrong[n] - self._errors(n, read(self.sentences[n])) for n in some]):
            return False
        for n in sorted(places, key=wrong.__getitem__, reverse=True):
            if not pays():
                break
            matches = read(self.sentences[n])
            after.append((n, matches, errors := self._errors(n, matches)))
            gained, lost = gained - min(errors, wrong[n]), lost + max(errors - wrong[n], 0)
        if pays():
            self.phrases = phrases
            for n, matches, errors in after:
                self.matches[n], wrong[n] = matches, errors
        return pays()

    def learn(self, labels: Iterable[Label]) -> None:
        """A value's own spelling comes first. Then runs of words are added while they pay, and dropped if they stop."""
        own = {label: self._own(label) for label in labels}
        claims: defaultdict[Tokens, list[Label]] = defaultdict(list)
        for label, run in own.items():
            if run and any(label in self.wanted[n] for n in self._holding.get(run[:_LONGEST], ())):
                claims[run].append(label)
        said = {run: label for run, (label, *rivals) in claims.items() if not rivals}
        self._start_from([*self.phrases, *(self.phrase(label, written(run)) for run, label in said.items())])
        tried: set[tuple[Label, Tokens]] = set()
        for _ in range(_ROUNDS):
            for label, run, price in self._proposals(own, tried)[:_TRIALS]:
                tried.add((label, run))
                self.attempt([*self.phrases, self.phrase(label, written(run))], self._holding[run], price)
            self.prune({written(run) for run in said})
        # Where people wrote a value a little differently, a recogniser may still spell it as its label does.
        near = (one[:2] for one in self.phrases if one[:2] in own and is_alike(one.text, own[one[:2]]))
        unseen = {written(own[label]): label for label in near if own[label][:_LONGEST] not in self._holding}
        self.phrases += [self.phrase(label, text) for text, label in unseen.items() if label[1]]

    def misleading(self) -> set[str]:
        """The concepts that, beside a main one, are found wrongly more often than rightly."""
        balance: Counter[str] = Counter()
        for wanted, matches in zip(self.wanted, self.matches, strict=True):
            if self.scheme.has_main(found := self._given(matches)):
                balance.update({label[0]: 1 if label in wanted else -1 for label in found})
        return {concept for concept in self.scheme.apart if balance[concept] <= 0}

    def _own(self, label: Label) -> Tokens:
        concept, value = label
        words = value.replace("_", " ").split() if value and value.islower() else words_of(value or concept)
        run = tuple(token for word in words for token in tokens(word, self.language))
        return run if all(map(is_writable, run)) else ()

    def _proposals(
        self, own: dict[Label, Tokens], tried: set[tuple[Label, Tokens]]
    ) -> list[tuple[Label, Tokens, float]]:
        """Runs of words that would give a label where it is lacking, each with its price, the most promising first."""
        lacking: defaultdict[Label, Counter[Tokens]] = defaultdict(Counter)
        within: defaultdict[Tokens, set[int]] = defaultdict(set)  # a longer phrase, which would win
        for n, sentence in enumerate(self.sentences):
            for covered in (sentence[at[0] : at[-1] + 1] for _, at in self.matches[n] if len(at) > 1):
                for run in set(runs(covered)) - {covered}:
                    within[run].add(n)
            for label in sorted(self.wanted[n] - self._given(self.matches[n]), key=str) if self._wrong[n] else ():
                if label in own:
                    lacking[label].update(dict.fromkeys(runs(sentence), 1))
        ranked, outside = [], cache(lambda run: self._holding[run] - within[run])
        counted = cache(lambda concept: {n for n, concepts in enumerate(self._counting) if concept in concepts})
        for label, counts in lacking.items():
            promising, spoilt = [], counted(label[0]) - self._meaning[label]
            for run, fixes in counts.most_common(60):
                price = _price(run, own[label])
                if fixes < price or (label, run) in tried or not all(map(is_writable, run)):
                    continue
                holding = outside(run)
                meant = len(holding & self._meaning[label])
                breaks = len(holding & spoilt) if 5 * meant >= len(holding) else fixes
                if fixes - breaks >= price:
                    promising.append((price + breaks - fixes, len(holding) - meant, run, label, price))
            ranked += sorted(promising, key=lambda one: one[:3])[:4]
        return [(label, run, price) for *_, run, label, price in sorted(ranked, key=lambda one: one[:3])]

    def prune(self, spared: Iterable[str] = ()) -> None:
        """Drop each phrase that others have made needless. Those that are ``spared`` go only if they do harm."""
        spared, uses = set(spared), self.uses()
        for phrase in list(self.phrases):
            places = uses.get(phrase, set())
            if phrase.text not in spared or any(map(self._wrong.__getitem__, places)):
                others = [one for one in self.phrases if one is not phrase]
                if self.attempt(others, places, 1 if phrase.text in spared else 0):
                    uses = self.uses()

    def uses(self) -> dict[Phrase, set[int]]:
        return _places([phrase.as_written for phrase, _ in matches] for matches in self.matches)

    def found(self, braces: str) -> list[list[Match]]:
        """Where a part or a built-in stands in each sentence, whatever other phrases there are."""
        return list(map(self._reader([self.phrase(("", None), braces)]), self.sentences))

    def frame(self, concepts: Sequence[str], braces: str) -> None:
        """Give concepts the values of a part or a built-in, with the words that tell each from the others."""
        found = self.found(braces)
        meant: defaultdict[tuple[str, str, str], set[int]] = defaultdict(set)
        """By concept, the word before and the word after."""
        between: defaultdict[str, set[str]] = defaultdict(set)
        for n, (sentence, matches) in enumerate(zip(self.sentences, found, strict=True)):
            for phrase, covered in matches:
                far, near = ("", "", *sentence[: covered[0]])[-2:]
                after = "".join(sentence[covered[-1] + 1 :][:1])
                for concept in (one for one in concepts if (one, phrase.value) in self.wanted[n]):
                    if near in FUNCTION_WORDS and far:
                        between[far].add(near)
                    for lead, tail in ("", ""), (near, ""), (far if near in FUNCTION_WORDS else "", ""), ("", after):
                        if not lead + tail or is_writable(lead + tail):
                            meant[concept, lead, tail].add(n)
        places = {n for n, matches in enumerate(found) if matches}

        def at_stake(lead: str, tail: str) -> set[int]:
            """Those with the frame's word, or with a hesitation that it would stop the matcher from passing over."""
            words = {lead + tail} | (between[lead] & hesitations(self.language))
            return places & set().union(*(self._holding[word,] for word in words)) if lead + tail else places

        def promise(frame: tuple[str, str, str]) -> tuple[bool, int, bool, bool, tuple[str, str, str]]:
            """A word of the concept's own name comes first, as "to" does for ``To``. With no rival, no word does."""
            concept, lead, tail = frame
            lacking = sum(not any(one.concept == concept for one, _ in self.matches[n]) for n in meant[frame])
            is_strange = lead + tail not in words_of(concept) if len(concepts) > 1 else bool(lead + tail)
            return is_strange, -lacking, bool(tail), bool(lead), frame

        for _ in range(min(_FRAMES * len(concepts), len(meant))):
            is_strange, *_, frame = min(map(promise, meant))
            concept, lead, tail = frame
            del meant[frame]
            optional = f"[{'|'.join(sorted(between[lead]))}]" if between[lead] else ""
            text = " ".join(filter(None, [lead, optional, braces, tail]))
            if all(one.text != text for one in self.phrases):
                price = 2 if is_strange and lead + tail else 1
                self.attempt([*self.phrases, self.phrase((concept, None), text)], at_stake(lead, tail), price)


def is_alike(text: str, own: Tokens) -> bool:
    return bool(own) and fuzz.ratio(text, " ".join(own)) >= _ALIKE


def _price(run: Tokens, own: Tokens) -> float:
    """The errors that a phrase must mend. One that may be there by accident has to mend more."""
    text, telling = " ".join(run), [token for token in run if token not in FUNCTION_WORDS]
    if is_alike(text, own) or (telling and text in own):
        return 1
    return 1.5 + len(run) / 4 + (len(run) - len(telling)) + (0 if telling else 2)
