"""An n-best list, whatever wrote it, and the one way from it to a lattice."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, groupby
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.compiled import Records
from cnviz.lattice.assemble import assemble
from cnviz.lattice.graph import NULL, Graph
from cnviz.lattice.model import Assumptions, Lattice
from cnviz.lattice.prefix_tree import NULL_LABEL, Merged, merge
from cnviz.lattice.rivals import HYPOTHESIS, LIST, SEGMENT, WORD, Lists, survey
from cnviz.lattice.timing import INSERTED, divided, time_words
from cnviz.ragged import Ragged, coded
from cnviz.read_options import NON_WORDS, ReadOptions
from cnviz.text import bare, fold

_MARKERS = frozenset(NON_WORDS)
_OWN_SCORES = ("log scores", "costs")


def check_words(number: int) -> None:
    """Raises ``ValueError`` for more than one utterance may hold."""
    if number > limits.LIST_WORDS:
        raise ValueError(f"it is over the limit of {limits.LIST_WORDS:,} words in one utterance's hypotheses")


def parted(text: str) -> list[str]:
    """What stands between its spaces. Raises as ``check_words`` does."""
    words = text.split(None, limits.LIST_WORDS)
    check_words(len(words))
    return words


class ListWord(NamedTuple):
    text: str
    start: float | None = None
    end: float | None = None
    """Seconds from the start of the recording."""
    confidence: float | None = None


class Hypothesis(NamedTuple):
    words: Sequence[ListWord]
    score: float | None = None
    """A natural log probability, up to a constant. Unless all in its segment have one, each weighs 1 over its rank."""

    @classmethod
    def of(cls, text: str, score: float | None = None) -> Hypothesis:
        return cls(list(map(ListWord, parted(text))), score)


class Segment(NamedTuple):
    """Rival hypotheses for one stretch of speech, best first. Its times serve words that have none."""

    hypotheses: Sequence[Hypothesis]
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class NBest:
    """One utterance: consecutive segments, each independent of the others."""

    segments: Sequence[Segment]
    scores: str = "log scores"
    """What the scores were made from: a key of ``POSTERIORS``."""
    advice: str = ""
    """How to get alternatives from this recogniser; shown if there are none."""


def to_lattice(nbest: NBest, id: str, file: str = "", options: ReadOptions | None = None) -> Lattice:
    """A lattice whose paths are exactly the hypotheses, with their probabilities."""
    return assemble(to_graph(nbest), options or ReadOptions(), id, file)


def to_graph(nbest: NBest, format: str = "nbest") -> Graph:
    return to_graphs([nbest], format)[0]


def to_graphs(nbests: Sequence[NBest], format: str = "nbest") -> list[Graph]:
    """A batch for each run of lists that are alike. The best path of each is its segments' first hypotheses."""
    lists, sentences, labels = _as_records(nbests)
    survey(*lists)
    time_words(lists, sentences)
    merged = merge(lists)
    kinds = [
        (facts[2:], last > 0, nbest.scores, nbest.advice)
        for facts, last, nbest in zip(lists.lists.tolist(), merged.last.tolist(), nbests, strict=True)
    ]
    runs = Ragged.of([len(list(run)) for _, run in groupby(kinds)])
    return [_graph(merged.run(run), labels, lists.lists[run.start], nbests[run.start], format) for run in runs]


