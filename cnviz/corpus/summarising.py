"""Make the records of a group of utterances, from their lattices and from whatever holds of earlier records."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count, repeat

import numpy as np

from cnviz.compiled import Flags
from cnviz.corpus.records import LabelCounts, LatticeSummary, NetworkSummaries, Plan, Record, RecordBatch, Scoring
from cnviz.errors import InputError
from cnviz.exports.record import assumptions, one_line
from cnviz.language import spelt, tokens_of
from cnviz.lattice.batch import Lattices, OneBests
from cnviz.lattice.oracle import lattice_oracles, reference_codes
from cnviz.lattice.words import word_test
from cnviz.methods import methods_for
from cnviz.methods.method import Method
from cnviz.network.batch import Networks
from cnviz.network.builder import Guide
from cnviz.pipeline import guide_for
from cnviz.read_options import ReadOptions, in_text
from cnviz.readers.batch import in_batches
from cnviz.readers.utterance import Utterance
from cnviz.references.model import Reference
from cnviz.text import bare, is_spoken

_SMALL = 100
"""A batch's lattices are kept if they have at most so many arcs each, on average. An arc takes about 100 bytes."""


def make_records(
    plan: Plan,
    earlier: Mapping[Utterance, Record],
    group: Sequence[Utterance],
    options: ReadOptions,
    keeps: bool = False,
) -> list[Record]:
    """Raises ``InputError`` if a lattice is past a method's limit."""
    summariser = Summariser(plan, options, keeps)
    before = list(map(earlier.get, group)) if earlier else [None] * len(group)
    renewed = [summariser.renewed(one) if one and summariser.can_renew(one) else None for one in before]

    def job(utterances: Sequence[Utterance], lattices: Lattices) -> list[tuple[Callable[[], list[Record]], int]]:
        """The building is put off, so that a lattice which one method refuses does not pass for unreadable."""
        listed = [one.without_data() for one in utterances]
        records = cache(partial(summariser.records, listed, lattices, earlier.get(listed[0])))
        return [(records, place) for place in range(len(listed))]

    unread = [utterance for utterance, record in zip(group, renewed, strict=True) if record is None]
    made = (
        summariser.unreadable(utterance, found) if isinstance(found, InputError) else found[0]()[found[1]]
        for utterance, found in zip(unread, in_batches(job, unread, options), strict=True)
    )
    return [record or next(made) for record in renewed]


