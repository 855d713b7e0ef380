"""How often the words of each confidence are right."""

from __future__ import annotations

import numpy as np

from cnviz.explain.alignment import mismatched
from cnviz.language import tokens
from cnviz.scoring.evaluation import Evaluation
from cnviz.text import is_spoken


def reliability(evaluation: Evaluation, method: str) -> list[tuple[float, float, int]]:
    """For each tenth of confidence that has words: their mean confidence, the share that is right, and their number."""
    confidence: list[float] = []
    right: list[bool] = []
    evidence = evaluation.results(method).decided.evidence
    for n, record in enumerate(evaluation.records):
        if record.said is not None:
            words = [word for word in evidence.words(n) if is_spoken(word.word, evaluation.rules.markers)]
            heard = [tokens(word.word, evaluation.rules.language) for word in words]
            said, _ = record.scoring.closest([token for word in heard for token in word])
            _, wrong = mismatched([(token,) for token in said], heard)
            confidence += [word.posterior for word in words]
            right += [at not in wrong for at in range(len(words))]
    tenth = np.minimum(np.array(confidence) * 10, 9).astype(np.int64)
    sums = np.bincount(tenth, confidence), np.bincount(tenth, right), np.bincount(tenth)
    return [
        (float(total / words), float(hits / words), int(words))
        for total, hits, words in zip(*sums, strict=True)
        if words
    ]
