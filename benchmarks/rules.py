"""A rule file of the paper's size, and one with a very long list of values."""

import random
import string
import subprocess
import sys

import cnviz
from benchmarks import inputs
from benchmarks.timing import report, seconds, timed
from cnviz.rules import lint

_LOAD = """import cnviz, sys, time
began = time.perf_counter()
cnviz.load_rules(sys.argv[1]).read("a")
print(time.perf_counter() - began)"""


def run(folder):
    text, sentences = inputs.paper_sized_rules()
    (path := folder / "large.yaml").write_text(text)
    loads = sorted(float(subprocess.check_output([sys.executable, "-c", _LOAD, path])) for _ in range(3))
    report("load 400 concepts, 1,200 phrases, 3,200 rules in a new process", f"{loads[1]:.2f} s")
    rules = cnviz.load_rules(path)
    report("interpret 6,501 sentences", f"{seconds(lambda: list(map(rules.read, sentences))):.2f} s")
    report("lint", f"{seconds(lambda: lint.warnings(rules)):.2f} s")
    phrase = " ".join(f"[w{n}]" for n in range(500))
    optional = seconds(
        lambda: cnviz.parse_rules(f'concepts: {{A: ["{phrase} end"]}}').read(phrase.replace("[", "").replace("]", ""))
    )
    report("load and match a phrase with 500 optional parts", f"{optional:.2f} s")
    rng = random.Random(0)
    names = [["".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(2)] for _ in range(50_000)]
    listed = "concepts:\n  Name:\n" + "".join(f"    {first}_{last}: [{first} {last}]\n" for first, last in names)
    timed("load and lint 50,000 values, as Apply does", lambda: lint.warnings(cnviz.parse_rules(listed)))
