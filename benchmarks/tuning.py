"""What tuning gains, cross-validated, and the time that it takes."""

import time

import cnviz
from benchmarks.timing import report
from tests.helpers import COFFEE


def run(_):
    for name in "restaurant-calls", "coffee-orders":
        evaluation = cnviz.evaluate(COFFEE.parent / name, methods=[])
        began = time.process_time()
        choice = cnviz.choose(evaluation)
        report(f"{name}: tuning {choice.turns:,} turns", f"{time.process_time() - began:.1f} s")
        print(choice.rivals, choice.summary, sep="\n")
