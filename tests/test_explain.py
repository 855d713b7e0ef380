from hypothesis import given
from hypothesis import strategies as st

from cnviz import Settings
from cnviz.explain.alignment import side_by_side
from cnviz.explain.bands import bands
from cnviz.explain.why import outranked, roles
from cnviz.settings import THRESHOLDS
from tests.helpers import RULES, analysed, random_lattice

lattices = st.integers(0, 10**9).map(random_lattice)


def test_each_word_has_a_role():
    reading = RULES.read("uh no pay the bill")
    assert [role.kind for role in roles(reading)] == ["empty", "unmatched", "concept", "empty", "concept"]
    assert [rule.number for rule in outranked(RULES, reading)] == [3]


@given(lattices)
def test_the_ribbon_gives_the_exact_changes(drawn):
    parts = bands(analysed(*drawn).evidence, None, Settings())
    assert (parts[0].low, parts[-1].high) == (0, 1)
    for part in parts:
        for threshold in part.first_of(THRESHOLDS) or part.high, part.high, min(part.low + 1e-7, part.high):
            assert analysed(*drawn, threshold=threshold).reading.interpretation == part.interpretation


def test_rows_line_up_with_the_first():
    assert side_by_side([["a", "b"], ["A", "x", "b"], ["b"], []]) == [
        [0, None, 1],
        [0, 1, 2],
        [None, None, 0],
        [None] * 3,
    ]
