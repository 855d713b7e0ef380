"""Phrases as one automaton over tokens. Its size is linear in theirs, however many parts are optional."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cnviz.language import tokens
from cnviz.rules.phrases import DOTS, Braces, Pattern

_REMEMBERED = 100_000
"""States kept between sentences, which bounds memory whatever the phrases are."""


class State:
    """Where the matcher stands after some tokens: every phrase that has just ended, and every way on."""

    __slots__ = ("braces", "ended", "jumping", "known", "onward")

    def __init__(self) -> None:
        self.ended: list[int] = []
        self.onward: dict[str, list[int]] = {}
        self.braces: dict[Braces, list[int]] = {}
        self.jumping: list[int] = []
        """The nodes that may wait while an empty token goes by."""
        self.known: dict[str, State] = {}


class Automaton:
    """Thompson's construction, made deterministic lazily. Phrases are known by their place in the list given."""

    def __init__(self, patterns: Sequence[Pattern], language: str = "", adjacent: bool = False) -> None:
        """A phrase is read word for word if it has braces, or if all are ``adjacent``."""
        self.owner: list[int] = []
        """The phrase that each node belongs to."""
        self._language = language
        self._takes: list[str | Braces | None] = []
        self._next: list[list[int]] = []
        self._jumps: list[bool] = []
        self.entries = [
            self._add(pattern, self._node(phrase, None, [], False), phrase, not (adjacent or pattern.braces))
            for phrase, pattern in enumerate(patterns)
        ]
        self.words = frozenset(token for token in self._takes if isinstance(token, str))
        self.braces = frozenset(one for one in self._takes if isinstance(one, Braces))
        self.always_jumps = all(jumps for jumps, takes in zip(self._jumps, self._takes, strict=True) if takes)
        """Whether no empty word can break a phrase, as in the paper."""
        self._states: dict[frozenset[int], State] = {}
        self.start = self.state(self.entries)

    def _node(self, phrase: int, takes: str | Braces | None, following: list[int], jumps: bool) -> int:
        self.owner.append(phrase)
        self._takes.append(takes)
        self._next.append(following)
        self._jumps.append(jumps)
        return len(self.owner) - 1

    def _add(self, choice: Pattern, after: int, phrase: int, jumps: bool) -> int:
        heads = []
        for option in choice.options:
            head = after
            for item in reversed(option):
                if isinstance(item, Pattern):
                    head = self._add(item, head, phrase, jumps)
                elif isinstance(item, Braces):
                    head = self._node(phrase, item, [head], False)
                elif item == DOTS:
                    head = self._node(phrase, None, [head], True)
                else:
                    first, *rest = tokens(item, self._language)
                    for token in reversed(rest):  # nothing may lie within a written word
                        head = self._node(phrase, token, [head], False)
                    head = self._node(phrase, first, [head], jumps)
            heads.append(head)
        return heads[0] if len(heads) == 1 else self._node(phrase, None, heads, False)

    def state(self, nodes: Iterable[int]) -> State:
        key = frozenset(nodes)
        if (state := self._states.get(key)) is not None:
            return state
        state, seen, todo = State(), set(key), sorted(key, reverse=True)
        while todo:
            node = todo.pop()
            if self._jumps[node]:
                state.jumping.append(node)
            if isinstance(takes := self._takes[node], str):
                state.onward.setdefault(takes, []).extend(self._next[node])
            elif takes:
                state.braces.setdefault(takes, []).extend(self._next[node])
            elif not self._next[node]:
                state.ended.append(self.owner[node])
            else:
                todo += (fresh := set(self._next[node]) - seen)
                seen |= fresh
        state.ended.sort()
        return self._states.setdefault(key, state) if len(self._states) < _REMEMBERED else state

    def step(self, state: State, token: str) -> State | None:
        following = state.known.get(token)
        if following is None and token in state.onward:
            following = self.state(state.onward[token])
            if len(self._states) < _REMEMBERED:
                state.known[token] = following
        return following
