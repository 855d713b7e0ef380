"""Lattices worked by hand."""

import pytest

import cnviz
from cnviz.methods import IN_THE_PAPER
from cnviz.writing import as_json
from tests.helpers import SLIVER, analysed, read, row, slf


def decisions(analysis):
    """After the pivot's: the arc's place in the file, the step and the action."""
    return [tuple(made.values()) for made in as_json(analysis, trace=True)["trace"] if made["step"]]


def times(analysis):
    return [(group.start, group.end) for group in analysis.network.classes()]


def test_a_follower_splits_the_class_at_its_own_start():
    analysis = analysed([0, 0.2, 1], [(0, 2, "cancel", 0.6), (0, 1, "can", 0.4), (1, 2, "sell", 1)], "pivot")
    assert decisions(analysis) == [(1, 1, "join"), (2, 1, "split")]
    assert row(analysis) == [{"cancel": 0.6, "can": 0.4}, {"sell": 0.4}]
    assert times(analysis) == [(0, 0.2), (0.2, 1)]
    assert analysis.network.epsilon.tolist() == pytest.approx([0, 0.6])
    assert analysis.lattice.position[analysis.trace.conflicts(slice(2, 3)).arc].tolist() == [1, 2]


def test_a_cut_outside_the_neighbour_falls_at_its_middle():
    # b joins the second class (overlap 0.4 against 0.1); so must c, of no length at 1.0, which follows b.
    arcs = [(0, 1, "x", 0.6), (1, 4, "y", 1), (0, 2, "a", 0.4), (2, 3, "b", 1), (3, 4, "c", 1)]
    assert times(analysed([0, 0.6, 0.5, 1, 1], arcs, "pivot")) == [(0, 0.6), (0.6, 0.8), (0.8, 1)]


@pytest.mark.parametrize(
    ("cut", "rest"),
    [(0.995, [{"bill": 0.3, "um": 0.2}]), (0.98, [{"um": 0.2}, {"bill": 0.3}])],
    ids=["sliver", "class"],
)
def test_a_blocked_arc_joins_a_sliver_rather_than_split_again(cut, rest):
    # "bill" splits in step 3, leaving 5 ms or 20 ms. "um" lasts 500 ms, so under 10 ms is a sliver to it.
    arcs = [(0, 3, "uh", 0.5), (0, 1, "pay", 0.3), (1, 3, "bill", 1), (0, 2, "the", 0.2), (2, 3, "um", 1)]
    assert row(analysed([0, cut, 0.5, 1], arcs)) == [{"uh": 0.5, "pay": 0.3, "the": 0.2}, *rest]


def test_a_sliver_join_is_recorded_with_its_conflict_and_overlaps():
    analysis = analysed(*SLIVER)
    trace = analysis.trace
    assert as_json(analysis, trace=True)["trace"][-1] == {"arc": 4, "step": 4, "action": "join", "sliver": True}
    assert trace.decisions["sliver"].sum() == 1
    assert analysis.lattice.labels(trace.conflicts(slice(len(trace.decisions) - 1, None)).arc) == ["the", "um"]
    assert trace.overlaps().amounts[-1].tolist() == pytest.approx([0.495, 0.005, 0, 0])


def test_a_descendant_pushes_an_arc_before_its_class():
    # Step 1 puts the second "bill" in the only class, so "the", which leads to it, cannot go there.
    analysis = analysed([0, 0.3, 1], [(0, 2, "bill", 0.6), (0, 1, "the", 0.4), (1, 2, "bill", 1)])
    assert decisions(analysis) == [(2, 1, "join"), (1, 4, "split")]
    assert row(analysis) == [{"the": 0.4}, {"bill": 1.0}]
    assert times(analysis) == [(0, 0.3), (0.3, 1)]
    assert not analysis.trace.blocked_by_ancestor(2)


def test_step_1_prefers_the_words_own_class_to_a_larger_overlap():
    arcs = [(0, 1, "pay", 0.7), (1, 3, "bill", 1), (0, 2, "pay", 0.3), (2, 3, "!NULL", 1)]
    assert row(analysed([0, 0.2, 0.9, 1], arcs)) == [{"pay": 1.0}, {"bill": 0.7}]
    assert row(analysed([0, 0.2, 0.9, 1], arcs, "pivot")) == [{"pay": 0.7}, {"bill": 0.7, "pay": 0.3}]


def test_step_1_defers_a_word_that_does_not_overlap_its_class():
    analysis = analysed([0, 0.5, 1], [(0, 1, "pay", 1), (1, 2, "bill", 0.7), (1, 2, "pay", 0.3)])
    assert decisions(analysis) == [(2, 1, "defer"), (2, 2, "defer"), (2, 3, "join")]


def test_step_2_sends_a_synonym_to_its_concept():
    arcs = [(0, 1, "pay", 0.7), (1, 3, "bill", 1), (0, 2, "settle", 0.3), (2, 3, "!NULL", 1)]
    analysis = analysed([0, 0.2, 0.9, 1], arcs)
    assert decisions(analysis) == [(2, 2, "join")]
    assert row(analysis) == [{"pay": 0.7, "settle": 0.3}, {"bill": 0.7}]


