"""Drafting from a corpus on disk, and how the result fares on what was set aside."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cnviz.corpus.files import Corpus, open_corpus
from cnviz.corpus.run import plan_for, run
from cnviz.errors import CnvizError
from cnviz.read_options import ReadOptions
from cnviz.readers.sources import PathLike
from cnviz.references.columns import for_any_table
from cnviz.rules.loader import load_rules, parse_rules
from cnviz.rules.model import NO_RULES, Rules
from cnviz.scoring.collect import collect
from cnviz.scoring.evaluation import Evaluation, ier
from cnviz.scoring.outcomes import Wanted
from cnviz.scoring.results import ONE_BEST
from cnviz.scoring.split import split
from cnviz.settings import Settings
from cnviz.suggest.drafting.additions import Addition
from cnviz.suggest.drafting.drafter import outline
from cnviz.suggest.drafting.examples import Example, examples_of
from cnviz.suggest.drafting.missing import completed
from cnviz.text import count


class Draft(NamedTuple):
    text: str
    examples: int
    """Those that it learnt from."""
    aside: int
    ier_on_transcripts: float | None
    ier: float | None
    one_best_ier: float | None
    """All three are of the utterances set aside, and None where those cannot give them."""
    added: Sequence[Addition] = ()
    before: Draft | None = None
    """The rules that were added to, if any were given, with their own errors."""

    @property
    def rules(self) -> Rules:
        return parse_rules(self.text)

    @property
    def _rates(self) -> dict[str, str]:
        rates = {
            "on what was said": self.ier_on_transcripts,
            "on the consensus": self.ier,
            "on the recogniser's first guess": self.one_best_ier,
        }
        return {where: f"{rate:.1f}%" for where, rate in rates.items() if rate is not None}

    @property
    def summary(self) -> str:
        rules = self.rules
        made = (
            f"Drafted {count(len(rules.concepts), 'concept')} and {count(len(rules.interpretations), 'rule')} "
            f"from {count(self.examples, 'example')}."
        )
        known = [f"{rate} {where}" for where, rate in self._rates.items()]
        if self.before:
            made = f"Made {count(len(self.added), 'addition')} from {count(self.examples, 'example')}."
            known = [f"{one} (was {old})" for one, old in zip(known, self.before._rates.values(), strict=True)]
        if not known:
            return f"{made} No meaning was set aside, so its errors on other utterances are not known."
        return f"{made} Meaning errors on the {self.aside:,} set aside: {', '.join(known)}."


def draft(
    path: PathLike,
    language: str | None = None,
    set_aside: bool = False,
    options: ReadOptions | None = None,
    columns: Mapping[str, str | None] | None = None,
    rules: Rules | PathLike | None = None,
) -> Draft:
    """Draft rules from a folder, a zip or a table. It never learns from the references that are set aside.

    Given ``rules``, it adds what they are missing.
    """
    options = options or ReadOptions()
    given = rules if rules is None or isinstance(rules, Rules) else load_rules(rules, options.encoding)
    corpus = open_corpus([path], own_rules=False, encoding=options.encoding, chosen=for_any_table(columns))
    return draft_corpus(corpus, language or "", set_aside, options, given)


def draft_corpus(
    corpus: Corpus, language: str, set_aside: bool, options: ReadOptions, given: Rules | None = None
) -> Draft:
    if given and language:
        raise CnvizError(
            f"give a language or rules, not both; to set the language of {given.file}, edit its language: line"
        )
    rows = [row for row in corpus.references.rows.values() if row.interpretation is not None]
    if not rows:
        raise CnvizError("rules are drafted from a table of references that says what was meant, and none was found")
    lacks_words = corpus.sources and any(row.words is None for row in rows)
    heard = _evaluated(corpus, NO_RULES, options) if lacks_words else None
    examples, aside = examples_of(corpus.references, set_aside, heard)
    said = [one for one in aside if corpus.references.rows[one.id].words is not None]

    def scored(text: str) -> Draft:
        rules = parse_rules(text)
        held = split(_evaluated(corpus, rules, options), set_aside).aside if aside and corpus.sources else None
        rates = (held.score(held.chosen).ier, held.score(ONE_BEST).ier) if held else (None, None)
        return Draft(text, len(examples), len(aside), _ier(rules, said), *rates)

    if not given:
        return scored(outline(examples, language).text)
    text, added = completed(given, examples)
    before = scored(given.text)
    return (scored(text) if added else before)._replace(added=added, before=before)


def _evaluated(corpus: Corpus, rules: Rules, options: ReadOptions) -> Evaluation:
    plan = plan_for(corpus, rules, [Settings.method])
    return collect(run(corpus, plan, options), corpus, plan, Settings())


def _ier(rules: Rules, examples: Sequence[Example]) -> float | None:
    given = (rules.after(one.prompt).read(one.words).interpretation for one in examples)
    wrong = sum(not Wanted(one.interpretation).is_met_by(now) for one, now in zip(examples, given, strict=True))
    return ier(wrong, np.array([bool(one.interpretation) for one in examples], np.bool_))
