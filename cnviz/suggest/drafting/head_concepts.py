"""The rules for the heads, in the terms of a rule file."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from cnviz.rules.model import PROMPT
from cnviz.suggest.drafting.heads import Cue, HeadRule
from cnviz.suggest.drafting.labels import Scheme
from cnviz.suggest.drafting.outline import Listed, OutlineRule


class HeadConcepts:
    """The words that one rule alone tests become a concept named after its head."""

    def __init__(
        self, scheme: Scheme, apart: set[str], rules: list[HeadRule], stem: dict[str, str], seen: Counter[str]
    ) -> None:
        self.scheme, self._apart, self._seen = scheme, apart, seen
        self.concepts: Listed = {}
        self.support: dict[tuple[str, str], int] = {}
        self._uses = Counter(cue for rule in rules for test in rule.tests for cue in test)
        self._names: dict[str, str] = {}
        self._forms: defaultdict[str, list[str]] = defaultdict(list)
        for word in sorted(stem):
            self._forms[stem[word]].append(word)

    def rules(self, rule: HeadRule, concepts: set[str], support: int) -> Iterator[OutlineRule]:
        own = [test for test in rule.tests if len(test) == 1 and test[0].kind == "word" and self._uses[test[0]] == 1]
        named = [self._concept(rule.head, [test[0].name for test in own])] if own else []
        others = sorted((test for test in rule.tests if test not in own), key=len)
        tests = [*named, *(" and ".join(map(self._name, test)) for test in others)]
        arguments = self.scheme.concepts(rule.head) & concepts
        main = [name for name in self.scheme.values if name in arguments & self.scheme.main]
        if main and arguments & self._apart:  # beside a main concept, those are no part of the meaning
            either = " or ".join(main)
            when = either if {*tests} <= arguments else f"({' or '.join(tests)}) and ({either})"
            yield OutlineRule(when, self.scheme.then(rule.head, arguments - self._apart), support)
            tests, arguments = [test for test in tests if test not in main], arguments - set(main)
        if tests:
            yield OutlineRule(" or ".join(tests), self.scheme.then(rule.head, arguments), support)

    def _name(self, cue: Cue) -> str:
        if cue.kind != "word":
            return f"{PROMPT}={cue.name}" if cue.kind == "prompt" else cue.name
        if cue.name not in self._names:
            self._names[cue.name] = self._concept(cue.name, [cue.name])
        return self._names[cue.name]

    def _concept(self, wish: str, words: list[str]) -> str:
        name, phrases = self.scheme.names.new(wish), []
        for word in words:
            endings = [form.removeprefix(word) for form in self._forms[word] if form != word]
            phrases.append(f"{word}[{'|'.join(endings)}]" if endings else word)
            self.support[name, phrases[-1]] = sum(self._seen[form] for form in self._forms[word])
        self.concepts[name] = {None: phrases}
        return name
