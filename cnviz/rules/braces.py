"""What stands in the braces of phrases: whether it exists, and the values that it lends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from cnviz import limits
from cnviz.language import main
from cnviz.rules.built_ins import KINDS
from cnviz.rules.matcher import Phrase
from cnviz.rules.phrases import Braces
from cnviz.text import quote

Named = Mapping[str, Sequence[Phrase]]
"""The phrases of each part and each concept."""


def faults(named: Named, language: str, suggest: Callable[[str, Iterable[str]], str]) -> Iterator[tuple[Phrase, str]]:
    """Each phrase that cannot be used, and why. Without them, no name leads back to itself."""
    depths: dict[str, int] = {}

    def visit(path: list[str]) -> Iterator[tuple[Phrase, str]]:
        deepest = 0
        for phrase in named[path[-1]]:
            for braces in _braces(phrase):
                cause = _misuse(braces, named, language, suggest)
                if not cause and braces.name in path:
                    circle = " → ".join([*path[path.index(braces.name) :], braces.name])
                    cause = f"these parts go round in a circle: {circle}"
                if not cause and braces.name in named:
                    if braces.name not in depths and len(path) < limits.RULE_DEPTH:
                        yield from visit([*path, braces.name])
                    if (depth := depths.get(braces.name, limits.RULE_DEPTH)) >= limits.RULE_DEPTH:
                        cause = f"its parts nest deeper than the limit of {limits.RULE_DEPTH}"
                    else:
                        deepest = max(deepest, depth)
                if cause:
                    yield phrase, cause
        depths[path[-1]] = deepest + 1

    for name in named:
        if name not in depths:
            yield from visit([name])


def _braces(phrase: Phrase) -> list[Braces]:
    return phrase.pattern.braces if "{" in phrase.text else []


def _misuse(braces: Braces, named: Named, language: str, suggest: Callable[[str, Iterable[str]], str]) -> str | None:
    name, bounds = braces
    if name not in named and name not in KINDS:
        advice = suggest(name, [*named, *KINDS]) or f"; list its words under parts:, or use one of {', '.join(KINDS)}"
        return f"unknown part {quote(name)}{advice}"
    if bounds and (name in named or name not in ("number", "digits")):
        return f"{{{name}}} takes no numbers; only {{number 1..12}} and {{digits 6}} do"
    if bounds and bounds[0] > bounds[1]:
        return f"the range of {{{name}}} runs backwards; put the smaller number first"
    if name in named:
        return None if named[name] else f"{name} has no phrase, so it cannot stand in braces"
    if not language:
        return f"{{{name}}} needs to know the language; start the file with a line such as “language: en”"
    from cnviz.rules.built_ins.forms import languages

    known = languages(name)
    return None if main(language) in known else f"{{{name}}} reads {', '.join(known)}, but not {quote(language)}"


def borrowed(named: Named) -> dict[str, list[str] | None]:
    """For each name whose phrases take values from their braces: those values, or None if they cannot be listed."""

    @cache
    def taken(name: str) -> list[str] | None:
        found: list[str] = []
        for phrase in named[name]:
            lent = [
                values for braces in _braces(phrase) if phrase.value is None and (values := given(braces.name)) != []
            ]
            if len(lent) > 1 or None in lent:
                return None
            found += lent[0] or [] if lent else []
        return list(dict.fromkeys(found))

    def given(name: str) -> list[str] | None:
        if name not in named or (values := taken(name)) is None:
            return None
        return [*values, *(phrase.value for phrase in named[name] if phrase.value is not None)]

    return {name: values for name in named if (values := taken(name)) != []}
