"""What a user should know about a lattice before trusting its network."""

from __future__ import annotations

import numpy as np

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
    if not len(lattice):
        return [EMPTY]
    assumed, single = lattice.assumed, len(lattice.best_path) == len(lattice)
    lone = {"confidences": ONE_HYPOTHESIS, "unscored": NO_CONFIDENCES}.get(assumed.posteriors, SINGLE_PATH)
    unscored = not (single or lattice.finished or lattice.score.any())
    found = {
        NUMBERS: assumed.word_numbers,
        ASSUMED_ENCODING: assumed.encoding_assumed,
        NO_TIMES: not lattice.timed,
        GUESSED_TIMES: assumed.times_guessed,
        NOT_ALIGNED: not assumed.word_aligned,
        NO_SCORES: unscored,
        NO_LM: assumed.posteriors == "acoustic" and not unscored,
        OWN_POSTERIORS: assumed.posteriors == "p=",
        ESTIMATED_TIMES: assumed.times == "segments",
        f"{lone} {assumed.advice}".strip(): single and not (lattice.finished and lattice.confidence is not None),
        SATURATED: not single and _saturated(lattice),
    }
    return [notice for notice, applies in found.items() if applies]


def _saturated(lattice: Lattice) -> bool:
    """Whether the best path takes nearly all the mass at the points where paths part, by an implausible margin."""
    if not lattice.assumed.scales or lattice.assumed.one_score:
        return False
    path = lattice.best_path
    forks = path[np.bincount(lattice.source)[lattice.source[path]] > 1]
    rivals = np.delete(lattice.posterior, path)
    return bool((lattice.posterior[forks] >= 0.99).mean() >= 0.6 and np.median(rivals) < 1e-9)
