"""Run one job on every lattice of many files. A bad lattice is reported in its turn and the rest go on."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

from cnviz import parallel
from cnviz.errors import InputError
from cnviz.formats.entry import Entry
from cnviz.formats.reading import entries, parse
from cnviz.formats.sources import Source
from cnviz.lattice.model import Lattice
from cnviz.settings import ReadOptions

_Result = TypeVar("_Result")
_SMALL = 1 << 20
"""A file up to this size goes to a worker whole. A larger one is shared out by utterance."""


class Failure(NamedTuple):
    id: str
    """The utterance, or the file's name without its endings if the fault hides that."""
    error: InputError


_Parcel = Source | Entry | Failure


def each_lattice(
    job: Callable[[Lattice, Entry], _Result],
    sources: Iterable[Source | InputError],
    options: ReadOptions,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[_Result | Failure, None, None]:
    parcels = _parcels(sources, options, share_out=scheduler is not None)
    with closing(parallel.stream(partial(_run, job, options), parcels, jobs, scheduler)) as results:
        for batch in results:
            yield from batch


def listed(source: Source | InputError, options: ReadOptions) -> Iterator[Entry | Failure]:
    if isinstance(source, InputError):
        yield Failure(Source(source.file, source.file).stem, source)
        return
    for entry in entries(source, options):
        yield Failure(source.stem, entry) if isinstance(entry, InputError) else entry


def _parcels(sources: Iterable[Source | InputError], options: ReadOptions, share_out: bool) -> Iterator[_Parcel]:
    for source in sources:
        if isinstance(source, Source) and source.size <= _SMALL and not share_out:
            yield source
        else:
            yield from listed(source, options)


def _run(job: Callable[[Lattice, Entry], _Result], options: ReadOptions, parcel: _Parcel) -> list[_Result | Failure]:
    results: list[_Result | Failure] = []
    for entry in listed(parcel, options) if isinstance(parcel, Source) else [parcel]:
        try:
            results.append(entry if isinstance(entry, Failure) else job(parse(entry, options), entry))
        except InputError as error:
            results.append(Failure(entry.id, error))
    return results
