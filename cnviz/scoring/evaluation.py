"""Score a run's records under any settings, without building again."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from cnviz.compiled import Flags, Ints
from cnviz.corpus.records import NetworkSummaries, Plan, Record, Scoring, summaries_of
from cnviz.decision import Decisions
from cnviz.errors import CnvizError, InputError
from cnviz.evidence import Context, Evidence, favoured
from cnviz.language import is_character
from cnviz.methods import FINISHED, method_for, methods_for
from cnviz.methods.method import Method
from cnviz.network.oracle import network_oracles
from cnviz.quantities import per
from cnviz.references.model import Reference, prompt_in
from cnviz.rules.model import Rules
from cnviz.scoring.outcomes import Wanted, wanted_of
from cnviz.scoring.results import ONE_BEST, Results, Truth, context_of, evidence_of, first_passes
from cnviz.settings import Settings


class Score(NamedTuple):
    """Rates are in per cent, and None where the references cannot give them."""

    wer: float | None
    ier: float | None
    width: float | None
    depth: float | None
    fa: int | None
    sub: int | None
    fr: int | None


class Size(NamedTuple):
    width: float | None
    """Classes per reference word or, without those, per word of the 1-best."""
    depth: float | None
    oracle_wer: float | None


def ier(errors: int, in_domain: Flags) -> float | None:
    """The paper's interpretation error rate: FA, Sub and FR, over the utterances that have a meaning."""
    return per(errors, in_domain.sum(), 100)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A run under some settings. Lists and arrays here have an entry for each of ``records``.

    All but the settings is in ``__dict__``, which the evaluations of one run share. So a cached property must not
    depend on them.
    """

    __slots__ = ("__dict__", "__weakref__", "settings")

    records: list[Record]
    references: list[Reference | None]
    repeats: list[Record]
    """Those whose id had come before. They do not count."""
    plan: Plan
    settings: Settings
    whole: bool = True
    """False for a part, whose plan has references for other utterances too."""
    _counts: dict[object, np.ndarray] = field(default_factory=dict)

    @property
    def rules(self) -> Rules:
        """With no prompt. An utterance is read with ``rules_for``."""
        return self.plan.rules

    @cached_property
    def prompts(self) -> list[str]:
        """What the service had just asked; empty where that is not known."""
        return [
            prompt_in(row, record.utterance, self.plan.prompt)
            for row, record in zip(self.references, self.records, strict=True)
        ]

    @cached_property
    def context(self) -> Context:
        return context_of(self.records, self.rules, self.prompts)

    def rules_for(self, n: int) -> Rules:
        """As they stand after an utterance's prompt."""
        return self.context.rules[n]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evaluation) and self.records is other.records and self.settings == other.settings

    def __hash__(self) -> int:
        return hash((id(self.records), self.settings))

    def under(self, settings: Settings | None) -> Evaluation:
        """With other settings, if any are given. Nothing is worked out twice."""
        other = replace(self, settings=settings or self.settings)
        object.__setattr__(other, "__dict__", self.__dict__)
        return other

    def but(self, **changes: Any) -> Evaluation:
        return self.under(replace(self.settings, **changes))

    def part(self, chosen: Flags) -> Evaluation:
        """Of some of its utterances."""
        records, references = list(compress(self.records, chosen)), list(compress(self.references, chosen))
        return Evaluation(records, references, [], self.plan, self.settings, whole=False)

    @cached_property
    def finished(self) -> bool:
        """Whether all the files hold finished networks, so that no method was run."""
        read = (record.utterance.finished for record in self.records if not record.error)
        return next(read, False) and all(read)

    @property
    def methods(self) -> list[Method]:
        return methods_for(self, self.plan.methods)

    @property
    def hypotheses(self) -> list[str]:
        return [ONE_BEST, *(method.name for method in self.methods)]

    @property
    def chosen(self) -> str:
        """The hypothesis that the settings pick."""
        return method_for(self, self.settings.method).name

    @cached_property
    def wanted(self) -> list[Wanted | None]:
        return list(map(wanted_of, self.references, self.context.rules))

    @cached_property
    def _truth(self) -> Truth:
        return Truth(self.records, self.wanted)

    @property
    def transcribed(self) -> Flags:
        return self._truth.transcribed

    @cached_property
    def judged(self) -> Flags:
        """Whether the reference interpretation is known."""
        return np.array([wanted is not None for wanted in self.wanted], np.bool_)

    @cached_property
    def in_domain(self) -> Flags:
        """Whether it is known, and is not to reject."""
        return np.array([bool(wanted and wanted.interpretation) for wanted in self.wanted], np.bool_)

    @cached_property
    def reference_words(self) -> Ints:
        """Of the longest wording, so that an oracle's rate is never above a hypothesis's."""
        return np.array([record.scoring.longest for record in self.records], np.int64)

    @cached_property
    def unit(self) -> str:
        """What most of the references' tokens are: "word" or "character"."""
        uses = Counter(chain.from_iterable(self._truth.tokens))
        characters = sum(times for token, times in uses.items() if is_character(token))
        return "character" if 2 * characters > uses.total() else "word"

    @property
    def rate_name(self) -> str:
        return "CER" if self.unit == "character" else "WER"

    @cached_property
    def _errors_of_silence(self) -> Ints:
        return np.array([len(record.scoring.closest([])[0]) for record in self.records], np.int64)

    @cached_property
    def first_pass(self) -> list[str | None]:
        """Its verdicts, whether or not the settings use them."""
        return first_passes(self.records, self.context)

    @property
    def failures(self) -> list[InputError]:
        return [record.error for record in (*self.records, *self.repeats) if record.error]

    @property
    def read_as(self) -> list[str]:
        """The different ways in which the files were read."""
        return list(dict.fromkeys(record.lattice.read_as for record in self.records if not record.error))

    def results(self, hypothesis: str | None = None, settings: Settings | None = None) -> Results:
        """Of the chosen method, unless another hypothesis is named."""
        settings = settings or self.settings
        hypothesis = hypothesis or settings.method
        if hypothesis == ONE_BEST:
            settings = Settings(first_pass=settings.first_pass)
        elif self.finished:
            hypothesis = FINISHED.name
        elif hypothesis not in self.plan.methods:
            raise CnvizError(f"this evaluation did not run {hypothesis}; it has {', '.join(self.hypotheses)}")
        return self._results(hypothesis, replace(settings, method=Settings.method))

    def interpretations_under(
        self, rules: Rules, places: Sequence[int], prompts: Sequence[str] = ()
    ) -> list[str | None]:
        """What other rules make of some utterances, from their networks as they stand, after any other prompts."""
        if not places:
            return []
        settings, records = self.settings, [self.records[n] for n in places]
        context = context_of(records, rules, prompts or [self.prompts[n] for n in places])
        built = self.summaries(self.chosen).networks.taken(np.array(places))
        evidence = evidence_of(built, context, settings.favour, settings.prune_ratio)
        return Decisions.on(evidence, first_passes(records, context), settings).interpretations

    @cached_property
    def summaries(self) -> Callable[[str], NetworkSummaries]:
        """By method."""
        return cache(partial(summaries_of, self.records))

    @cached_property
    def _results(self) -> Callable[[str, Settings], Results]:
        """The last few results, and the evidence that they share. Nothing here refers back to the evaluation."""
        truth, first_pass, context = self._truth, self.first_pass, self.context
        summaries = self.summaries

        @lru_cache(maxsize=len(self.hypotheses) + 1)
        def evidence(hypothesis: str, favour: float, prune_ratio: float) -> Evidence:
            if hypothesis == ONE_BEST:
                return Evidence(context)
            return evidence_of(summaries(hypothesis).networks, context, favour, prune_ratio)

        @lru_cache(maxsize=3 * len(self.hypotheses))
        def results(hypothesis: str, settings: Settings) -> Results:
            found = evidence(hypothesis, settings.favour, settings.prune_ratio)
            return Results(truth, Decisions.on(found, first_pass, settings))

        return results

    @property
    def ier(self) -> float | None:
        return ier(self.results().wrong.sum(), self.in_domain)

    def size(self, method: str, settings: Settings | None = None) -> Size:
        settings = settings or self.settings
        return self.under(settings).sizes(method, (math.inf, settings.prune_ratio))[1]

    def sizes(self, method: str, ratios: tuple[float, ...]) -> list[Size]:
        """At each of some pruning ratios."""
        key = method_for(self, method).name, self.settings.favour, ratios
        if key not in self._counts:
            self._counts[key] = _counts(self.records, self.summaries(key[0]), self.rules, *key[1:])
        built, total = ~self.results(ONE_BEST).rejected, self.reference_words.sum()
        found = []
        for classes, words, oracle in self._counts[key]:
            if total:
                width = per(classes[built & self.transcribed].sum(), total)
            else:
                width = per(classes[built].sum(), sum(len(record.lattice.one_best) for record in self.records))
            oracle_errors = np.where(built, oracle, self._errors_of_silence).sum()
            found.append(Size(width, per(words[built].sum(), classes[built].sum()), per(oracle_errors, total, 100)))
        return found

    def score(self, hypothesis: str, settings: Settings | None = None) -> Score:
        """The figures of ``"one-best"`` or of a method."""
        results = self.results(hypothesis, settings)
        width, depth, _ = (None, None, None) if hypothesis == ONE_BEST else self.size(hypothesis, settings)
        if not self.judged.any():
            return Score(results.wer, None, width, depth, None, None, None)
        fa, sub, fr = results.error_counts
        return Score(results.wer, ier(fa + sub + fr, self.in_domain), width, depth, fa, sub, fr)

    def curve(self, hypothesis: str, settings: Settings | None = None) -> Ints:
        """Rows of FA, Sub and FR, with a column for each of ``THRESHOLDS``."""
        return self.results(hypothesis, replace(settings or self.settings, threshold=0.0, confirm_below=0.0)).curve


def _counts(
    records: list[Record], summaries: NetworkSummaries, rules: Rules, favour: float, ratios: tuple[float, ...]
) -> Ints:
    """For each ratio, three rows: classes, words and oracle errors."""
    built, depth, _ = summaries
    networks = built.as_in(favoured(built.whole, rules, favour))

    def wordings(n: int, scoring: Scoring) -> Sequence[Sequence[str]]:
        heard = networks[n].consensus if scoring.alternations else []
        return () if scoring.said is None else scoring.wordings(word.word for word in heard)

    said = [wordings(n, record.scoring) for n, record in enumerate(records)]
    oracles = network_oracles(networks, said, ratios, rules.markers, rules.language)
    classes, kept = networks.classes, map(networks.whole.survives, ratios)
    words = partial(np.bincount, classes.owner, minlength=len(records))
    rows = [(classes.count(one), words(one * depth), errors) for one, errors in zip(kept, oracles, strict=True)]
    return np.array(rows, np.int64)
