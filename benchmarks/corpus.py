"""``evaluate`` and ``build`` on the coffee orders, repeated to the size of the paper's corpus, and on many lists."""

import gzip
import shutil

from benchmarks import inputs
from benchmarks.timing import CNVIZ, medians, process, report, time_and_memory
from tests.helpers import COFFEE

_UTTERANCES, _LISTS = 6501, 50_000


def run(folder):
    (corpus := folder / "corpus").mkdir()
    shutil.copy(inputs.RULES, corpus)
    header, *rows = (COFFEE / "utterances.tsv").read_text("utf-8").splitlines()
    bodies, table = {}, [header]
    for number in range(_UTTERANCES):
        name, rest = rows[number % len(rows)].split("\t", 1)
        if name not in bodies:
            text = gzip.decompress((COFFEE / "lattices" / f"{name}.slf.gz").read_bytes())
            bodies[name] = gzip.compress(text.split(b"\n", 2)[2], 6)
        (corpus / f"u{number}.slf.gz").write_bytes(
            gzip.compress(f"VERSION=1.0\nUTTERANCE=u{number}\n".encode()) + bodies[name]
        )
        table.append(f"u{number}\t{rest}")
    (corpus / "utterances.tsv").write_text("\n".join(table), "utf-8")
    lists = inputs.lists(folder, _LISTS)
    for name, path in ("303 lattices", COFFEE), (f"{_UTTERANCES:,} lattices", corpus), (f"{_LISTS:,} lists", lists):
        took, peak = time_and_memory(*CNVIZ, "evaluate", path, "--jobs", 2, "--format", "json")
        report(f"evaluate {name}, three methods, two cores", f"{took:.1f} s, {peak:.0f} MB")
    for format in "sau", "json":
        took, peak = time_and_memory(*CNVIZ, "build", lists, "--format", format, "--jobs", 1)
        report(f"build {_LISTS:,} lists as {format}, one core", f"{took:.1f} s, {peak:.0f} MB")
    build = *CNVIZ, "build", corpus, "--rules", inputs.RULES, "--format", "sau", "--jobs"
    one, two = medians({jobs: process(*build, jobs) for jobs in (1, 2)}, 1).values()
    report(f"build {_UTTERANCES:,} lattices, with --jobs 1 and 2", f"{one:.1f} s, {two:.1f} s: {one / two:.2f}x")
    shutil.rmtree(corpus)
