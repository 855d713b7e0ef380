"""Edits of phrases, concepts, rules and tests. They change the file's text, so comments, order and layout survive."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from rapidfuzz.distance import Levenshtein

from cnviz.errors import CnvizError, InputError
from cnviz.rules import lint, yaml_tree
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import PROMPT, Phrase, Rules
from cnviz.rules.phrases import parse_phrase
from cnviz.rules.testing import pinned, prompt_heading
from cnviz.rules.yaml_tree import Node
from cnviz.text import count, fold, listing, quote

_DIFF_LINES = 1000


def add_phrase(text: str, phrase: str, concept: str, value: str | None = None, file: str = "rules.yaml") -> str:
    """The file with one more phrase, at its ``home``. A concept or value that it lacks is added after the last one."""
    phrase = " ".join(phrase.split())
    rules = parse_rules(text, file)
    named = spelling(concept, [*rules.concepts, *rules.parts])
    value = value and spelling(value, values(rules, named))
    if (found := named if value is None and "{" in phrase else home(rules, named, value)) is None:
        raise CnvizError(f"{named} takes its value from what stands in braces, so its phrases need braces too.")
    before, concept = every_phrase(rules), found
    try:
        pattern = parse_phrase(phrase, rules.language)
    except ValueError as error:
        raise CnvizError(f"Cannot read the phrase {quote(phrase)}: {error}") from None
    if any((old.concept, old.value, old.pattern) == (concept, value, pattern) for old in before):
        raise CnvizError(f"{concept} already has the phrase {quote(phrase)}.")
    if any(old.concept == concept and (old.value is None) != (value is None) for old in before):
        raise CnvizError(f"{concept} {'needs a value' if value is None else 'takes no value'}.")

    root = yaml_tree.parse(text, file)
    wanted = "parts" if concept in rules.parts else "concepts"
    section = next(key.text for key, _ in root.pairs() if key.text.lower() == wanted)
    edited = _insert(text, root, [section, concept, *([] if value is None else [value])], scalar(phrase))
    try:
        after = every_phrase(parse_rules(edited, file))
    except InputError as error:
        raise CnvizError(f"Cannot add {quote(phrase)} to {concept}: {error.cause}") from None
    if Counter(new[:3] for new in after) != Counter([*(old[:3] for old in before), (concept, value, phrase)]):
        raise CnvizError(f"{concept} shares its phrases with another concept through a YAML alias; edit it as text.")
    return edited


def add_concepts(
    text: str,
    listed: Mapping[str, Mapping[str | None, Sequence[str]]],
    section: str = "concepts",
    file: str = "rules.yaml",
) -> str:
    """The file with new concepts, or parts, after the last one. Each has its phrases by value, or all under None."""
    lines, flows = [], []
    for name, phrases in listed.items():
        lists = {value: f"[{', '.join(map(scalar, some))}]" for value, some in phrases.items()}
        valued = [f"{scalar(value)}: {some}" for value, some in lists.items() if value is not None]
        flows.append(f"{scalar(name)}: " + (f"{{{', '.join(valued)}}}" if valued else lists[None]))
        lines += [f"{scalar(name)}:", *(f"  {line}" for line in valued)] if valued else flows[-1:]
    edited = _add_to_section(text, file, section, lines, ", ".join(flows))
    try:
        parse_rules(edited, file)
    except InputError as error:
        raise CnvizError(f"Cannot add {listing(listed)}: {error.cause}") from None
    return edited


def add_rule(text: str, when: str, then: str, before: int | None = None, file: str = "rules.yaml") -> str:
    """The file with a new rule: above the rule numbered ``before`` and its comment, or else after the last one."""
    old = [(rule.when, rule.then) for rule in parse_rules(text, file).interpretations]
    at = len(old) if before is None else before - 1
    plain = [one if re.fullmatch(r"\w([\w' (){},=+.-]|:\w)*", one) else scalar(one) for one in (when, then)]
    lines, flow = [f"- when: {plain[0]}", f"  then: {plain[1]}"], f"{{when: {scalar(when)}, then: {scalar(then)}}}"
    edited = _add_to_section(text, file, "interpretations", lines, flow, at if at < len(old) else None)
    try:
        new = [(rule.when, rule.then) for rule in parse_rules(edited, file).interpretations]
    except InputError as error:
        raise CnvizError(f"Cannot add the rule for {quote(then)}: {error.cause}") from None
    if new != [*old[:at], (when, then), *old[at:]]:
        raise CnvizError(f"Cannot add the rule for {quote(then)}; write it under interpretations: as text.")
    return edited


def remove_phrase(text: str, phrase: Phrase, file: str = "rules.yaml") -> str:
    """The file without one of its phrases."""
    node, phrase = yaml_tree.parse(text, file), phrase.as_written
    if not is_removable(parse_rules(text, file), phrase):
        raise CnvizError(f"{phrase.concept} stands in the braces of another phrase, so it must keep a phrase.")
    for name in "concepts", phrase.concept, *([] if phrase.value is None else [phrase.value]):
        names = [key.text.strip() for key, _ in node.pairs()]
        node = node.pairs()[names.index(spelling(name, names))][1]
    item = next(one for one in node.items or [node] if phrase.text in (part.text for part in one.listed()))
    others = [scalar(part.text) for part in item.listed()]
    del others[[part.text for part in item.listed()].index(phrase.text)]
    if item is node:
        start, end, rest = node.start, node.end, f"[{', '.join(others)}]"
    elif others:  # it shares its dash with them
        start, end, rest = item.start, item.end, f"\n{_indent(text, item)}- ".join(others)
    elif not node.flow:  # its whole line goes
        start, end, rest = text.rfind("\n", 0, item.start), (text + "\n").index("\n", item.end - 1), ""
    elif at := node.items.index(item):
        start, end, rest = node.items[at - 1].end, item.end, ""
    else:
        start, end, rest = item.start, node.items[1].start if len(node.items) > 1 else node.end - 1, ""
    edited, left = text[:start] + rest + text[end:], [one[:3] for one in parse_rules(text, file).phrases]
    left.remove(phrase[:3])
    with suppress(InputError):
        if [one[:3] for one in parse_rules(edited, file).phrases] == left:
            return edited
    raise CnvizError(f"{phrase.concept} shares its phrases with another concept through a YAML alias; edit it as text.")


def pin(text: str, sentence: str, wanted: str | None, file: str = "rules.yaml", prompt: str | None = None) -> str:
    """The file with a test that the sentence gives what is wanted (None: it is rejected), in place of any it had."""
    sentence, wanted = " ".join(sentence.split()), " ".join((wanted or "").split())
    rules, root = parse_rules(text, file).after(prompt), yaml_tree.parse(text, file)
    section = next((node for key, node in root.pairs() if key.text.lower() == "tests"), None)
    old, holders = pinned(rules, sentence), section.pairs() if section and rules.prompt else []
    groups = [node for key, node in holders if node.kind == "map" and prompt_heading(key.text) == rules.prompt]
    section = groups[0] if groups else section
    flow = (section or root).flow
    value = wanted if not flow and re.fullmatch(r"(\w[\w' (),=+.-]*)?", wanted) else scalar(wanted)
    entry = f"{scalar(sentence)}: {value}".rstrip()
    if rules.prompt and not groups:
        heading = f"{PROMPT}={rules.prompt}"
        heading = heading if re.fullmatch(r"[\w=-]+", heading) else scalar(heading)
        indent = _indent(text, section.items[0]) if section and section.items else " " * (root.column + 2)
        entry = f"{heading}: {{{entry}}}" if flow else f"{heading}:\n{indent}  {entry}"
    if section is None and flow:
        edited = _append(text, root, f"tests: {{{entry}}}")
    elif section is None:
        indent = " " * root.column
        edited = f"{text.rstrip()}\n\n{indent}tests:\n{indent}  {entry}\n"
    elif section.blank:
        line_end = (text + "\n").index("\n", section.end)
        edited = f"{text[:line_end]}\n{' ' * root.column}  {entry}{text[line_end:]}"
    elif old:
        pairs = (pair for holder in groups or [section] for pair in holder.pairs())
        key, node = next(pair for pair in pairs if " ".join(pair[0].text.split()) == old.sentence)
        edited = text[: key.start] + entry + text[node.end :]
    else:
        edited = _append(text, section, entry)
    with suppress(InputError):
        if (test := pinned(parse_rules(edited, file).after(prompt), sentence)) and test.wanted == (wanted or None):
            return edited
    raise CnvizError(f"Cannot pin {quote(sentence)} to {quote(wanted or 'rejected')}; write it under tests: as text.")


def spelling(name: str, known: Collection[str]) -> str:
    """The known name that is meant, whatever its case; or else the name itself."""
    name = name.strip()
    return name if name in known else next((other for other in known if fold(other) == fold(name)), name)


def is_removable(rules: Rules, phrase: Phrase) -> bool:
    """A name in braces cannot do without its last phrase."""
    return phrase.concept not in rules.matcher.named or len(phrases_of(rules, phrase.concept)) > 1


def every_phrase(rules: Rules) -> list[Phrase]:
    return [*rules.phrases, *(phrase for some in rules.parts.values() for phrase in some)]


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


def rivalries(old: Rules, new: Rules) -> list[str]:
    """A sentence for each phrase that an edit has given to two concepts."""
    known = {(phrase.label, phrase.text) for phrase in old.phrases}
    sentences = []
    for words, winner, loser in lint.shared_phrases(new):
        if not {(winner.label, winner.text), (loser.label, loser.text)} <= known:
            owner = winner if (winner.label, winner.text) in known else loser
            sentences.append(
                f"{owner.label} already has {quote(words)}. A phrase gives one concept, and {winner.label} would win."
            )
    return sentences


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each run of lines that differs: its start and end among the old, and among the new.

    ``difflib`` would take minutes over a long file with many changes.
    """
    old_at = new_at = 0
    for same in Levenshtein.editops(old, new, score_hint=1).as_matching_blocks():
        if (old_at, new_at) != (same.a, same.b):
            yield old_at, same.a, new_at, same.b
        old_at, new_at = same.a + same.size, same.b + same.size


