"""Small lattices written by hand or drawn at random, and independent checks on them."""

import itertools
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import networkx
import numpy as np
import pytest

import cnviz
from cnviz.lattice.batch import Lattices
from cnviz.lattice.oracle import lattice_oracles
from cnviz.network.batch import Networks
from cnviz.network.oracle import network_oracles
from cnviz.text import fold

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "sample_data"
SHARED = ROOT.parent / "shared"
LATTICES = SHARED / "lattices"
COFFEE = SHARED / "corpora" / "coffee-orders"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public files in ../shared are not here")
needs_kaldi = pytest.mark.skipif(not shutil.which("lattice-copy"), reason="Kaldi's programs are not on the PATH")
needs_sclite = pytest.mark.skipif(not shutil.which("sctk"), reason="sclite (Debian's sctk) is not on the PATH")

RULES_TEXT = """\
concepts:
  Pay: [pay, settle]
  Bill: [bill, invoice]
  Stop: [cancel, "no longer"]
  Line: [line]
interpretations:
  - when: Pay and Bill and not Stop
    then: Pay(Bill)
  - when: Stop and Line
    then: Stop(Line)
  - when: Bill
    then: Info(Bill)
"""
RULES = cnviz.parse_rules(RULES_TEXT)
WORDS = ["pay", "settle", "bill", "invoice", "cancel", "no", "longer", "line", "the", "uh", "!NULL", "<sil>"]
SPELLINGS = ["Bill", "pay,", "<reject>"]
SLIVER = (
    [0, 0.995, 0.5, 1],
    [(0, 3, "uh", 0.5), (0, 1, "pay", 0.3), (1, 3, "bill", 1), (0, 2, "the", 0.2), (2, 3, "um", 1)],
)
"""Times and arcs: "bill" splits off the last 5 ms, and "um", which follows "the", joins it there."""


def slf(times, arcs, header=""):
    """Arcs are (from, to, word, probability). Times may be None."""
    nodes = 1 + max(max(arc[:2]) for arc in arcs)
    lines = ["VERSION=1.0", *filter(None, [header]), f"N={nodes} L={len(arcs)}"]
    lines += [f"I={i}" + (f" t={times[i]}" if times else "") for i in range(nodes)]
    lines += [f"J={j} S={s} E={e} W={word} l={math.log(p)!r}" for j, (s, e, word, p) in enumerate(arcs)]
    return "\n".join(lines) + "\n"


