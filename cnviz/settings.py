"""What a user can set: how files are read, and how networks are built and used."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from cnviz.errors import CnvizError

METHODS = ("pivot", "multilevel", "multilevel-no-empty")
INPUT_FORMATS = {
    "slf": "HTK SLF",
    "kaldi": "Kaldi binary archive",
    "kaldi-text": "Kaldi text archive",
    "sphinx": "Sphinx lattice",
    "openfst": "OpenFst text",
    "plf": "Moses PLF",
    "pfsg": "SRILM PFSG",
    "mesh": "SRILM mesh",
    "sau": "Kaldi sausages",
    "sau-binary": "Kaldi binary sausages",
    "hlconf": "HLConf network",
}
NETWORK_FORMATS = ("mesh", "sau", "sau-binary", "hlconf")
OUTPUT_FORMATS = {  # each one's title and file ending
    "text": ("Plain text", ".txt"),
    "json": ("JSON", ".json"),
    "mesh": ("SRILM mesh", ".mesh"),
    "sau": ("Kaldi sausages", ".sau"),
    "ctm": ("CTM", ".ctm"),
    "textgrid": ("Praat TextGrid", ".TextGrid"),
    "csv": ("CSV", ".csv"),
    "dot": ("Graphviz DOT", ".dot"),
}

RATIOS = (1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 50.0, 100.0, 300.0, 1000.0, math.inf)
"""The pruning ratios that sliders offer and corpus runs sweep. Infinity prunes nothing."""

THRESHOLDS = tuple(step / 100 for step in range(101))
"""The thresholds that sliders offer and operating curves sweep."""

TOLERANCE = 1e-9
"""Posteriors or times this close are equal, so that rounding never decides a tie."""

NULL_WORDS = ("!NULL", "<eps>", "NULL", "eps", "*DELETE*", "!null", "*EPS*")
NON_WORDS = (
    *NULL_WORDS,
    *("<s>", "</s>", "!SENT_START", "!SENT_END", "!ENTER", "!EXIT"),
    *("<sil>", "<SIL>", "!SIL", "!sil", "SIL", "sil", "sp", "<noise>", "<NOISE>", "<SPOKEN_NOISE>", "#0"),
    *("[...]", "++...++"),
)
"""Labels that enter no class. Case counts, and three dots inside a label stand for any text."""


@dataclass(frozen=True, eq=False)
class Symbols:
    """A Kaldi ``words.txt``."""

    file: str
    words: dict[int, str] = field(repr=False)
    numbers: dict[str, int] = field(repr=False)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a lattice. ``None`` takes the file's own value, or the default for its format."""

    words: Symbols | None = None
    keep_ids: bool = False
    """Show word numbers as they are when there is no symbol table."""
    acoustic_scale: float | None = None
    lm_scale: float | None = None
    word_penalty: float | None = None
    """A natural log added for each word. It replaces an SLF ``wdpenalty`` and, like it, is divided by ``lmscale``."""
    frame_shift: float = 0.01
    node_times: str | None = None
    """Whether an SLF node's time is the ``"start"`` or the ``"end"`` of its word."""
    non_words: tuple[str, ...] = NON_WORDS
    format: str | None = None

    def __post_init__(self) -> None:
        _check("acoustic scale", self.acoustic_scale, 0, 1000)
        _check("LM scale", self.lm_scale, 0, 1000)
        _check("word penalty", self.word_penalty, -1e6, 1e6)
        _check("frame shift", self.frame_shift, 1e-4, 1)
        if self.node_times not in (None, "start", "end"):
            raise CnvizError(f"node times are 'start' or 'end', not {self.node_times!r}")
        if self.format not in (None, *INPUT_FORMATS):
            raise CnvizError(f"unknown format {self.format!r}; choose from {', '.join(INPUT_FORMATS)}")


@dataclass(frozen=True)
class Settings:
    """How to build a network and get from it to an interpretation."""

    method: str = "multilevel"
    prune_ratio: float = 10.0
    """``math.inf`` prunes nothing."""
    threshold: float = 0.0
    first_pass: bool = True

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise CnvizError(f"unknown method {self.method!r}; choose from {', '.join(METHODS)}")
        _check("pruning ratio", self.prune_ratio, 1, math.inf)
        _check("threshold", self.threshold, 0, 1)


def finite(value: float) -> float | None:
    """For JSON, which has no infinity."""
    return value if math.isfinite(value) else None


def _check(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        bounds = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise CnvizError(f"the {name} must be {bounds}, not {value:g}")
