"""What the scores of an SLF link mean, dialect by dialect."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from cnviz.compiled import Floats, Ints
from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Assumptions
from cnviz.read_options import ReadOptions
from cnviz.readers import kaldi, sphinx
from cnviz.readers.fields import Fields, Rows
from cnviz.readers.slf_header import Header

COLUMNS = (
    *(("I",), ("J",), ("t", "time"), ("W", "WORD"), ("S", "START"), ("E", "END")),
    *(("a", "acoustic"), ("l", "language"), ("n", "ngram"), ("r",), ("p",)),
)
NODE, LINK, TIME, WORD, STARTS, ENDS, ACOUSTIC, LANGUAGE, NGRAM, PRONUNCIATION, POSTERIOR = range(len(COLUMNS))

_SRILM_SCORES = {"duscale": "ds", **{f"x{number}scale": f"x{number}" for number in range(1, 10)}}
_LEAST_POSTERIOR = 1e-30
"""What a written p=0 counts as, so that its link is still placed."""
_UNSCALED = 30
"""A typical acoustic score this large has not been scaled."""


@dataclass
class LinkScores:
    """Reads a field of every link as a natural log. A link that lacks it takes its node's, as in SRILM."""

    table: Fields
    header: Header
    links: Rows
    nodes: Rows
    order: Ints
    """That which sorts the nodes' rows."""
    node: Ints
    """Of each link: the one that it takes scores from."""

    def logs(self, column: int, what: str) -> Floats:
        base = self.header.number("base", math.e, 0)
        values = self.table.numbers(column, self.links, what, default=float(base == 0))
        if self.table.has(column, self.nodes).any():
            on_nodes = self.table.numbers(column, self.nodes, what, default=float(base == 0))
            values = np.where(self.table.has(column, self.links), values, on_nodes[self.order][self.node])
        return values if base in (1, math.e) else np.log(values) if base == 0 else values * math.log(base)


def scores(fields: LinkScores) -> tuple[Assumptions, Floats, Floats]:
    """The scales, and each link's acoustic and language score as natural logs."""
    table, header = fields.table, fields.header
    acoustic = fields.logs(ACOUSTIC, "the acoustic score a=")
    has_language = table.has(LANGUAGE, fields.links).any()
    # SRILM gives n= a scale of its own. HTK's old files have it in place of l=, and its newer ones as a part of l=.
    own_ngram = header.srilm or "ngscale" in header
    stands_in = not has_language and ("ngscale" in header or not own_ngram)
    language = fields.logs(NGRAM, "the LM score n=") if stands_in else fields.logs(LANGUAGE, "the LM score l=")
    scale_name = "ngscale" if stands_in and "ngscale" in header and language.any() else "lmscale"
    lmscale = header.number(scale_name, 1.0, 0)
    divisor = lmscale or 1.0

    others = _srilm_scores(fields)
    if own_ngram and not stands_in and table.has(NGRAM, fields.links).any() and (scale := header.number("ngscale", 1)):
        others.append(scale * fields.logs(NGRAM, "the LM score n="))
    kind = "scores" if language.any() or any(other.any() for other in others) else "acoustic"
    if table.has(PRONUNCIATION).any() and (scale := header.number("prscale", 1.0)):
        others.append(scale * fields.logs(PRONUNCIATION, "the score r="))
    if others:
        language = (language if lmscale else 0.0) + np.sum(others, axis=0) / divisor
    if kind == "acoustic" and not (acoustic.any() or others or table.has(POSTERIOR, fields.links).any()):
        _refuse_node_posteriors(table, fields.nodes)

    acoustic_scale = header.number("acscale", 1.0, 0) / divisor
    if scale_name not in header and "acscale" not in header:
        if header.sphinx and kind == "acoustic":
            acoustic_scale = sphinx.ACOUSTIC_SCALE
        elif _from_kaldi(header, acoustic):
            acoustic_scale = kaldi.ACOUSTIC_SCALE
    lm_scale = float(lmscale > 0 or bool(others))
    return Assumptions("slf", "links", kind, acoustic_scale, lm_scale, _penalty(header), divisor), acoustic, language


def _srilm_scores(fields: LinkScores) -> list[Floats]:
    """The duration and extra scores, scaled. Each counts only if the header gives it a scale."""
    header = fields.header
    used = [(name, scale) for key, name in _SRILM_SCORES.items() if key in header and (scale := header.number(key, 0))]
    if not used:
        return []
    table = Fields(header.excerpt, tuple((name,) for name, _ in used), escapes=header.escapes)
    fields = replace(fields, table=table)
    return [scale * fields.logs(column, f"the score {name}=") for column, (name, scale) in enumerate(used)]


def _refuse_node_posteriors(table: Fields, nodes: Rows) -> None:
    if (given := table.has(POSTERIOR, nodes)).any():
        raise table.fault(table.row(nodes, given), "the only scores are p= on nodes; cnviz needs them on the links")


def _penalty(header: Header) -> float:
    """As a natural log. HTK writes it so whatever the base, SRILM in the file's base, and Sphinx-3 as a probability."""
    penalty, base = header.number("wdpenalty", 0.0), header.number("base", math.e, 0)
    if header.sphinx3 or (header.srilm and base == 0):
        return math.log(penalty) if penalty > 0 else penalty
    return penalty * math.log(base) if header.srilm and base != 1 else penalty


def _from_kaldi(header: Header, acoustic: Floats) -> bool:
    """convert_slf.pl leaves a= unscaled and writes no lmscale, and SRILM passes that on."""
    if header.srilm:
        return bool(acoustic.any() and np.median(np.abs(acoustic[acoustic != 0])) > _UNSCALED)
    return header.kaldi


def prefer_own_posteriors(graph: Graph, table: Fields, links: Rows, firsts: Ints, options: ReadOptions) -> None:
    """With no LM scores, p= is the only trace of the language model. Use it, unless it is junk or a scale is set."""
    if graph.assumed.posteriors != "acoustic" or not table.has(POSTERIOR, links).any():
        return
    has_acoustic = graph.acoustic.any()
    if has_acoustic and options.acoustic_scale is not None:
        return
    given = table.numbers(POSTERIOR, links, "the posterior p=")
    if (given <= 0).all() and given.any():
        given = np.exp(given)
    if (wrong := (given < 0) | (given == np.inf)).any():
        raise table.fault(table.row(links, wrong), "p= is neither a probability nor, like the others, its log")
    junk = abs(given[np.isin(graph.source, firsts)].sum() - 1) > 0.1 or (given == 1).all()
    if has_acoustic and junk:
        return
    given = np.maximum(given, _LEAST_POSTERIOR)
    graph.score = np.log(given / np.bincount(graph.source, given)[graph.source])
    graph.assumed = replace(graph.assumed, posteriors="p=", acoustic_scale=1.0, word_penalty=0.0, header_scale=1.0)