def _graph(merged: Merged, labels: list[str], facts: np.void, nbest: NBest, format: str) -> Graph:
    """Of lists that share these facts."""
    rows = merged.rows
    times = "none" if facts["untimed"] or not len(rows) else "segments" if facts["by_segments"] else "words"
    if facts["has_rivals"]:
        assumed = Assumptions(format, times, nbest.scores if facts["scored"] else "ranks")
    else:
        assumed = Assumptions(format, times, "confidences" if facts["rated"] else "unscored", advice=nbest.advice)
    if not len(rows):
        return Graph.empty(assumed, len(merged.last))
    used, nodes = np.bincount(rows["label"]).nonzero()[0], merged.nodes
    return Graph(
        assumed,
        node_names=np.arange(nodes.total) - nodes.spread(nodes.starts),
        first=np.zeros(len(nodes), np.int64),
        last=merged.last,
        source=rows["source"].copy(),
        target=rows["target"].copy(),
        label=used.searchsorted(rows["label"]),
        labels=[labels[number] for number in used.tolist()],
        acoustic=rows["score"].copy(),
        language=np.zeros(len(rows)),
        time=merged.time,
        confidence=rows["confidence"].copy() if facts["doubted"] else None,
        answer=rows["answer"].copy() if facts["close"] else None,
        batch=(merged.arcs, nodes),
    )


def tidied(words: Sequence[ListWord]) -> list[ListWord]:
    """Without the punctuation around and between them. An item that holds several words is split."""
    found = []
    for word in words:
        if word.text.isalnum() and word.text.isascii():
            found.append(word)
            continue
        texts = [kept for text in word.text.split() if (kept := text if text in _MARKERS else bare(text))]
        if texts == [word.text]:
            found.append(word)
        elif word.start is None or word.end is None or len(texts) < 2:
            found += [word._replace(text=text) for text in texts]
        else:
            spans = divided(texts, word.start, word.end)
            found += [ListWord(text, *span, word.confidence) for text, span in zip(texts, spans, strict=True)]
    return found


def _as_records(nbests: Sequence[NBest]) -> tuple[Lists, list[tuple[str, ...]], list[str]]:
    """With the folded words of each hypothesis, and the labels that the words' numbers stand for."""
    segments = [segment for nbest in nbests for segment in nbest.segments]
    hypotheses = [hypothesis for segment in segments for hypothesis in segment.hypotheses]
    words, spoken, folded, labels = _numbered([hypothesis.words for hypothesis in hypotheses])
    sentences, rivals = (
        list(map(folded.__getitem__, spoken)),
        Ragged.holding(segment.hypotheses for segment in segments),
    )
    first_of, keys = dict[object, int]().setdefault, zip(rivals.owner.tolist(), sentences, strict=True)
    lists = Lists(
        words,
        _records(HYPOTHESIS, spoken, score=[one.score for one in hypotheses], same=list(map(first_of, keys, count()))),
        _records(SEGMENT, rivals, start=[one.start for one in segments], end=[one.end for one in segments]),
        _records(
            LIST,
            Ragged.holding(one.segments for one in nbests),
            own_scores=[one.scores in _OWN_SCORES for one in nbests],
        ),
    )
    return lists, sentences, labels


def _numbered(sentences: list[Sequence[ListWord]]) -> tuple[Records, Ragged, tuple[str, ...], list[str]]:
    """Their tidied words end to end, whose they are, their folded spellings, and the labels. Each is tidied once."""
    distinct, written = coded(chain.from_iterable(sentences))
    tidy = [tidied([word]) for word in distinct]
    labels, folds, rows, spellings = {NULL: NULL_LABEL}, dict[str, int](), [], []
    for text, start, end, confidence in chain.from_iterable(tidy):
        spellings.append(folded := fold(text))
        label, same = labels.setdefault(text, len(labels)), folds.setdefault(folded, len(folds))
        rows.append((label, same, len(folded), INSERTED, math.nan if end is None else start, end, confidence))
    found, row = Ragged.holding(tidy).taken(written)
    words, spoken = np.array(rows, WORD).take(row), Ragged.holding(sentences).then(found.offset)
    return words, spoken, tuple(np.array(spellings, object)[row].tolist()), list(labels)


def _records(kind: np.dtype[np.void], parts: Ragged, **columns: Sequence[object]) -> Records:
    """Each with the range of its parts. None becomes NaN."""
    records = np.zeros(len(parts), kind)
    for name, column in (columns | {"first": parts.starts, "after": parts.offset[1:]}).items():
        records[name] = column
    return records
