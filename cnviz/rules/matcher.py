"""The one matcher: from left to right, the longest phrase first, the earlier on a tie, without overlaps."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from cnviz.language import hesitations, tokens
from cnviz.rules.automaton import Automaton, State
from cnviz.rules.phrases import Braces, Pattern
from cnviz.text import bare

if TYPE_CHECKING:
    from cnviz.rules.built_ins.finder import Finder, Span

GAP = ""
"""Stands for an empty word, where one could break a phrase."""


class Phrase(NamedTuple):
    concept: str
    value: str | None
    text: str
    line: int
    pattern: Pattern
    from_braces: bool = False
    """In a match: whether the value is that of what stood in its braces."""

    @property
    def label(self) -> str:
        """``Concept``, or ``Concept=value``."""
        return self.concept if self.value is None else f"{self.concept}={self.value}"

    @property
    def gives(self) -> str:
        """Its value, or the name of a concept that has none."""
        return self.concept if self.value is None else self.value

    @property
    def as_written(self) -> Phrase:
        """As the rule file has it."""
        return self._replace(value=None, from_braces=False) if self.from_braces else self


class Match(NamedTuple):
    phrase: Phrase
    positions: Sequence[int]
    """The words of the sentence that it covers. Empty words may lie between them."""


def by_words(matches: Sequence[Match], seen: Sequence[tuple[str, ...]]) -> list[Match]:
    """With the places of words for those of tokens, given what is seen of each word."""
    owners, found = [place for place, some in enumerate(seen) if some for _ in some], []
    for phrase, covered in matches:
        found.append(Match(phrase, sorted({owners[at] for at in covered}) if covered[1:] else [owners[covered[0]]]))
    return found


_Way = tuple[int, int, tuple[str, ...], tuple[int, ...]]
"""One way in which a phrase matches from some token on: its end, the phrase, its values and the tokens jumped."""


class _Group(NamedTuple):
    """Phrases that compete: those of all the concepts, or those of one name in braces."""

    phrases: Sequence[Phrase]
    automaton: Automaton

    def valued(self, number: int, values: tuple[str, ...]) -> Phrase:
        phrase = self.phrases[number]
        if not values or phrase.value is not None:
            return phrase
        return Phrase(phrase.concept, " ".join(values), phrase.text, phrase.line, phrase.pattern, True)


class Matcher:
    def __init__(
        self, phrases: Sequence[Phrase], parts: Mapping[str, Sequence[Phrase]], language: str, adjacent: bool
    ) -> None:
        """A name in braces is a part, or else a concept, or else a built-in."""
        self.language, self._hesitations = language, hesitations(language)
        self.main = _Group(phrases, Automaton([phrase.pattern for phrase in phrases], language, adjacent))
        self.named: dict[str, _Group] = {}
        self.built_ins: set[Braces] = set()
        todo = list(self.main.automaton.braces)
        while todo:
            if (braces := todo.pop()).name in self.named:
                continue
            own = parts.get(braces.name, [phrase for phrase in phrases if phrase.concept == braces.name] or None)
            if own is None:
                self.built_ins.add(braces)
            else:
                self.named[braces.name] = _Group(own, Automaton([phrase.pattern for phrase in own], language, True))
                todo += self.named[braces.name].automaton.braces
        self.words = self.main.automaton.words.union(*(group.automaton.words for group in self.named.values()))
        """The tokens that the phrases spell out."""
        self.finder: Finder | None = None
        if self.built_ins:
            from cnviz.rules.built_ins import finder

            self.finder = finder.Finder({braces.name for braces in self.built_ins}, language)
        self.empty: tuple[str, ...] = () if self.main.automaton.always_jumps else (GAP,)
        """An empty word, as it is seen."""
        self.seen = lru_cache(maxsize=1 << 15)(self._seen)
        self.is_non_empty = lru_cache(maxsize=1 << 15)(self._is_non_empty)
        self.alone = lru_cache(maxsize=1 << 15)(self._alone)
        self.opened = lru_cache(maxsize=1 << 12)(self._opened)

    def _opened(self, state: State, token: str) -> list[tuple[Braces, list[int]]]:
        """Those of a state's braces in which something could stand from this token on."""
        return [(braces, nodes) for braces, nodes in state.braces.items() if self._opens(braces, token)]

    def _opens(self, braces: Braces, token: str) -> bool:
        if braces.name not in self.named:
            return bool(self.finder and self.finder.sees(token))
        start = self.named[braces.name].automaton.start
        return bool(start.ended or start.jumping or token in start.onward or self.opened(start, token))

    def _alone(self, word: str) -> Phrase | None:
        seen = self.seen(word)
        matches = self.match(seen)[0] if seen else []
        return matches[0].phrase if matches and len(matches[0].positions) == len(seen) else None

    def _is_non_empty(self, word: str) -> bool:
        return any(map(self.is_telling, tokens(word, self.language)))

    def is_telling(self, token: str) -> bool:
        """Whether a token is non-empty, so that no phrase can jump it."""
        return token in self.words or bool(self.finder and self.finder.tells(token))

    def _seen(self, word: str) -> tuple[str, ...]:
        """A word's tokens as the matcher sees them. One that it has no use for is a gap, or nothing at all."""
        found = []
        for token in tokens(word, self.language):
            if token in self.words or (self.finder and self.finder.sees(token)):
                found.append(token)
            elif token not in self._hesitations and bare(token) and found[-1:] != [GAP]:
                found += self.empty
        return tuple(found)

    def match(
        self, seen: Sequence[str], final: bool = True, preferred: Set[str] = frozenset()
    ) -> tuple[list[Match], int]:
        """The phrases in some seen tokens, and how many of those were read. ``preferred`` concepts win a tie.

        Unless the tokens are ``final``, it stops where a further one could still change the result.
        """
        search, group, start = _Search(self, seen, final), self.main, self.main.automaton.start
        matches: list[Match] = []
        at = settled = kept = 0
        while at < search.limit:
            could_start = seen[at] in start.onward or (start.braces and self.opened(start, seen[at]))
            ways = search.ways(group, at, at) if could_start else ()
            if search.is_open:
                break
            if ways:
                way = ways[0] if len(ways) == 1 else min(ways, key=lambda one: _rank(one, group, preferred))
                end, phrase, values, jumped = way
                covered = sorted({*range(at, end)} - {*jumped}) if jumped else range(at, end)
                matches.append(Match(group.valued(phrase, values), covered))
                at = end
            else:
                at += 1
            if at not in search.within_runs:
                settled, kept = at, len(matches)
        return matches[:kept], settled


