"""What a rule file lists under the name of a concept or a part."""

from __future__ import annotations

from collections.abc import Collection

from cnviz.rules.model import Phrase, Rules
from cnviz.text import fold


def spelling(name: str, known: Collection[str]) -> str:
    """The known name that is meant, whatever its case; or else the name itself."""
    name = name.strip()
    return name if name in known else next((other for other in known if fold(other) == fold(name)), name)


def phrases_of(rules: Rules, name: str) -> list[Phrase]:
    """Those of a part or a concept."""
    return rules.parts.get(name) or [phrase for phrase in rules.phrases if phrase.concept == name]


def values(rules: Rules, concept: str) -> list[str]:
    """Those that it lists, and those that it takes from the lists in its braces."""
    return list(dict.fromkeys(value for listed in _lists(rules, concept).values() for value in listed))


def _lists(rules: Rules, name: str) -> dict[str, list[str]]:
    """The values under each concept or part that can give this one its whole value."""
    found: dict[str, list[str]] = {}
    todo = [name]
    for one in todo:
        for phrase in phrases_of(rules, one):
            if phrase.value is not None:
                found.setdefault(one, []).append(phrase.value)
            elif "{" in phrase.text:
                todo += (inner for inner in dict.fromkeys(b.name for b in phrase.pattern.braces) if inner not in todo)
    return found


def home(rules: Rules, concept: str, value: str | None) -> str | None:
    """The concept or part in which plain words for a value belong. None where no list gives it, as with an amount."""
    if concept not in rules.borrowed:
        return concept
    is_open = rules.borrowed[concept] is None
    if value is None:
        return None if is_open else concept
    lists = _lists(rules, concept)
    holding = (name for name, listed in lists.items() if fold(value) in map(fold, listed))
    return next(holding, None if is_open else next(iter(lists)))
