"""Run one job on every lattice of many files. A bad lattice is reported in its turn and the rest go on."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

from cnviz import parallel
from cnviz.errors import InputError
from cnviz.formats.entry import Entry
from cnviz.formats.reading import FORMATS, entries, parse
from cnviz.formats.sources import Source
from cnviz.formats.symbols import table_for
from cnviz.lattice.model import Lattice
from cnviz.settings import ReadOptions, Symbols

_Result = TypeVar("_Result")
_SMALL = 2 << 20
"""A file up to this size goes to a worker whole."""
_SHARE, _FEW = 1 << 18, 32
"""A larger one is shared out in runs of utterances, each of about so many bytes or so many utterances."""


class Failure(NamedTuple):
    id: str
    """The utterance, or the file's name without its endings if the fault hides that."""
    error: InputError


@dataclass
class _Share:
    entries: list[Entry | Failure]
    remote: bool = False
    words: Symbols | None = None
    """The table beside the file, for a worker that cannot see the file."""

    def __getstate__(self) -> dict[str, object]:
        """A process on this machine reads its bytes from the file, which is quicker than sending them."""
        light = [replace(e, data=b"") if isinstance(e, Entry) and e.stored else e for e in self.entries]
        return vars(self) | ({} if self.remote else {"entries": light})


_Parcel = Source | _Share


def each_lattice(
    job: Callable[[Lattice, Entry], _Result],
    sources: Iterable[Source | InputError],
    options: ReadOptions,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[_Result | Failure, None, None]:
    parcels = _parcels(sources, options, remote=scheduler is not None)
    with closing(parallel.stream(partial(_run, job, options), parcels, jobs, scheduler)) as results:
        for batch in results:
            yield from batch


def listed(source: Source | InputError, options: ReadOptions) -> Iterator[Entry | Failure]:
    if isinstance(source, InputError):
        yield Failure(Source(source.file, source.file).stem, source)
        return
    for entry in entries(source, options):
        yield Failure(source.stem, entry) if isinstance(entry, InputError) else entry


def _parcels(sources: Iterable[Source | InputError], options: ReadOptions, remote: bool) -> Iterator[_Parcel]:
    for source in sources:
        if isinstance(source, Source) and source.size <= _SMALL and not remote:
            yield source
            continue
        batch: list[Entry | Failure] = []
        for entry in listed(source, options):
            batch.append(entry)
            if len(batch) == _FEW or sum(len(one.data) for one in batch if isinstance(one, Entry)) > _SHARE:
                yield _share(batch, options, remote)
                batch = []
        if batch:
            yield _share(batch, options, remote)


def _share(batch: list[Entry | Failure], options: ReadOptions, remote: bool) -> _Share:
    first = batch[0]
    if remote and isinstance(first, Entry) and FORMATS[first.format].numbered and not options.words:
        with suppress(InputError):  # the worker says what is wrong with a table that cannot be read
            return _Share(batch, remote, table_for(first.source, options))
    return _Share(batch, remote)


def _loaded(entry: Entry) -> Entry:
    if entry.data:
        return entry
    with entry.source.open() as stream:
        stream.seek(entry.offset)
        return replace(entry, data=stream.read(entry.stored))


def _run(job: Callable[[Lattice, Entry], _Result], options: ReadOptions, parcel: _Parcel) -> list[_Result | Failure]:
    if isinstance(parcel, _Share) and parcel.words:
        options = replace(options, words=parcel.words)
    results: list[_Result | Failure] = []
    for entry in listed(parcel, options) if isinstance(parcel, Source) else parcel.entries:
        try:
            results.append(entry if isinstance(entry, Failure) else job(parse(_loaded(entry), options), entry))
        except InputError as error:
            results.append(Failure(entry.id, error))
    return results
