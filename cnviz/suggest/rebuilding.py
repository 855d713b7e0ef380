"""What some edits make of a corpus, once the networks that each could reshape are built again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import cache

import numpy as np

from cnviz import waiting
from cnviz.corpus.records import Record, RecordBatch
from cnviz.errors import InputError
from cnviz.language import tokens_of
from cnviz.lattice.batch import Lattices
from cnviz.pipeline import Analyses
from cnviz.read_options import ReadOptions
from cnviz.readers.batch import each_group, in_batches
from cnviz.readers.utterance import Utterance
from cnviz.rules.model import Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.suggest.proposals import Proposal

_Retried = list[tuple[int, int, str | None]]
"""An utterance and an edit, by their places, and the interpretation that they give."""


def is_built(record: Record) -> bool:
    return not (record.error or record.utterance.finished)


def rebuilt(
    evaluation: Evaluation, edits: Sequence[tuple[Proposal, Rules]], options: ReadOptions, jobs: int | None
) -> Generator[_Retried, None, None]:
    """An utterance at a time. Only the lattices that the run did not keep are read again."""
    records, prompts, language = evaluation.records, evaluation.prompts, evaluation.rules.language
    built = {record.utterance: n for n, record in enumerate(records) if edits and is_built(record)}
    words = [None if proposal.phrase.pattern.braces else proposal.words(language) for proposal, _ in edits]

    @cache
    def relevant(utterance: Utterance) -> list[int]:
        """The edits that have a word in its lattice. Any word may stand in braces."""
        vocabulary = set(tokens_of(records[built[utterance]].lattice.vocabulary, language))
        return [e for e, own in enumerate(words) if own is None or not own.isdisjoint(vocabulary)]

    def retried(utterances: Sequence[Utterance], lattices: Lattices) -> list[_Retried]:
        wanted = list(map(relevant, utterances))
        found: list[_Retried] = [[] for _ in utterances]
        for e in sorted(set().union(*wanted)):
            waiting.check()
            chosen = [at for at, own in enumerate(wanted) if e in own]
            places = [built[utterances[at]] for at in chosen]
            analyses = Analyses(lattices.taken(np.array(chosen)), edits[e][1], evaluation.settings)
            given = analyses.decisions([prompts[n] for n in places]).interpretations
            for at, n, interpretation in zip(chosen, places, given, strict=True):
                found[at].append((n, e, interpretation))
        return found

    by_batch: defaultdict[RecordBatch | None, dict[Utterance, int]] = defaultdict(dict)
    for utterance, n in built.items():
        by_batch[records[n].batch][utterance] = records[n].lattice.place
    unkept: set[Utterance] = set()
    for batch, places in by_batch.items():
        if batch and batch.lattices:
            yield from retried(list(places), batch.lattices.taken(np.array([*places.values()])))
        else:
            unkept.update(places)

    def read_again(group: list[Utterance], options: ReadOptions) -> Iterator[_Retried]:
        own = [one for one in group if one in unkept]
        needed = list(filter(relevant, own))
        results = dict(zip(needed, in_batches(retried, needed, options), strict=True))
        for utterance in own:
            if isinstance(found := results.get(utterance, []), InputError):
                raise found
            yield found

    sources = dict.fromkeys(one.source for one in built if one.source and one in unkept)
    with closing(each_group(read_again, sources, options, jobs)) as tried:
        yield from tried
