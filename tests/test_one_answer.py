"""Every figure, the corpus run and the commands give one interpretation for the same settings."""

import csv
import html
import io
import json
import random
import re
from dataclasses import replace

import pytest

import cnviz
from cnviz.explain import bands
from cnviz.figures import sliders
from cnviz.figures.comparison import comparison
from cnviz.figures.strip import strip, threshold_frames
from cnviz.methods import METHODS
from cnviz.report import tables
from cnviz.settings import THRESHOLDS
from cnviz.stepper.stages import progress
from cnviz.tuning import Tuning
from tests.helpers import RULES_TEXT, SPELLINGS, WORDS, random_lattice, slf

TEXT = RULES_TEXT + 'reject: {markers: ["<reject>"], without_concept: true}\n'


def meanings(markup):
    found = re.findall(r'class="cn-meaning[^"]*">(.*?)</span>', re.sub(r"</?mark[^>]*>", "", str(markup)))
    return [None if text == "rejected" else html.unescape(text) for text in found]


def frame_at(frames, threshold):
    return next(n for n, frame in enumerate(frames) if threshold <= frame.up_to)


@pytest.mark.parametrize("seed", range(12))
def test_they_all_agree(seed, tmp_path, cli):
    rng, rules = random.Random(seed), cnviz.parse_rules(TEXT)
    settings = cnviz.Settings(rng.choice(list(METHODS)), 10, rng.choice(THRESHOLDS[:80]), first_pass=seed % 3 > 0)
    settings = replace(settings, favour=rng.choice([1, 5]), reject_below=rng.choice([0, 0.6]))
    (folder := tmp_path / "corpus").mkdir()
    for n in range(25):
        (folder / f"u{n}.slf").write_text(slf(*random_lattice(100 * seed + n, WORDS + SPELLINGS)))
    (folder / "rules.yaml").write_text(TEXT)
    (folder / "utterances.tsv").write_text("id\tinterpretation\n" + "".join(f"u{n}\tInfo(Bill)\n" for n in range(25)))
    options = ["--rules", folder / "rules.yaml", "--method", settings.method, "--threshold", settings.threshold]
    options += ["--favour", settings.favour, "--reject-below", settings.reject_below]
    options += [] if settings.first_pass else ["--no-first-pass"]
    built = [json.loads(line) for line in cli("build", folder, *options, "--format=json").stdout.splitlines()]
    rows = list(csv.DictReader(io.StringIO(cli("evaluate", folder, *options, "--format=csv").stdout)))
    evaluation = cnviz.evaluate(folder, settings=settings)
    one_best = evaluation.results("one-best", settings).decisions

    answers = []
    for n, lattice in enumerate(cnviz.read_lattices(folder)):
        analysis = cnviz.analyse(lattice, rules, settings)
        answers.append(answer := analysis.interpretation)
        assert built[n]["interpretation"] == (rows[n]["Given"] or None) == answer
        assert built[n]["decision"] == rows[n]["Decision"] == analysis.action
        assert f"cn-badge cn-{analysis.action}" in strip(analysis, None)
        assert float(rows[n]["Probability"] or 0) == pytest.approx(built[n]["probability"] or 0, abs=1e-4)
        assert meanings(strip(analysis, None)) == [answer]
        frames = threshold_frames(analysis, None)
        assert meanings(frames[frame_at(frames, settings.threshold)].contents[".cn-sense"]) == [answer]
        ribbon, frames = sliders.ribbon(analysis)
        assert re.findall(r'title="From [^:]*: ([^"]+)', ribbon)[frame_at(frames, settings.threshold)] == (
            answer or "rejected"
        )
        assert meanings(comparison(analysis, {"it": analysis}, None)) == [one_best[n].interpretation, answer]
        if analysis.rejected:
            assert one_best[n].interpretation is None
        if analysis.rejected and analysis.trace:
            assert progress(analysis, analysis.trace).stages[-1].interpretation is None

    errors = [0, sum(answer not in (None, "Info(Bill)") for answer in answers), answers.count(None)]
    assert list(evaluation.score(settings.method)[4:]) == errors
    assert evaluation.curve(settings.method, settings)[:, THRESHOLDS.index(settings.threshold)].tolist() == errors
    row = next(row for row in tables.tables(evaluation.under(settings))["results"].rows if row[0] == settings.method)
    assert list(map(tables.plain, row[3:])) == errors


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_is_decided_as_each_of_its_utterances_is_alone(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(bands, "_AT_ONCE", 20)
    monkeypatch.setattr(bands, "_EXACT", 3)
    rules = cnviz.parse_rules(TEXT + "adjacent: true\n" * (seed % 2))
    weights = {"least confidence in a phrase": 1, "mean confidence": -1, "empty words": 0.3, "the 1-best differs": -1}
    tuning = Tuning(weights | {"log odds with favour": 0.2, "concept: Pay": 0.5, "word: uh": -0.4}, [], {}, 0, "")
    settings = cnviz.Settings(favour=1 + seed, reject_below=0.5, tuning=tuning if seed > 1 else None)
    for n in range(30):
        (tmp_path / f"u{n}.slf").write_text(slf(*random_lattice(100 * seed + n, WORDS + SPELLINGS)))
    (tmp_path / "utterances.tsv").write_text("id\tinterpretation\n" + "".join(f"u{n}\tInfo(Bill)\n" for n in range(30)))
    evaluation = cnviz.evaluate(tmp_path, rules, settings)
    alone = [cnviz.analyse(lattice, rules, settings) for lattice in cnviz.read_lattices(tmp_path)]
    for ours, one in zip(evaluation.results().decisions, alone, strict=True):
        assert (ours.kept, ours.action) == (one.kept, one.action)
        assert ours.reading_probability == pytest.approx(one.decision.reading_probability)
    curve = evaluation.curve(settings.method)
    assert len(set(curve[2])) > 1
    for place in range(0, len(THRESHOLDS), 5):
        answers = [one.but(threshold=THRESHOLDS[place]).interpretation for one in alone]
        errors = [0, sum(answer not in (None, "Info(Bill)") for answer in answers), answers.count(None)]
        assert curve[:, place].tolist() == errors
