"""Two runs compared: two rule files, or two recognisers."""

import json

import pytest

import cnviz
from cnviz import ReadOptions, Settings
from cnviz.corpus.files import open_corpus
from cnviz.rules import editing
from cnviz.scoring.comparison import Comparison, Tally
from cnviz.workspace.scores import Scores
from tests.helpers import COFFEE, RULES_TEXT
from tests.test_suggestions import INFO, PAY, STOP, corpus

CLEAR = RULES_TEXT.replace("[pay, settle]", "[pay, settle, clear]")
CALLS = [
    ("clear bill", "clear bill", PAY, "dev"),
    ("clear the bill", "clear the bill", PAY, "dev"),
    ("bill not clear", "bill not clear", INFO, "dev"),
    ("cancel line", "council line", STOP, "dev"),
    ("bill is clear", "bill is clear", INFO, "test"),
    ("pay bill", "pay bill", PAY, "test"),
]


def folder(path, *calls):
    path.mkdir()
    return corpus(path, *calls)


def test_a_gain_that_does_not_carry_over_is_named_and_those_set_aside_are_not_listed(cli, tmp_path):
    calls = folder(tmp_path / "calls", *CALLS)
    (calls / "stray.slf").write_text((calls / "u5.slf").read_text())
    (new := tmp_path / "new.yaml").write_text(CLEAR)
    found = json.loads(cli("compare", calls, "--rules", calls / "rules.yaml", "--rules", new, "--format=json").stdout)
    keys = "utterances", "scored", "fixed", "broken", "ier_before", "ier_after"
    assert [found["working"][key] for key in keys] == [5, 4, 2, 1, 75, 50]
    assert [found["aside"][key] for key in keys] == [2, 2, 0, 1, 0, 50]
    # Of two utterances drawn, neither is the broken one a quarter of the time, and both another quarter.
    assert found["aside"]["difference"] == {"points": 50, "low": 0, "high": 100}
    assert [(one["id"], one["kind"]) for one in found["changes"]] == [
        ("u2", "broken"),
        ("u0", "fixed"),
        ("u1", "fixed"),
    ]
    assert not any(one["reshaped"] for one in found["changes"])
    text = cli("compare", calls, "--rules", new).stdout
    assert "2 fixed, 1 broken, 0 changed, of 4 scored and 1 with no reference" in text
    assert "does not carry over" in text and "u4" not in text


@pytest.mark.parametrize("bare", ["a", "b"])
def test_two_recognisers_share_references_and_what_matched_nothing_is_named(cli, tmp_path, bare):
    a = folder(tmp_path / "a", ("cancel line", "council line", STOP), ("bill", "bill", INFO), ("bill", "bill", INFO))
    b = folder(tmp_path / "b", ("cancel line", "cancel line", STOP), ("bill", "bill", INFO))
    (tmp_path / bare / "utterances.tsv").unlink()
    (tmp_path / bare / "rules.yaml").unlink()
    (b / "u0.slf").rename(b / "U0.slf")
    found = json.loads(cli("compare", a, b, "--format=json").stdout)
    assert [found["working"][key] for key in ("scored", "fixed", "broken")] == [2, 1, 0]
    assert (found["only_before"], found["only_after"]) == (["u2"], [])


@pytest.mark.parametrize(
    ("worked_on", "aside", "said"),
    [
        (11, 1, "Less than half"),
        (4, 1, ""),
        (3, 0, "touches none"),
        (3, -1, "get worse"),
        (0, -1, "It makes"),
        (0, 0, ""),
    ],
)
def test_the_warning_weighs_each_gain_by_the_size_of_its_part(worked_on, aside, said):
    parts = [
        Tally(n, n, max(gain, 0), max(-gain, 0), 0, None, None, None) for n, gain in ((70, worked_on), (30, aside))
    ]
    warning = Comparison(*parts, [], {}, [], []).warning
    assert said in warning and bool(said) == bool(warning)


def test_runs_with_nothing_in_common_are_refused(tmp_path):
    a, b = (folder(tmp_path / name, ("bill", "bill", INFO)) for name in "ab")
    (b / "u0.slf").rename(b / "other.slf")
    with pytest.raises(cnviz.CnvizError, match="no utterance in common"):
        cnviz.compare(cnviz.evaluate(a), cnviz.evaluate(b))


def test_each_version_is_scored_on_both_parts(tmp_path):
    scores = Scores(open_corpus([corpus(tmp_path, *CALLS)]), ReadOptions(), Settings(), set_aside=False)
    texts = [RULES_TEXT, "concepts: [", CLEAR]
    assert list(scores.work_out(texts, [])) == texts
    assert [scores.rates[text] for text in texts] == [[75, 0], [], [50, 50]]


@pytest.mark.skipif(not COFFEE.exists(), reason="needs the coffee orders")
def test_a_change_through_the_network_shows_its_class(cli, tmp_path):
    old, new = COFFEE / "rules.yaml", tmp_path / "new.yaml"
    new.write_text(editing.add_phrase(old.read_text(), "all milk", "Milk", "almond", "rules.yaml"))
    lattice = next(COFFEE.glob("lattices/order-9fe4d44b*"))
    given = "--rules", old, "--rules", new, "--references", COFFEE / "utterances.tsv"
    [change] = json.loads(cli("compare", lattice, *given, "--format=json").stdout)["changes"]
    word, before, after = change["reshaped"].values()
    assert word in cnviz.load_rules(old).matcher.words
    assert max(before, key=before.get) == word != max(after, key=after.get)


def test_a_gain_does_not_carry_over_if_as_many_of_those_set_aside_break_as_are_fixed():
    parts = Tally(70, 70, 3, 0, 0, None, None, None), Tally(30, 30, 1, 1, 0, None, None, None)
    assert "no better" in Comparison(*parts, [], {}, [], []).warning
