"""How a corpus's callers are served, and the choice of settings."""

import numpy as np
import pytest

import cnviz
from cnviz import Settings
from cnviz.scoring import choosing, service
from cnviz.scoring.service import Fate
from tests.helpers import RULES_TEXT, SHARED, needs_shared


def corpus(folder, calls):
    """A call is the posterior of "pay", against "say", before a certain "bill"; and what was meant."""
    meshes = (
        f"name u{n}\nnumaligns 2\nalign 0 pay {p} say {1 - p}\nalign 1 bill 1\n" for n, (p, _) in enumerate(calls)
    )
    (folder / "all.mesh").write_text("".join(meshes))
    rows = (f"u{n}\t{meant}\n" for n, (_, meant) in enumerate(calls))
    (folder / "utterances.tsv").write_text("id\tinterpretation\n" + "".join(rows))
    (folder / "rules.yaml").write_text(RULES_TEXT)
    return cnviz.evaluate(folder)


PAY, INFO = "Pay(Bill)", "Info(Bill)"
MIXED = [(0.995, PAY)] * 20 + [(0.95, INFO)] * 2 + [(0.7, PAY)] * 8 + [(0.7, INFO)] * 10


def test_of_100_calls_worked_by_hand(tmp_path):
    evaluation = corpus(tmp_path, MIXED)
    assert list(service.served(evaluation, "one-best").of_100.values()) == [70, 0, 0, 30]
    assert list(service.served(evaluation, "multilevel").of_100.values()) == [50, 45, 0, 5]
    assert service.served(evaluation.under(Settings(reject_below=0.75)), "multilevel").of_100[Fate.REPEAT] == 45
    by_level = service.by_level(evaluation)
    assert [by_level[n] for n in (70, 71, 96, 100)] == pytest.approx(np.array([(0, 30), (45, 5), (50, 0), (100, 0)]))
    assert service.by_threshold(evaluation)[80] == pytest.approx((0, 25))  # "pay" at 0.7 is dropped
    levels = service.calibration(evaluation)
    assert [(one.name, len(one.utterances), round(one.right)) for one in levels] == [
        ("99% or more", 20, 100),
        ("90% to 99%", 2, 0),
        ("50% to 80%", 18, 44),
    ]


def test_whole_calls_add_up_to_100():
    assert sum(service.Served({Fate.SERVED: (0,), Fate.CONFIRM: (1,), Fate.WRONG: (2,)}).of_100.values()) == 100


def test_too_few_calls_give_no_choice(tmp_path):
    assert cnviz.choose(corpus(tmp_path, MIXED[: choosing.FEWEST - 1])) is None


def test_the_report_opens_with_the_summary(tmp_path, cli):
    corpus(tmp_path, MIXED)
    body = cli("evaluate", tmp_path, "--format=html").stdout.partition("<body>")[2]
    assert (
        body.index("Trusting the first guess")
        < body.index("100 turns cost")
        < body.index("error rate")
        < body.index("Read as")
    )


@needs_shared
@pytest.mark.parametrize(("name", "one_best", "published"), [("restaurant-calls", 400, 141), ("coffee-orders", 55, 18)])
def test_the_wrong_actions_equal_the_prototypes(name, one_best, published):
    """With favour 3 and no pruning, accepting just enough to keep 80% of the 1-best's right actions."""
    evaluation, settings = cnviz.evaluate(SHARED / "corpora" / name), Settings(favour=3, prune_ratio=np.inf)
    theirs = service.served(evaluation.under(settings), "one-best").utterances
    results = evaluation.results("multilevel", settings)
    wrong = results.wrong[np.argsort(-results.probabilities)]
    enough = np.searchsorted(np.cumsum(~wrong), 0.8 * len(theirs[Fate.SERVED]))
    assert (len(theirs[Fate.WRONG]), wrong[: enough + 1].sum()) == (one_best, published)
