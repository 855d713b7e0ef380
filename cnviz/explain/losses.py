"""Where, between the lattice and the interpretation, a concept was lost."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cnviz.explain.why import Need, roles
from cnviz.language import tokens_of
from cnviz.network.model import Network, Word, WordClass
from cnviz.rules.function_words import FUNCTION_WORDS
from cnviz.rules.lookup import home, phrases_of
from cnviz.rules.model import Match, Reading, Rules
from cnviz.rules.phrases import Pattern
from cnviz.text import fold, is_spoken

_BEAM, _TRIED = 1000, 20
"""Unfinished phrases carried from class to class, and finished ones read in their sentence."""
_BEAM_OF_NUMBERS = 100
"""Any run of number words is unfinished, and each is slow to read."""
_TINY = 1e-30

_Spelling = tuple[tuple[str, ...], ...]
"""Words, as the matcher sees them."""

_vocabularies: WeakKeyDictionary[Rules, dict[Need, set[str] | None]] = WeakKeyDictionary()


class Defeat(NamedTuple):
    """A class whose consensus would have to change."""

    place: int
    wanted: Word | None
    """None where any empty word, or none, would do."""
    winner: Word | None
    """None for epsilon."""
    lead: float
    """The winner's posterior."""


class Uncovered(NamedTuple):
    """The rules do not find it in what was said, so no hearing would help."""

    words: list[str]
    """Those that were said and kept, and that would give it if they were a phrase of it."""


class UnderThreshold(NamedTuple):
    word: Word


class Beaten(NamedTuple):
    """The consensus would give it if these classes went the other way. With none, no such change was found."""

    phrase: Sequence[Word] = ()
    defeats: Sequence[Defeat] = ()


class Absent(NamedTuple):
    """No reading of the network gives it."""

    only_instead: bool = False
    """Some do, but each gives up or breaks a phrase that is wanted too."""
    never_proposed: Sequence[str] = ()
    """The words that were said for it, and that no arc has."""


class LeftOut(NamedTuple):
    """The lattice has its words, but the method kept these out of the network."""

    words: Sequence[str]


Loss = Uncovered | UnderThreshold | Beaten | Absent | LeftOut


def uncovered(rules: Rules, need: Need, heard: Reading, said: Reading) -> Uncovered:
    """A word inside a phrase that jumps over it would break that phrase, so it is not offered."""
    inside = {fold(word) for one in heard.matches for word in heard.words[one.positions[0] : one.positions[-1] + 1]}
    loose = {fold(role.word) for role in roles(said) if role.phrase is None}
    words = [word for word in dict.fromkeys(map(fold, heard.words)) if word in loose - inside and is_spoken(word)]
    if (name := home(rules, need.concept, need.value)) != need.concept:
        words = _in_braces(words, rules, need, name, heard) if name else []
    return Uncovered([word for word in words if word not in FUNCTION_WORDS] or words)


def _in_braces(words: list[str], rules: Rules, need: Need, part: str, heard: Reading) -> list[str]:
    """Those that stand where the part is expected: one of its phrases, put in their place, gives the concept."""
    known = next((one for one in phrases_of(rules, part) if not one.pattern.braces), None)
    if known is None:
        return []
    stand_in, given = list(_a_wording(known.pattern)), Need(need.concept, known.value)

    def times(sentence: Sequence[str]) -> int:
        return sum(given.covers(match.phrase) for match in rules.read(sentence).matches)

    def swapped(word: str) -> list[str]:
        return [new for old in heard.words for new in (stand_in if fold(old) == word else [old])]

    before = times(heard.words)
    return [word for word in words if times(swapped(word)) > before]


def _a_wording(pattern: Pattern) -> Iterator[str]:
    for item in pattern.options[0]:
        yield from _a_wording(item) if isinstance(item, Pattern) else [str(item)]


def where_lost(network: Network, rules: Rules, need: Need, spared: Sequence[Need] = (), mend: bool = True) -> Loss:
    """For a concept that the kept words lack. ``spared`` are the others that are wanted, and must not pay for it.

    Unless it is to ``mend`` the consensus, it tells only which kind of loss it is.
    """
    if not may_give(network.vocabulary, rules, need):
        return Absent()
    consensus = {word.place: word for word in network.consensus}
    words, reading = _read(consensus, rules)
    if match := need.found_in(reading):
        weakest = min((words[i] for i in match.positions), key=lambda word: word.posterior)
        surer = rules.read([word.word for word in words if word.posterior >= weakest.posterior])
        if not need.found_in(surer):
            weakest = min((word for word in words if rules.bears(word.word)), key=lambda word: word.posterior)
        return UnderThreshold(weakest)

    kept = {other: match for other in spared if (match := other.found_in(reading))}
    classes = network.classes()
    taken = {words[i].place for match in kept.values() for i in match.positions}
    phrases, is_complete = _phrases(classes, rules, need, taken)
    for phrase in phrases[:_TRIED] if mend else ():
        if mended := _mended(consensus, phrase, rules, need):
            changed, after = mended
            if all(other.found_in(after) for other in kept):
                return Beaten(phrase, list(_defeats(classes, consensus, changed)))
    if phrases or not is_complete:
        return Beaten()
    if taken:
        phrases, is_complete = _phrases(classes, rules, need, set())
    return Absent(only_instead=bool(phrases)) if phrases or is_complete else Beaten()


