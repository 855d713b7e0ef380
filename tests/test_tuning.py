"""A probability learnt from references, the levels that follow from costs, and the file that keeps them."""

import json
import math
import random

import numpy as np
import pytest

import cnviz
from cnviz import settings_file
from cnviz.decision import is_confirmed
from cnviz.errors import InputError
from cnviz.features import Features
from cnviz.report import tables
from cnviz.scoring import choosing
from cnviz.scoring.fitting import fit
from cnviz.scoring.rivals import calibration_error, wrong_actions
from cnviz.settings import Costs, Settings
from cnviz.settings_file import Saved
from cnviz.tuning import START
from tests.helpers import RULES, RULES_TEXT
from tests.test_decision import sausage
from tests.test_service import INFO, PAY, corpus

FLATTERED = [(0.995, PAY)] * 480 + [(0.995, INFO)] * 120 + [(0.7, PAY)] * 60 + [(0.7, INFO)] * 140
"""The recogniser says 99.5% of turns that are right 80% of the time, and 70% of those right 30% of the time."""


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    evaluation = corpus(folder := tmp_path_factory.mktemp("calls"), FLATTERED)
    return folder, evaluation, cnviz.choose(evaluation, source="calls")


def test_it_learns_the_true_rates_and_changes_no_interpretation(tuned):
    folder, evaluation, choice = tuned
    lattices = list(cnviz.read_lattices(folder / "all.mesh"))
    sure, unsure = (cnviz.analyse(lattices[n], RULES, choice.tuned).but(reject_below=0) for n in (0, -1))
    assert (sure.probability, unsure.probability) == (pytest.approx(0.8, abs=0.03), pytest.approx(0.3, abs=0.05))
    results = evaluation.under(choice.tuned).but(reject_below=0).results()
    assert results.interpretations == evaluation.results().interpretations


def test_the_gain_worked_by_hand(tuned):
    # The first guess acts wrongly 260 times, at 5. Tuned, 120 remain and 200 turns are repeated, at 2.
    choice = tuned[2]
    assert (choice.price, choice.one_best_price) == ((120, 0, 200), (260, 0, 0))
    assert (choice.cost, choice.one_best_cost) == (pytest.approx(1000 / 8), pytest.approx(1300 / 8))
    assert choice.rivals.untuned_gap == pytest.approx((600 * 19.5 + 200 * 40) / 800, abs=0.5)
    assert choice.rivalry.startswith(
        "Acting on every first guess takes 260 wrong actions. "
        "A service can instead act only on its surest turns, until 432 are right."
    )


def test_figures_for_what_it_learnt_from_are_cross_validated(tuned):
    _, evaluation, choice = tuned
    again = evaluation.under(choice.tuned).but(reject_below=0)
    assert choosing.learnt_from(again) == 800
    assert again.results().probabilities == pytest.approx(choosing.learn(evaluation).probability)
    assert len(set(again.results().probabilities[:600].round(6))) == 10


def test_with_few_references_it_stays_near_the_untuned_figure(tmp_path):
    choice = cnviz.choose(corpus(tmp_path, [(0.8, PAY)] * 12 + [(0.8, INFO)] * 8))
    analysis = cnviz.analyse(cnviz.read_lattice(tmp_path / "all.mesh"), RULES, choice.tuned)
    assert 0.7 < analysis.probability < 0.8


def drawn(rows):
    """Each is right with the odds of its START, plus 1.5 x, less 1 if it is marked. Two rows have a rare mark too."""
    rng = np.random.default_rng(0)
    start, x, marked = rng.uniform(-2, 2, rows), rng.uniform(-1, 1, rows), rng.random(rows) < 0.5
    right = rng.random(rows) < 1 / (1 + np.exp(-start - 1.5 * x + marked))
    row, mark = np.append(np.flatnonzero(marked), [0, 1]), np.append(np.ones(marked.sum(), int), [0, 0])
    return Features({START: start, "x": x}, ["head: rare", "head: marked"], row, mark), marked, right


def test_the_fit_finds_the_weights_that_drew_the_data():
    features, _, right = drawn(4000)
    weights, _ = fit(features, right, np.arange(4000) % 2, 2)
    assert {START: 0, **weights} == pytest.approx({START: 0, "x": 1.5, "head: marked": -1}, abs=0.15)


