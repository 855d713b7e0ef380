"""How often the words of each confidence are right."""

from __future__ import annotations

import numpy as np

from cnviz.explain.alignment import align
from cnviz.scoring.evaluation import Evaluation
from cnviz.text import fold, is_spoken


def reliability(evaluation: Evaluation, method: str) -> list[tuple[float, float, int]]:
    """For each tenth of confidence that has words: their mean confidence, the share that is right, and their number."""
    confidence, right = [], []
    for record, evidence in zip(evaluation.records, evaluation.results(method).evidence, strict=True):
        if record.said is not None:
            words = [word for word in evidence.consensus if is_spoken(word.word, evaluation.rules.markers)]
            said, _ = record.scoring.closest([fold(word.word) for word in words])
            for i, j in align(said, [word.word for word in words]):
                if j is not None:
                    confidence.append(words[j].posterior)
                    right.append(i is not None and said[i] == fold(words[j].word))
    tenth = np.minimum(np.array(confidence) * 10, 9).astype(np.int64)
    sums = np.bincount(tenth, confidence), np.bincount(tenth, right), np.bincount(tenth)
    return [
        (float(total / words), float(hits / words), int(words))
        for total, hits, words in zip(*sums, strict=True)
        if words
    ]
