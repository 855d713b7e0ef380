"""Read Kaldi's n-best lists: an archive from lattice-to-nbest, or the words and costs from nbest-to-linear."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cnviz.errors import InputError
from cnviz.lattice.assemble import assemble
from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Assumptions
from cnviz.lattice.nbest import Hypothesis, ListWord, NBest, Segment, to_graph
from cnviz.read_options import NULL_WORDS, ReadOptions
from cnviz.readers import fst_text, kaldi, kaldi_binary
from cnviz.readers.excerpt import Excerpt, Format, to_line_end
from cnviz.readers.sources import Source, single
from cnviz.readers.symbols import spell
from cnviz.text import quote

_KEY = re.compile(r"(.+)-([0-9]{1,9})")
_ARC = re.compile(rb"\n[ \t]*\d+[ \t]+\d+[ \t]")
_WORD = re.compile(rb"(?m)^\S+[ \t].*?[^\d\s]")
_ARCHIVES = {"kaldi": kaldi_binary.FORMAT, "kaldi-text": fst_text.KALDI}
_ADVICE = "For alternatives, run lattice-to-nbest with --n=10, or give cnviz the lattices themselves."


def _kind(data: bytes) -> str:
    if kaldi_binary.FORMAT.recognises(data[:8192]):
        return "kaldi"
    return "kaldi-text" if _ARC.search(data, 0, 1 << 16) else "lines"


def _entries(whole: Excerpt) -> Iterator[Excerpt]:
    """One for each hypothesis, with its key as the id."""
    kind, data, at, line = _kind(whole.data), whole.data, 0, whole.line or 1
    archive = _ARCHIVES.get(kind)
    while at < len(data):
        try:
            end = (archive.cut if archive else to_line_end)(data, at) or len(data)
        except ValueError as error:
            raise whole.fault(str(error), line) from None
        entry = replace(whole, format=kind, data=data[at:end], offset=at, line=None if kind == "kaldi" else line)
        if entry.data.strip():
            key = archive.name(entry) if archive else whole.source.decode(entry.data.split()[0])
            yield replace(entry, id=key or "")
        at, line = end, line + entry.data.count(b"\n")


def _gather(whole: Excerpt, chosen: bool) -> Iterator[Excerpt | InputError]:
    groups: dict[str, list[Excerpt]] = {}
    for entry in _entries(whole):
        if not (key := _KEY.fullmatch(entry.id)):
            raise entry.fault(f"the key {quote(entry.id)} does not end in a rank, such as -1 or -2")
        groups.setdefault(key[1], []).append(entry)
    kind = _kind(whole.data)
    pattern = _ARCHIVES[kind].spelled if kind in _ARCHIVES else _WORD
    spelled = bool(pattern and pattern.search(whole.data))
    for id, entries in groups.items():
        data = b"".join(entry.data for entry in entries)
        yield replace(whole, id=id, line=entries[0].line, spelled=spelled, data=data)


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    entries = sorted(_entries(excerpt), key=lambda entry: int(entry.id.rpartition("-")[2]))
    read = [(_from_archive if entry.format in _ARCHIVES else _from_line)(entry, options) for entry in entries]
    graph = to_graph(NBest([Segment([hypothesis for hypothesis, _ in read])], "costs", _ADVICE), "kaldi-nbest")
    inner = max((assumed for _, assumed in read), key=lambda assumed: assumed.words is not None or assumed.word_numbers)
    kept = ("words", "word_numbers", "frame_shift", "word_aligned")
    graph.assumed = replace(graph.assumed, **{name: getattr(inner, name) for name in kept})
    if graph.assumed.posteriors == "costs":  # the scales are already in the scores
        graph.score, graph.assumed = graph.acoustic, replace(graph.assumed, acoustic_scale=kaldi.ACOUSTIC_SCALE)
    return graph


def _from_archive(entry: Excerpt, options: ReadOptions) -> tuple[Hypothesis, Assumptions]:
    graph = _ARCHIVES[entry.format].parse(entry, options)
    lattice = assemble(graph, replace(options, word_penalty=None), entry.id, entry.source.name, entry.line)
    if len(path := lattice.best_path) < len(lattice):
        raise entry.fault(f"{entry.id} has more than one path, so it is a lattice and no n-best entry")
    spans = zip(lattice.start[path].tolist(), lattice.end[path].tolist(), strict=True)
    words = [
        ListWord(label, *span) if lattice.timed else ListWord(label)
        for label, span in zip(lattice.labels(path), spans, strict=True)
        if label not in NULL_WORDS
    ]
    return Hypothesis(words, float(lattice.score.sum())), lattice.assumed


def _from_line(entry: Excerpt, options: ReadOptions) -> tuple[Hypothesis, Assumptions]:
    try:
        _, *written = (word.text for word in Hypothesis.of(entry.source.decode(entry.data)).words)
    except ValueError as error:
        raise entry.fault(str(error)) from None
    words, table, numbered = spell(written, entry, options)
    scales = {
        "ac_cost": kaldi.ACOUSTIC_SCALE if options.acoustic_scale is None else options.acoustic_scale,
        "lm_cost": 1.0 if options.lm_scale is None else options.lm_scale,
    }
    scores = []
    for name, scale in scales.items():
        if file := _beside(entry.source, name):
            if entry.id not in (costs := _costs(file)):
                raise InputError(file.name, None, f"it has no cost for {quote(entry.id)}")
            scores.append(-scale * costs[entry.id])
    hypothesis = Hypothesis(list(map(ListWord, words)), sum(scores) if scores else None)
    return hypothesis, Assumptions("kaldi-nbest", "none", words=table, word_numbers=numbered)


def _beside(source: Source, name: str) -> Source | None:
    paths = [] if source.member else [Path(source.path).with_name(base) for base in (f"{source.stem}.{name}", name)]
    return next((single(path) for path in paths if path.is_file()), None)


@lru_cache(maxsize=4)
def _costs(file: Source) -> dict[str, float]:
    costs = {}
    for line, text in enumerate(file.decode(file.read()).split("\n"), 1):
        if found := re.fullmatch(r"\s*(\S+)\s+(-?\d+\.?\d*(?:e[-+]?\d\d?)?)\s*", text):
            costs[found[1]] = float(found[2])
        elif text.strip():
            raise InputError(file.name, line, f"expected a key and its cost, not {quote(text)}")
    return costs


FORMAT = Format(lambda head: False, _parse, gather=_gather, numbered=True)
"""Never recognised, since ordinary ids can end in a number too."""
