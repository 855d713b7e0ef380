"""Run one job on every utterance of many files, in order."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from typing import TypeVar

from cnviz import parallel, waiting
from cnviz.errors import InputError
from cnviz.lattice.batch import Lattices
from cnviz.lattice.model import Lattice
from cnviz.read_options import ReadOptions, Symbols
from cnviz.readers.excerpt import Excerpt
from cnviz.readers.formats import FORMATS, parse_all
from cnviz.readers.sources import PathLike, Source, find
from cnviz.readers.symbols import table_for
from cnviz.readers.utterance import Utterance, utterances
from cnviz.text import quote

_Result = TypeVar("_Result")
_Sized = TypeVar("_Sized", Source, Utterance)
BatchJob = Callable[[Sequence[Utterance], Lattices], Sequence[_Result]]
"""It gives a result for each. If it raises ``InputError`` it is asked again, with fewer."""

_SMALL = 2 << 20
"""A file up to this size is read by the worker that it goes to. A larger one is shared out in groups of utterances."""
_GROUP, _MOST = 8 << 20, 1000
"""The bytes and the utterances in a group: enough to share each call's cost, and few enough to stay in the cache."""
_BULKY = 64
"""How many times smaller all three are where the results are bulky."""
_SENT = 1 << 16
"""The bytes of a lattice up to which it is quicker to send it to a worker than to have it read again."""


@dataclass
class _Share:
    utterances: list[Utterance]
    remote: bool = False
    words: Symbols | None = None
    """The table beside the file, for a worker that cannot see the file."""

    def __getstate__(self) -> dict[str, object]:
        """A process on this machine reads a large lattice from the file."""
        if self.remote:
            return vars(self)
        light = [
            one.without_data() if isinstance(one.origin, Excerpt) and one.origin.stored > _SENT else one
            for one in self.utterances
        ]
        return {**vars(self), "utterances": light}


def each_group(
    job: Callable[[list[Utterance], ReadOptions], Iterable[_Result]],
    sources: Iterable[Source | InputError],
    options: ReadOptions,
    jobs: int | None = None,
    scheduler: str | None = None,
    portable: bool = False,
    bulky: bool = False,
) -> Generator[_Result, None, None]:
    """The job loads the utterances, with the options that it is given, if it needs their lattices.

    Its results are ``bulky`` if even a tiny lattice gives a large one, so that few should be held at once.
    """
    parcels = _parcels(sources, options, scheduler is not None, _BULKY if bulky else 1)
    with closing(parallel.stream(partial(_run, job, options), parcels, jobs, scheduler, portable)) as results:
        for some in results:
            yield from some


def each_batch(
    job: BatchJob[_Result],
    sources: Iterable[Source | InputError],
    options: ReadOptions,
    jobs: int | None,
    bulky: bool = False,
) -> Generator[_Result | InputError, None, None]:
    return each_group(partial(in_batches, job), sources, options, jobs, portable=True, bulky=bulky)


def each_lattice(
    job: Callable[[Lattice], _Result], sources: Iterable[Source | InputError], options: ReadOptions, jobs: int | None
) -> Generator[_Result | InputError, None, None]:
    """For a job that takes them one at a time, in the order of their files."""

    def guarded(group: list[Utterance], options: ReadOptions) -> Iterator[_Result | InputError]:
        for lattice in in_batches(lambda _, lattices: list(lattices), group, options):
            waiting.check()
            try:
                yield lattice if isinstance(lattice, InputError) else job(lattice)
            except InputError as error:
                yield error

    return each_group(guarded, sources, options, jobs)


def in_batches(job: BatchJob[_Result], group: Sequence[Utterance], options: ReadOptions) -> list[_Result | InputError]:
    """A result for each utterance, in order. A bad one is found by halving the group, and gives its fault."""
    results: dict[int, _Result] = {}
    try:
        for places, lattices in parse_all([one.excerpt(options) for one in group], options):
            results.update(zip(places, job([group[place] for place in places], lattices), strict=True))
    except InputError as error:
        half = len(group) // 2
        return in_batches(job, group[:half], options) + in_batches(job, group[half:], options) if half else [error]
    return list(map(results.__getitem__, range(len(group))))


def read_lattices(path: PathLike, options: ReadOptions | None = None) -> Iterator[Lattice]:
    """Each lattice of a file, folder or zip, in turn. Raises ``InputError`` at the first bad one."""
    for found in each_lattice(lambda lattice: lattice, find([path]), options or ReadOptions(), jobs=1):
        if isinstance(found, InputError):
            raise found
        yield found


def read_lattice(path: PathLike, options: ReadOptions | None = None, id: str | None = None) -> Lattice:
    """The first lattice of a file, or the one with this id. Raises ``InputError``."""
    options = options or ReadOptions()
    for utterance in _listed(find([path]), options):
        if id in (None, utterance.id) or isinstance(utterance.origin, InputError):
            return utterance.load(options)
    raise InputError(str(path), None, "it holds no lattice" if id is None else f"it holds no utterance {quote(id)}")


def _listed(sources: Iterable[Source | InputError], options: ReadOptions) -> Iterator[Utterance]:
    return chain.from_iterable(utterances(source, options) for source in sources)


def _grouped(items: Iterable[_Sized], room: int = _GROUP, most: int = _MOST) -> Iterator[list[_Sized]]:
    """One that fills a group stands alone."""
    group: list[_Sized] = []
    size = 0
    for item in items:
        size += (own := item.size)
        if group and (size > room or len(group) == most):
            yield group
            group, size = [], own
        group.append(item)
    if group:
        yield group


def _parcels(
    sources: Iterable[Source | InputError], options: ReadOptions, remote: bool, smaller: int
) -> Iterator[list[Source] | _Share]:
    small, room, most = _SMALL // smaller, _GROUP // smaller, _MOST // smaller
    for is_small, some in groupby(sources, lambda one: isinstance(one, Source) and one.size <= small and not remote):
        if is_small:  # packed files hold several times their size
            yield from _grouped((one for one in some if isinstance(one, Source)), room // 8, most)
        else:
            for source in some:
                for group in _grouped(utterances(source, options), room, most):
                    yield _share(group, options, remote)


def _share(group: list[Utterance], options: ReadOptions, remote: bool) -> _Share:
    first = group[0].origin
    if remote and isinstance(first, Excerpt) and FORMATS[first.format].numbered and not options.words:
        with suppress(InputError):  # the worker says what is wrong with a table that cannot be read
            return _Share(group, remote, table_for(first.source, options))
    return _Share(group, remote)


def _run(
    job: Callable[[list[Utterance], ReadOptions], Iterable[_Result]],
    options: ReadOptions,
    parcel: list[Source] | _Share,
) -> list[_Result]:
    if isinstance(parcel, _Share):
        return list(job(parcel.utterances, replace(options, words=parcel.words) if parcel.words else options))
    return [result for group in _grouped(_listed(parcel, options)) for result in job(group, options)]
