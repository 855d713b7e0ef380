"""From arcs that have each been given a class to networks."""

from __future__ import annotations

import numpy as np

from cnviz.compiled import Floats, Ints, kernel
from cnviz.lattice.batch import Lattices
from cnviz.network.batch import Networks
from cnviz.network.model import Network, best_first
from cnviz.ragged import Ragged


def of_slots(lattices: Lattices) -> Networks:
    """The finished networks that files hold. Their reader gave each slot a node."""
    place = np.where(lattices.carries_word, lattices.through(lattices.source), -1)
    return gather(lattices, place, lattices.nodes, lattices.time, np.roll(lattices.time, -1))


def gather(lattices: Lattices, place: Ints, rows: Ragged, start: Floats, end: Floats) -> Networks:
    """Sum the posteriors of each word in each class, given each arc's place in the rows. Unused classes are dropped.

    Spellings of one word are one entry, which is spelt as its likeliest arc is.
    """
    arcs, labels = len(place), len(lattices.vocabulary)
    best_arc, posterior, arc_entry = np.empty(arcs, np.int64), np.empty(arcs), np.full(arcs, -1)
    scratch = np.full(len(start), -1), np.empty(arcs, np.int64), np.full(labels, -1)
    word = lattices.same_word[lattices.word]
    total = _sum_words(place, word, lattices.word_posterior, *scratch, best_arc, posterior, arc_entry)
    best_arc, posterior = best_arc[:total], np.minimum(posterior[:total], 1.0)
    depth = np.bincount(place[best_arc], minlength=len(start))
    used = depth > 0
    mass = np.bincount(place + 1, lattices.posterior, minlength=len(start) + 1)[1:][used]
    if (mass > 1 + 1e-4).any():
        id = lattices.identities[rows.owner[used][mass.argmax()]].id
        raise AssertionError(f"{id}: a class sums to {mass.max()}, so two of its arcs share a path")
    whole = Network(
        vocabulary=lattices.vocabulary,
        start=start[used],
        end=end[used],
        epsilon=np.where(mass < 1 - 1e-12, 1 - mass, 0.0),
        offset=Ragged.of(depth[used]).offset,
        word=lattices.word[best_arc],
        posterior=posterior,
        word_start=lattices.start[best_arc],
        word_end=lattices.end[best_arc],
        arc_entry=arc_entry,
    ).with_entries(best_first(place[best_arc], lattices.word[best_arc], posterior))
    return Networks(whole, rows.where(used), lattices.vocabularies, lattices.arcs)


@kernel
def _sum_words(
    place: Ints,
    word: Ints,
    arc_posterior: Floats,
    first_arc: Ints,
    next_arc: Ints,
    entry_of: Ints,
    best_arc: Ints,
    posterior: Floats,
    arc_entry: Ints,
) -> int:
    for arc in range(len(place) - 1, -1, -1):
        if place[arc] >= 0:
            next_arc[arc] = first_arc[place[arc]]
            first_arc[place[arc]] = arc
    total = 0
    for arc in first_arc:
        class_begins = total
        while arc >= 0:
            entry = entry_of[word[arc]]
            if entry < class_begins:
                entry = entry_of[word[arc]] = total
                best_arc[entry], posterior[entry] = arc, 0.0
                total += 1
            elif arc_posterior[arc] > arc_posterior[best_arc[entry]] * (1 + 1e-6):
                best_arc[entry] = arc
            posterior[entry] += arc_posterior[arc]
            arc_entry[arc] = entry
            arc = next_arc[arc]
    return total
