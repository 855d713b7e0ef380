"""Word lattices, their confusion networks and what they mean. docs/reference/api.md is the guide."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cnviz.errors import CnvizError, InputError
    from cnviz.listening import listen
    from cnviz.live import load_service
    from cnviz.pipeline import analyse
    from cnviz.read_options import ReadOptions
    from cnviz.readers.batch import read_lattice, read_lattices
    from cnviz.readers.symbols import load_words
    from cnviz.rules.loader import load_rules, parse_rules
    from cnviz.scoring.choosing import choose
    from cnviz.scoring.collect import evaluate
    from cnviz.scoring.comparison import compare
    from cnviz.settings import Costs, Settings
    from cnviz.suggest.drafting.from_files import draft
    from cnviz.writing import export

__all__ = [
    "CnvizError",
    "Costs",
    "InputError",
    "ReadOptions",
    "Settings",
    "analyse",
    "choose",
    "compare",
    "draft",
    "evaluate",
    "export",
    "listen",
    "load_rules",
    "load_service",
    "load_words",
    "parse_rules",
    "read_lattice",
    "read_lattices",
]

# Imported on first use, so that commands which need no Numba start without it.
_HOMES = {
    "scoring.choosing": ["choose"],
    "scoring.comparison": ["compare"],
    "scoring.collect": ["evaluate"],
    "errors": ["CnvizError", "InputError"],
    "readers.batch": ["read_lattice", "read_lattices"],
    "readers.symbols": ["load_words"],
    "suggest.drafting.from_files": ["draft"],
    "writing": ["export"],
    "listening": ["listen"],
    "live": ["load_service"],
    "pipeline": ["analyse"],
    "rules.loader": ["load_rules", "parse_rules"],
    "read_options": ["ReadOptions"],
    "settings": ["Costs", "Settings"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"cnviz.{module}"), name)
    raise AttributeError(f"module 'cnviz' has no attribute {name!r}")
