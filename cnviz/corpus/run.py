"""The one run over a corpus, behind the Rules and Corpus pages, the commands and the API."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import groupby

from cnviz.corpus.files import Corpus
from cnviz.corpus.records import Plan, Record
from cnviz.corpus.summarising import Summariser, make_records
from cnviz.errors import InputError
from cnviz.lattice.batch import Lattices
from cnviz.lattice.model import Lattice
from cnviz.read_options import ReadOptions
from cnviz.readers.batch import each_group
from cnviz.readers.sources import Source
from cnviz.readers.utterance import Utterance
from cnviz.rules.model import Rules
from cnviz.settings import Settings


def plan_for(corpus: Corpus, rules: Rules, methods: Iterable[str], prompt: str | None = None) -> Plan:
    return Plan(corpus.references, rules, tuple(dict.fromkeys(Settings(name).method for name in methods)), prompt)


def run(
    corpus: Corpus,
    plan: Plan,
    options: ReadOptions,
    *,
    earlier: Iterable[Record] | None = None,
    loaded: Iterable[tuple[Utterance, Lattice]] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Record, None, None]:
    """A record for each utterance. Closing the generator cancels the run.

    Given the records of an earlier run with the same options, it reads only the files, and builds only the networks,
    that something has changed for. Nor does it read a file whose only lattice is among those ``loaded`` with them.
    The first run of a series is given an empty ``earlier``; with None, nothing is kept for a next one.
    """
    by_source: defaultdict[Source | None, list[Record]] = defaultdict(list)
    for file, records_of_file in groupby(earlier or (), lambda record: record.utterance.source):
        by_source[file] += records_of_file
    faulty = {record.error.file for record in by_source[None] if record.error}
    summariser = Summariser(plan, options, keeps := earlier is not None)
    at_hand: dict[object, tuple[Utterance, Lattice]] = {one[0].source: one for one in loaded if one[0].is_alone}
    stale: list[Source | InputError] = []
    lending: dict[Utterance, Record] = {}
    for source in corpus.sources:
        known = by_source.get(source, []) if isinstance(source, Source) else []
        if known and isinstance(source, Source) and source.name not in faulty and all(map(summariser.can_renew, known)):
            yield from map(summariser.renewed, known)
        elif source in at_hand:
            utterance, lattice = at_hand.pop(source)
            yield from summariser.records([utterance], Lattices.of(lattice), known[0] if known else None)
        else:
            stale.append(source)
            lending |= {record.utterance: record for record in known}
    job = partial(make_records, plan, lending, keeps=keeps)
    with closing(each_group(job, stale, options, jobs, scheduler, portable=not lending)) as records:
        yield from records
