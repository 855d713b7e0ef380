"""Edits of phrases, concepts, rules and tests. They change the file's text, so comments, order and layout survive."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from cnviz.errors import CnvizError, InputError
from cnviz.rules import lint, yaml_tree
from cnviz.rules.loader import parse_rules
from cnviz.rules.lookup import home, phrases_of, spelling, values
from cnviz.rules.model import PROMPT, Phrase, Rules
from cnviz.rules.phrases import parse_phrase
from cnviz.rules.testing import pinned, prompt_heading
from cnviz.rules.yaml_edits import add_to_section, append, indent_of, insert, scalar, whole_line
from cnviz.text import listing, quote


def add_phrase(text: str, phrase: str, concept: str, value: str | None = None, file: str = "rules.yaml") -> str:
    """The file with one more phrase, at its ``home``. A concept or value that it lacks is added after the last one."""
    phrase = " ".join(phrase.split())
    rules = parse_rules(text, file)
    named = spelling(concept, [*rules.concepts, *rules.parts])
    value = value and spelling(value, values(rules, named))
    if (found := named if value is None and "{" in phrase else home(rules, named, value)) is None:
        raise CnvizError(f"{named} takes its value from what stands in braces, so its phrases need braces too.")
    before, concept = rules.every_phrase, found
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
    edited = insert(text, root, [section, concept, *([] if value is None else [value])], scalar(phrase))
    try:
        after = parse_rules(edited, file).every_phrase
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
    edited = add_to_section(text, file, section, lines, ", ".join(flows))
    try:
        parse_rules(edited, file)
    except InputError as error:
        raise CnvizError(f"Cannot add {listing(listed)}: {error.cause}") from None
    return edited


def add_rule(text: str, when: str, then: str, before: int | None = None, file: str = "rules.yaml") -> str:
    """The file with a new rule: above the rule numbered ``before`` and its comment, or else after the last one."""
    old = [(rule.when, rule.then) for rule in parse_rules(text, file).interpretations]
    at = len(old) if before is None else before - 1
    lines = [f"- when: {whole_line(when)}", f"  then: {whole_line(then)}"]
    flow = f"{{when: {scalar(when)}, then: {scalar(then)}}}"
    edited = add_to_section(text, file, "interpretations", lines, flow, at if at < len(old) else None)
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
        start, end, rest = item.start, item.end, f"\n{indent_of(text, item)}- ".join(others)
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
    value = scalar(wanted) if flow else wanted and whole_line(wanted)
    entry = f"{scalar(sentence)}: {value}".rstrip()
    if rules.prompt and not groups:
        heading = f"{PROMPT}={rules.prompt}"
        heading = heading if re.fullmatch(r"[\w=-]+", heading) else scalar(heading)
        indent = indent_of(text, section.items[0]) if section and section.items else " " * (root.column + 2)
        entry = f"{heading}: {{{entry}}}" if flow else f"{heading}:\n{indent}  {entry}"
    if section is None and flow:
        edited = append(text, root, f"tests: {{{entry}}}")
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
        edited = append(text, section, entry)
    with suppress(InputError):
        if (test := pinned(parse_rules(edited, file).after(prompt), sentence)) and test.wanted == (wanted or None):
            return edited
    raise CnvizError(f"Cannot pin {quote(sentence)} to {quote(wanted or 'rejected')}; write it under tests: as text.")


def is_removable(rules: Rules, phrase: Phrase) -> bool:
    """A name in braces cannot do without its last phrase."""
    return phrase.concept not in rules.matcher.named or len(phrases_of(rules, phrase.concept)) > 1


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
