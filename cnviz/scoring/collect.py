"""From a run's records to an evaluation, in which each utterance counts once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from cnviz.corpus.files import Corpus, nearest_settings, saved_in, settings_files, sort_files
from cnviz.corpus.records import Plan, Record
from cnviz.corpus.run import plan_for, run
from cnviz.errors import CnvizError
from cnviz.methods import IN_THE_PAPER
from cnviz.read_options import ReadOptions
from cnviz.readers.sources import PathLike, Source, find
from cnviz.references.columns import for_any_table
from cnviz.rules.model import Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Settings


def collect(records: Iterable[Record], corpus: Corpus, plan: Plan, settings: Settings) -> Evaluation:
    """Count each utterance once: by its first lattice, or failing that by a finished network."""
    places = {source if isinstance(source, Source) else source.file: n for n, source in enumerate(corpus.sources)}
    places |= {source.name: n for source, n in places.items() if isinstance(source, Source)}

    def order(record: Record) -> tuple[bool, int]:
        file = record.utterance.source or (record.error.file if record.error else "")
        return record.utterance.finished, places.get(file, len(places))

    counted: dict[str, Record] = {}
    references, repeats = [], []
    for record in sorted(records, key=order):
        reference = plan.references.find(*record.utterance.names)
        first = counted.setdefault(reference.id if reference else record.id, record)
        if first is record:
            references.append(reference)
        elif record.error or record.utterance.finished == first.utterance.finished:
            repeats.append(record)
    if not counted:
        raise CnvizError("found no lattice to evaluate")
    return Evaluation(list(counted.values()), references, repeats, plan, settings)


def evaluate(
    path: PathLike,
    rules: Rules | None = None,
    settings: Settings | None = None,
    options: ReadOptions | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    methods: Iterable[str] = IN_THE_PAPER,
    columns: Mapping[str, str | None] | None = None,
    prompt: str | None = None,
) -> Evaluation:
    """Evaluate a folder or zip, with its own rules, settings and read options unless given others.

    Broken lattices are in ``failures``.
    ``columns`` gives the heading of the reference table that holds a role, as in ``{"interpretation": "Goal"}``.
    A ``prompt`` replaces those of the files.
    """
    found = find([path])
    if settings is None or options is None:
        saved = saved_in(nearest_settings(settings_files(found)))
        settings, options = settings or saved.settings, options or saved.read_options
    corpus = sort_files(found, own_rules=rules is None, encoding=options.encoding, chosen=for_any_table(columns))
    plan = plan_for(corpus, corpus.rules() if rules is None else rules, [*methods, settings.method], prompt)
    return collect(run(corpus, plan, options, jobs=jobs, scheduler=scheduler), corpus, plan, settings)
