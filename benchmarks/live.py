"""A live service: the time of a turn, and its memory as ever new words arrive."""

import csv
import gzip
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

import cnviz
from benchmarks.timing import report, timed

_TURNS, _STAGES = 1500, 8
"""The last cache to fill is dropped at 10,000 turns."""


def run(folder):
    from cnviz import settings_file
    from tests.helpers import ROOT, SHARED

    calls, lists = SHARED / "corpora" / "restaurant-calls", SHARED / "recognisers/plain/restaurant-calls.jsonl.gz"
    (project := folder / "live").mkdir()
    for file in calls / "rules.yaml", calls / "utterances.tsv", lists:
        shutil.copy(file, project)
    settings = cnviz.choose(cnviz.evaluate(project), cnviz.Settings(), cnviz.Costs()).tuned
    (project / settings_file.NAME).write_text(settings_file.text(settings_file.Saved(settings)))
    (bank := folder / "bank").mkdir()
    for file in ROOT / "sample_english" / "rules.yaml", project / settings_file.NAME:
        shutil.copy(file, bank)
    for work, path in ("speed", project), ("amounts", bank), ("memory", bank):  # each starts with empty caches
        subprocess.run([sys.executable, "-m", "benchmarks.live", work, path], check=True)


def speed(project):
    with open(project / "utterances.tsv", encoding="utf-8") as table:
        prompts = {row["id"]: row["prompt"] for row in csv.DictReader(table, delimiter="\t")}
    lines = gzip.decompress((project / "restaurant-calls.jsonl.gz").read_bytes()).splitlines()
    turns = [(line, prompts[json.loads(line)["id"]]) for line in lines]
    _time_turns(timed("load a tuned service", lambda: cnviz.load_service(project)), turns, "10-best lists")


def amounts(project):
    """Each list has its own rival amounts in words, which take the most work to read."""
    rng, tens = random.Random(0), ["fifteen", "sixteen", "twenty", "thirty", "forty", "fifty", "sixty", "ninety"]
    units = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

    def rivals():
        hundreds = rng.choices(rng.sample(units, 3), [8, 1, 1], k=10)
        return [f"move {one} hundred and {rng.choice(tens)} pounds to my savings" for one in hundreds]

    _time_turns(cnviz.load_service(project), [(rivals(), None) for _ in range(1000)], "lists of rival amounts")


def _time_turns(service, turns, kind):
    times = []
    for reply, prompt in turns:
        began = time.thread_time()
        service.decide(reply, prompt)
        times.append(1000 * (time.thread_time() - began))
    ranked = sorted(times)
    report("the first turn", f"{times[0]:.2f} ms")
    report(f"the median of {len(times):,} {kind}", f"{ranked[len(times) // 2]:.2f} ms")
    report("the 99th percentile; the slowest", f"{ranked[len(times) * 99 // 100]:.2f} ms; {ranked[-1]:.1f} ms")


def memory(project):
    """Each turn has 50 words and 10 numbers that no other has, so that the caches fill soon."""
    service, sizes = cnviz.load_service(project), [psutil.Process().memory_info().rss]
    for turn in range(1, _TURNS * _STAGES + 1):
        words = " ".join(f"w{turn}x{place}" for place in range(50))
        service.decide(
            [f"move {10 * turn + rank} pounds {words if rank == 0 else ''}" for rank in range(10)], f"p{turn}"
        )
        if turn % _TURNS == 0:
            sizes.append(psutil.Process().memory_info().rss)
    report(f"MB at the start, and after each {_TURNS:,} turns of new words", " ".join(f"{n / 1e6:.0f}" for n in sizes))


if __name__ == "__main__":
    {"speed": speed, "amounts": amounts, "memory": memory}[sys.argv[1]](Path(sys.argv[2]))
