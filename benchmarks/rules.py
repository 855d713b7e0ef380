"""A rule file of the paper's size."""

import subprocess
import sys

import cnviz
from benchmarks import inputs
from benchmarks.timing import report, seconds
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
