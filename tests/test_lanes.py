"""Which arcs the board draws."""

from cnviz.stepper import lanes
from tests.helpers import read, slf

WORDS = [(node, node + 1, word, 1 / 3) for node in range(4) for word in "abc"]
TIMES = [0, 1, 2, 3, 4, 0.5, 2.5]


def silences(arcs, times):
    lattice = read(slf(times, arcs))
    drawn, _ = lanes.lay_out(lattice, 6)
    assert lanes.is_joined(lattice, drawn)
    assert lattice.carries_word[drawn].sum() == lattice.carries_word.sum()
    silent = drawn[~lattice.carries_word[drawn]]
    return sorted(map(tuple, lattice.node_names[[lattice.source[silent], lattice.target[silent]]].T.tolist()))


def test_a_faint_silence_is_drawn_only_if_a_word_needs_it():
    likely, bypass = [(1, 2, "!NULL", 0.2)], [(1, 4, "!NULL", 1e-5), (2, 6, "!NULL", 1e-5), (6, 4, "!NULL", 1)]
    needed = [(0, 5, "rare", 1e-5), (5, 1, "!NULL", 1)]
    assert silences(WORDS + likely + bypass + needed, TIMES) == [(1, 2), (5, 1)]


def test_a_tiny_lattice_is_drawn_whole():
    assert silences([(0, 1, "a", 1), (0, 1, "!NULL", 1e-5)], [0, 1]) == [(0, 1)]
