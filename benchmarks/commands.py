"""Whole commands, against Kaldi's lattice-mbr-decode on the same lattices."""

import shutil

from benchmarks.timing import CNVIZ, medians, process, report
from tests.helpers import COFFEE, LATTICES, SAMPLE


def run(folder):
    for name, lattices in ("coffee orders", COFFEE / "lattices"), ("HLConf set", LATTICES / "hlconf" / "lattices"):
        archive = folder / "lattices.ark"
        process(*CNVIZ, "convert", lattices, "--output", archive)()
        build = *CNVIZ, "build", "--format", "sau", "--words", f"{archive}.words.txt"
        works = {}
        if shutil.which("lattice-mbr-decode"):
            outputs = "ark:/dev/null", "ark:/dev/null", "ark,t:/dev/null"
            works["kaldi"] = process(
                "lattice-mbr-decode", "--acoustic-scale=0.1", f"ark:{archive}", *outputs, one_core=True
            )
        for kind, path in ("archive", archive), ("gzipped SLF", lattices):
            works[kind, 1] = process(*build, "--jobs", 1, path, one_core=True)
            works[kind, 2] = process(*build, "--jobs", 2, path)
        works["twice"] = process(*build, "--jobs", 1, lattices, copies=2)
        took = medians(works)
        report(f"{name}: lattice-mbr-decode", f"{took['kaldi']:.2f} s" if "kaldi" in took else "not installed")
        for kind in "archive", "gzipped SLF":
            against = f", {took['kaldi'] / took[kind, 1]:.1f}x Kaldi" if "kaldi" in took else ""
            report(f"{name}: build from the {kind}, one core", f"{took[kind, 1]:.2f} s{against}", "2x")
            report("  with --jobs 2", f"{took[kind, 2]:.2f} s, {took[kind, 1] / took[kind, 2]:.2f}x", "1.7x")
        report("  what two cores give two separate processes", f"{2 * took['gzipped SLF', 1] / took['twice']:.2f}x")

    tiny, rules = SAMPLE / "lattices" / "fr-c3-25.slf.gz", SAMPLE / "rules.yaml"
    small = {
        "--help": ["--help"],
        "interpret, one sentence": ["interpret", "--rules", rules, "facture"],
        "check, the sample rules": ["check", rules],
        "build, 16 arcs": ["build", tiny],
        "convert, 16 arcs": ["convert", tiny],
        "evaluate, the sample": ["evaluate", SAMPLE],
        "evaluate, the sample as a report": ["evaluate", SAMPLE, "--format", "html"],
    }
    for name, took in medians({name: process(*CNVIZ, *arguments) for name, arguments in small.items()}).items():
        report(f"cnviz {name}", f"{took:.2f} s")
