"""A corpus small enough to score by hand."""

import csv
import io
import json
import math
import shutil

import numpy as np
import pytest

import cnviz
from cnviz import Settings, limits
from cnviz.corpus import summarising
from cnviz.corpus.files import list_utterances, open_corpus
from cnviz.corpus.run import plan_for, run
from cnviz.methods import IN_THE_PAPER, METHODS
from cnviz.methods.method import Method, Style
from cnviz.network.steps import Admits, Step
from cnviz.readers import batch
from cnviz.readers.utterance import Utterance
from cnviz.report import tables
from cnviz.report.verdict import unmatched, verdict
from cnviz.rules.editing import add_phrase
from cnviz.scoring.changes import pairs
from cnviz.scoring.collect import collect
from cnviz.scoring.errors import causes
from cnviz.scoring.reliability import reliability
from cnviz.scoring.significance import paired_bootstrap
from cnviz.settings import THRESHOLDS
from cnviz.suggest.coverage import coverage
from tests.helpers import RULES, RULES_TEXT, SAMPLE, SPELLINGS, WORDS, network_oracle, random_lattice, slf

# id: category, reference, interpretation, and the rivals of each slot
CORPUS = {
    "right": ("C3", "pay bill", "Pay(Bill)", [{"pay": 0.6, "say": 0.4}, {"bill": 0.9, "bell": 0.1}]),
    "beaten": ("C3", "pay the bill", "Pay(Bill)", [{"say": 0.7, "pay": 0.3}, {"bill": 1}]),
    "unheard": ("C3", "cancel line", "Stop(Line)", [{"council": 1}, {"line": 1}]),
    "gap": ("C3", "clear bill", "Pay(Bill)", [{"clear": 1}, {"bill": 1}]),
    "marked": ("C3", "bill", "Info(Bill)", [{"<reject>": 1}, {"bill": 1}]),
    "noise": ("C1", "", "", [{"bill": 0.55, "uh": 0.45}]),
    "silence": ("C1", "", "", [{"<sil>": 1}]),
}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "corpus"
    (folder / "deep").mkdir(parents=True)
    for name, (*_, slots) in CORPUS.items():
        arcs = [(n, n + 1, word, p) for n, slot in enumerate(slots) for word, p in slot.items()]
        (folder / "deep" / f"{name}.slf").write_text(slf(list(range(len(slots) + 1)), arcs))
    rows = [("id", "category", "reference", "interpretation"), *((name, *cells[:3]) for name, cells in CORPUS.items())]
    (folder / "utterances.tsv").write_text("".join("\t".join(cells) + "\n" for cells in rows))
    (folder / "rules.yaml").write_text(RULES_TEXT + 'reject: {markers: ["<reject>"]}\n')
    return folder


def ids(evaluation, places):
    return sorted(evaluation.records[n].id for n in places)