class Summariser:
    def __init__(self, plan: Plan, options: ReadOptions, keeps: bool) -> None:
        """``keeps`` says whether small lattices are kept, for a later run."""
        self.plan, self.options, self.rules, self.keeps = plan, options, plan.rules, keeps
        self._renewed: dict[RecordBatch, list[Record] | None] = {}
        """None where the records hold as they are."""
        self._answers: dict[RecordBatch, bool] = {}

    def can_renew(self, record: Record) -> bool:
        """Whether it can be made to hold what the plan asks for without reading its lattice again."""
        if record.batch is None:  # its fault is in its own part of a file that has not changed
            return record.utterance.source is not None
        return record.batch.lattices is not None or self._is_current(record.batch)

    def renewed(self, record: Record) -> Record:
        if (batch := record.batch) is None:
            return self.unreadable(record.utterance, record.error)
        if batch not in self._renewed:
            now = self._batch(batch.utterances, replace(batch.lattices), batch) if batch.lattices else batch
            self._renewed[batch] = None if now is batch else now.records()
        records = self._renewed[batch]
        return records[record.lattice.place] if records else record

    def _is_current(self, batch: RecordBatch) -> bool:
        if batch not in self._answers:
            self._answers[batch] = (
                all(method.name in batch.networks for method in self._methods(batch.utterances))
                and self._scorings(batch.utterances, batch.from_text, batch)[1] == batch.scorings
                and self._shaping(batch.utterances, batch.one_bests)[1] == batch.guide
            )
        return self._answers[batch]

    def unreadable(self, utterance: Utterance, error: InputError | None) -> Record:
        _, [scoring] = self._scorings([utterance], from_text=False)
        return Record(
            utterance.without_data(), scoring, LatticeSummary(oracle=len(scoring.closest([])[0])), error=error
        )

    def records(self, utterances: list[Utterance], lattices: Lattices, earlier: Record | None) -> list[Record]:
        """``earlier`` is that of the first. What holds of its batch is used again, if that has the same utterances."""
        before = earlier.batch if earlier and earlier.batch and earlier.batch.utterances == utterances else None
        return self._batch(utterances, lattices, before).records()

    def _batch(self, utterances: list[Utterance], lattices: Lattices, before: RecordBatch | None) -> RecordBatch:
        """``before`` is given back if all of it holds."""
        from_text = lattices.assumed.from_text
        transcripts, scorings = self._scorings(utterances, from_text, before)
        if before and scorings == before.scorings:
            batch = before if transcripts == before.transcripts else replace(before, transcripts=transcripts)
        else:
            summaries, kept = self._summaries(lattices, scorings), _worth_keeping(lattices) if self.keeps else None
            batch = RecordBatch(utterances, transcripts, scorings, summaries, lattices.one_bests, from_text, kept)
        guide, shaping = self._shaping(utterances, batch.one_bests)
        networks = batch.networks if batch.guide == shaping else {}
        wanted = [method for method in self._methods(utterances) if method.name not in networks]
        if not wanted:
            return batch
        built = {method.name: self._networks(lattices, method, guide, scorings) for method in wanted}
        return replace(batch, networks=networks | built, guide=shaping)

    def _methods(self, utterances: Sequence[Utterance]) -> list[Method]:
        return methods_for(utterances[0], self.plan.methods)

    def _scorings(
        self, utterances: Sequence[Utterance], from_text: bool, before: RecordBatch | None = None
    ) -> tuple[list[object], list[Scoring]]:
        """What each is made from, and the scorings themselves."""
        markers, language, find = self.rules.markers, self.rules.language, self.plan.references.find
        references = [find(*one.names) for one in utterances]
        transcripts: list[object] = [one and (one.alternations or one.words) for one in references]
        if before and before.transcripts == transcripts and before.scorings[0][1:3] == (markers, language):
            return transcripts, before.scorings
        is_word = word_test(in_text(self.options.non_words) if from_text else self.options.non_words)

        @cache
        def counted(word: str) -> str | None:
            """As its language spells it, if it counts."""
            return spelt(word, language) if is_word(word) and is_word(bare(word)) and is_spoken(word, markers) else None

        def tokens(words: Iterable[str]) -> list[str]:
            return tokens_of(filter(counted, words), language)

        def scoring(reference: Reference | None) -> Scoring:
            if reference is None or reference.words is None:
                return Scoring(None, markers, language)
            said, parted = list(filter(None, map(counted, reference.words))), tokens(reference.words)
            alternations = reference.alternations.scored(tokens) if reference.alternations else None
            # Most references are their own tokens, and are then kept once.
            return Scoring(said, markers, language, said if parted == said else parted, alternations)

        return transcripts, list(map(scoring, references))

    def _shaping(self, utterances: Sequence[Utterance], one_bests: OneBests) -> tuple[Guide | None, int]:
        """The builder's guide, and a hash of that and of which entries a record keeps."""
        if utterances[0].finished or not self.rules:
            return None, 0
        guide = guide_for(one_bests, self.rules)
        return guide, hash((guide, self._distinct(one_bests.vocabulary)))

    def _distinct(self, vocabulary: Sequence[str]) -> tuple[bool, ...]:
        """For each label, whether the rules tell it from an empty word."""
        matcher = self.rules.matcher
        return tuple([seen != matcher.empty for seen in map(matcher.seen, vocabulary)])

    def _summaries(self, lattices: Lattices, scorings: list[Scoring]) -> list[LatticeSummary]:
        best_labels = lattices.best_paths.split(lattices.labels(lattices.best_path))
        one_bests = lattices.pivots.split(lattices.labels(lattices.pivot))
        wordings = [
            () if one.said is None else one.wordings(heard) for one, heard in zip(scorings, one_bests, strict=True)
        ]
        oracles = lattice_oracles(lattices, wordings, self.rules.markers, self.rules.language)
        vocabularies = lattices.vocabularies
        occurrences = vocabularies.counts(lattices.word, lattices.arcs) * lattices.is_word[vocabularies.numbers]
        shared = (
            LabelCounts(vocabularies, occurrences.astype(np.int32)),
            sys.intern(one_line(assumptions(lattices)).removeprefix("cnviz ")),
            lattices.assumed.encoding_assumed,
            lattices.measures_doubt,
        )
        own = lattices.arcs.sizes.tolist(), best_labels, one_bests, oracles.tolist(), count()
        return list(map(LatticeSummary, *own, *map(repeat, shared)))

    def _networks(
        self, lattices: Lattices, method: Method, guide: Guide | None, scorings: list[Scoring]
    ) -> NetworkSummaries:
        began = time.thread_time()
        built = method.build(lattices, guide).networks
        seconds = np.full(len(built), (time.thread_time() - began) / len(built))
        # No rule shapes a finished network, so whole it serves any rules.
        needed = np.ones(len(built.whole.word), np.bool_) if lattices.finished else self._needed(built, scorings)
        return NetworkSummaries(built.reduced(needed), built.whole.depth, seconds)

    def _needed(self, networks: Networks, scorings: list[Scoring]) -> Flags:
        """The entries that can bear on an interpretation or an oracle."""
        whole = networks.whole
        said = [[list(one.alternations.vocabulary) if one.alternations else one.tokens] for one in scorings]
        codes = reference_codes(whole.vocabulary, said, self.rules.markers, self.rules.language)
        distinct = np.array(self._distinct(whole.vocabulary), np.bool_)
        return distinct[whole.word] | codes.bear_on(whole.word, networks.entries)


def _worth_keeping(lattices: Lattices) -> Lattices | None:
    """No builder needs their symbol table, which a worker would send back with every batch."""
    if lattices.finished or lattices.arcs.total > _SMALL * len(lattices):
        return None
    return replace(lattices, assumed=replace(lattices.assumed, words=None), alone=None)
