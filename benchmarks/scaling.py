"""Reading and building at 50,000 arcs and at 500,000."""

import tracemalloc
from functools import partial

import cnviz
from benchmarks import inputs
from benchmarks.timing import medians, report
from cnviz.methods import METHODS


def _work(path, rules):
    return cnviz.export(cnviz.analyse(cnviz.read_lattice(path), rules), "sau")


def _peak(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run(folder):
    rules = cnviz.load_rules(inputs.RULES)
    largest = cnviz.read_lattice(inputs.LARGEST)
    works = {name: partial(cnviz.analyse, largest, rules, cnviz.Settings(name)) for name in METHODS}
    for name, took in medians(works).items():
        report(f"{name}, 50,000 arcs", f"{1000 * took:.0f} ms")
    for make in inputs.dense, inputs.recording:
        works = {arcs: partial(_work, make(folder, arcs), rules) for arcs in (50_000, 500_000)}
        small, large = medians(works, 9).values()
        report(f"{make.__name__}: time", f"{1000 * small:.0f} ms, {1000 * large:.0f} ms: {large / small:.1f}x")
        small, large = map(_peak, works.values())
        report(
            f"{make.__name__}: memory allocated at the peak",
            f"{small:.0f} MB, {large:.0f} MB: {large / small:.1f}x",
        )