def test_a_folds_weights_are_the_best_for_the_other_rows_alone():
    features, marked, right = drawn(300)
    fold = np.arange(300) % 3
    for number, weights in enumerate(fit(features, right, fold, 3)[1]):
        table = np.column_stack([*features.measures.values(), marked])[fold != number]
        stiffness, best = np.diag((1 + (120 / 200) ** 3) / np.array([1.5, 1.5, 0.7]) ** 2), np.zeros(3)
        for _ in range(20):  # Newton's method, from nothing
            p = 1 / (1 + np.exp(-table[:, 0] - table @ best))
            slope = table.T @ (p - right[fold != number]) + stiffness @ best
            best -= np.linalg.solve(table.T * p * (1 - p) @ table + stiffness, slope)
        assert [weights.get(name, 0) for name in (START, "x", "head: marked")] == pytest.approx(best, abs=6e-4)


def test_the_features_by_hand():
    analysis = sausage(
        {"uh": 0.6, "um": 0.4}, {"uh": 0.9, "5th": 0.1}, {"pay": 0.8, "say": 0.2}, {"bill": 1}, {"5th": 1}
    )
    found = analysis.decision.among.features(np.array([0]))
    favoured = 5 * 0.8 / (5 * 0.8 + 0.2)
    assert {name: value for name, (value,) in found.measures.items()} == pytest.approx({
        START: math.log(4), "constant": 1, "probability": 0.8, "probability with favour": favoured,
        "log odds with favour": math.log(20), "log odds against": 0, "log odds against, with favour": 0,
        "the 1-best differs": 0, "mean confidence": 4.3 / 5, "least confidence": 0.6,
        "least confidence in a phrase": 0.8,
        "words": math.log(6), "empty words": math.log(4), "concepts": math.log(3),
    })  # fmt: skip
    concepts = [f"{kind} {name}" for kind in ("concept:", "after a prompt: ") for name in ("Pay", "Bill")]
    assert sorted(found.marks[mark] for mark in found.mark) == sorted(["head: pay", "prompt: ", "word: uh", *concepts])


def test_the_calibration_table_says_which_probability_it_shows(tuned):
    _, evaluation, choice = tuned
    notes = [tables.table(evaluation.under(settings), "calibration").note for settings in (Settings(), choice.tuned)]
    assert [("own doubt" in note, "is tuned" in note) for note in notes] == [(True, False), (False, True)]


@pytest.mark.parametrize("seed", range(30))
def test_the_levels_give_the_cheapest_action(seed):
    costs = Costs(*random.Random(seed).choices([0, 0.5, 1, 2, 5, 20], k=3))
    settings = Settings(confirm_below=costs.levels[0], reject_below=costs.levels[1])
    for p in np.arange(0.005, 1, 0.01):
        paid = {
            "accept": costs.wrong * (1 - p),
            "confirm": costs.confirm + costs.repeat * (1 - p),
            "reject": costs.repeat,
        }
        asks = is_confirmed(p, math.nan, settings.confirm_below)
        action = "reject" if p < settings.reject_below else "confirm" if asks else "accept"
        assert paid[action] <= min(paid.values()) + 0.005 * costs.wrong + 1e-9


def test_the_rivals_figures_by_hand():
    probability = np.array([0.95, 0.95, 0.55, 0.55, 0.55, 0.55, np.nan])
    wrong = np.array([0, 0, 0, 0, 1, 1, 1], bool)
    assert [wrong_actions(probability, wrong, enough) for enough in (0, 2, 3, 4, 5)] == [0, 0, 1, 2, None]
    assert calibration_error(probability, wrong) == pytest.approx(5)


def test_only_an_edit_that_can_change_a_meaning_outdates_it(tuned):
    tuning = tuned[2].tuned.tuning
    assert not tuning.is_outdated(cnviz.parse_rules(f"# a note\n{RULES_TEXT}"))
    assert tuning.is_outdated(cnviz.parse_rules(RULES_TEXT.replace("settle", "clear")))


def test_the_file_keeps_everything(tuned):
    for saved in Saved(tuned[2].tuned, Costs(9, 1, 3)), Saved(Settings(prune_ratio=math.inf)):
        assert settings_file.read(settings_file.text(saved).encode("utf-16"), "settings.json") == saved


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('{"cnviz_settings": 1,\n', "line 2: damaged: it is not JSON"),
        ({"cnviz_settings": 2}, "upgrade cnviz"),
        ({"settings": {"treshold": 0.5}}, '"treshold" is none of method'),
        ({"settings": {"threshold": "high"}}, "threshold cannot be"),
        ({"settings": {"threshold": 5}}, "threshold must be"),
        ({"costs": [1]}, '"costs" must hold names'),
        ({"tuning": {"weights": {"a": "b"}}}, "tune again"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(keys, cause):
    text = keys if isinstance(keys, str) else json.dumps({"cnviz_settings": 1, **keys})
    with pytest.raises(InputError, match=f"^settings.json.*{cause}"):
        settings_file.read(text.encode(), "settings.json")
