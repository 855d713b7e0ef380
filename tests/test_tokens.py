"""Scores, oracles, marks and search compare tokens, however the recogniser cut the words."""

import json
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cnviz
from cnviz.explain.alignment import mismatched, side_by_side
from cnviz.figures import lines, listing
from cnviz.references.model import Reference
from cnviz.report.verdict import verdict
from cnviz.scoring.errors import word_confusions
from cnviz.scoring.reliability import reliability
from cnviz.scoring.search import Index, Query, Where
from tests.helpers import (
    analysed,
    edit_distance,
    lattice_oracle,
    network_oracle,
    paths,
    random_lattice,
    read,
    readings,
    said,
    slf,
)

LABELS = ["a", "b", "x", "a-b", "b-a", "a-a-c", "x-y", "x-y-z", "c-x", "!NULL"]
lattices = st.integers(0, 10**9).map(lambda seed: random_lattice(seed, LABELS))
references = st.lists(st.sampled_from("abc"), max_size=7)


def split(words):
    return [token for word in words for token in word.split("-")]


def corpus(folder, heard, reference, language=""):
    """One utterance. ``heard`` is a lattice's times and arcs, or a sentence."""
    if isinstance(heard, str):
        words = heard.split()
        heard = list(range(len(words) + 1)), [(n, n + 1, word, 1) for n, word in enumerate(words)]
    (folder / "u.slf").write_text(slf(*heard), "utf-8")
    (folder / "utterances.tsv").write_text(f"id\treference\nu\t{reference}\n", "utf-8")
    rules = "concepts:\n  Go: [go]\ninterpretations:\n- when: Go\n  then: Go\n"
    (folder / "rules.yaml").write_text(f"language: {language}\n" * bool(language) + rules)
    return cnviz.evaluate(folder)


def marked(html):
    return re.findall(r"cn-differs[^>]*>([^<]*)", html)


@given(lattices, references)
def test_the_lattice_oracle_equals_enumeration(drawn, reference):
    expected = min(edit_distance(reference, split(said(drawn[1], path))) for path in paths(drawn[1]))
    assert lattice_oracle(read(slf(*drawn)), reference, language="en") == expected


@given(lattices, references, st.sampled_from([1, 5, math.inf]))
def test_the_network_oracle_equals_enumeration(drawn, reference, ratio):
    analysis = analysed(*drawn, "pivot", prune_ratio=ratio)
    expected = min(edit_distance(reference, split(words)) for words, _ in readings(analysis.classes))
    assert network_oracle(analysis.network, reference, [ratio], language="en") == [expected]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(lattices, references.filter(bool))
def test_a_record_keeps_the_oracle_which_is_never_above_a_hypothesis(tmp_path_factory, drawn, reference):
    evaluation = corpus(tmp_path_factory.mktemp("oracle"), drawn, "-".join(reference), "en").but(first_pass=False)
    classes = analysed(*drawn, "pivot", evaluation.rules, prune_ratio=math.inf, first_pass=False).classes
    fewest = min(edit_distance(reference, split(words)) for words, _ in readings(classes))
    assert evaluation.sizes("pivot", (math.inf,))[0].oracle_wer == pytest.approx(100 * fewest / len(reference))
    assert fewest <= evaluation.results("pivot").word_errors[0]
    assert evaluation.records[0].lattice.oracle <= evaluation.results("one-best").word_errors[0]


@pytest.mark.parametrize(
    ("language", "heard", "reference", "wer"),
    [
        ("", "テ レ ビ を 消 して", "テレビを消して", 0),
        ("", "打开 厨房 的灯", "打开书房的灯。", 100 / 6),
        ("", "a 5 minute timer", "a 5-minute timer", 200 / 3),
        ("en", "a 5 minute timer", "a 5-minute timer", 0),
        ("en", "a 9-minute timer", "a 5 minute timer", 25),
        ("en", "a five minute timer", "a { 5-minute / five-minute } timer", 0),
        ("fr", "dans l' entrée", "dans l’entrée", 0),
        ("tr", "ısıtıcı ikinci", "Isıtıcı İkinci", 0),
        ("tr", "isıtıcı", "Isıtıcı", 100),
    ],
)
def test_errors_are_counted_in_tokens(tmp_path, language, heard, reference, wer):
    evaluation = corpus(tmp_path, heard, reference, language)
    assert evaluation.score("one-best").wer == evaluation.score("pivot").wer == pytest.approx(wer)
    assert evaluation.size("pivot").oracle_wer == pytest.approx(wer)


def test_characters_are_called_so(tmp_path, cli):
    evaluation = corpus(tmp_path, "打开 厨房 的灯", "打开书房的灯")
    assert "a character error rate of 16.7%" in verdict(evaluation)
    assert word_confusions(evaluation) == {("书", "厨"): [0]}
    assert json.loads(cli("evaluate", tmp_path, "--format", "json").stdout)["methods"]["one-best"]["wer"] > 16


def test_a_word_is_right_if_all_its_tokens_are(tmp_path):
    assert reliability(corpus(tmp_path, "打开 厨房 的 灯", "打开书房的灯"), "pivot") == [(1, 0.75, 4)]


def test_a_token_missing_inside_a_word_makes_it_wrong():
    assert mismatched(["a", "b", "c"], ["ac"]) == ({1}, {0})
    assert mismatched(["a", "b", "c"], ["a", "c"]) == ({1}, set())


def test_a_word_stands_where_its_first_token_does():
    rows = [["a", "5-minute", "timer"], ["a", "5", "minute", "timer"]]
    assert side_by_side(rows, "en") == [[0, 1, None, 2], [0, 1, 2, 3]]


def test_a_reference_without_spaces_lines_up_with_what_was_heard():
    (line,) = lines.reference_line(Reference("u", "", ("打开书房。",), None))
    assert line.words == ["打", "开", "书", "房。"]
    assert side_by_side([line.words, ["打开", "厨", "房"]])[1] == [0, None, 1, 2]


def test_only_words_with_a_wrong_token_are_marked(tmp_path):
    evaluation = corpus(tmp_path, "a 5-minute time", "a 5 minute timer", "en")
    assert marked(listing.utterances(evaluation, "pivot", {0: "u"})) == ["timer", "time"]
    every = [
        lines.Line("Really said", ["a", "5", "minute", "timer"]),
        lines.Line("Consensus", ["a", "5-minute", "time"]),
    ]
    _, row = lines.aligned(every, 0, evaluation.rules, 20)
    assert marked(row) == ["time"]
    assert "cn-gap" not in row


@pytest.mark.parametrize(
    ("text", "where", "found"),
    [
        ("书房", Where.SAID, [0]),
        ("书房", Where.HEARD, []),
        ("开厨", Where.HEARD, [0]),
        ("书房", Where.PROPOSED, [0]),
        ("厨房", Where.PROPOSED, []),
    ],
)
def test_search_finds_tokens(tmp_path, text, where, found):
    heard = [0, 1, 2], [(0, 1, "打开", 1), (1, 2, "厨房", 0.8), (1, 2, "书房", 0.2)]
    assert Index(corpus(tmp_path, heard, "打开书房")).find(Query(text=text, where=where)) == found