def read_all(content, name="x.slf", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(cnviz.read_lattices(path, cnviz.ReadOptions(**options)))


def read(content, name="x.slf", **options):
    (lattice,) = read_all(content, name, **options)
    return lattice


def analysed(times, arcs, method="multilevel", rules=RULES, **settings):
    return cnviz.analyse(read(slf(times, arcs)), rules, cnviz.Settings(method, **settings))


def row(analysis, digits=6):
    """Every class, unpruned, as a dict of posteriors."""
    return [{w.word: round(w.posterior, digits) for w in group.words} for group in analysis.network.classes()]


def in_file_order(lattice, values):
    return np.asarray(values)[np.argsort(lattice.position)].tolist()


def spans(lattice):
    """The 1-best with its times."""
    return [
        (word, lattice.start[arc], lattice.end[arc]) for word, arc in zip(lattice.one_best, lattice.pivot, strict=True)
    ]


def random_lattice(seed, words=WORDS):
    """Times and arcs. Some have links of no length or running backwards, and some no times."""
    rng = random.Random(seed)
    nodes = rng.randint(2, 8)
    times = [0, *sorted(rng.randint(0, 12) / 10 for _ in range(nodes - 2)), 1.3]
    if rng.random() < 0.2 and nodes > 3:
        times[1], times[2] = times[2], times[1]
    pairs = [(rng.randrange(node), node) for node in range(1, nodes)]
    pairs += [(node, rng.randrange(node + 1, nodes)) for node in range(nodes - 1)]
    pairs += [tuple(sorted(rng.sample(range(nodes), 2))) for _ in range(rng.randint(0, 6))]
    rng.shuffle(pairs)
    return times if rng.random() < 0.85 else None, [(*pair, rng.choice(words), rng.uniform(0.02, 1)) for pair in pairs]


def paths(arcs):
    """Every path, as positions in ``arcs``, with its probability."""
    last = max(arc[1] for arc in arcs)

    def onward(node):
        if node == last:
            yield ()
        for j, arc in enumerate(arcs):
            if arc[0] == node:
                yield from ((j, *rest) for rest in onward(arc[1]))

    weights = {path: math.prod(arcs[j][3] for j in path) for path in onward(0)}
    return {path: weight / sum(weights.values()) for path, weight in weights.items()}


def said(arcs, path):
    return [arcs[j][2] for j in path if arcs[j][2] not in ("!NULL", "<sil>")]


def edit_distance(a, b):
    previous = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        current = [i]
        for j, y in enumerate(b, 1):
            current.append(min(previous[j] + 1, current[-1] + 1, previous[j - 1] + (x != y)))
        previous = current
    return previous[-1]


def readings(classes):
    """Every way through a row of classes, with its probability."""
    choices = [
        [(w.word, w.posterior) for w in group.words] + [(None, group.epsilon)] * (group.epsilon > 1e-9)
        for group in classes
    ]
    for picks in itertools.product(*choices):
        yield [word for word, _ in picks if word], math.prod(p for _, p in picks)


def assert_invariants(analysis):
    lattice, network = analysis.lattice, analysis.network
    arc_class = network.class_of(np.arange(len(analysis.lattice)))
    class_of = dict(zip(lattice.position.tolist(), arc_class.tolist(), strict=True))
    graph, latest = lattice.to_networkx(), defaultdict(lambda: -1)
    mass = defaultdict(float)
    for node in networkx.topological_sort(graph):
        for _, target, key, data in graph.out_edges(node, keys=True, data=True):
            assert class_of[key] == -1 or class_of[key] > latest[node], "a path's order is broken"
            latest[target] = max(latest[target], latest[node], class_of[key])
            mass[class_of[key], fold(data["word"])] += data["posterior"]
    for group in network.classes():
        assert group.epsilon >= 0
        assert abs(group.epsilon + sum(word.posterior for word in group.words) - 1) < 1e-6
        assert network.arc_entry is None or all(
            abs(word.posterior - mass[group.place, fold(word.word)]) < 1e-6 for word in group.words
        )
    assert (arc_class[~lattice.carries_word] == -1).all()
    left_out = set(lattice.labels(np.flatnonzero(lattice.carries_word & (arc_class < 0))))
    if network.arc_entry is None:  # no arc has a class of its own, and an inserted word counts in none
        assert network.posterior.sum() <= lattice.word_posterior[lattice.carries_word].sum() + 1e-6
        left_out = set()
    elif analysis.settings.method == "clustering":
        assert (lattice.posterior[lattice.carries_word & (arc_class < 0)] < 1e-3).all()
        left_out = set()
    elif analysis.settings.method == "multilevel-no-empty":
        left_out = set(filter(analysis.rules.is_non_empty, left_out))
    assert not left_out
    if analysis.trace:
        placed = analysis.trace.decisions["arc"][analysis.trace.decisions["home"] >= 0]
        assert sorted(placed.tolist()) == np.flatnonzero(arc_class >= 0).tolist()


def command(*arguments, stdin=None, **options):
    """Run cnviz as a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "cnviz", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        **options,
    )


def sclite(reference, hypothesis):
    """Its reference words and errors, with optional words forgiven. The files' endings give their formats."""
    files = ["-r", reference, reference.suffix[1:], "-h", hypothesis, hypothesis.suffix[1:]]
    ids = ["-i", "wsj"] if reference.suffix == ".trn" else []
    report = kaldi("sctk", "sclite", *files, *ids, "-D", "-o", "rsum", "stdout")
    total = next(line for line in report.splitlines() if line.strip("| ").startswith("Sum")).replace("|", " ").split()
    return int(total[2]), int(total[7])


def kaldi(*arguments):
    return subprocess.run(list(map(str, arguments)), capture_output=True, encoding="utf-8", check=True).stdout


def lattice_oracle(lattice, reference, **options):
    return lattice_oracles(Lattices.of(lattice), [[reference]], **options).item()


def network_oracle(network, reference, ratios, **options):
    return [errors.item() for errors in network_oracles(Networks.of([network]), [[reference]], ratios, **options)]
