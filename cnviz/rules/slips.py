"""Phrases that load, but hardly say what their writer meant: pasted syntax, split figures and lists of numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise

from cnviz.rules import yaml_tree
from cnviz.rules.built_ins.figures import in_figures
from cnviz.rules.model import Rules
from cnviz.rules.yaml_tree import Node
from cnviz.text import fold, quote

Slip = tuple[int, str, str]
"""A line, a kind and a message."""

_PASTED = {
    r"<(?!unk>)[^<>\s]+>": "to use a part or a concept, put its name in braces",
    r"\*": "there is no wildcard or repetition; write ... where empty words may lie",
    r"(?<![\d.-])-?\d+\.\.-?\d+(?![^{}]*\})|\{-?\d+\.\.[^{}]*\}": "write a range as in {number 1..100}",
    r"\{[^{}:=]+:[^{}=]+\}": "braces hold one name, and the concept names the slot",
    r"\{[^{}]*=[^{}]*\}": "phrases have no tags; list the phrase under its value",
    r"/\d*\.?\d+/(?!\d)": "phrases have no weights",
    r";": "phrases need no semicolon; for words in any order, write each order",
}
_SIGN = re.compile(r"[<*{/;]|\.\.")
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?!\d)")
_CHECKED = 20
"""Of a list's values."""


def find(rules: Rules) -> Iterator[Slip]:
    """The text is searched, so that a phrase which did not load is explained too."""
    root = yaml_tree.parse(rules.text, rules.file) if rules else None
    for key, section in root.pairs() if root and root.kind == "map" else ():
        if key.text.lower() in ("concepts", "parts"):
            for node in _lists(section):
                yield from _pasted(node, rules)
                yield from _split_figures(node, rules.text)
    yield from _lists_of_numbers(rules)


def _lists(node: Node) -> Iterator[Node]:
    if node.kind == "map":
        for _, child in node.pairs():
            yield from _lists(child)
    else:
        yield node


def _pasted(node: Node, rules: Rules) -> Iterator[Slip]:
    for phrase in (one for one in node.listed() if _SIGN.search(one.text)):
        for pattern, advice in _PASTED.items():
            if (found := re.search(pattern, phrase.text)) and fold(found[0]) not in rules.markers:
                yield phrase.line, "pasted-syntax", f"{quote(found[0])} is the syntax of hassil or JSGF: {advice}"


def _split_figures(node: Node, text: str) -> Iterator[Slip]:
    items = node.items or [node]
    touching = ((a, text[a.start : b.end]) for a, b in pairwise(items) if b.start == a.end + 1 and not b.quoted)
    lines = set()
    for item, written in chain(((one, one.text) for one in items if len(one.listed()) > 1), touching):
        if not item.quoted and item.line not in lines and (found := _THOUSANDS.search(written)):
            lines.add(item.line)
            cause = f"the comma in {found[0]} parts two phrases; if it is one number, put quotes round its phrase"
            yield item.line, "split-number", cause


def _lists_of_numbers(rules: Rules) -> Iterator[Slip]:
    """Where the values are numbers, and the phrases say just those numbers."""
    for name, phrases in groupby(rules.every_phrase, lambda phrase: phrase.concept):
        own = list(phrases)
        values = list(dict.fromkeys(phrase.gives for phrase in own))
        if len(values) < 2 or not all(value.isdecimal() and len(value) < 16 for value in values):
            continue
        wordings = (one for one in own if one.value in values[:_CHECKED])
        said = {
            one.value for one in wordings if one.value in in_figures(re.findall(r"[\w-]+", one.text), rules.language)
        }
        if said.issuperset(values[:_CHECKED]):
            braces = f"{{number {min(map(int, values))}..{max(map(int, values))}}}"
            advice = "" if rules.language else ", once the file has a line such as “language: en”"
            cause = (
                f"{name} lists numbers one by one; a phrase with {braces} reads them all, in words or figures{advice}"
            )
            yield rules.concepts.get(name, own[0].line), "number-list", cause
