import gzip
import random
import struct
import sys
import zipfile

import pytest

import cnviz
from cnviz import limits
from cnviz.methods import METHODS
from cnviz.readers.sources import single
from cnviz.references.model import read_references
from cnviz.rules import lint
from cnviz.settings import OUTPUT_FORMATS
from tests.fixtures import COMPACT, EVERY, TEXT, kaldi_binary
from tests.helpers import RULES_TEXT, SAMPLE, assert_invariants, command, read_all

SLF = TEXT["slf"]
FAULTS = {
    "cycle": (SLF.replace("S=1 E=2", "S=1 E=0"), 10, "cycle: nodes 0 → 1 → 0"),
    "loop": (SLF.replace("S=0 E=1 W=no", "S=1 E=1 W=no"), 9, "cycle: nodes 1 → 1"),
    "count": (SLF.replace("L=3", "L=4"), 4, "promises 4 links but the file has 3"),
    "negative scale": ("VERSION=1.0\nlmscale=-2\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=a l=-1\n", 2, "a number from 0 up"),
    "infinite scale": ("VERSION=1.0\nlmscale=inf\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=a l=-1\n", 2, "a number from 0 up"),
    "cut off": (SLF[:-12], 10, "cut off"),
    "unknown node": (SLF.replace("E=2", "E=9"), 10, "unknown node 9"),
    "node twice": (SLF.replace("I=2", "I=1"), 7, "node 1 is defined twice"),
    "no number": (SLF.replace("a=-30", "a=abc"), 9, '"abc" is not a number'),
    "nan": (SLF.replace("a=-30", "a=nan"), 9, '"nan" is not a number'),
    "decimal comma": (SLF.replace("t=0.30", "t=0,30"), 6, '"0,30" is not a number'),
    "infinite": (SLF.replace("a=-30", "a=1e999"), 9, "infinite"),
    "header number": (SLF.replace("lmscale=10", "lmscale=ten"), 3, '"ten" is not a number'),
    "some times": (SLF.replace(" t=0.30", ""), 6, "t= is missing"),
    "no path": (SLF.replace("N=3", "start=1 end=0 N=3"), 10, "no path leads"),
    "binary value": (SLF.replace("a=-30", "a~xx"), 9, "binary values"),
    "sub-lattice": (SLF.replace("UTTERANCE", "SUBLAT"), 2, "sub-lattices"),
    "second lattice": (SLF + SLF.replace("E=2", "E=9"), 20, "unknown node 9"),
    "too many": (SLF.replace("L=3", "L=900000000"), 4, "limit of 4,000,000"),
    "empty": ("", None, "empty"),
    "prose": ("Dear colleague,\nhere it is.\n", 1, "no lattice"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), 1, "no lattice"),
    "scp": ("u gunzip -c lat.gz |\n", 1, "no lattice"),
    "cut gzip": (gzip.compress(SLF.encode())[:-20], None, "cut off"),
    "damaged gzip": (gzip.compress(SLF.encode())[:-8] + bytes(8), None, "damaged"),
    "cut archive": (EVERY["kaldi"][:-30], None, "cut off"),
    "archive state": (kaldi_binary(b"u", [(None, [(1, 1, 0, 0, 1, 5)]), ((0, 0, 0), [])]), None, "unknown state 5"),
    "archive size": (
        EVERY["kaldi"].replace(struct.pack("<qqq", 0, 3, 0), struct.pack("<qqq", 0, 2**40, 0)),
        None,
        "limit",
    ),
    "kaldi weight": (TEXT["kaldi-text"].replace("2,5,", "2,x,"), 4, "weight"),
    "kaldi no final": (TEXT["kaldi-text"].replace("\n2\n", "\n"), 4, "no state is final"),
    "sphinx cut": (TEXT["sphinx"].replace("End\n", ""), 17, "cut off"),
    "plf code": ("((('a', 0, 1),),)\n((('a', __import__('os').getpid(), 1),),)\n", 2, "cannot read"),
    "plf distance": ("((('a', 0, 3),),)\n", 1, "unknown node 3"),
    "pfsg count": (TEXT["pfsg"].replace("2 3 0\n", ""), 5, "promises 5 transitions"),
    "mesh count": (TEXT["mesh"].replace("numaligns 3", "numaligns 4"), 2, "promises 4 slots"),
    "mesh sum": (TEXT["mesh"].replace("go 0.6", "go 0.8"), 5, "sum to 1.25"),
    "sau cut": (TEXT["sau"][:-4], 1, "cut off"),
    "hlconf count": (TEXT["hlconf"].replace("k=2", "k=3"), 4, "2 words follow"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_names_file_line_and_cause(name):
    content, line, cause = FAULTS[name]
    with pytest.raises(cnviz.InputError) as raised:
        read_all(content, "mine.lat", keep_ids=True)
    assert raised.value.file.endswith("mine.lat")
    assert raised.value.line == line
    assert cause in raised.value.cause


def mutate(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, lines = rng.randrange(len(data) or 1), data.split(b"\n")
        bits = [
            b"-",
            b"0",
            b"9",
            b"1e99",
            b"inf",
            b"nan",
            b" ",
            b"\n",
            b"=",
            b'"',
            b"\\",
            b"(",
            b",",
            b"\xff",
            b"\0",
            b"9" * 20,
        ]
        data = rng.choice([
            data[:at],
            data[:at] + data[at + rng.randint(1, 8) :],
            data[:at] + rng.choice(bits) + data[at + rng.randint(0, 1) :],
            data[:at] + rng.randbytes(1) + data[at + 1 :],
            b"\n".join(rng.sample(lines, len(lines))),
            b"\n".join([*lines, rng.choice(lines)]),
            b"\n".join(line for line in lines if rng.random() < 0.85),
        ])  # fmt: skip
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", EVERY)
def test_a_mutated_lattice_gives_a_sound_result_or_our_error(format, request):
    rng, ends = random.Random(format), set()
    for _ in range(request.config.getoption("mutations")):
        try:
            for lattice in read_all(mutate(EVERY[format], rng), keep_ids=True):
                analysis = cnviz.analyse(lattice, None, cnviz.Settings(rng.choice(list(METHODS))))
                assert_invariants(analysis)
                assert cnviz.export(analysis, rng.choice(list(OUTPUT_FORMATS)))
            ends.add("result")
        except cnviz.InputError:
            ends.add("error")
    assert ends == {"result", "error"}


@pytest.mark.parametrize(
    ("data", "parse"),
    [
        (RULES_TEXT.encode(), lambda path: lint.warnings(cnviz.load_rules(path))),
        (b"id\treference\tinterpretation\na\tpay bill\tPay(Bill)\nb\t\t\n", lambda path: read_references(single(path))),
        (b"<eps> 0\ngo 1\nno 2\n", cnviz.load_words),
    ],
)
def test_a_mutated_companion_file_gives_a_result_or_our_error(data, parse, tmp_path, request):
    rng, ends = random.Random(0), set()
    for number in range(request.config.getoption("mutations")):
        (path := tmp_path / f"{number}.tsv").write_bytes(mutate(data, rng))
        try:
            parse(path)
            ends.add("result")
        except cnviz.InputError:
            ends.add("error")
    assert ends == {"result", "error"}


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


def gzip_bomb(path):
    path.write_bytes(gzip.compress(SLF.encode()) + gzip.compress(b" " * (64 << 20), 1) * 200)


def crowded_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(limits.ZIP_ENTRIES + 1):
            archive.writestr(str(number), b"")


def endless_lines(path):
    path.write_bytes(gzip.compress(b"0 1 a a 1.5\n" * (limits.LINES + 1), 1))


def endless_slots(path):
    path.write_bytes(gzip.compress(b"u " + b"[ 1 1 ] " * 12_000_000, 1))


def endless_pairs(path):
    head = b"u \0B" + struct.pack("<BiBi", 4, 1, 4, 10_000_000)
    path.write_bytes(gzip.compress(head + struct.pack("<BiBf", 4, 1, 4, 1) * 10_000_000, 1))


def endless_rivals(path):
    path.write_bytes(gzip.compress(b"name u\nnumaligns 1\nposterior 1\nalign 0" + b" a 1" * 25_000_000, 1))


def endless_scores(path):
    path.write_bytes(gzip.compress(b"((('a',1," + b"1," * 50_000_000 + b"1),),)\n", 1))


def endless_arcs(path):
    path.write_bytes(
        kaldi_binary(b"u", COMPACT).replace(struct.pack("<q", 2) + b"\x01", struct.pack("<q", 2**30) + b"\x01")
    )


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize(
    "make",
    [gzip_bomb, crowded_zip, endless_lines, endless_arcs, endless_slots, endless_pairs, endless_rivals, endless_scores],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(make, tmp_path):
    make(tmp_path / "big")
    result = command("build", "--jobs", 1, tmp_path / "big", preexec_fn=capped)
    assert (result.returncode, result.stdout) == (1, "")
    assert "over the limit" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_zip_s_list_a_symbol_table_and_standard_input_have_limits(tmp_path, monkeypatch, cli):
    for name in "ZIP_LIST_BYTES", "LINES", "TEXT_BYTES":
        monkeypatch.setattr(limits, name, 100)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "abc":  # an entry takes 46 bytes and its name
            archive.writestr(name, b"")
    (tmp_path / "words.txt").write_text("a 1\n" * 101)
    for read, name in (cnviz.read_lattice, "a.zip"), (cnviz.load_words, "words.txt"):
        with pytest.raises(cnviz.InputError, match="over the limit"):
            read(tmp_path / name)
    assert "over the limit" in cli("interpret", "--rules", SAMPLE / "rules.yaml", stdin="a" * 101, status=1).stderr
