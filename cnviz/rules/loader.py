"""Read a rule file, noting every fault with its line."""

from __future__ import annotations

import copyreg
import difflib
import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from os import PathLike
from typing import TypeVar

from cnviz import language, limits
from cnviz.errors import InputError
from cnviz.rules import braces, syntax, yaml_tree
from cnviz.rules.model import PROMPT, Phrase, Rule, Rules, SentenceTest
from cnviz.rules.phrases import parse_phrase
from cnviz.rules.templates import placeholders
from cnviz.rules.testing import prompt_heading
from cnviz.rules.wording import placeholders_said
from cnviz.rules.yaml_tree import Node
from cnviz.text import check_encoding, decode, fold, quote

_Parsed = TypeVar("_Parsed")
_YES_OR_NO = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SECTIONS = "language", "adjacent", "parts", "concepts", "interpretations", "reject", "tests"
_LEVELS = {"always": math.inf, "never": 0.0}
_WHICH = ("first", "last", "all")
_SUGGESTIONS = 50
"""Faults that get a "did you mean", which is slow."""


def load_rules(path: str | PathLike[str], encoding: str | None = None) -> Rules:
    """Read a rule file. Raises ``InputError`` for its first fault."""
    return parse_rules(read_rule_text(path, encoding), str(path))


def read_rule_text(path: str | PathLike[str], encoding: str | None = None) -> str:
    check_encoding(encoding)
    try:
        with open(path, "rb") as stream:
            return rule_text(stream.read(limits.RULE_BYTES + 1), str(path), encoding)
    except OSError as error:
        raise InputError(str(path), None, error.strerror or str(error)) from None


def rule_text(data: bytes, file: str, encoding: str | None = None) -> str:
    _check_size(len(data), file)
    return decode(data, file, encoding)


def _check_size(size: int, file: str) -> None:
    if size > limits.RULE_BYTES:
        raise InputError(file, None, f"over the limit of {limits.RULE_BYTES >> 20} MB for a rule file")


@lru_cache(maxsize=16)
def parse_rules(text: str, file: str = "rules.yaml") -> Rules:
    """Rules from the text of a rule file. Raises ``InputError`` for its first fault."""
    rules, faults = parse_leniently(text, file)
    if faults:
        raise faults[0]
    return rules


def _unpickled(text: str, file: str, prompt: str | None) -> Rules:
    return parse_rules(text, file).after(prompt)


# Rules travel to another process as their text, which that process then parses once.
copyreg.pickle(Rules, lambda rules: (_unpickled, (rules.text, rules.file, rules.prompt)) if rules else (Rules, ()))


def parse_leniently(text: str, file: str) -> tuple[Rules, list[InputError]]:
    """The rules that could be read, and every fault in order of line."""
    loader = _Loader(file)
    try:
        _check_size(len(text), file)
        rules = loader.load(yaml_tree.parse(text, file), text)
    except InputError as error:
        return Rules(file), [error]
    return rules, sorted(loader.faults, key=lambda fault: fault.line or 0)


def _level(text: str) -> float:
    if text.lower() in _LEVELS:
        return _LEVELS[text.lower()]
    if found := re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", text):
        level = float(found[1].replace(",", ".")) / (100 if found[2] else 1)
        if level <= 1:
            return level
    raise ValueError("write always, never, or a probability such as 0.95")


