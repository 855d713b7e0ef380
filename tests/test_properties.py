"""Random small lattices against brute force."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnviz
from cnviz.methods import IN_THE_PAPER, METHODS
from cnviz.network.passes import SPLIT
from cnviz.settings import RATIOS
from cnviz.stepper.stages import progress
from tests.helpers import (
    RULES,
    WORDS,
    analysed,
    assert_invariants,
    edit_distance,
    in_file_order,
    lattice_oracle,
    network_oracle,
    paths,
    random_lattice,
    read,
    readings,
    row,
    said,
    slf,
)

lattices = st.integers(0, 10**9).map(random_lattice)
methods = st.sampled_from(list(METHODS))
in_passes = st.sampled_from(IN_THE_PAPER)
sentences = st.lists(st.sampled_from(WORDS[:10]), max_size=6)


@given(lattices)
def test_posteriors_and_best_path_equal_enumeration(drawn):
    every, lattice = paths(drawn[1]), read(slf(*drawn))
    expected = [sum(p for path, p in every.items() if j in path) for j in range(len(drawn[1]))]
    assert in_file_order(lattice, lattice.posterior) == pytest.approx(expected, abs=1e-9)
    assert tuple(lattice.position[lattice.best_path]) == max(every, key=every.get)


@given(lattices, methods)
def test_invariants(drawn, method):
    analysis = analysed(*drawn, method)
    assert_invariants(analysis)
    classes = in_file_order(analysis.lattice, analysis.network.class_of(np.arange(len(analysis.lattice))))
    for path in paths(drawn[1]):
        visited = [classes[j] for j in path if classes[j] >= 0]
        assert visited == sorted(set(visited))


@given(lattices, methods)
def test_the_order_of_a_files_lines_does_not_matter(drawn, method):
    times, arcs = drawn
    assert row(analysed(times, arcs, method)) == row(analysed(times, random.Random(0).sample(arcs, len(arcs)), method))


@given(lattices, methods, st.sampled_from(RATIOS))
def test_pruning_never_changes_the_consensus(drawn, method, ratio):
    def best(classes):
        return [group.words[0].word for group in classes if group.words[0].posterior >= group.epsilon - 1e-12]

    pruned, whole = analysed(*drawn, method, prune_ratio=ratio), analysed(*drawn, method, prune_ratio=math.inf)
    assert best(pruned.classes) == best(whole.classes) == [word.word for word in pruned.kept]
    assert pruned.classes == [group for group in whole.classes if group.epsilon <= ratio * group.words[0].posterior]


@given(sentences, st.randoms(use_true_random=False))
def test_empty_words_never_change_an_interpretation(words, rng):
    padded = list(words)
    for filler in "the", "uh", "well":
        padded.insert(rng.randint(0, len(padded)), filler)
    plain, noisy = RULES.read(words), RULES.read(padded)
    assert (plain.concepts, plain.interpretation) == (noisy.concepts, noisy.interpretation)


@given(lattices, sentences)
def test_lattice_oracle_equals_enumeration(drawn, reference):
    expected = min(edit_distance(reference, said(drawn[1], path)) for path in paths(drawn[1]))
    assert lattice_oracle(read(slf(*drawn)), reference) == expected


@given(lattices, sentences, st.sampled_from(RATIOS))
def test_network_oracle_equals_enumeration(drawn, reference, ratio):
    analysis = analysed(*drawn, "multilevel-no-empty", prune_ratio=ratio)
    expected = min(edit_distance(reference, words) for words, _ in readings(analysis.classes))
    assert network_oracle(analysis.network, reference, [ratio]) == [expected]


@given(lattices, in_passes)
def test_each_conflict_has_a_path_that_proves_it(drawn, method):
    analysis = analysed(*drawn, method)
    trace, lattice = analysis.trace, analysis.lattice
    for index, decision in enumerate(trace.decisions):
        if decision["action"] == SPLIT or decision["sliver"]:
            path, rank = trace.conflicts(slice(index, index + 1)).arc, trace.classes["rank"]
            assert lattice.target[path[:-1]].tolist() == lattice.source[path[1:]].tolist()
            blocker = path[0] if path[-1] == decision["arc"] else path[-1]
            assert 0 <= trace.placed_at[blocker] < index
            if blocker == path[0]:
                assert rank[decision["candidate"]] <= rank[trace.home[blocker]]
            else:
                assert rank[decision["candidate"]] >= rank[trace.home[blocker]]


@given(lattices, in_passes)
def test_overlaps_are_with_the_classes_as_they_stood(drawn, method):
    analysis = analysed(*drawn, method)
    trace, lattice = analysis.trace, analysis.lattice
    opened_by = {int(made["home"]): index for index, made in enumerate(trace.decisions) if made["action"] == SPLIT}
    for index, decision in enumerate(trace.decisions):
        expected, arc = Counter(), decision["arc"]
        for owner in trace.row.tolist():
            piece = trace.classes[owner]
            while opened_by.get(owner, -1) >= index:
                owner = int(trace.classes["parent"][owner])
            expected[owner] += max(0, min(lattice.end[arc], piece["end"]) - max(lattice.start[arc], piece["start"]))
        order = [owner for owner, amount in expected.items() if amount > 1e-9]
        order.sort(key=lambda owner: (owner != decision["candidate"], -round(expected[owner], 7)))
        total, classes, amounts = (column[0] for column in trace.overlaps(slice(index, index + 1)))
        assert (total, classes[:total].tolist()) == (len(order), order[:4])
        assert amounts[:total].tolist() == pytest.approx([expected[owner] for owner in order[:4]])


@given(lattices, in_passes)
def test_the_last_stage_ends_at_the_network(drawn, method):
    analysis = analysed(*drawn, method)
    so_far = progress(analysis, analysis.trace)
    assert so_far.stages[-1].consensus == [word.word for word in analysis.network.consensus]
    assert (so_far.stages[-2].classes, so_far.stages[-1].classes) == (len(analysis.network), len(analysis.classes))
    assert so_far.meanings[-1][1] == analysis.interpretation


@given(lattices)
def test_with_no_rules_every_word_is_non_empty(drawn):
    lattice = read(slf(*drawn))
    whole, no_empty = (cnviz.analyse(lattice, None, cnviz.Settings(method)) for method in IN_THE_PAPER[1:])
    assert row(whole) == row(no_empty)
    assert len(whole.trace.by_step[2]) == 0