def _rank(way: _Way, group: _Group, preferred: Set[str]) -> tuple[int, bool, int]:
    end, phrase, _, _ = way
    return -end, group.phrases[phrase].concept not in preferred, phrase


class _Search:
    """The matching of one sequence of tokens."""

    __slots__ = ("_inner", "_spans", "final", "is_open", "limit", "matcher", "seen", "within_runs")

    def __init__(self, matcher: Matcher, seen: Sequence[str], final: bool) -> None:
        self.matcher, self.seen, self.final = matcher, seen, final
        self.limit = len(seen)
        """Tokens from here on may be the start of a longer number."""
        self.is_open = False
        """Whether some phrase has run into that limit."""
        self.within_runs: set[int] = set()
        """Places where the tokens before bear on the built-ins after."""
        self._spans: dict[tuple[str, int], Span] = {}
        self._inner: dict[tuple[str, int, bool], list[_Way]] = {}
        if finder := matcher.finder:
            start = 0
            for is_run, some in groupby(seen, finder.sees):
                end = start + len(run := tuple(some))
                if is_run and end == len(seen) and not final:
                    self.limit = start
                elif is_run:
                    self.within_runs.update(range(start + 1, end))
                    for (kind, first), span in finder.spans(run).items():
                        self._spans[kind, start + first] = span._replace(end=start + span.end)
                start = end

    def ways(self, group: _Group, begin: int, origin: int) -> list[_Way]:
        """From ``begin`` on, within a phrase that starts at ``origin``."""
        automaton, seen, found = group.automaton, self.seen, []
        todo: list[tuple[State, int, tuple[str, ...], tuple[int, ...]]] = [(automaton.start, begin, (), ())]
        reached: set[tuple[State, int]] = set()
        for state, at, values, jumped in todo:
            if state.ended and (at > begin or group is not self.matcher.main) and not (jumped and jumped[-1] == at - 1):
                for phrase in state.ended:
                    found.append((at, phrase, values, jumped))
            if at >= self.limit:
                self.is_open |= not self.final and bool(state.onward or state.braces)
                if not self.final:
                    continue
            elif seen[at] in state.onward and (following := automaton.step(state, seen[at])):
                todo.append((following, at + 1, values, jumped))
            elif state.jumping and at > origin and not self.matcher.is_telling(seen[at]):
                waiting = automaton.state(state.jumping)
                if (waiting, at + 1) not in reached:
                    reached.add((waiting, at + 1))
                    todo.append((waiting, at + 1, values, (*jumped, at)))
            if not state.braces:
                continue
            for braces, nodes in self.matcher.opened(state, seen[at]) if at < self.limit else state.braces.items():
                for end, value, inside in self._filling(braces, at, origin):
                    if ((following := automaton.state(nodes)), end) not in reached:
                        reached.add((following, end))
                        todo.append((following, end, (*values, value) if value else values, jumped + inside))
        return found

    def _filling(self, braces: Braces, at: int, origin: int) -> Iterator[tuple[int, str | None, tuple[int, ...]]]:
        """Each end of what may stand in some braces, with its value and the tokens that it jumps."""
        if group := self.matcher.named.get(braces.name):
            if (key := (braces.name, at, at > origin)) not in self._inner:
                self._inner[key] = sorted(self.ways(group, at, origin), key=lambda way: (-way[0], way[1]))
            for end, phrase, values, jumped in self._inner[key]:
                yield end, group.valued(phrase, values).value, jumped
        elif (span := self._spans.get((braces.name, at))) and (at > origin or not span.needs_lead):
            size = len(span.value) if braces.name == "digits" else Decimal(span.value) if braces.bounds else 0
            if not braces.bounds or braces.bounds[0] <= size <= braces.bounds[1]:
                yield span.end, span.value, ()