def test_a_lattice_that_one_method_refuses_does_not_pass_for_unreadable(folder, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTERS", 3)
    with pytest.raises(cnviz.InputError, match=r"right\.slf: right is too long: clustering"):
        cnviz.evaluate(folder, methods=["clustering"], jobs=1)


def test_rates_worked_by_hand(folder):
    # 10 reference words. Errors: beaten 2, unheard 1, noise 1; the first pass also deletes the word of marked.
    evaluation = cnviz.evaluate(folder)
    assert evaluation.score("pivot", Settings(first_pass=False)) == pytest.approx((40, 80, 1.1, 15 / 11, 1, 2, 1))
    assert evaluation.score("pivot") == pytest.approx((50, 100, 0.9, 13 / 9, 1, 2, 2))
    assert evaluation.score("one-best", Settings(threshold=0.99))[:2] == (50, 100)
    # At 0.58 the noise goes; at 0.65 so does the "pay" of right.
    assert evaluation.score("pivot", Settings(threshold=0.58))[4:] == (0, 2, 2)
    assert evaluation.score("pivot", Settings(threshold=0.65))[4:] == (0, 3, 2)


def test_tables_worked_by_hand(folder):
    found = tables.tables(cnviz.evaluate(folder))
    plain = {name: [list(map(tables.plain, row)) for row in table.rows] for name, table in found.items()}
    assert plain["corpus"][0] == ["C1", 2, 0, 3, 2, 10]
    assert plain["wer_without_first_pass"][0] == ["1-best", 40, 10, 30]
    assert plain["first_pass"] == [[2, pytest.approx(200 / 7, abs=1e-3), 1, 50]]
    assert ["(rejected)", "Info(Bill)", 1] in plain["confused_interpretations"]
    assert ["cancel", "council", 1] in plain["confused_words"]


def test_each_error_has_its_cause(folder):
    evaluation = cnviz.evaluate(folder)
    by_cause = {
        name: ids(evaluation, found)
        for name, found in causes(evaluation.under(Settings(threshold=0.65)), "multilevel").items()
    }
    assert by_cause == {
        "file": [],
        "rules": ["gap"],
        "lattice": ["unheard"],
        "network": ["beaten"],
        "threshold": ["right"],
        "first-pass": ["marked"],
        "unsure": [],
    }


def test_reliability(folder):
    # Tenths 5, 6 and 7 hold "bill" of noise (wrong), "pay" (right) and "say" (wrong).
    assert np.array(reliability(cnviz.evaluate(folder), "pivot")[:3]) == pytest.approx(
        np.array([(0.55, 0, 1), (0.6, 1, 1), (0.7, 0, 1)])
    )


def test_sweeps_equal_running_each_lattice_alone():
    evaluation, rules = cnviz.evaluate(SAMPLE), cnviz.load_rules(SAMPLE / "rules.yaml")
    lattices = list(cnviz.read_lattices(SAMPLE / "lattices"))
    for method, step, ratio in zip(IN_THE_PAPER, (0, 50, 90), (1.0, 10.0, math.inf), strict=True):
        settings = Settings(method, ratio, THRESHOLDS[step])
        analyses = [cnviz.analyse(lattice, rules, settings) for lattice in lattices]
        pairs = [
            (wanted.interpretation, analysis.interpretation)
            for wanted, analysis in zip(evaluation.wanted, analyses, strict=True)
        ]
        kinds = [(bool(wanted), bool(given)) for wanted, given in pairs if wanted != given]
        assert evaluation.curve(method, settings)[:, step].tolist() == [
            kinds.count(kind) for kind in ((0, 1), (1, 1), (1, 0))
        ]
        classes = sum(len(analysis.classes) for analysis in analyses if not analysis.rejected)
        assert evaluation.score(method, settings).width == pytest.approx(classes / evaluation.reference_words.sum())


def test_the_bootstrap_agrees_with_the_normal_approximation():
    extra = np.array([1] * 100 + [-1] * 50 + [0] * 850)
    half = 196 * extra.std() / math.sqrt(1000)
    assert paired_bootstrap(extra, np.ones(1000, int), np.arange(1000)) == pytest.approx(
        (5, 5 - half, 5 + half), abs=0.2
    )


def test_no_difference_is_called_noise(folder):
    evaluation = cnviz.evaluate(folder)
    assert "same number of errors" in verdict(evaluation)
    assert "within noise (−20.0 points" in verdict(evaluation.under(Settings(threshold=0.58)))


def test_a_broken_lattice_is_listed_and_counts_as_rejected(folder, cli):
    (folder / "deep" / "right.slf").write_text("VERSION=1.0\nN=2 L=5\n")
    result = cli("evaluate", folder, "--format", "json", status=1)
    found = json.loads(result.stdout)
    assert "right.slf, line 2" in result.stderr
    assert (len(found["failures"]), found["methods"]["pivot"]["fr"], found["methods"]["pivot"]["wer"]) == (1, 3, 70)


def test_an_empty_lattice_is_a_rejection(folder):
    (folder / "deep" / "right.slf").write_text("VERSION=1.0\nN=1 L=0\nI=0 t=0\n")
    evaluation = cnviz.evaluate(folder)
    assert (evaluation.failures, evaluation.score("multilevel").fr) == ([], 3)


def test_ids_that_match_nothing_are_reported(folder):
    (folder / "deep" / "right.slf").rename(folder / "deep" / "stray.slf")
    evaluation = cnviz.evaluate(folder)
    assert unmatched(evaluation) == (["stray"], ["right"])
    assert evaluation.score("pivot").wer == pytest.approx(100 * 5 / 8)


def test_without_references(folder, cli):
    (folder / "utterances.tsv").unlink()
    assert cnviz.evaluate(folder).score("pivot")[:2] == (None, None)
    assert "would add" in cli("evaluate", folder).stdout


def test_a_kaldi_text_file_serves_and_the_rules_stand_in(folder, cli):
    (folder / "utterances.tsv").unlink()
    (folder / "text").write_text("".join(f"{name} {cells[1].upper()}\n" for name, cells in CORPUS.items()))
    assert cnviz.evaluate(folder).score("pivot")[:2] == (50, 80)  # gap is now right
    assert "stands in" in cli("evaluate", folder).stdout


def without_timing(text):
    found = json.loads(text)
    del found["tables"]["sizes"]
    return found


def test_a_zip_and_any_number_of_jobs_give_the_same(folder, cli):
    zipped = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    first, second = cli("evaluate", folder, "--format=json", "-j1"), cli("evaluate", zipped, "--format=json", "-j3")
    assert without_timing(first.stdout) == without_timing(second.stdout)


def test_a_dask_cluster_gives_the_same(cli):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        remote = cli("evaluate", SAMPLE, "--format=json", "--scheduler", cluster.scheduler_address)
    assert without_timing(remote.stdout) == without_timing(cli("evaluate", SAMPLE, "--format=json").stdout)


def test_exports_keep_text_as_text(folder, cli):
    table = folder / "utterances.tsv"
    table.write_text(table.read_text().replace("clear bill", "=1+1 <script>alert(1)</script>"))
    html = cli("evaluate", folder, "--format", "html").stdout
    assert "&lt;script&gt;alert(1)" in html
    assert "<script>alert(1)" not in html
    rows = {row[0]: row for row in csv.reader(io.StringIO(cli("evaluate", folder, "--format", "csv").stdout))}
    assert rows["gap"][2].startswith("'=1+1")


def evaluated(folder, rules, earlier=None, methods=("multilevel",)):
    corpus = open_corpus([folder])
    plan = plan_for(corpus, rules, methods)
    records = run(corpus, plan, cnviz.ReadOptions(), earlier=earlier.records if earlier else (), jobs=1)
    return collect(records, corpus, plan, Settings())


def transcripts_only(folder):
    (folder / "utterances.tsv").unlink()
    (folder / "text").write_text("".join(f"{name} {cells[1]}\n" for name, cells in CORPUS.items()))


def test_coverage_worked_by_hand(folder):
    evaluation = evaluated(folder, RULES)
    found = coverage(evaluation)
    # Non-empty: pay, bill and line of 9 words; 8 of the 10 reference words; 8 of the 15 word arcs.
    assert (found.lexicon, found.references, found.lattices) == pytest.approx((100 / 3, 80, 800 / 15))
    assert [phrase.text for phrase in found.idle_phrases] == ["settle", "invoice", "no longer"]
    assert found.absent == ["cancel", "invoice", "longer", "no", "settle"]


@pytest.fixture
def loaded(monkeypatch):
    ids, excerpt = [], Utterance.excerpt
    monkeypatch.setattr(Utterance, "excerpt", lambda self, options: ids.append(self.id) or excerpt(self, options))
    return ids


def kinds(before, after):
    return {change.record.id: change.kind for change in pairs(before, after).changes.values()}


@pytest.mark.parametrize(("small", "read_again"), [(100, []), (0, ["gap", "marked"])])
def test_an_edit_reads_only_the_large_lattices_that_it_touches(folder, loaded, monkeypatch, small, read_again):
    monkeypatch.setattr(summarising, "_SMALL", small)
    monkeypatch.setattr(batch, "_MOST", 1000 if small else 1)
    before = evaluated(folder, RULES)
    loaded.clear()
    after = evaluated(
        folder, cnviz.parse_rules(add_phrase(add_phrase(RULES_TEXT, "clear", "Pay"), "<reject>", "Pay")), before
    )
    assert sorted(loaded) == read_again
    assert kinds(before, after) == {"gap": "fixed", "marked": "broken"}
    assert [record.id for record in after.records] == sorted(CORPUS)


def test_a_lattice_that_is_at_hand_is_not_read_again(folder, loaded):
    corpus, options = open_corpus([folder]), cnviz.ReadOptions()
    plan, gap = plan_for(corpus, RULES, ["multilevel"]), list_utterances(corpus, options)["gap"]
    at_hand = [(gap, gap.load(options))]
    loaded.clear()
    found = collect(run(corpus, plan, options, loaded=at_hand, jobs=1), corpus, plan, Settings())
    assert sorted(loaded) == sorted(set(CORPUS) - {"gap"})
    assert found.score("multilevel") == evaluated(folder, RULES).score("multilevel")


def test_a_new_run_notices_a_changed_lattice_or_reference(folder, loaded):
    before = evaluated(folder, RULES)
    (folder / "deep" / "unheard.slf").write_text(slf([0, 1, 2], [(0, 1, "cancel", 1), (1, 2, "line", 1)]))
    (table := folder / "utterances.tsv").write_text(table.read_text().replace("pay the bill", "say bill"))
    loaded.clear()
    after = evaluated(folder, RULES, before)
    assert (sorted(loaded), kinds(before, after)) == (["unheard"], {"unheard": "fixed"})
    assert after.score("multilevel").wer == pytest.approx(100 * 2 / 9)  # the noise's "bill", and <reject>


def test_with_transcripts_alone_an_edit_is_judged_by_what_was_wanted_before_it(folder):
    transcripts_only(folder)
    before = evaluated(folder, RULES)
    after = evaluated(folder, cnviz.parse_rules(RULES_TEXT.replace("[bill, invoice]", "[invoice]")), before)
    assert kinds(before, after) == {
        **dict.fromkeys(["right", "gap", "marked"], "broken"),
        "beaten": "changed",
        "noise": "fixed",
    }


def test_a_transcript_that_comes_to_mean_something_is_not_called_broken(folder):
    transcripts_only(folder)
    (folder / "text").write_text("unheard council line\n")
    edited = cnviz.parse_rules(add_phrase(RULES_TEXT, "council", "Stop"))
    assert kinds(evaluated(folder, RULES), evaluated(folder, edited)) == {"unheard": "changed"}


def test_a_partial_rebuild_equals_a_whole_one():
    rules = cnviz.load_rules(SAMPLE / "rules.yaml")
    edited = cnviz.parse_rules(add_phrase(add_phrase(rules.text, "de", "Payer"), "mon numéro", "Ligne"))
    before, fresh = (evaluated(SAMPLE, one, methods=IN_THE_PAPER) for one in (rules, edited))
    updated = evaluated(SAMPLE, edited, evaluated(SAMPLE, edited, before), IN_THE_PAPER)

    def networks(evaluation):
        return [
            (record.lattice.oracle, *(record.network(name).classes() for name in IN_THE_PAPER))
            for record in evaluation.records
        ]

    assert networks(updated) == networks(fresh) != networks(before)


def test_finished_networks_get_one_row_and_no_build_time(folder, cli):
    cli("build", folder / "deep", "--no-prune", "--output", folder / "all.mesh")
    assert len(cnviz.evaluate(folder).records) == len(CORPUS)  # a lattice and its mesh are one utterance
    shutil.rmtree(folder / "deep")
    found = json.loads(cli("evaluate", folder, "--format=json").stdout)
    assert [row[0] for row in found["tables"]["results"]["rows"]] == ["1-best", "network"]
    assert "Build, ms each" not in found["tables"]["sizes"]["columns"]
    assert found["methods"]["multilevel"]["ier"] == 100


def test_each_count_names_the_hypothesis_behind_it(folder):
    rows = tables.tables(cnviz.evaluate(folder))["results"].rows
    assert [row[-1].hypothesis for row in rows] == ["one-best", *IN_THE_PAPER]


@pytest.mark.parametrize("extra", [".", "<reject>"])
def test_what_scoring_ignores_the_oracle_and_reliability_ignore_too(folder, extra):
    shutil.rmtree(folder / "deep")
    (folder / "right.slf").write_text(slf([0, 1, 2, 3], [(0, 1, "pay", 1), (1, 2, "bill", 1), (2, 3, extra, 1)]))
    evaluation = cnviz.evaluate(folder, settings=(settings := Settings(first_pass=False)))
    assert evaluation.score("pivot").wer == evaluation.size("pivot", settings).oracle_wer == 0
    assert evaluation.records[0].lattice.oracle == 0
    assert reliability(evaluation.under(settings), "pivot") == [(1, 1, 2)]


def test_a_new_method_needs_only_its_record(folder, cli, monkeypatch):
    steps = (Step("Meaningful", "Only non-empty words are placed.", Admits.NON_EMPTY_WORDS),)
    monkeypatch.setitem(METHODS, "fourth", Method("fourth", "Fourth", "A test", Style("#000000"), True, steps))
    assert cnviz.evaluate(folder, methods=["fourth"]).score("fourth").depth == pytest.approx(
        10 / 9
    )  # only "pay" joins a word of the pivot
    assert "fourth" in cli("evaluate", folder, "--format=html", "--methods=fourth").stdout


@pytest.mark.parametrize("rules", [RULES, None])
def test_a_record_gives_the_sizes_and_oracle_of_the_whole_network_at_any_favour(tmp_path, rules):
    drawn = [random_lattice(seed, WORDS + SPELLINGS) for seed in range(40)]
    for n, one in enumerate(drawn):
        (tmp_path / f"u{n}.slf").write_text(slf(*one))
    (tmp_path / "text").write_text("".join(f"u{n} the bill uh\n" for n in range(40)))
    settings = Settings("pivot", prune_ratio=2.5, first_pass=False, favour=4)
    analyses = [cnviz.analyse(lattice, rules, settings) for lattice in cnviz.read_lattices(tmp_path)]
    classes = [group for analysis in analyses for group in analysis.classes]
    oracle = sum(network_oracle(one.network, ["the", "bill", "uh"], [2.5])[0] for one in analyses)
    expected = len(classes) / 120, sum(len(group.words) for group in classes) / len(classes), oracle / 1.2
    assert cnviz.evaluate(tmp_path, rules).size("pivot", settings) == pytest.approx(expected)
