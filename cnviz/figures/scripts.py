"""ES modules as one script, for a component or a page that must ask no server for anything."""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path

from cnviz.locations import FIGURE_SCRIPTS

_IMPORT = re.compile(r'from "(\.[\w./]+)"')


@cache
def text(path: Path) -> str:
    return path.read_text("utf-8")


@cache
def linked(entry: Path) -> str:
    """A module with the entry's default export. It holds no ``<``, so it can stand inside a script element.

    Modules are told apart by their file names alone.
    """
    sources: dict[str, str] = {}

    def add(path: Path) -> None:
        source = text(path)
        for imported in _IMPORT.findall(source):
            add(path.parent / imported)
        sources[path.name] = source

    add(entry)
    listed = json.dumps(list(sources.items())).replace("<", r"\u003c")
    return f"{text(FIGURE_SCRIPTS / 'link.js')}\nexport default (await link({listed})).default;\n"