def may_give(words: Iterable[str], rules: Rules, need: Need) -> bool:
    """Whether any of them can be in a phrase that gives a concept."""
    spelt = _vocabulary(rules, need)
    return spelt is None or not spelt.isdisjoint(chain.from_iterable(map(rules.matcher.seen, words)))


def _read(row: Mapping[int, Word], rules: Rules) -> tuple[list[Word], Reading]:
    words = [row[place] for place in sorted(row)]
    return words, rules.read([word.word for word in words])


def _phrases(
    classes: list[WordClass], rules: Rules, need: Need, taken: Set[int]
) -> tuple[list[tuple[Word, ...]], bool]:
    """Viterbi: runs of entries that give a concept on their own, those that stray least from the consensus first.

    None jumps a class that is ``taken``, or uses it but for a word of several tokens, which may hold two phrases.
    The second result says whether the search left nothing out.
    """
    seen, spelt = rules.matcher.seen, _vocabulary(rules, need)
    beam = _BEAM_OF_NUMBERS if spelt is None else _BEAM

    @cache
    def verdict(spelling: _Spelling) -> tuple[bool, bool]:
        """Whether a phrase of the concept runs from the first word to the last, and whether a longer one may."""
        tokens = [token for word in spelling for token in word]
        first, last = len(spelling[0]), len(tokens) - len(spelling[-1])
        ends = any(at[0] < first and at[-1] >= last and need.covers(phrase) for phrase, at in rules.match(tokens)[0])
        return ends, rules.match(tokens, final=False)[1] < first

    begun: dict[_Spelling, tuple[float, tuple[Word, ...]]] = {}
    found, is_complete = [], True
    for group in classes:
        is_taken = group.place in taken
        usable = [word for word in group.words if any(own := seen(word.word)) and (len(own) > 1 or not is_taken)]
        if not (usable or is_taken):
            continue
        top = math.log(max(group.epsilon, group.words[0].posterior, _TINY))
        silence = next((word.posterior for word in group.words if not rules.is_non_empty(word.word)), 0.0)
        passing = top - math.log(max(group.epsilon, silence, _TINY))
        following = {} if is_taken else {key: (cost + passing, words) for key, (cost, words) in begun.items()}
        for word in (one for one in usable if spelt is None or not spelt.isdisjoint(seen(one.word))):
            price = top - math.log(max(word.posterior, _TINY))
            for spelling, (cost, words) in [((), (0.0, ())), *begun.items()]:
                ends, goes_on = verdict(longer := (*spelling, seen(word.word)))
                if ends:
                    found.append((cost + price, (*words, word)))
                if goes_on:
                    path = cost + price, (*words, word)
                    following[longer] = min(path, following.get(longer, path))
        begun = following
        if len(begun) > beam:
            begun, is_complete = dict(sorted(begun.items(), key=lambda item: item[1])[:beam]), False
    return [words for _, words in sorted(found)], is_complete


def _vocabulary(rules: Rules, need: Need) -> set[str] | None:
    """All that the phrases which may give it can hold, or None if they hold a built-in."""
    known = _vocabularies.setdefault(rules, {})
    return known[need] if need in known else known.setdefault(need, _spelt(rules, need))


def _spelt(rules: Rules, need: Need) -> set[str] | None:
    phrases = [one for one in phrases_of(rules, need.concept) if one.value is None or need.covers(one)]
    names, words = set(), []
    for phrase in phrases:
        for leaf in phrase.pattern.leaves():
            if isinstance(leaf, str):
                words.append(leaf)
            elif leaf in rules.matcher.built_ins:
                return None
            elif leaf.name not in names:
                names.add(leaf.name)
                phrases += phrases_of(rules, leaf.name)
    return set(tokens_of(words, rules.language))


def _mended(
    consensus: Mapping[int, Word], phrase: Sequence[Word], rules: Rules, need: Need
) -> tuple[dict[int, Word], Reading] | None:
    """The consensus with a phrase put in, less the words that would part it or draw it into another phrase."""
    own = {word.place: word for word in phrase}
    between = range(phrase[0].place, phrase[-1].place)
    parting = {at: word for at, word in consensus.items() if at in between and rules.bears(word.word)}
    row = {at: word for at, word in consensus.items() if at not in parting} | own
    while True:
        words, reading = _read(row, rules)
        if need.found_in(reading):
            for at, word in parting.items():  # an empty word stays wherever the phrase can jump it
                if at not in row and not rules.is_non_empty(word.word):
                    with_it = _read(row | {at: word}, rules)[1]
                    if need.found_in(with_it):
                        row, reading = row | {at: word}, with_it
            return row, reading
        rivals: list[Match] = [one for one in reading.matches if any(words[i].place in own for i in one.positions)]
        drawing = {words[i].place for one in rivals[:1] for i in one.positions} - own.keys()
        if not drawing:
            return None
        row = {at: word for at, word in row.items() if at not in drawing}


def _defeats(classes: list[WordClass], consensus: Mapping[int, Word], row: Mapping[int, Word]) -> Iterator[Defeat]:
    for place in sorted(consensus.keys() | row.keys()):
        if (winner := consensus.get(place)) != row.get(place):
            yield Defeat(place, row.get(place), winner, winner.posterior if winner else classes[place].epsilon)
