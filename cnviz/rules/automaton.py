"""All the phrases as one automaton over words. Its size is linear in theirs, however many parts are optional."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cnviz.rules.syntax import Pattern

_REMEMBERED = 100_000
"""States kept between sentences, which bounds memory whatever the phrases are."""


class State:
    """Where the matcher stands after some words: every phrase that has just ended, and every way on."""

    __slots__ = ("ended", "known", "onward")

    def __init__(self, ended: list[int], onward: dict[str, list[int]]) -> None:
        self.ended, self.onward = ended, onward
        self.known: dict[str, State] = {}


class Automaton:
    """Thompson's construction, made deterministic lazily. Phrases are known by their place in the list given."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.owner: list[int] = []
        """The phrase that each node belongs to."""
        self._word: list[str | None] = []
        self._next: list[list[int]] = []
        self.entries = [
            self._add(pattern, self._node(phrase, None, []), phrase) for phrase, pattern in enumerate(patterns)
        ]
        self.words = frozenset(word for word in self._word if word is not None)
        self._states: dict[frozenset[int], State] = {}
        self.start = self.state(self.entries)

    def _node(self, phrase: int, word: str | None, following: list[int]) -> int:
        self.owner.append(phrase)
        self._word.append(word)
        self._next.append(following)
        return len(self.owner) - 1

    def _add(self, choice: Pattern, after: int, phrase: int) -> int:
        heads = []
        for option in choice.options:
            head = after
            for item in reversed(option):
                head = self._node(phrase, item, [head]) if isinstance(item, str) else self._add(item, head, phrase)
            heads.append(head)
        return heads[0] if len(heads) == 1 else self._node(phrase, None, heads)

    def state(self, nodes: Iterable[int]) -> State:
        key = frozenset(nodes)
        if (state := self._states.get(key)) is not None:
            return state
        state, seen, todo = State([], {}), set(key), list(key)
        while todo:
            node = todo.pop()
            if (word := self._word[node]) is not None:
                state.onward.setdefault(word, []).extend(self._next[node])
            elif not self._next[node]:
                state.ended.append(self.owner[node])
            else:
                todo += (fresh := set(self._next[node]) - seen)
                seen |= fresh
        state.ended.sort()
        if len(self._states) < _REMEMBERED:
            self._states[key] = state
        return state

    def step(self, state: State, word: str) -> State | None:
        following = state.known.get(word)
        if following is None and word in state.onward:
            following = self.state(state.onward[word])
            if len(self._states) < _REMEMBERED:
                state.known[word] = following
        return following

    def longest(self, words: Sequence[str], begin: int) -> tuple[int, int] | None:
        """The longest phrase that starts at a word, the earliest on a tie, and the index just past it."""
        found = None
        state: State | None = self.start
        while begin < len(words) and state and (state := self.step(state, words[begin])):
            begin += 1
            if state.ended:
                found = state.ended[0], begin
        return found

    def could_go_on(self, words: Sequence[str], begin: int) -> bool:
        """Whether the words from one to the last are the start of a longer phrase."""
        state: State | None = self.start
        for word in words[begin:]:
            state = state and self.step(state, word)
        return bool(state and state.onward)
