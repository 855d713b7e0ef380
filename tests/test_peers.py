"""Public lattices, against what SRILM, HLConf and Kaldi made of them."""

import math
import re
from collections import defaultdict

import pytest

import cnviz
from cnviz.methods import IN_THE_PAPER
from tests.helpers import (
    COFFEE,
    LATTICES,
    SAMPLE,
    assert_invariants,
    edit_distance,
    in_file_order,
    kaldi,
    lattice_oracle,
    needs_kaldi,
    needs_shared,
    row,
    spans,
)

MADE, POLISH = LATTICES / "produced", LATTICES / "kaldi-bin" / "polish"
NUMBERS = cnviz.ReadOptions(keep_ids=True)
NO_LATTICE = re.compile(
    r"SOURCES|(?<!aligned\.)words\.txt|ref\.txt|\.ctm|\.times|viterbi|arcpost|\.(best|mbr|oracle|risk)\."
)
FILES = [path for path in sorted(LATTICES.rglob("*")) if path.is_file() and not NO_LATTICE.search(path.name)]


def keyed(text):
    return {line.split()[0]: line.split()[1:] for line in text.splitlines()}


@needs_shared
@pytest.mark.parametrize("folder", sorted({path.parent.name for path in FILES}))
def test_every_public_file_opens_and_keeps_the_invariants(folder):
    rules = cnviz.parse_rules("concepts: {A: [the, a, de], B: [of, and, i], C: [in, to be, w, na]}")
    for path in (path for path in FILES if path.parent.name == folder):
        lattices = list(cnviz.read_lattices(path, NUMBERS))
        assert lattices, path
        for lattice in lattices:
            for method in IN_THE_PAPER:
                assert_invariants(cnviz.analyse(lattice, rules, cnviz.Settings(method)))


@needs_shared
def test_posteriors_equal_srilms():
    lattice = cnviz.read_lattice(MADE / "htk_bn_mid.srilm.slf")
    theirs = re.findall(r"(?m)^J=.*\sp=(\S+)", (MADE / "htk_bn_mid.srilm.slf").read_text())
    assert lattice.assumed.posteriors == "scores"
    assert in_file_order(lattice, lattice.posterior) == pytest.approx(list(map(float, theirs)), abs=1e-4)


@needs_shared
@pytest.mark.parametrize("method", ["pivot", "multilevel"])
def test_the_consensus_is_close_to_hlconfs(method):
    errors = words = 0
    for path in (LATTICES / "hlconf" / "lattices").iterdir():
        lattice = cnviz.read_lattice(path, cnviz.ReadOptions(word_penalty=0))
        network = cnviz.read_lattice(LATTICES / "hlconf" / "networks" / path.name.replace(".lat", ".scf"))
        ours, theirs = (
            [word.word for word in cnviz.analyse(one, None, cnviz.Settings(method)).kept] for one in (lattice, network)
        )
        errors, words = errors + edit_distance(ours, theirs), words + len(theirs)
    assert words > 1000
    assert errors / words <= 0.012


@needs_shared
def test_splits_do_not_run_away():
    """Without the rule on slivers, this lattice gets 10,503 classes under multilevel against 93 under pivot."""
    lattice = cnviz.read_lattice(next((LATTICES / "hlconf" / "lattices").glob("*0121415_0123065*")))
    pivot, levels = (len(cnviz.analyse(lattice, None, cnviz.Settings(method)).network) for method in IN_THE_PAPER[:2])
    assert levels < 3 * pivot


@needs_shared
def test_pocketsphinx_times_start_their_words():
    # "go" has the frames 46 to 63, so it ends where frame 64 and the next word begin.
    for name in "ps_goforward.slf", "ps_goforward.lat":
        assert spans(cnviz.read_lattice(MADE / name))[0] == ("go", 0.46, 0.64)


@needs_shared
@pytest.mark.parametrize(
    "names",
    [
        [
            "polish3.aligned.ark",
            "polish3.aligned.words.txt",
            "polish3.convert_slf.multi.slf",
            "polish1.convert_slf.nodes.slf",
        ],
        ["polish3.clat.ark", "polish3.clat.txt", "polish3.lat.ark"],
        ["../slf/htk_bn_mid.lat.gz", "htk_bn_mid.srilm.slf"],
    ],
)
def test_the_same_lattice_in_other_formats_gives_the_same_network(names):
    options = cnviz.ReadOptions(words=cnviz.load_words(POLISH / "words.txt"))
    first, *others = (row(cnviz.analyse(cnviz.read_lattice(MADE / name, options))) for name in names)
    for other in others:
        for ours, theirs in zip(first, other, strict=True):
            assert ours == pytest.approx(theirs, abs=2e-3)


