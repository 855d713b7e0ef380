"""What a user should know about a lattice before trusting its network."""

from __future__ import annotations

import numpy as np

from cnviz.compiled import Flags
from cnviz.lattice.batch import Lattices
from cnviz.lattice.model import Lattice

EMPTY = "The lattice has no arcs: the recogniser heard nothing."
NO_TIMES = "The file has no times. The scale runs from 0 at the first word to 1 at the last, not in seconds."
NOT_ALIGNED = (
    "The lattice does not look word-aligned, so word times are approximate and classes may be too. "
    "Kaldi's lattice-align-words fixes that."
)
NO_LM = "The file has no language-model scores, so the posteriors rest on the sound alone."
NO_SCORES = "No arc has a score, so every path is as likely as any other."
OWN_POSTERIORS = "The file has no language-model scores, so the decoder's own posteriors (p=) are used."
SINGLE_PATH = "The lattice has a single path, so every confidence is 1."
ONE_HYPOTHESIS = "There is one hypothesis, so no word has a rival. The confidences are the recogniser's own."
NO_CONFIDENCES = "The recogniser gave no measure of doubt: one hypothesis, and no confidence. Each word counts as 1."
ESTIMATED_TIMES = "Some words have no times of their own; they share their segment's time by their length."
SATURATED = (
    "The posteriors are saturated: the best path takes almost all the weight, so confidences say little. "
    "The acoustic scale may be too high; about 0.1 is usual."
)
GUESSED_TIMES = "The file does not say whether node times start or end their words; the choice is a guess."
ASSUMED_ENCODING = (
    "The text is not UTF-8, so it was read as Windows-1252 (Western European). If letters look wrong, "
    "give its encoding: --encoding in commands, or in the app under How it was read."
)
NUMBERS = "The words are numbers, because no words.txt was given."


def notices(lattice: Lattice) -> list[str]:
    """Plain sentences, none for a healthy lattice."""
    return notices_of_each(Lattices.of(lattice))[0]


def notices_of_each(lattices: Lattices) -> list[list[str]]:
    assumed, arcs = lattices.assumed, lattices.arcs
    single = lattices.best_paths.sizes == arcs.sizes
    lone = {"confidences": ONE_HYPOTHESIS, "unscored": NO_CONFIDENCES}.get(assumed.posteriors, SINGLE_PATH)
    unscored = ~single & (not lattices.finished) & ~arcs.any(lattices.score)
    found: dict[str, bool | Flags] = {
        NUMBERS: assumed.word_numbers,
        ASSUMED_ENCODING: assumed.encoding_assumed,
        NO_TIMES: not lattices.timed,
        GUESSED_TIMES: assumed.times_guessed,
        NOT_ALIGNED: not assumed.word_aligned,
        NO_SCORES: unscored,
        NO_LM: (assumed.posteriors == "acoustic") & ~unscored,
        OWN_POSTERIORS: assumed.posteriors == "p=",
        ESTIMATED_TIMES: assumed.times == "segments",
        f"{lone} {assumed.advice}".strip(): single & (not (lattices.finished and lattices.confidence is not None)),
        SATURATED: ~single & _saturated(lattices),
    }
    each: list[list[str]] = [[] if size else [EMPTY] for size in arcs.sizes.tolist()]
    heard = arcs.sizes > 0
    for notice, applies in found.items():
        for n in (applies & heard).nonzero()[0].tolist():
            each[n].append(notice)
    return each


def _saturated(lattices: Lattices) -> Flags | bool:
    """Whether the best path takes nearly all the mass at the points where paths part, by an implausible margin."""
    if not lattices.assumed.scales or lattices.assumed.one_score:
        return False
    path, best_paths, source = lattices.best_path, lattices.best_paths, lattices.through(lattices.source)
    forks = np.bincount(source)[source[path]] > 1
    mostly_sure = best_paths.count(forks & (lattices.posterior[path] >= 0.99)) * 5 >= best_paths.count(forks) * 3
    negligible = lattices.posterior < 1e-9
    negligible[path] = False
    return mostly_sure & (2 * lattices.arcs.count(negligible) > lattices.arcs.sizes - best_paths.sizes)
