"""What a rule file calls the concepts of a draft. Its names may differ from the labels', so its rules are asked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from cnviz.rules.interpretation import Element, canonical, elements
from cnviz.rules.lookup import spelling, values
from cnviz.rules.model import Phrase, Reading, Rules
from cnviz.rules.templates import fill, placeholders
from cnviz.suggest.drafting.labels import Label

_HOLE = "\0"


class Givers:
    """Which concepts give which elements of an interpretation, by the rules' ``then``."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.slots: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """For a concept, what stands before its placeholders: ``food=``, or nothing."""
        self._literal: defaultdict[str, dict[Label, None]] = defaultdict(dict)
        """For an element that a rule spells out, what its ``when`` asks for."""
        for rule in rules.interpretations:
            for name in placeholders(rule.template):
                for element in elements(fill(rule.template, {name: _HOLE})):
                    if element.key.endswith(_HOLE):
                        self.slots[rules.pick(name).concept][element.key.removesuffix(_HOLE)] = None
        for rule in rules.interpretations:
            asked = (name.partition("=") for name in sorted(rule.condition.wanted()))
            cues = [(name, value or None) for name, _, value in asked if value or name not in self.slots]
            for element in elements(fill(rule.template, {})):
                self._literal[element.key] |= {cue: None for cue in cues if cue[0] in rules.concepts}

    def gives(self, phrase: Phrase, element: Element) -> bool:
        own = canonical(phrase.gives)
        if any(element.key == f"{slot}{own}" for slot in self.slots.get(phrase.concept, ())):
            return True
        return not self._literal[element.key].keys().isdisjoint([(phrase.concept, None), phrase[:2]])

    def labels(self, element: Element) -> Iterator[Label]:
        """Those that could give an element, though the file may lack the value."""
        slot, value = f"{element.concept}=" * element.is_named, element.text.split("=", 1)[-1].strip()
        for concept in (name for name, slots in self.slots.items() if slot in slots):
            listed = values(self.rules, concept)
            if not listed and canonical(concept) == canonical(value):
                yield concept, None
            elif listed or slot:
                yield concept, next((one for one in listed if canonical(one) == canonical(value)), value)
        yield from self._literal[element.key]


def one_value_each(interpretation: str | None) -> list[Element]:
    """The elements, with ``name=a+b`` as two."""
    found = []
    for element in elements(interpretation):
        name, sign, several = element.text.partition("=")
        found += [part for one in several.split("+") for part in elements(f"{name}={one}")] if sign else [element]
    return found


def counterparts(draft: Givers, own: Givers, drafted: Sequence[Reading], read: Sequence[Reading]) -> dict[str, str]:
    """For a draft's concept, the file's that fills the same argument, or else is found in the same words."""
    uses: Counter[str] = Counter()
    shared: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for theirs, ours in zip(drafted, read, strict=True):
        at = {place: match.phrase for match in ours.matches for place in match.positions}
        for phrase, places in theirs.matches:
            uses[phrase.concept] += 1
            same = (at[place] for place in places if place in at)
            if phrase.concept in draft.slots:
                same = (one for one in same if canonical(one.gives) == canonical(phrase.gives))
            shared[phrase.concept].update(dict.fromkeys((one.concept for one in same), 1))
    found = {}
    for name in draft.rules.concepts:
        named = set(draft.slots.get(name, ())) - {""}
        filling = [other for other, slots in own.slots.items() if not named.isdisjoint(slots)]
        alike = [other for other, times in shared[name].most_common(1) if 2 * times >= uses[name]]
        namesake = spelling(name, own.rules.concepts)
        if "" in draft.slots.get(name, ()) and namesake in own.rules.concepts:  # its name is what it gives
            filling.append(namesake)
        if others := sorted(filling, key=lambda other: -shared[name][other]) or alike:
            found[name] = others[0]
    return found
