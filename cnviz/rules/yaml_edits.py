"""Putting items into YAML text, in the layout that it already has."""

from __future__ import annotations

import json
import re

from cnviz.rules import yaml_tree
from cnviz.rules.yaml_tree import Node


def scalar(text: str) -> str:
    return text if re.fullmatch(r"\w[\w' -]*", text) else json.dumps(text, ensure_ascii=False)


def whole_line(text: str) -> str:
    """As ``scalar``, for a value that runs to the end of its line, and so may hold commas and brackets."""
    return text if re.fullmatch(r"\w([\w' (){},=+.-]|:(?=\w))*", text) else scalar(text)


def _nested(keys: list[str], phrase: str) -> str:
    return f"{{{scalar(keys[0])}: {_nested(keys[1:], phrase)}}}" if keys else f"[{phrase}]"


def insert(text: str, node: Node, keys: list[str], phrase: str) -> str:
    if node.blank:
        return f"{text[: node.start].rstrip(' ')} {_nested(keys, phrase)}{text[node.end :]}"
    if not keys:
        if node.kind == "text":
            items = [text[node.start : node.end] if text[node.start] == "'" else scalar(i.text) for i in node.listed()]
            items.append(phrase)
            return f"{text[: node.start]}[{', '.join(items)}]{text[node.end :]}"
        return append(text, node, phrase if node.flow else f"- {phrase}")
    if node.kind != "map":  # an empty list, where values are wanted
        return f"{text[: node.start]}{_nested(keys, phrase)}{text[node.end :]}"
    for key, child in node.pairs():
        if key.text.strip() == keys[0]:
            return insert(text, child, keys[1:], phrase)
    return append(text, node, f"{scalar(keys[0])}: {_nested(keys[1:], phrase)}")


def add_to_section(text: str, file: str, name: str, lines: list[str], flow: str, at: int | None = None) -> str:
    """Put an item in a section, which may be missing: as ``lines``, or as ``flow`` between brackets."""
    root, is_list = yaml_tree.parse(text, file), lines[0].startswith("- ")
    section = next((node for key, node in root.pairs() if key.text.lower() == name), None)
    bracketed = f"[{flow}]" if is_list else f"{{{flow}}}"
    if section is None and root.flow:
        return append(text, root, f"{name}: {bracketed}")
    if section is None:
        return _lines_after(text, root.end - 1, " " * root.column, [f"{name}:", *(f"  {line}" for line in lines)])
    if section.blank and root.flow:
        return f"{text[: section.start]} {bracketed}{text[section.end :]}"
    if section.blank:
        return _lines_after(text, section.end - 1, " " * (root.column + 2), lines)
    if section.flow and at is not None:
        return f"{text[: section.items[at].start]}{flow}, {text[section.items[at].start :]}"
    if section.flow:
        return append(text, section, flow)
    dashes = [_dash_line(text, item) for item in section.items] if is_list else []
    indent = indent_of(text, section.items[0]) if not dashes else " " * (text.index("-", dashes[0]) - dashes[0])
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


def append(text: str, node: Node, item: str) -> str:
    if node.flow:
        at = node.items[-1].end if node.items else node.end - 1
        return f"{text[:at]}{', ' if node.items else ''}{item}{text[at:]}"
    return _lines_after(text, node.end - 1, indent_of(text, node.items[0]), [item])


def indent_of(text: str, node: Node) -> str:
    """That of the line on which a node starts."""
    before = text[text.rfind("\n", 0, node.start) + 1 : node.start]
    return " " * (len(before) - len(before.lstrip(" ")))
