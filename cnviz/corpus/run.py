"""The one run over a corpus, behind the Rules and Corpus pages, the commands and the API."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial

from cnviz.corpus.files import Corpus
from cnviz.corpus.records import Plan, Record, make_record
from cnviz.errors import InputError
from cnviz.read_options import ReadOptions
from cnviz.readers.batch import each_utterance
from cnviz.readers.sources import Source
from cnviz.rules.model import Rules
from cnviz.settings import Settings


def plan_for(corpus: Corpus, rules: Rules, methods: Iterable[str], prompt: str | None = None) -> Plan:
    return Plan(corpus.references, rules, tuple(dict.fromkeys(Settings(name).method for name in methods)), prompt)


def run(
    corpus: Corpus,
    plan: Plan,
    options: ReadOptions,
    *,
    earlier: Iterable[Record] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Record, None, None]:
    """A record for each utterance. Closing the generator cancels the run.

    Given the records of an earlier run with the same options, it reads only the files, and builds only the networks,
    that something has changed for.
    """
    by_source: defaultdict[Source | None, list[Record]] = defaultdict(list)
    for record in earlier:
        by_source[record.utterance.source].append(record)
    faulty = {record.error.file for record in by_source[None] if record.error}
    stale: list[Source | InputError] = []
    for source in corpus.sources:
        known = by_source.get(source) if isinstance(source, Source) and source.name not in faulty else None
        if known and all(record.answers(plan, options) for record in known):
            yield from known
        else:
            stale.append(source)
    known_of = {record.utterance: record for records in by_source.values() for record in records}
    with closing(each_utterance(partial(make_record, plan, known_of), stale, options, jobs, scheduler)) as records:
        yield from records