class _Loader:
    def __init__(self, file: str) -> None:
        self.file = file
        self.faults: list[InputError] = []
        self.concepts: dict[str, int] = {}
        self.phrases: list[Phrase] = []
        self.values: dict[str, list[str]] = {}
        self.picks: dict[str, syntax.Pick] = {}
        self.language = ""
        self.borrowed: dict[str, list[str] | None] = {}

    def load(self, root: Node, text: str) -> Rules:
        sections = self.fields(root, "a rule file", _SECTIONS)
        self.read_language(sections.get("language"))
        part_lines, parts = self.read_named(sections["parts"], "part") if "parts" in sections else ({}, {})
        if "concepts" in sections:
            self.read_concepts(sections["concepts"], part_lines, parts)
        elif not self.faults:
            self.fault(root, "a rule file needs a concepts: section")
        listed = self.items(sections.get("interpretations"), "interpretations: takes a list of “- when: … then: …”")
        rules = [rule for number, node in enumerate(listed, 1) if (rule := self.read_rule(number, node))]
        markers, without_concept = self.read_reject(sections.get("reject"))
        tests = list(self.read_tests(sections["tests"])) if "tests" in sections else []
        return Rules(
            self.file,
            text,
            self.concepts,
            self.phrases,
            rules,
            markers,
            without_concept,
            picks=self.picks,
            tests=tests,
            language=self.language,
            adjacent=self.read_switch("adjacent", sections.get("adjacent")),
            parts=parts,
            borrowed=self.borrowed,
        )

    def read_language(self, node: Node | None) -> None:
        if node and (code := language.code(node.text)):
            self.language = code
        elif node and not node.blank:
            self.fault(node, f"language: takes a code such as en, fr or en-GB, not {quote(node.text)}")

    def read_concepts(self, section: Node, part_lines: dict[str, int], parts: dict[str, list[Phrase]]) -> None:
        self.concepts, own = self.read_named(section, "concept")
        for name in part_lines.keys() & own.keys():
            self.faults.append(
                InputError(self.file, part_lines[name], f"{name} is both a part and a concept; rename one")
            )
        named = own | parts
        for phrase, cause in list(braces.faults(named, self.language, self.suggest)):
            self.faults.append(InputError(self.file, phrase.line, cause))
            named[phrase.concept][:] = [other for other in named[phrase.concept] if other is not phrase]
        self.phrases = [phrase for some in own.values() for phrase in some]
        self.borrowed = {name: values for name, values in braces.borrowed(named).items() if name in own}
        for name, values in self.borrowed.items():
            self.values[name] += values or []

    def read_named(self, section: Node, what: str) -> tuple[dict[str, int], dict[str, list[Phrase]]]:
        """The line and the phrases of each concept, or of each part."""
        lines: dict[str, int] = {}
        found: dict[str, list[Phrase]] = {}
        parser = partial(parse_phrase, language=self.language)
        for key, body in self.pairs(section, f"{what}s: takes one “Name: [phrases]” a line"):
            name = key.text.strip()
            if not re.fullmatch(syntax.CONCEPT_NAME, name) or name.lower() in syntax.KEYWORDS:
                self.fault(key, f"{quote(name)} cannot name a {what}: use one word, without brackets, not and, or, not")
            lines.setdefault(name, key.line)
            own = found.setdefault(name, [])
            valued = (
                [(value.text.strip(), phrases) for value, phrases in self.pairs(body, "")]
                if body.kind == "map"
                else None
            )
            self.values[name] = [value for value, _ in valued or ()]
            for value, phrases in [(None, body)] if valued is None else valued:
                for node in phrases.listed():
                    if pattern := self.parse(node, "phrase", parser):
                        own.append(Phrase(name, value, node.text, node.line, pattern))
        return lines, found

    def read_rule(self, number: int, node: Node) -> Rule | None:
        before = len(self.faults)
        keys = self.fields(node, "an interpretation rule", ("when", "then", "say", "confirm"))
        for name in ("when", "then"):
            if len(self.faults) == before and (name not in keys or keys[name].blank):
                self.fault(node, f"this rule has no {name}: line")
        if len(self.faults) > before:
            return None
        when, then = keys["when"], keys["then"]
        condition = self.parse(when, "condition", syntax.parse_condition)
        template = self.parse(then, "interpretation", syntax.parse_interpretation)
        if condition is None or template is None:
            return None
        say = keys.get("say", when)
        said = self.parse(say, "wording", placeholders_said) if "say" in keys else set()
        spelt = {name: self.read_tested(when, name) for name in sorted(condition.names())}
        if any(name != spelling for name, spelling in spelt.items()):
            condition = condition.renamed(spelt.__getitem__)
        for place, names in (then, set(placeholders(template))), (say, said or ()):
            for name in sorted(names):
                self.read_placeholder(place, name)
        wording = say.text.strip() if "say" in keys else ""
        level = self.parse(keys["confirm"], "level", _level) if "confirm" in keys else None
        return Rule(number, node.line, when.text.strip(), then.text.strip(), condition, template, wording, level)

    def read_tested(self, node: Node, name: str) -> str:
        """A condition's ``Concept`` or ``Concept=value``, as the concept itself spells the value."""
        concept, _, value = name.partition("=")
        if value and concept.lower() == PROMPT and {concept, PROMPT}.isdisjoint(self.concepts):
            return f"{PROMPT}={fold(value)}"
        if not self.is_known(node, concept) or not value or value in self.values[concept]:
            return name
        known = self.values[concept]
        if same := [other for other in known if fold(other) == fold(value)]:
            return f"{concept}={same[0]}"
        if self.borrowed.get(concept, []) is None:
            return name
        if known:
            advice = self.suggest(value, known) or f"; it has {quote(', '.join(known), 120)}"
            self.fault(node, f"{concept} has no value {quote(value)}{advice}")
        else:
            self.fault(node, f"{concept} has no values, so {quote(name)} cannot hold; write {concept} alone")
        return name

    def read_placeholder(self, node: Node, name: str) -> None:
        """A concept's own name comes first, as it may hold a colon."""
        concept, colon, which = (part.strip() for part in name.rpartition(":"))
        if name in self.concepts or not colon or (concept not in self.concepts and which.lower() not in _WHICH):
            self.is_known(node, name)
        elif which.lower() not in _WHICH:
            self.fault(node, f"{quote(name)} is not known: after the colon comes first, last or all")
        elif self.is_known(node, concept):
            self.picks[name] = syntax.Pick(concept, which.lower())

    def is_known(self, node: Node, concept: str) -> bool:
        if concept not in self.concepts:
            self.fault(node, f"unknown concept {quote(concept)}{self.suggest(concept, self.concepts)}")
        return concept in self.concepts

    def read_tests(self, section: Node, prompt: str | None = None) -> Iterator[SentenceTest]:
        for key, wanted in self.pairs(section, "tests: takes one “sentence: Interpretation” a line, with no dash"):
            if prompt is None and wanted.kind == "map" and (named := prompt_heading(key.text)):
                yield from self.read_tests(wanted, named)
                continue
            sentence = self.parse(key, "sentence", str)
            interpretation = self.parse(wanted, "interpretation", syntax.parse_interpretation)
            if sentence is not None and interpretation is not None:
                yield SentenceTest(" ".join(sentence.split()), wanted.text.strip() or None, key.line, prompt)

    def read_reject(self, section: Node | None) -> tuple[frozenset[str], bool]:
        keys = {} if section is None else self.fields(section, "reject:", ("markers", "without_concept"))
        markers = frozenset(fold(node.text) for node in keys["markers"].listed()) if "markers" in keys else None
        return markers or frozenset(), self.read_switch("without_concept", keys.get("without_concept"))

    def read_switch(self, name: str, switch: Node | None) -> bool:
        if switch and not switch.blank and switch.text.lower() not in _YES_OR_NO:
            self.fault(switch, f"{name}: is true or false, not {quote(switch.text)}")
        return bool(switch and _YES_OR_NO.get(switch.text.lower()))

    def parse(self, node: Node, what: str, parser: Callable[[str], _Parsed]) -> _Parsed | None:
        if node.kind != "text":
            self.fault(node, f"put quotes round this {what}: YAML takes its brackets or its colon for structure")
            return None
        try:
            return parser(node.text.strip())
        except ValueError as error:
            self.fault(node, f"cannot read the {what} {quote(node.text)}: {error}")
            return None

    def items(self, node: Node | None, shape: str) -> list[Node]:
        if node and node.kind != "list" and not node.blank:
            self.fault(node, shape)
        return node.items if node and node.kind == "list" else []

    def pairs(self, node: Node, shape: str, spelling: Callable[[str], str] = str.strip) -> Iterator[tuple[Node, Node]]:
        if node.kind != "map":
            if not node.blank:
                self.fault(node, yaml_tree.slip(node.text) or shape)
            return
        lines: dict[str, int] = {}
        for key, value in node.pairs():
            if (name := spelling(key.text)) in lines:
                self.fault(key, f"duplicate {quote(key.text)}: it is already on line {lines[name]}; make the two one")
            lines.setdefault(name, key.line)
            yield key, value

    def fields(self, node: Node, what: str, names: tuple[str, ...]) -> dict[str, Node]:
        found: dict[str, Node] = {}
        shape = f"{what} has the keys {', '.join(name + ':' for name in names)}"
        for key, value in self.pairs(node, shape, str.lower):
            if key.text.lower() in names:
                found.setdefault(key.text.lower(), value)
            else:
                advice = self.suggest(key.text, names) or f"; check its indent, as {shape}"
                self.fault(key, f"unknown key {quote(key.text)}{advice}")
        return found

    def suggest(self, name: str, known: Iterable[str]) -> str:
        if len(self.faults) > _SUGGESTIONS:
            return ""
        spellings = {fold(other): other for other in known}
        close = difflib.get_close_matches(fold(name), spellings, 1)
        return f"; did you mean {spellings[close[0]]}?" if close else ""

    def fault(self, node: Node, cause: str) -> None:
        self.faults.append(InputError(self.file, node.line, cause))
