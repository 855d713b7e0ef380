"""A construction in stages. Position n follows n decisions; epsilon and pruning add one each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cnviz.network.passes import DEFER
from cnviz.network.steps import Step
from cnviz.network.trace import EPSILON, Trace
from cnviz.pipeline import Analysis

LEFT_OVER = "ε, the chance of no word, is whatever the words leave over."
PRUNING = "Drop a class where ε far outweighs the best word."
_WORDS = 300_000
"""Words read in following the interpretation. A recording that needs more is read at the end of each step only."""


class Stage(NamedTuple):
    name: str
    end: int
    placed: int
    deferred: int
    classes: int
    words: int
    consensus: list[str]
    interpretation: str | None


class Progress(NamedTuple):
    stages: list[Stage]
    meanings: list[tuple[int, str | None]]
    """Each position at which the interpretation so far changes, and what it becomes."""


class Instruction(NamedTuple):
    """A line of the algorithm, as the stepper lists it."""

    name: str
    text: str
    stages: list[int]
    """Those in which it can apply. The pivot is stage 0."""
    branch: str = ""
    """For a line under a step: the action that it stands for."""


def algorithm(steps: Sequence[Step]) -> list[Instruction]:
    lines = [Instruction("Pivot", "Each word of the first guess opens a class.", [0])]
    for may_defer, run in groupby(range(1, len(steps) + 1), lambda stage: steps[stage - 1].may_defer):
        stages = list(run)
        lines += [Instruction(steps[stage - 1].name, steps[stage - 1].text, [stage]) for stage in stages]
        if may_defer:
            lines.append(Instruction("", "If no such class lies where it may go, it waits.", stages, "defer"))
        else:
            lines.append(Instruction("", "If that class lies where it may go, it joins.", stages, "join"))
            lines.append(
                Instruction("", "If not, it opens a new class, or joins a sliver (a tiny class).", stages, "split")
            )
    lines.append(Instruction("Epsilon", LEFT_OVER, [len(steps) + 1]))
    lines.append(Instruction("Pruning", PRUNING, [len(steps) + 2]))
    return lines


def progress(analysis: Analysis, trace: Trace) -> Progress:
    """Until the epsilon step, "so far" counts the mass that is not yet placed as epsilon."""
    *placing, epsilon, pruning = trace.stage_ends.items()
    ends = [end for _, end in placing]
    meanings: list[tuple[int, str | None]] = [(0, None)]
    at_ends: dict[int, tuple[list[str], str | None]] = {}
    for position, words in _consensus_so_far(analysis, trace, ends):
        meaning = analysis.decision_on(words).interpretation
        if meaning != meanings[-1][1]:
            meanings.append((position, meaning))
        if position in ends:
            at_ends[position] = words, meaning

    stages = []
    for (name, end), made in zip(placing, trace.by_step, strict=True):
        homes, deferred = trace.network.entry_class[trace.first_decision < end], int((made["action"] == DEFER).sum())
        stages.append(
            Stage(name, end, len(made) - deferred, deferred, len(np.unique(homes)), len(homes), *at_ends[end])
        )
    stages.append(stages[-1]._replace(name=epsilon[0], end=epsilon[1], placed=0, deferred=0))
    kept = trace.network.survives(analysis.settings.prune_ratio)
    left = int(trace.network.depth[kept].sum())
    stages.append(stages[-1]._replace(name=pruning[0], end=pruning[1], classes=int(kept.sum()), words=left))
    return Progress(stages, meanings)


def _consensus_so_far(analysis: Analysis, trace: Trace, ends: list[int]) -> Iterator[tuple[int, list[str]]]:
    """At each change of a class's leader, and at each of the ends."""
    decisions, words = trace.leader_changes
    ranks = trace.classes["rank"][trace.decisions["home"][decisions]]
    changes = dict(zip((decisions + 1).tolist(), zip(ranks.tolist(), words.tolist(), strict=True), strict=True))
    every = len(changes) * len(trace.network.consensus) <= _WORDS
    leaders: dict[int, int] = {}
    for position in sorted({*changes, *ends}):
        if position in changes:
            leaders.update([changes[position]])
        if every or position in ends:
            yield position, [trace.lattice.vocabulary[word] for _, word in sorted(leaders.items()) if word != EPSILON]
