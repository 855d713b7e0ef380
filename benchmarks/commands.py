"""Whole commands, against Kaldi's lattice-mbr-decode on the same lattices."""

import shutil

from benchmarks import inputs
from benchmarks.timing import CNVIZ, medians, process, report
from tests.helpers import COFFEE, LATTICES, SAMPLE

_SMALL = 100_000


def _against_kaldi(name, archive, rules, kinds):
    """Each kind gives the arguments of a build, whose method is ``multilevel`` unless they say otherwise."""
    build = *CNVIZ, "build", "--rules", rules, "--format", "sau", "--words", f"{archive}.words.txt", "--jobs", 1
    works = {kind: process(*build, *arguments, one_core=True) for kind, arguments in kinds.items()}
    if shutil.which("lattice-mbr-decode"):
        outputs = "ark:/dev/null", "ark:/dev/null", "ark,t:/dev/null"
        works["kaldi"] = process(
            "lattice-mbr-decode", "--acoustic-scale=0.1", f"ark:{archive}", *outputs, one_core=True
        )
    took = medians(works)
    report(f"{name}: lattice-mbr-decode", f"{took['kaldi']:.2f} s" if "kaldi" in took else "not installed")
    for kind in kinds:
        against = f", {took['kaldi'] / took[kind]:.2f}x Kaldi" if "kaldi" in took else ""
        report(f"{name}: build from the {kind}, one core", f"{took[kind]:.2f} s{against}")


def run(folder):
    archive = folder / "lattices.ark"
    (large := folder / "large.yaml").write_text(inputs.paper_sized_rules()[0])
    for name, lattices, rules in (
        ("HLConf set", LATTICES / "hlconf" / "lattices", large),
        ("coffee orders", COFFEE / "lattices", inputs.RULES),
    ):
        process(*CNVIZ, "convert", lattices, "--output", archive)()
        kinds = {"archive": [archive], "gzipped SLF": [lattices], "archive by mbr": [archive, "--method", "mbr"]}
        _against_kaldi(name, archive, rules, kinds)

    lists = inputs.lists(folder, _SMALL) / "lists.jsonl"
    process(*CNVIZ, "convert", lists, "--output", archive)()
    _against_kaldi(f"{_SMALL:,} lists", archive, inputs.CALLS / "rules.yaml", {"archive": [archive]})
    archive.unlink()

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