def test_step_2_needs_the_same_value_too():
    rules = cnviz.parse_rules("concepts: {Size: {small: [small, little], large: [large]}}")
    analysis = analysed([0, 1], [(0, 1, "small", 0.5), (0, 1, "large", 0.3), (0, 1, "little", 0.2)], rules=rules)
    assert decisions(analysis) == [(1, 2, "defer"), (2, 2, "join"), (1, 3, "join")]


RIVALS = [0, 0.5, 1], [(0, 2, "bill", 0.6), (0, 1, "uh", 0.4), (1, 2, "longer", 1)]


def test_step_3_gives_the_class_to_the_non_empty_word_and_step_4_follows():
    analysis = analysed(*RIVALS)
    assert decisions(analysis) == [(2, 3, "join"), (1, 4, "split")]
    assert row(analysis) == [{"uh": 0.4}, {"bill": 0.6, "longer": 0.4}]


def test_without_step_4_empty_words_go_to_epsilon():
    analysis = analysed([0, 1], [(0, 1, "bill", 0.6), (0, 1, "uh", 0.4)], "multilevel-no-empty")
    assert row(analysis) == [{"bill": 0.6}]
    assert analysis.classes[0].epsilon == pytest.approx(0.4)


def test_the_methods_disagree():
    # Under pivot, "the" reaches the class first and outweighs the "bill" there; the other "bill"s lose to epsilon.
    arcs = [(0, 3, "bill", 0.3), (0, 1, "the", 0.2), (0, 2, "the", 0.2), (1, 3, "bill", 1), (2, 3, "bill", 1)]
    arcs += [(0, 3, "uh", 0.15), (0, 3, "um", 0.15)]
    pivot, levels = (analysed([0, 0.3, 0.4, 1], arcs, method) for method in ("pivot", "multilevel"))
    assert row(pivot) == [{"the": 0.4, "bill": 0.3, "uh": 0.15, "um": 0.15}, {"bill": 0.4}]
    assert row(levels) == [{"the": 0.4}, {"bill": 0.7, "uh": 0.15, "um": 0.15}]
    assert (pivot.interpretation, levels.interpretation) == (None, "Info(Bill)")


def test_a_pause_of_the_pivot_takes_words_and_goes_if_unused():
    arcs = [(0, 1, "<sil>", 1), (1, 2, "pay", 1), (2, 3, "<sil>", 0.7), (2, 3, "uh", 0.3)]
    analysis = analysed([0, 0.2, 0.6, 1], arcs)
    assert decisions(analysis) == [(3, 4, "join")]
    assert times(analysis) == [(0.2, 0.6), (0.6, 1)]


def test_equal_overlaps_go_to_the_earlier_class():
    analysis = analysed([0, 0.5, 1], [(0, 1, "a", 0.6), (1, 2, "b", 1), (0, 2, "c", 0.4)], "pivot")
    assert row(analysis) == [{"a": 0.6, "c": 0.4}, {"b": 0.6}]


@pytest.mark.parametrize(("ratio", "classes"), [(3.9, 1), (4, 2), (10, 2)])
def test_pruning_needs_epsilon_to_exceed_the_ratio(ratio, classes):
    arcs = [(0, 1, "pay", 1), (1, 2, "!NULL", 0.8), (1, 2, "uh", 0.2)]
    assert len(analysed([0, 0.5, 1], arcs, prune_ratio=ratio).classes) == classes


@pytest.mark.parametrize(("threshold", "meaning"), [(0.7, "Pay(Bill)"), (0.71, "Info(Bill)"), (0.91, None)])
def test_the_threshold_drops_only_words_below_it(threshold, meaning):
    arcs = [(0, 1, "pay", 0.7), (0, 1, "uh", 0.3), (1, 2, "bill", 0.9), (1, 2, "uh", 0.1)]
    assert analysed([0, 0.5, 1], arcs, threshold=threshold).interpretation == meaning


def test_without_times_nodes_get_mean_positions():
    # Node 2 is one or two words from the start, and one from the end: 1.5 / 2.5.
    lattice = read(slf(None, [(0, 1, "a", 0.5), (1, 2, "b", 1), (0, 2, "c", 0.5), (2, 3, "d", 1)]))
    assert not lattice.timed
    assert lattice.time.tolist() == pytest.approx([0, 1 / 3, 0.6, 1])


@pytest.mark.parametrize("method", IN_THE_PAPER)
def test_spellings_of_one_word_are_one_in_a_class(method):
    arcs = [(0, 1, "Bill", 0.25), (0, 1, "bill.", 0.35), (0, 1, "pill", 0.4)]
    analysis = analysed([0, 1], arcs, method)
    assert (row(analysis), analysis.interpretation) == ([{"bill.": 0.6, "pill": 0.4}], "Info(Bill)")
    assert as_json(analysis, trace=True)["classes"][0]["words"][0]["arcs"] == [0, 1]


def test_step_1_gathers_every_spelling_of_a_pivot_word():
    arcs = [(0, 2, "well", 0.6), (0, 1, "uh", 0.4), (1, 2, "Well", 1)]
    assert row(analysed([0, 0.6, 1], arcs)) == [{"uh": 0.4}, {"well": 1}]