def diff(old: str, new: str) -> str:
    """A unified diff, each part headed by its line number in the new text. A very long one is cut short."""
    before, after = old.split("\n"), new.split("\n")
    lines: list[str] = []
    shown = 0  # lines of the new text
    for start, end, new_start, new_end in differences(before, after):
        if not lines or new_start - 1 > shown:
            shown = max(new_start - 1, 0)
            lines.append(f"@ line {shown + 1}")
        lines += [f" {line}" for line in after[shown:new_start]]
        lines += [f"-{line}" for line in before[start:end]] + [f"+{line}" for line in after[new_start:new_end]]
        lines += [f" {line}" for line in after[new_end : new_end + 1]]
        shown = new_end + 1
    if len(lines) > _DIFF_LINES:
        lines[_DIFF_LINES:] = [f"@ and {count(len(lines) - _DIFF_LINES, 'more line')}"]
    return "\n".join(lines)


def scalar(text: str) -> str:
    return text if re.fullmatch(r"\w[\w' -]*", text) else json.dumps(text, ensure_ascii=False)


def _nested(keys: list[str], phrase: str) -> str:
    return f"{{{scalar(keys[0])}: {_nested(keys[1:], phrase)}}}" if keys else f"[{phrase}]"


def _insert(text: str, node: Node, keys: list[str], phrase: str) -> str:
    if node.blank:
        return f"{text[: node.start].rstrip(' ')} {_nested(keys, phrase)}{text[node.end :]}"
    if not keys:
        if node.kind == "text":
            items = [text[node.start : node.end] if text[node.start] == "'" else scalar(i.text) for i in node.listed()]
            items.append(phrase)
            return f"{text[: node.start]}[{', '.join(items)}]{text[node.end :]}"
        return _append(text, node, phrase if node.flow else f"- {phrase}")
    if node.kind != "map":  # an empty list, where values are wanted
        return f"{text[: node.start]}{_nested(keys, phrase)}{text[node.end :]}"
    for key, child in node.pairs():
        if key.text.strip() == keys[0]:
            return _insert(text, child, keys[1:], phrase)
    return _append(text, node, f"{scalar(keys[0])}: {_nested(keys[1:], phrase)}")


