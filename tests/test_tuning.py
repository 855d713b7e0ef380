"""A probability learnt from references, the levels that follow from costs, and the file that keeps them."""

import json
import math
import random

import numpy as np
import pytest

import cnviz
from cnviz import settings_file
from cnviz.decision import action_at
from cnviz.errors import InputError
from cnviz.scoring import choosing
from cnviz.scoring.fitting import fit
from cnviz.scoring.rivals import calibration_error, wrong_actions
from cnviz.settings import Costs, Settings
from cnviz.settings_file import Saved
from cnviz.tuning import START
from tests.helpers import RULES, RULES_TEXT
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
    assert choice.rivalry.startswith("Acting on every first guess takes 260 wrong actions. To serve 432 turns at once")


def test_figures_for_what_it_learnt_from_are_cross_validated(tuned):
    _, evaluation, choice = tuned
    again = evaluation.under(choice.tuned).but(reject_below=0)
    assert choosing.learnt_from(again) == 800
    assert again.results().probabilities == pytest.approx(choosing.trials(evaluation).probability)
    assert len(set(again.results().probabilities[:600].round(6))) == 10


def test_with_few_references_it_stays_near_the_untuned_figure(tmp_path):
    choice = cnviz.choose(corpus(tmp_path, [(0.8, PAY)] * 12 + [(0.8, INFO)] * 8))
    analysis = cnviz.analyse(cnviz.read_lattice(tmp_path / "all.mesh"), RULES, choice.tuned)
    assert 0.7 < analysis.probability < 0.8


def test_the_fit_finds_the_weight_that_drew_the_data():
    rng = random.Random(0)
    rows = [{START: rng.uniform(-2, 2), "x": rng.uniform(-1, 1)} for _ in range(4000)]
    right = np.array([rng.random() < 1 / (1 + math.exp(-row[START] - 1.5 * row["x"])) for row in rows])
    weights, others = fit(rows, right, np.arange(4000) % 2, 2)
    assert (weights["x"], weights.get(START, 0), len(others)) == (
        pytest.approx(1.5, abs=0.2),
        pytest.approx(0, abs=0.1),
        2,
    )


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
        action = action_at(None if p < settings.reject_below else p, None, settings)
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
