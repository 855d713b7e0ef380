"""YAML as a tree of text that remembers where each node stands. No scalar is typed, and no tag is run."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import yaml

from cnviz import limits
from cnviz.errors import InputError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = f"nested deeper than the limit of {limits.RULE_DEPTH}"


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
    size: int = 1
    """Characters and nodes below, with aliases written out."""

    def pairs(self) -> list[tuple[Node, Node]]:
        return list(zip(self.items[::2], self.items[1::2], strict=True))

    @property
    def blank(self) -> bool:
        return self.kind == "text" and not self.text.strip()


@lru_cache(maxsize=1)  # an edit works on the tree that was just loaded
def parse(text: str, file: str) -> Node:
    """The document's root. Raises ``InputError``."""
    try:
        return _build(yaml.parse(text, Loader=_LOADER), file)
    except yaml.MarkedYAMLError as error:
        unclosed = error.context and ("flow" in error.context or "quoted" in error.context or "key" in error.context)
        mark = error.context_mark if unclosed else error.problem_mark
        line = mark.line + 1 if mark else 1
        cause = f"not valid YAML: {error.problem}" + (f" {error.context}" if error.context else "")
        if "nesting depth" in cause:  # the parser's own limit, which it can meet first when it looks ahead
            raise InputError(file, line, _TOO_DEEP) from None
        written = "".join(text.split("\n")[line - 1 : line])
        if "\t" in written:
            cause += ". Indent with spaces, not tabs"
        elif "[" in written or "{" in written:
            cause += '. Close each bracket, and put quotes round a phrase that has one, as in ["renvoi [d\'appel]"]'
        raise InputError(file, line, cause) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(max(0, error.character))))) + 1
        raise InputError(file, line, "not a text file: it holds a control character") from None


def _build(events: Any, file: str) -> Node:
    root = Node("list", 1, 0, 0, 0)
    path, anchors = [root], {}
    open_anchors: list[str | None] = []
    for event in events:
        mark = event.start_mark
        place = mark.line + 1, mark.column, mark.index, event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            node = anchors[event.anchor] = Node("text", *place, event.value, size=1 + len(event.value))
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
            node = Node(named.kind, *place, named.text, named.items, named.flow, named.size)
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
        raise InputError(file, 1, "the file is empty; a rule file starts with concepts:")
    return documents[0]