def _add_to_section(text: str, file: str, name: str, lines: list[str], flow: str, at: int | None = None) -> str:
    """Put an item in a section, which may be missing: as ``lines``, or as ``flow`` between brackets."""
    root, is_list = yaml_tree.parse(text, file), lines[0].startswith("- ")
    section = next((node for key, node in root.pairs() if key.text.lower() == name), None)
    bracketed = f"[{flow}]" if is_list else f"{{{flow}}}"
    if section is None and root.flow:
        return _append(text, root, f"{name}: {bracketed}")
    if section is None:
        return _lines_after(text, root.end - 1, " " * root.column, [f"{name}:", *(f"  {line}" for line in lines)])
    if section.blank and root.flow:
        return f"{text[: section.start]} {bracketed}{text[section.end :]}"
    if section.blank:
        return _lines_after(text, section.end - 1, " " * (root.column + 2), lines)
    if section.flow and at is not None:
        return f"{text[: section.items[at].start]}{flow}, {text[section.items[at].start :]}"
    if section.flow:
        return _append(text, section, flow)
    dashes = [_dash_line(text, item) for item in section.items] if is_list else []
    indent = _indent(text, section.items[0]) if not dashes else " " * (text.index("-", dashes[0]) - dashes[0])
    if at is None:
        return _lines_after(text, section.end - 1, indent, lines)
    above = text[: dashes[at]].splitlines(keepends=True)
    while above[-1].startswith(f"{indent}#"):
        above.pop()
    return _lines_after(text, len("".join(above)) - 1, indent, lines)


def _dash_line(text: str, item: Node) -> int:
    """Where the line of a list item's dash starts. The item itself may start on a later one."""
    start = text.rfind("\n", 0, item.start) + 1
    while start and not text[start : item.start].lstrip(" ").startswith("-"):
        start = text.rfind("\n", 0, start - 1) + 1
    return start


def _lines_after(text: str, at: int, indent: str, lines: list[str]) -> str:
    """Put some lines below the one that holds a character."""
    end = (text + "\n").index("\n", at)
    return text[:end] + "".join(f"\n{indent}{line}" for line in lines) + text[end:]


def _append(text: str, node: Node, item: str) -> str:
    if node.flow:
        at = node.items[-1].end if node.items else node.end - 1
        return f"{text[:at]}{', ' if node.items else ''}{item}{text[at:]}"
    return _lines_after(text, node.end - 1, _indent(text, node.items[0]), [item])


def _indent(text: str, node: Node) -> str:
    """That of the line on which a node starts."""
    before = text[text.rfind("\n", 0, node.start) + 1 : node.start]
    return " " * (len(before) - len(before.lstrip(" ")))
