"""Whole commands, against Kaldi's lattice-mbr-decode on the same lattices."""

import shutil

from benchmarks.timing import CNVIZ, medians, process, report
from tests.helpers import COFFEE, LATTICES, SAMPLE

_SETS = {"coffee orders": COFFEE / "lattices", "HLConf set": LATTICES / "hlconf" / "lattices"}


def run(folder):
    for name, lattices in _SETS.items():
        archive = folder / "lattices.ark"
        process(*CNVIZ, "convert", lattices, "--output", archive)()
        build = *CNVIZ, "build", "--format", "sau", "--words", f"{archive}.words.txt"
        works = {}
        if shutil.which("lattice-mbr-decode"):
            outputs = "ark:/dev/null", "ark:/dev/null", "ark,t:/dev/null"
            works["kaldi"] = process(
                "lattice-mbr-decode", "--acoustic-scale=0.1", f"ark:{archive}", *outputs, one_core=True
            )
        kinds = {"archive": [archive], "gzipped SLF": [lattices], "archive by mbr": [archive, "--method", "mbr"]}
        for kind, arguments in kinds.items():
            works[kind] = process(*build, "--jobs", 1, *arguments, one_core=True)
        took = medians(works)
        report(f"{name}: lattice-mbr-decode", f"{took['kaldi']:.2f} s" if "kaldi" in took else "not installed")
        for kind in kinds:
            against = f", {took['kaldi'] / took[kind]:.1f}x Kaldi" if "kaldi" in took else ""
            report(f"{name}: build from the {kind}, one core", f"{took[kind]:.2f} s{against}")

    tiny, rules = SAMPLE / "lattices" / "fr-c3-25.slf.gz", SAMPLE / "rules.yaml"
    small = {
        "--help": ["--help"],
        "interpret, one sentence": ["interpret", "--rules", rules, "facture"],
        "check, the sample rules": ["check", rules],
        "build, 16 arcs": ["build", tiny],
        "convert, 16 arcs": ["convert", tiny],
        "build, 16 arcs, as the offline page": ["build", tiny, "--format", "html"],
        "suggest, the sample": ["suggest", SAMPLE],
        "compare, the sample": ["compare", SAMPLE, "--rules", rules],
        "evaluate, the sample": ["evaluate", SAMPLE],
        "evaluate, the sample as a report": ["evaluate", SAMPLE, "--format", "html"],
    }
    for name, took in medians({name: process(*CNVIZ, *arguments) for name, arguments in small.items()}).items():
        report(f"cnviz {name}", f"{took:.2f} s")
