"""What a rule file lacks: the phrases, values and rules of a draft that make it get more examples right."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import count as counting

from cnviz.errors import CnvizError
from cnviz.explain.nearest import nearest_rules
from cnviz.rules import lookup
from cnviz.rules.interpretation import Element, interpreted
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Match, Phrase, Rule, Rules
from cnviz.rules.syntax import CONCEPT_NAME
from cnviz.rules.templates import fill, placeholders
from cnviz.suggest.drafting.additions import Addition, Marked, NewConcept, NewPhrase, NewRule
from cnviz.suggest.drafting.counterparts import Givers, counterparts, one_value_each
from cnviz.suggest.drafting.drafter import outline
from cnviz.suggest.drafting.examples import Example
from cnviz.suggest.drafting.labels import Label
from cnviz.text import count, fold, listing, quote

_TESTED = rf"(?<![^\s(]){CONCEPT_NAME}"
"""A word of a condition, unless it is a value."""


_PHRASES = 100
"""Phrases tried at a time, those that the most examples lack first. Each trial loads the file."""


_ROUNDS = 4
"""One addition may make another worth while."""


def additions(rules: Rules, examples: Sequence[Example]) -> list[Addition]:
    """The best first. Each fixes more than it breaks, both alone and after those before it, and fails no test."""
    draft = _draft(rules, examples)
    return _offered(Marked.of(rules, examples), draft)[0] if draft else []


def completed(rules: Rules, examples: Sequence[Example]) -> tuple[str, list[Addition]]:
    """The file with every addition, and with those that they in turn make worth while."""
    marked, draft, made = Marked.of(rules, examples), _draft(rules, examples), list[Addition]()
    for _ in range(_ROUNDS):
        offered, marked = _offered(marked, draft) if draft else ([], marked)
        if not offered:
            break
        made += offered
    return marked.rules.text, made


def _draft(rules: Rules, examples: Sequence[Example]) -> Marked | None:
    with suppress(CnvizError):  # too few examples to draft from
        return Marked.of(parse_rules(_drafted(tuple(examples), rules.language)), examples)
    return None


@lru_cache(maxsize=1)  # an edit of the rules leaves the examples as they are
def _drafted(examples: tuple[Example, ...], language: str) -> str:
    return outline(examples, language).text


def _offered(marked: Marked, draft: Marked) -> tuple[list[Addition], Marked]:
    """With the rules that they make together."""
    search, measured = _Search(marked, draft), []
    for addition in *search.phrases(), *search.rules():
        if (after := marked.after(addition)) and marked.gains_by(after):
            fixed, broken = marked.changes(after)
            if len(fixed) > 1 or not addition.rule:  # a rule can be made to fit any one example
                measured.append(replace(addition, fixed=fixed, broken=broken))
    offered = []
    for addition in sorted(measured, key=lambda one: len(one.broken) - len(one.fixed)):
        if (after := marked.after(addition)) and marked.gains_by(after):
            offered.append(addition)
            marked = after
    return offered, marked


class _Search:
    """Looks for candidates in a draft, where the file gets an example wrong."""

    def __init__(self, marked: Marked, draft: Marked) -> None:
        self.marked, self.draft = marked, draft
        self.wrong = [n for n, one in enumerate(marked.examples) if one.interpretation and not marked.is_right(n)]
        self.own, self.drafted = Givers(marked.rules), Givers(draft.rules)
        self.found = draft.readings()
        self.known = counterparts(self.drafted, self.own, self.found, marked.readings())
        self.names = dict(self.known)
        """What each of the draft's concepts and parts is called in the file, or will be."""
        taken = {fold(name) for name in (*marked.rules.concepts, *marked.rules.parts)}
        for name in [one for one in (*draft.rules.concepts, *draft.rules.parts) if one not in self.known]:
            spellings = (f"{name}{number if number > 1 else ''}" for number in counting(1))
            self.names[name] = next(one for one in spellings if fold(one) not in taken)
            taken.add(fold(self.names[name]))

    def phrases(self) -> Iterator[Addition]:
        """One for each value that gains phrases, and one for all of a concept's new values."""
        marked, labels = self.marked, cache(lambda element: list(self.own.labels(element)))
        rivals: defaultdict[str, Counter[NewPhrase]] = defaultdict(Counter)
        taken = {phrase.text for phrase in marked.rules.phrases}
        for n in self.wrong:
            given = {element.key for element in one_value_each(marked.meanings[n].interpretation)}
            for element in (one for one in one_value_each(marked.examples[n].interpretation) if one.key not in given):
                for match in self.found[n].matches:
                    for label in labels(element) if self.drafted.gives(match.phrase, element) else ():
                        if self._would_give(n, label, element):
                            for phrase in self._wordings(match, marked.examples[n].words, label):
                                rivals[phrase.text][phrase] += 1
        groups: defaultdict[tuple[str, str | None, bool], list[NewPhrase]] = defaultdict(list)
        fresh = [votes for text, votes in rivals.items() if text not in taken]
        for votes in sorted(fresh, key=lambda votes: -max(votes.values()))[:_PHRASES]:
            gain, best = max(
                ((self._gain(phrase), phrase) for phrase, _ in votes.most_common(2)), key=lambda pair: pair[0]
            )
            if gain > 0:
                is_new = best.value is not None and best.value not in lookup.values(marked.rules, best.concept)
                groups[best.concept, None if is_new else best.value, is_new].append(best)
        for (concept, value, is_new), phrases in groups.items():
            if is_new:
                phrases.sort()
                named = list(dict.fromkeys(str(phrase.value) for phrase in phrases))
                what = f"{count(len(named), 'value')} to {concept}: {listing(named)}"
                yield Addition(f"Add {what if named[1:] else f'the value {named[0]} to {concept}'}.", phrases)
            else:
                where = concept if value is None else f"{concept}={value}"
                yield Addition(f"Add {listing(quote(phrase.text) for phrase in phrases)} to {where}.", phrases)

    def _would_give(self, n: int, label: Label, element: Element) -> bool:
        """Whether an example would gain an element if a concept were found in it. This is far quicker than a trial."""
        (concept, value), rules = label, self.marked.rules.after(self.marked.examples[n].prompt)
        names = [concept, *(name for name, pick in rules.picks.items() if pick.concept == concept)]
        names += rules.tested & {f"{concept}={value}"}
        meaning = rules.meaning(self.marked.meanings[n].facts | dict.fromkeys(names, value or concept))
        return any(one.key == element.key for one in one_value_each(meaning.interpretation))

    def _wordings(self, match: Match, words: Sequence[str], label: Label) -> Iterator[NewPhrase]:
        """A draft's phrase, as the file could take it. The two need not have the same parts."""
        (concept, value), phrase, rules = label, match.phrase, self.marked.rules
        parts = [braces.name for braces in phrase.pattern.braces if braces.name in self.draft.rules.parts]
        if not parts:
            yield NewPhrase(concept, None if phrase.from_braces else value, phrase.text)
        elif (home := lookup.home(rules, concept, value)) == concept:
            yield NewPhrase(concept, value, " ".join(fold(words[at]) for at in match.positions))
        elif home:
            yield NewPhrase(concept, None, phrase.text.replace(f"{{{parts[0]}}}", f"{{{home}}}"))
            for one in self.draft.rules.parts[parts[0]]:
                if one.value == phrase.value:
                    yield NewPhrase(concept, value, one.text)

    def _gain(self, phrase: NewPhrase) -> int:
        """In elements, as an example may lack two phrases."""
        after = self.marked.after(Addition(phrases=[phrase]))
        return sum(self.marked.errors(n) - after.errors(n) for n in self.marked.altered(after)) if after else 0

    def rules(self) -> Iterator[Addition]:
        """Each of the draft's that gives a meaning which none of the file's can."""
        own, silence = self.marked.rules, self.marked.rules.read([])
        can_give = cache(lambda wanted: bool(nearest_rules(own, silence, wanted)))
        used: defaultdict[int, set[str]] = defaultdict(set)
        for n in self.wrong:
            reading = self.found[n]
            if reading.rule and self.draft.is_right(n) and not can_give(self.marked.examples[n].interpretation):
                used[reading.rule.number].update(reading.facts.keys())
        drafted = [(rule, used[rule.number]) for rule in self.draft.rules.interpretations if rule.number in used]
        found: list[Addition] = []
        for rule, facts in reversed(drafted):
            placed = [one for variant in self._variants(rule, facts) if (one := self._placed(variant))]
            if placed and (new := (best := max(placed, key=lambda pair: pair[0])[1]).rule):
                later = [one.rule[:2] for one in found if one.rule]
                found.append(replace(best, rule=new._replace(above=[*new.above, *later])))
        return reversed(found)

    def _variants(self, rule: Rule, facts: set[str]) -> Iterator[Addition]:
        """A draft's rule in the file's names: first only for the arguments that no rule gives yet, then in full."""
        draft = self.draft.rules
        picks = {name: draft.pick(name).concept for name in placeholders(rule.template) if name in facts}
        picks = {name: concept for name, concept in picks.items() if concept in self.known or self._fresh(concept)}
        holes = {name: f"{{{self.names[concept]}{name.removeprefix(concept)}}}" for name, concept in picks.items()}
        then, filling = fill(rule.template, holes).replace("( ", "("), list(dict.fromkeys(picks.values()))
        when, meaning = rule.when, interpreted(then)
        shortened = f"{meaning.head}({', '.join(meaning.arguments[:3])}, …)" if meaning.arguments[4:] else then
        if filling and all(rule.condition.holds({name}) for name in rule.condition.names()):
            when = " or ".join(name for name in re.findall(CONCEPT_NAME, when) if name in facts) or when
        conditions = [when]
        unsaid = [name for name in filling if self.names[name] not in self.own.slots]
        if unsaid and rule.condition.holds({*rule.condition.wanted()} - {*unsaid}):
            either = " or ".join(unsaid)
            is_enough = all(rule.condition.holds({name}) for name in unsaid)
            both = " and ".join(f"({one})" if " or " in one else one for one in (when, either))
            conditions.insert(0, either if is_enough else both)
        for condition in dict.fromkeys(conditions):
            named = dict.fromkeys([*filling, *re.findall(_TESTED, condition)])
            new = [name for name in named if name in draft.concepts and name not in self.known and self._fresh(name)]
            inner = (braces.name for name in new for one in self._fresh(name) for braces in one.pattern.braces)
            concepts = [self._concept(name) for name in (*dict.fromkeys(n for n in inner if n in draft.parts), *new)]
            when = re.sub(_TESTED, lambda name: self._tested(name[0]), condition)
            brings = (
                f", with the new {'concepts' if new[1:] else 'concept'} {listing(map(self.names.__getitem__, new))}"
            )
            described = f"Add a rule that gives {shortened}{brings if new else ''}."
            yield Addition(described, concepts=concepts, rule=NewRule(when, then))

    def _tested(self, name: str) -> str:
        """A name in a condition. Where the file has some of a new concept's phrases, their concepts count too."""
        if name in self.known or name not in self.draft.rules.concepts:
            return self.known.get(name, name)
        patterns = {one.pattern for one in lookup.phrases_of(self.draft.rules, name)}
        names = [*dict.fromkeys(one.concept for one in self.marked.rules.phrases if one.pattern in patterns)]
        names += [self.names[name]] * bool(self._fresh(name))
        return f"({' or '.join(names)})" if names[1:] else names[0]

    def _fresh(self, name: str) -> list[Phrase]:
        """A draft's phrases, less those that the file has under another concept, where they would win."""
        phrases, taken = lookup.phrases_of(self.draft.rules, name), {one.pattern for one in self.marked.rules.phrases}
        return phrases if name in self.draft.rules.parts else [one for one in phrases if one.pattern not in taken]

    def _concept(self, name: str) -> NewConcept:
        phrases: dict[str | None, list[str]] = {}
        for phrase in self._fresh(name):
            text = re.sub(rf"(?<={{){CONCEPT_NAME}", lambda inner: self.names.get(inner[0], inner[0]), phrase.text)
            phrases.setdefault(phrase.value, []).append(text)
        return NewConcept(self.names[name], phrases, "parts" if name in self.draft.rules.parts else "concepts")

    def _placed(self, addition: Addition) -> tuple[int, Addition] | None:
        """Its gain at the best priority, and the lowest of those. It is tried first and last, which tells the rest."""
        marked, new = self.marked, addition.rule
        if new is None:
            return None
        old = [(rule.when, rule.then) for rule in marked.rules.interpretations]
        first, last = marked.after(replace(addition, rule=new._replace(above=old))), marked.after(addition)
        if first is None or last is None:
            return None
        gains = [0] * (len(old) + 1)
        for n in last.reread:
            if rival := last.meanings[n].rule:
                gains[rival.number - 1] += first.is_right(n) - last.is_right(n)
        at = max(range(len(gains)), key=lambda place: (sum(gains[place:]), place))
        fixed, broken = marked.changes(last)
        return len(fixed) - len(broken) + sum(gains[at:]), replace(addition, rule=new._replace(above=old[at:]))
