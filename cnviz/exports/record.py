"""What every export shares: the record of how it was made, and words and ids fit for its fields."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cnviz.lattice.model import LatticeArrays
from cnviz.pipeline import Analysis
from cnviz.quantities import finite
from cnviz.read_options import NON_WORDS, Symbols, in_text
from cnviz.settings import Settings


def assumptions(lattice: LatticeArrays) -> dict[str, Any]:
    assumed = lattice.assumed
    default = in_text(NON_WORDS) if assumed.from_text else NON_WORDS
    return {
        "format": assumed.format,
        "times": assumed.times,
        "posteriors": assumed.posteriors,
        "acoustic_scale": round(assumed.acoustic_scale, 9),
        "lm_scale": assumed.lm_scale,
        "word_penalty": round(assumed.word_penalty, 6),
        "frame_shift": assumed.frame_shift,
        "non_words": "default" if assumed.non_words == default else list(assumed.non_words),
        **({"from_text": True} if assumed.from_text else {}),
    }


def record(lattice: LatticeArrays, settings: Settings) -> dict[str, Any]:
    return {
        "method": None if lattice.finished else settings.method,
        "prune_ratio": finite(settings.prune_ratio),
        "threshold": settings.threshold,
        "favour": settings.favour,
        "confirm_below": settings.confirm_below,
        "reject_below": settings.reject_below,
        **({"tuned": True} if settings.tuning else {}),
        **assumptions(lattice),
    }


def one_line(facts: Mapping[str, Any]) -> str:
    shown = {name: ",".join(value) if isinstance(value, list) else value for name, value in facts.items()}
    return "cnviz " + " ".join(f"{name}={as_field(str(value))}" for name, value in shown.items() if value is not None)


def comment(analysis: Analysis) -> str:
    return one_line(record(analysis.lattice, analysis.settings))


def as_field(text: str) -> str:
    """For formats whose fields end at a space."""
    return "_".join(text.split()) or "_"


def unmistakable(word: str, lattice: LatticeArrays) -> str:
    """For formats with no comments. A service's word "sil" is written "Sil", which no toolkit takes for silence."""
    return word.capitalize() if lattice.assumed.from_text and word in NON_WORDS else as_field(word)


def word_numbers(lattice: LatticeArrays, words: Symbols | None) -> Mapping[str, int] | None:
    """The lattice's words as numbers: from the table given, or the one it was read with, or as they stand."""
    if lattice.assumed.word_numbers:
        return {label: int(label) for label in lattice.vocabulary if label.isdigit()}
    table = words or lattice.assumed.words
    return table.numbers if table else None
