import math

import numpy as np
import pytest

from cnviz.stepper.posteriors import likeliest_paths, nodes_in_order, share, sweeps
from tests.helpers import paths, random_lattice, read, said, slf


def test_a_sum_writes_out_its_largest_terms_and_adds_up_the_rest():
    arcs = [(0, 1, "a", 0.5), *((1, 2, word, p) for word, p in zip("bcdef", (0.1, 0.4, 0.02, 0.2, 0.04), strict=True))]
    lattice = read(slf([0, 1, 2], arcs))
    forward, backward = sweeps(lattice)
    found = forward.sum_at(lattice.last)
    assert np.exp([term.product for term in found.terms]) == pytest.approx([0.2, 0.1, 0.05])
    assert (found.others, math.exp(found.rest), math.exp(found.total)) == pytest.approx((2, 0.03, 0.38))
    assert np.exp(backward.sum_at(lattice.first).terms[0][1:]) == pytest.approx([0.76, 0.5, 0.38])


@pytest.mark.parametrize("seed", range(60))
def test_paths_and_products_against_every_path(seed):
    times, arcs = random_lattice(seed, ["a", "b", "c", "!NULL"])
    lattice, every = read(slf(times, arcs)), paths(arcs)
    best = {}
    for path in sorted(every, key=every.get, reverse=True):
        best.setdefault(tuple(said(arcs, path)), path)
    listed = likeliest_paths(lattice, 5)
    assert [tuple(lattice.position[path]) for path in listed] == list(best.values())[:5]

    forward, backward = (sweep.weights for sweep in sweeps(lattice))
    shares = [share(lattice, path, forward[lattice.last]) for path in listed]
    assert np.exp(shares) == pytest.approx([every[path] for path in best.values()][:5])
    products = np.exp(forward[lattice.source] + lattice.score + backward[lattice.target] - forward[lattice.last])
    assert products == pytest.approx([sum(every[path] for path in every if j in path) for j in lattice.position])
    order = nodes_in_order(lattice, np.arange(len(lattice)))
    assert all(order.index(a) < order.index(b) for a, b in zip(lattice.source, lattice.target, strict=True))
