"""Run one job on every utterance of many files, in order."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from cnviz import parallel
from cnviz.errors import InputError
from cnviz.lattice.model import Lattice
from cnviz.read_options import ReadOptions, Symbols
from cnviz.readers.excerpt import Excerpt
from cnviz.readers.formats import FORMATS
from cnviz.readers.sources import Source
from cnviz.readers.symbols import table_for
from cnviz.readers.utterance import Utterance, utterances

_Result = TypeVar("_Result")
_SMALL = 2 << 20
"""A file up to this size goes to a worker whole."""
_SHARE, _FEW = 1 << 18, 32
"""A larger one is shared out in runs of utterances, each of about so many bytes or so many utterances."""


@dataclass
class _Share:
    utterances: list[Utterance]
    remote: bool = False
    words: Symbols | None = None
    """The table beside the file, for a worker that cannot see the file."""

    def __getstate__(self) -> dict[str, object]:
        """A process on this machine reads its bytes from the file, which is quicker than sending them."""
        if self.remote:
            return vars(self)
        light = [
            one.without_data() if isinstance(one.origin, Excerpt) and one.origin.stored else one
            for one in self.utterances
        ]
        return {**vars(self), "utterances": light}


def each_utterance(
    job: Callable[[Utterance, ReadOptions], _Result],
    sources: Iterable[Source | InputError],
    options: ReadOptions,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[_Result, None, None]:
    """The job loads the utterance, with the options that it is given, if it needs the lattice."""
    parcels = _parcels(sources, options, remote=scheduler is not None)
    with closing(parallel.stream(partial(_run, job, options), parcels, jobs, scheduler)) as results:
        for batch in results:
            yield from batch


def each_lattice(
    job: Callable[[Utterance, Lattice], _Result],
    sources: Iterable[Source | InputError],
    options: ReadOptions,
    jobs: int | None,
) -> Generator[_Result | InputError, None, None]:
    """A bad lattice gives its fault in its turn, and the rest go on."""

    def guarded(utterance: Utterance, options: ReadOptions) -> _Result | InputError:
        try:
            return job(utterance, utterance.load(options))
        except InputError as error:
            return error

    return each_utterance(guarded, sources, options, jobs)


def _parcels(sources: Iterable[Source | InputError], options: ReadOptions, remote: bool) -> Iterator[Source | _Share]:
    for source in sources:
        if isinstance(source, Source) and source.size <= _SMALL and not remote:
            yield source
            continue
        batch: list[Utterance] = []
        size = 0
        for utterance in utterances(source, options):
            batch.append(utterance)
            size += len(utterance.origin.data) if isinstance(utterance.origin, Excerpt) else 0
            if len(batch) == _FEW or size > _SHARE:
                yield _share(batch, options, remote)
                batch, size = [], 0
        if batch:
            yield _share(batch, options, remote)


def _share(batch: list[Utterance], options: ReadOptions, remote: bool) -> _Share:
    first = batch[0].origin
    if remote and isinstance(first, Excerpt) and FORMATS[first.format].numbered and not options.words:
        with suppress(InputError):  # the worker says what is wrong with a table that cannot be read
            return _Share(batch, remote, table_for(first.source, options))
    return _Share(batch, remote)


def _run(
    job: Callable[[Utterance, ReadOptions], _Result], options: ReadOptions, parcel: Source | _Share
) -> list[_Result]:
    if isinstance(parcel, Source):
        return [job(utterance, options) for utterance in utterances(parcel, options)]
    options = replace(options, words=parcel.words) if parcel.words else options
    return [job(utterance, options) for utterance in parcel.utterances]
