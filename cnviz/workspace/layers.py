"""A collection's files as one corpus: its own, with each later change laid over them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cnviz.corpus.files import Corpus, sort_files
from cnviz.errors import InputError
from cnviz.read_options import ReadOptions, Symbols
from cnviz.readers.sources import Source, find, single
from cnviz.readers.symbols import read_symbols
from cnviz.readers.utterance import utterances
from cnviz.references.columns import Chosen
from cnviz.workspace.clips import ClipLattices
from cnviz.workspace.store import Change

LISTINGS = 64
"""Collections whose listings stay in memory."""


class Layers(NamedTuple):
    """Where a collection's files lie. Visitors who have added nothing to the same files share one listing."""

    paths: tuple[str, ...]
    rules: str | None
    words: str | None
    upload: Path | None
    changes: tuple[Change, ...]
    lattices: ClipLattices | None
    columns: Chosen


@lru_cache(maxsize=LISTINGS)
def _own(layers: Layers, stamp: int, encoding: str | None) -> tuple[Corpus, tuple[InputError, ...]]:
    """What lies under the changes, so that a new label does not list it all again."""
    paths, rules, _, upload, _, _, columns = layers
    faults: list[InputError] = []
    found = find(paths, _shared_folder(paths)) if paths else find([upload] if upload else [], upload)
    corpus = _sort(found, faults, encoding, columns, own_rules=not rules)
    if rules:
        corpus = replace(corpus, rule_file=(rule_file := Source(Path(rules).name, rules)))
        with suppress(InputError):  # reading it will say what is wrong
            corpus = replace(corpus, rule_file=as_it_is(rule_file).in_encoding(encoding))
    return corpus, tuple(faults)


def combined(
    layers: Layers, stamps: tuple[int, ...], encoding: str | None
) -> tuple[Corpus, Symbols | None, tuple[InputError, ...]]:
    _, _, own_words, _, changes, lattices, columns = layers
    corpus, own_faults = _own(layers._replace(changes=(), lattices=None), stamps[0], encoding)
    faults = list(own_faults)
    table = Source(Path(own_words).name, own_words) if own_words else None
    for change in changes:
        part = _sort(find([change.files], change.files), faults, encoding, columns)
        if not change.whole:
            faults += [InputError(file.path, None, "it is damaged; upload it again") for file in passed_over(part)]
        if not part.references.file:
            references = corpus.references
        else:
            replaces = change.whole and part.references.rows
            references = part.references if replaces else corpus.references.updated(part.references)
        corpus = replace(
            corpus, sources=corpus.sources + part.sources, references=references, audio=corpus.audio | part.audio
        )
        table = next(iter(part.symbol_tables), table)
    if lattices:
        results = (lattices.result(name, clip) for name, clip in corpus.audio.items())
        corpus = replace(corpus, sources=[*corpus.sources, *filter(None, results)])
    words = None
    try:
        words = read_symbols(as_it_is(table).in_encoding(encoding)) if table else None
    except InputError as error:
        faults.append(error)
    return corpus, words, tuple(faults)


def _shared_folder(paths: Sequence[str]) -> Path | None:
    """Where the files' names start from. Paths on different drives have no such folder."""
    try:
        return Path(os.path.commonpath([Path(path).parent for path in paths]))
    except ValueError:
        return None


def _sort(
    found: list[Source | InputError],
    faults: list[InputError],
    encoding: str | None,
    columns: Chosen,
    own_rules: bool = True,
) -> Corpus:
    """A file that cannot be used costs only itself, and goes into ``faults``."""
    try:
        return sort_files(found, own_rules=own_rules, encoding=encoding, chosen=columns, can_ask=True)
    except InputError as error:
        others = [one for one in found if not (isinstance(one, Source) and one.name == error.file)]
        if len(others) == len(found):
            raise
        faults.append(error)
        return _sort(others, faults, encoding, columns, own_rules)


def passed_over(corpus: Corpus) -> list[Source]:
    """The files that are nothing that cnviz knows."""
    files = [source for source in corpus.sources if isinstance(source, Source) and not source.should_be_lattice]
    return [file for file in files if next(utterances(file, ReadOptions()), None) is None]


def as_it_is(file: Source) -> Source:
    return file if file.member else replace(single(file.path), name=file.name)
