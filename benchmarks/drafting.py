"""Drafted rules, cross-validated in ten parts with each dialogue whole, and the time to draft and suggest."""

import random
import time
from functools import partial

import cnviz
from benchmarks import inputs
from benchmarks.timing import report, timed
from cnviz.corpus.files import open_corpus
from cnviz.scoring.outcomes import Wanted
from cnviz.suggest.drafting.drafter import outline
from cnviz.suggest.drafting.examples import examples_of
from cnviz.suggest.drafting.missing import additions
from cnviz.suggest.trials import suggest
from tests.helpers import COFFEE

_BARE = "concepts:\n  Hello: [hello]\ninterpretations:\n  - when: Hello\n    then: Turn(Hello)\n"


def _wrong(rules, examples, heard):
    given = (rules.after(one.prompt).read(heard[one.id]).interpretation for one in examples)
    return sum(not Wanted(one.interpretation).is_met_by(now) for one, now in zip(examples, given, strict=True))


def run(folder):
    for name in "restaurant-calls", "coffee-orders", "assistant-requests":
        corpus = open_corpus([COFFEE.parent / name])
        examples, _ = examples_of(corpus.references, False)
        heard, meant = {one.id: one.words for one in examples}, sum(bool(one.interpretation) for one in examples)
        if own := corpus.rules():
            found = cnviz.evaluate(COFFEE.parent / name, methods=[])
            heard = {row.id: one.lattice.one_best for row, one in zip(found.references, found.records, strict=True)}
            report(f"{name}: IER of its own rules", f"{100 * _wrong(own, examples, heard) / meant:.1f}")
        call = {id: row.dialogue or id for id, row in corpus.references.rows.items()}
        calls = sorted(set(call.values()))
        random.Random(0).shuffle(calls)
        wrong, began = 0, time.process_time()
        for held in (set(calls[fold::10]) for fold in range(10)):
            rules = cnviz.parse_rules(outline([one for one in examples if call[one.id] not in held]).text)
            wrong += _wrong(rules, [one for one in examples if call[one.id] in held], heard)
        report(f"{name}: IER of a draft", f"{100 * wrong / meant:.1f}, in {(time.process_time() - began) / 10:.1f} s")
        timed(f"{name}: additions to a nearly empty file", partial(additions, cnviz.parse_rules(_BARE), examples))

    for count in 5000, 50_000:
        _many(inputs.lists(folder, count), f"{count:,} lists")


def _many(path, label):
    """The Suggestions tab does the work of both the trials and the additions."""
    evaluation = cnviz.evaluate(path, methods=[cnviz.Settings.method])
    examples, _ = examples_of(evaluation.plan.references, False)
    timed(f"{label}: a draft", lambda: outline(examples))
    timed(f"{label}: suggestions, proposed and tried", lambda: suggest(evaluation, cnviz.ReadOptions(), jobs=1))
    for when in "with their draft", "again, as after an edit":
        timed(f"{label}: additions, {when}", lambda: additions(evaluation.rules, examples))