@needs_shared
def test_posteriors_equal_the_recorded_lattice_arc_post():
    theirs, ours = defaultdict(float), defaultdict(float)
    for line in (MADE / "polish3.arcpost.txt").read_text().splitlines():
        key, start, frames, posterior, word = line.split()[:5]
        theirs[key, int(start), int(frames), int(word)] += float(posterior)
    words = cnviz.load_words(POLISH / "words.txt")
    for lattice in cnviz.read_lattices(MADE / "polish3.aligned.ark", cnviz.ReadOptions(words=words)):
        for word, start, end, posterior in zip(
            lattice.labels(slice(None)), lattice.start, lattice.end, lattice.posterior, strict=True
        ):
            ours[lattice.id, round(start * 100), round((end - start) * 100), words.numbers.get(word, 0)] += posterior
    assert len(theirs) > 200
    assert max(abs(ours[key] - theirs[key]) for key in {*ours, *theirs} if key[2]) < 1e-3


def assert_as_kaldi(archive, words, references, tmp_path):
    """Kaldi's best paths and oracle errors on an archive are ours."""
    spec = f"ark:gunzip -cf {archive}|"
    lattices = list(cnviz.read_lattices(archive, cnviz.ReadOptions(words=words, non_words=("<eps>",))))
    best = keyed(kaldi("lattice-best-path", "--acoustic-scale=0.1", spec, "ark,t:-"))
    assert {one.id: [str(words.numbers[word]) for word in one.one_best] for one in lattices} == best
    known = {one.id: [word for word in references[one.id] if word in words.numbers] for one in lattices}
    (tmp_path / "ref").write_text(
        "".join(f"{key} {' '.join(str(words.numbers[w]) for w in said)}\n" for key, said in known.items())
    )
    edits = keyed(kaldi("lattice-oracle", spec, f"ark:{tmp_path / 'ref'}", "ark:/dev/null", "ark,t:-"))
    assert {one.id: [str(lattice_oracle(one, known[one.id]))] for one in lattices} == edits


@needs_shared
@needs_kaldi
@pytest.mark.parametrize("name", ["polish", "punjabi"])
def test_best_paths_and_oracle_errors_equal_kaldis(name, tmp_path):
    folder = LATTICES / "kaldi-bin" / name
    references = {
        key: [word.lower() for word in said] for key, said in keyed((folder / "ref.txt").read_text("utf-8")).items()
    }
    assert_as_kaldi(folder / "lat.1.gz", cnviz.load_words(folder / "words.txt"), references, tmp_path)


@needs_kaldi
@pytest.mark.parametrize("format", ["kaldi", "kaldi-text"])
def test_kaldi_reads_our_archives(format, cli, tmp_path):
    cli("convert", SAMPLE / "lattices", "--format", format, "--output", "ours.ark")
    kaldi("lattice-copy", "ark:ours.ark", "ark:copy.ark")
    words = cnviz.load_words("ours.ark.words.txt")
    copies = cnviz.read_lattices("copy.ark", cnviz.ReadOptions(words=words))
    for before, after in zip(cnviz.read_lattices(SAMPLE / "lattices"), copies, strict=True):
        assert sorted(after.posterior) == pytest.approx(sorted(before.posterior), abs=1e-3)
    rows = [line.split("\t") for line in (SAMPLE / "utterances.tsv").read_text("utf-8").splitlines()]
    assert_as_kaldi(tmp_path / "ours.ark", words, {cells[0]: cells[2].split() for cells in rows}, tmp_path)


@needs_shared
@needs_kaldi
def test_kaldi_reads_our_sausages(cli):
    cli("build", POLISH / "lat.1.gz", "--output", "ours.sau")
    assert len(keyed(kaldi("copy-post", "ark:ours.sau", "ark,t:-"))) == 10


@needs_shared
def test_the_coffee_orders_give_the_published_figures():
    published = {
        "one-best": (30.4, 40.3, None),
        "pivot": (30.8, 40.8, 15.0),
        "multilevel": (30.5, 41.7, 14.5),
        "multilevel-no-empty": (29.5, 41.7, 1.4),
    }
    evaluation = cnviz.evaluate(COFFEE, settings=cnviz.Settings(first_pass=False))
    for name, (wer, ier, depth) in published.items():
        score = evaluation.score(name)
        assert (score.wer, score.ier) == (pytest.approx(wer, abs=0.15), pytest.approx(ier, abs=0.55))  # one order
        assert score.depth == (depth and pytest.approx(depth, rel=0.05))  # those figures have no rule on slivers
    assert evaluation.size("pivot", cnviz.Settings(prune_ratio=math.inf))[0] == pytest.approx(3.1, abs=0.1)
