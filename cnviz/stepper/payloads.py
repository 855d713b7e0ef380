"""What the stepper draws under the lattice, for each kind of construction."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from cnviz.compiled import Ints
from cnviz.decision import Sentence, decide
from cnviz.network.clustering import FLOOR, Merges
from cnviz.network.construction import Construction
from cnviz.network.mbr import Iterations
from cnviz.pipeline import Analysis
from cnviz.quantities import finite
from cnviz.stepper.board import BoardData, network_data, pack, trace_data
from cnviz.stepper.stages import PRUNING, Instruction, progress

LANES = 6
_FLOORS = (0.0, 1e-6, 1e-4, 1e-3, 0.01, 0.1)
_FEW_ARCS = 300
"""Up to this many, stepping skips no arc unless asked."""

_MERGING = [
    Instruction("First clusters", "Arcs of one word and one span start together.", [0]),
    Instruction("Same word", "Merge those that overlap, most alike first.", [1]),
    Instruction("Rivals", "Merge those in no order, most alike first.", [2]),
    Instruction("Epsilon", "ε, the chance of no word, is whatever the words leave over.", [3]),
    Instruction("Pruning", PRUNING, [4]),
]


def floor(analysis: Analysis, wanted: float | None = None) -> float:
    """The posterior below which stepping skips: the nearest on offer to that wanted."""
    if wanted is None:
        return 1e-3 if len(analysis.lattice) > _FEW_ARCS else 0.0
    return min(_FLOORS, key=lambda offered: abs(offered - wanted))


def construction_data(analysis: Analysis, drawn: Ints) -> BoardData:
    """For an analysis with no ``moments.obstacle``. ``drawn`` are the arcs that the board shows."""
    assert analysis.construction
    return _BY_KIND[analysis.construction.kind](analysis, analysis.construction, drawn)


def payload(analysis: Analysis, arcs: BoardData, construction: BoardData, step: int | None, **more: Any) -> bytes:
    """With no ``step``, it opens at the end of the first stage."""
    header: dict[str, Any] = {
        "pruneRatio": finite(analysis.settings.prune_ratio),
        "step": construction.header["stages"][0]["end"] if step is None else step,
        "hint": construction.header.get("hint", "Click a word to see it placed."),
    }
    favour, threshold = analysis.settings.favour, analysis.settings.threshold
    later = {"favour": favour != 1 and f"{favour:g}×", "threshold": threshold and f"{threshold:g}"}
    if acting := {name: value for name, value in later.items() if value}:
        settings = " with ".join(f"{name} {value}" for name, value in acting.items()).capitalize()
        header["hint"] += f" {settings} acts after the last stage."
        header["kept"] = {
            "settings": settings,
            "before": " and ".join(f"the {name}" for name in acting),
            "words": [word.word for word in analysis.kept],
            "meaning": analysis.interpretation,
        }
    return pack(arcs, construction, **header, **more)


def _header(analysis: Analysis, construction: Construction, lines: list[Instruction]) -> dict[str, Any]:
    return {
        "record": construction.kind,
        "hasRules": bool(analysis.rules),
        "stages": [{"name": name, "end": end} for name, end in construction.stage_ends.items()],
        "lines": [line._asdict() for line in lines],
    }


def _interpreted(analysis: Analysis, words: list[str]) -> dict[str, Any]:
    meaning = decide(Sentence(words, analysis.rules), analysis.first_pass, analysis.settings).interpretation
    return {"words": words, "meaning": meaning}


def _merges_data(analysis: Analysis, merges: Merges, drawn: Ints) -> BoardData:
    lattice, steps = analysis.lattice, merges.steps
    classes = network_data(lattice, analysis.built, drawn, None).columns
    header = _header(analysis, merges, _MERGING) | {
        "clusterFloor": FLOOR,
        "leftOut": int((lattice.carries_word & (merges.arc_cluster < 0)).sum()),
        "consensus": _interpreted(analysis, [word.word for word in analysis.built.consensus]),
        "hint": "Click an arc or a cluster to see it merged.",
    }
    columns = {
        "clusterWord": merges.word,
        "clusterSameWord": lattice.same_word[merges.word],
        "clusterStart": merges.start,
        "clusterEnd": merges.end,
        "clusterMass": merges.posterior,
        "clusterMergedAt": merges.first_merges(),
        "drawnCluster": merges.arc_cluster[drawn],
        "classOpenedAt": merges.class_openings(analysis.built),
        "mergeKept": np.array([merge.kept for merge in steps], np.int64),
        "mergeAbsorbed": np.array([merge.absorbed for merge in steps], np.int64),
        "mergeOverlap": np.array([merge.overlap for merge in steps], np.float64),
        "mergeSimilarity": np.array([merge.similarity for merge in steps], np.float64),
        "mergePosteriors": np.array([merge.posteriors for merge in steps], np.float64).ravel(),
    }
    return BoardData(header, classes | columns)


def _iterations_data(analysis: Analysis, record: Iterations, drawn: Ints) -> BoardData:
    """Each iteration has a network of its own, whose columns are named ``number.name``."""
    every = list(range(1, len(record.steps) + 1))
    lines = [
        Instruction("Best path", "Its words are the first hypothesis.", [0]),
        Instruction("Iteration", "Align every path with the hypothesis.", every),
        Instruction("", "If another word or ε wins a class, take it and go again.", every, "change"),
        Instruction("", "If nothing changes, stop.", every, "stop"),
        Instruction("Pruning", PRUNING, [len(every) + 1]),
    ]
    columns: dict[str, np.ndarray] = {}
    for number, step in enumerate(record.steps):
        own = network_data(analysis.lattice, step.network, drawn, None).columns
        columns |= {f"{number}.{name}": values for name, values in own.items()}
        columns |= {f"{number}.held": step.held, f"{number}.chosen": step.chosen}
    iterations = [{**_interpreted(analysis, step.words), "errors": step.expected_errors} for step in record.steps]
    return BoardData(_header(analysis, record, lines) | {"iterations": iterations, "hint": ""}, columns)


_BY_KIND: dict[str, Callable[[Analysis, Any, Ints], BoardData]] = {
    "passes": lambda analysis, trace, drawn: trace_data(analysis, trace, progress(analysis, trace), drawn),
    "merges": _merges_data,
    "iterations": _iterations_data,
}
