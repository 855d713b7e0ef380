"""A rule's ``then``: filling its placeholders, and finding what they must be to give an interpretation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Set
from functools import lru_cache
from itertools import islice, permutations

from cnviz.rules.interpretation import SEVERAL, canonical, elements
from cnviz.rules.syntax import Call, Pick, Placeholder

_ORDERS = 120


def placeholders(call: Call) -> Iterator[str]:
    """The names between an interpretation's braces."""
    for argument in call.arguments:
        for part in argument:
            if isinstance(part, Placeholder):
                yield part.name
            elif isinstance(part, Call):
                yield from placeholders(part)


def fill(template: Call, values: Mapping[str, str]) -> str:
    """Put in each concept's value. An argument whose concept is absent is dropped."""
    arguments = []
    for argument in template.arguments:
        text = ""
        for part in argument:
            if isinstance(part, str):
                text += part
            elif isinstance(part, Call):
                text += f"({fill(part, values)})"
            elif part.name in values:
                text += values[part.name]
            else:
                break
        else:
            arguments.append(text)
    return ",".join(arguments).strip()


def could_give(
    template: Call, wanted: str, known: Mapping[str, Set[str | None]], picks: Mapping[str, Pick] | None = None
) -> dict[str, str | None] | None:
    """Each placeholder's value when a template gives an interpretation (None: absent), or None if it cannot give it.

    ``known`` has each concept's values, as ``canonical`` spells them. They are tried first. A concept without values
    gives only its name; any other may also take a value that it does not have yet. ``picks`` is ``Rules.picks``.
    """
    target, pieces = canonical(wanted) or "", list(_pieces(template))
    values: dict[str, str | None] = dict.fromkeys(placeholders(template))
    unclaimed = [element.text for element in elements(target)]

    def fits(name: str, value: str, novel: bool) -> bool:
        concept, which = (picks or {}).get(name, Pick(name))
        own = known.get(concept, set())
        if value in own or (which == "all" and own >= set(value.split("+"))):
            return True
        return novel and own != {canonical(concept)} and (which == "all" or not SEVERAL.match(value))

    for novel in False, True:
        for piece in list(pieces) if unclaimed else ():
            pattern, names, has_several = piece
            spellings = ((one, order) for one in unclaimed for order in (_orders(one) if has_several else [one]))
            for claimed, spelling in spellings:
                if found := pattern.fullmatch(spelling):
                    taken = dict(zip(names, found.groups(), strict=True))
                    if all(fits(name, value, novel) for name, value in taken.items()):
                        unclaimed.remove(claimed)
                        pieces.remove(piece)
                        values.update(taken)
                        break
    given = {name: value for name, value in values.items() if value is not None}
    return values if canonical(fill(template, given)) == target else None


@lru_cache(maxsize=1 << 12)
def _pieces(template: Call) -> list[tuple[re.Pattern[str], list[str], bool]]:
    """For each element: a pattern of what it can become, the placeholder of each group, and whether it has a plus."""
    names = list(dict.fromkeys(placeholders(template)))
    holes = {name: f"\0{number}\0" for number, name in enumerate(names)}
    found = []
    for element in elements(canonical(fill(template, holes))):
        parts = element.text.split("\0")
        pattern = re.compile("(.+)".join(map(re.escape, parts[::2])))
        found.append((pattern, [names[int(number)] for number in parts[1::2]], "+" in element.text))
    return found


def _orders(argument: str) -> list[str]:
    """The spellings of ``name=a+b``."""
    name, sign, several = argument.rpartition("=")
    return [name + sign + "+".join(order) for order in islice(permutations(several.split("+")), _ORDERS)]
