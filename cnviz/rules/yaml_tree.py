"""YAML as a tree of text that remembers where each node stands. No scalar is typed, and no tag is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

import yaml

from cnviz import limits
from cnviz.errors import InputError
from cnviz.text import quote

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = f"nested deeper than the limit of {limits.RULE_DEPTH}"
_BRACKETS = 'close each bracket, and put quotes round a phrase that has one, as in ["renvoi [d\'appel]", transfert]'


@dataclass(slots=True)
class Node:
    kind: Literal["text", "list", "map"]
    line: int
    column: int
    start: int
    end: int
    """Character offsets. A block list or map ends where its last item does."""
    text: str = ""
    items: list[Node] = field(default_factory=list)
    """For a map: key, value, key, value…"""
    flow: bool = False
    quoted: bool = False
    size: int = 1
    """Characters and nodes below, with aliases written out."""

    def pairs(self) -> list[tuple[Node, Node]]:
        return list(zip(self.items[::2], self.items[1::2], strict=True))

    def listed(self) -> list[Node]:
        """The items of a list. A comma outside quotes and brackets parts two items, even with no ``[ ]`` round them."""
        found = []
        for item in self.items if self.kind == "list" else [self]:
            if item.kind == "text" and not item.quoted and "," in item.text:
                found += [replace(item, text=part.strip()) for part in _parted(item.text)]
            else:
                found.append(item)
        return [item for item in found if not item.blank]

    @property
    def blank(self) -> bool:
        return self.kind == "text" and not self.text.strip()


@lru_cache(maxsize=1)  # an edit works on the tree that was just loaded
def parse(text: str, file: str) -> Node:
    """The document's root. Raises ``InputError``."""
    try:
        return _build(yaml.parse(text, Loader=_LOADER), file)
    except yaml.MarkedYAMLError as error:
        raise InputError(file, *_explain(error, text.split("\n"))) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(max(0, error.character))))) + 1
        raise InputError(file, line, "not a text file: it holds a control character") from None


def _parted(text: str) -> Iterator[str]:
    depth = start = 0
    for sign in re.finditer(r"[()\[\],]", text):
        depth += (sign[0] in "([") - (sign[0] in ")]")
        if sign[0] == "," and depth == 0:
            yield text[start : sign.start()]
            start = sign.end()
    yield text[start:]


def slip(line: str) -> str | None:
    """What is wrong with a line that was meant as ``Name: …``, if it is a common slip of the keyboard."""
    if re.match(r" *(- *)?\t", line):
        return "this line is indented with a tab; use spaces"
    if re.match(r" *(- *)?[^\S \t]", line):
        return "this line is indented with a no-break space; use ordinary spaces"
    if found := re.match(r" *(?:- +)?(\w[\w'-]*)\s*:([^ ])", line):
        if found[2].isspace():
            kind = "tab" if found[2] == "\t" else "no-break space"
            return f"there is a {kind} after “{found[1]}:”; type an ordinary space there"
        return f"put a space after the colon of “{found[1]}:”"
    if found := re.match(r" *-(\w+):", line):
        return f"put a space between the dash and “{found[1]}:”"
    if found := re.match(r" *(?:- +)?(when|then)\s+[^:]*$", line) or re.match(r" *(\w[\w'-]*)\s*(\[[^:]*)?$", line):
        return f"put a colon after “{found[1]}”"
    return None


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    """The line to put right, and how. The parser often stops on a later one, and speaks of tokens and mappings."""
    problem, context = error.problem or "", error.context or ""
    stop = error.problem_mark
    stopped = min(stop.line if stop else 0, len(lines) - 1)
    began = min(error.context_mark.line, stopped) if error.context_mark else stopped
    if "nesting depth" in problem + context:  # the parser's own limit, which it can meet first when it looks ahead
        return stopped + 1, _TOO_DEEP
    if "escape" in problem:
        return stopped + 1, "a backslash cannot stand between double quotes; use single quotes"
    if "quoted" in context:
        return began + 1, "a quotation mark is opened here and never closed"
    if "flow" in context:
        return began + 1, _BRACKETS
    suspects = [began] if "simple key" in context else [stopped]
    if "mapping values" in problem or "block" in context:  # a line with no colon runs on into the next
        above = (n for n in range(stopped - 1, -1, -1) if lines[n].strip() and not lines[n].lstrip().startswith("#"))
        suspects += islice(above, 1)
    for suspect in suspects:
        if advice := slip(lines[suspect]):
            return suspect + 1, advice
    if "simple key" in context:
        return began + 1, "this line needs a name and a colon, as in “Name: [phrase, phrase]”"
    before = lines[stopped][: stop.column if stop else 0]
    if (not before.strip() and "token" not in context) or ("mapping values" in problem and ":" not in before):
        return stopped + 1, "this line does not line up with those above; give it the indent of others of its kind"
    if "[" in before or "]" in lines[stopped]:
        return stopped + 1, _BRACKETS
    return stopped + 1, f"{quote(lines[stopped][len(before) :], 20)} cannot stand here; put quotes round the whole text"


def _build(events: Any, file: str) -> Node:
    root = Node("list", 1, 0, 0, 0)
    path, anchors = [root], {}
    open_anchors: list[str | None] = []
    for event in events:
        mark = event.start_mark
        place = mark.line + 1, mark.column, mark.index, event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            node = anchors[event.anchor] = Node("text", *place, event.value, size=1 + len(event.value))
            node.quoted = bool(event.style)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(path) > limits.RULE_DEPTH:
                raise InputError(file, place[0], _TOO_DEEP)
            kind: Literal["list", "map"] = "map" if isinstance(event, yaml.MappingStartEvent) else "list"
            path.append(Node(kind, *place, flow=bool(event.flow_style)))
            open_anchors.append(event.anchor)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            node = anchors[open_anchors.pop()] = path.pop()
            node.end = place[3] if node.flow else max(item.end for item in node.items)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise InputError(file, place[0], f"*{event.anchor} is no YAML anchor; put quotes round it")
            named = anchors[event.anchor]
            node = replace(named, line=place[0], column=place[1], start=place[2], end=place[3])
        else:
            continue
        path[-1].items.append(node)
        path[-1].size += node.size
        if path[-1].size > limits.RULE_BYTES:
            raise InputError(file, place[0], f"its aliases unfold past the limit of {limits.RULE_BYTES >> 20} MB")
    documents = [node for node in root.items if not node.blank]
    if len(documents) > 1:
        raise InputError(file, documents[1].line, "a second YAML document starts here; a rule file has one")
    if not documents:
        raise InputError(file, 1, "the file is empty; a rule file starts with concepts: on a line of its own")
    return documents[0]
