"""Drafted rules, cross-validated in ten parts with each dialogue whole, and the time that drafting takes."""

import random
import time

import cnviz
from benchmarks.timing import report
from cnviz.corpus.files import open_corpus
from cnviz.scoring.outcomes import Wanted
from cnviz.suggest.drafting.drafter import outline
from cnviz.suggest.drafting.examples import examples_of
from tests.helpers import COFFEE


def _wrong(rules, examples, heard):
    given = (rules.after(one.prompt).read(heard[one.id]).interpretation for one in examples)
    return sum(not Wanted(one.interpretation).is_met_by(now) for one, now in zip(examples, given, strict=True))


def run(_):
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

    for times in 1, 10:
        began = time.process_time()
        outline(examples * times)
        report(f"drafting from {len(examples) * times:,} examples", f"{time.process_time() - began:.1f} s")
