"""A lattice gives the same in a batch as alone, whatever stands beside it."""

import json
import random
import shutil
import subprocess

import numpy as np
import pytest

import cnviz
from cnviz.errors import InputError
from cnviz.exports.converting import to_kaldi
from cnviz.lattice import distance
from cnviz.lattice.notices import notices, notices_of_each
from cnviz.lattice.oracle import lattice_oracles
from cnviz.methods import METHODS
from cnviz.network.batch import Networks
from cnviz.network.oracle import network_oracles
from cnviz.pipeline import Analyses
from cnviz.readers.batch import each_batch
from cnviz.readers.formats import parse_all
from cnviz.readers.sources import find
from cnviz.readers.utterance import utterances
from tests.helpers import RULES, WORDS, edit_distance, lattice_oracle, paths, random_lattice, read, readings, said, slf

DRAWN = [random_lattice(seed) for seed in range(60)]
OPTIONS = cnviz.ReadOptions(keep_ids=True)


def in_batches(job, path):
    """Also checks that they were read in batches at all."""
    sizes = []
    found = list(each_batch(lambda _, some: sizes.append(len(some)) or job(some), find([path]), OPTIONS, jobs=1))
    assert max(sizes) > 5
    return found


def alone(path):
    return [one.load(OPTIONS) for source in find([path]) for one in utterances(source, OPTIONS)]


def facts(lattice):
    return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in vars(lattice).items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lattices")
    for n, drawn in enumerate(DRAWN):
        (folder / f"u{n}.slf").write_text(slf(*drawn))
    return folder


def kaldi_text(seed):
    """Timed or not, with or without language scores, final weights, several final states, or any arc at all."""
    rng, (_, arcs) = random.Random(seed), random_lattice(seed)
    frames, scored, last = rng.random() < 0.7, rng.random() < 0.7, max(arc[1] for arc in arcs)

    def weight():
        return f"{rng.random() * scored:.3f},{rng.random() * 9:.3f},{'_'.join('1' * rng.randint(0, 3) * frames)}"

    lines = [f"{source} {target} {rng.randrange(6)} {weight()}" for source, target, *_ in sorted(arcs)]
    finals = [f"{state} {weight()}" if rng.random() < 0.4 else str(state) for state in {last, rng.randint(1, last)}]
    return f"u{seed}\n" + "".join(f"{line}\n" for line in (lines + finals) * (seed % 11 > 0)) + "\n"


@pytest.mark.skipif(not shutil.which("lattice-copy"), reason="Kaldi is not installed")
@pytest.mark.parametrize("compact", ["true", "false"])
def test_a_binary_archive_of_unlike_lattices(tmp_path, compact):
    (text := tmp_path / "text.ark").write_text("".join(map(kaldi_text, range(150))))
    binary = tmp_path / "binary.ark"
    subprocess.run(["lattice-copy", f"--write-compact={compact}", f"ark,t:{text}", f"ark:{binary}"], check=True)
    together = in_batches(list, binary)
    assert list(map(facts, together)) == list(map(facts, alone(binary)))
    for one, written in zip(together, alone(text), strict=True):
        assert (one.id, one.one_best) == (written.id, written.one_best)
        assert one.word_posterior[one.carries_word].sum() == pytest.approx(
            written.word_posterior[written.carries_word].sum(), abs=1e-4
        )


def test_files_are_read_as_they_are_alone(folder):
    assert list(map(facts, in_batches(list, folder))) == list(map(facts, alone(folder)))
    assert in_batches(notices_of_each, folder) == list(map(notices, alone(folder)))


def test_some_are_taken_from_a_batch_as_they_are(folder):
    def shuffled_and_put_back(lattices):
        places = np.random.default_rng(0).permutation(len(lattices))
        some, others = lattices.taken(places[:3]), lattices.taken(places[3:])
        return [[*some, *others][at] for at in places.argsort()]

    assert list(map(facts, in_batches(shuffled_and_put_back, folder))) == list(map(facts, alone(folder)))


@pytest.mark.parametrize("method", METHODS)
def test_networks_and_traces_are_built_as_they_are_alone(folder, method):
    settings = cnviz.Settings(method)

    def written(lattices):
        analyses = Analyses(lattices, RULES, settings)
        return [cnviz.export(analyses.one(n), "json", trace=True) for n in range(len(lattices))]

    expected = [cnviz.export(cnviz.analyse(one, RULES, settings), "json", trace=True) for one in alone(folder)]
    assert in_batches(written, folder) == expected


def test_sausages_hold_what_the_json_does(folder, cli):
    options = "--favour", 3, "--prune-ratio", 2
    lines = cli("build", folder, "--format", "sau", *options).stdout.splitlines()
    for line, text in zip(lines, cli("build", folder, "--format", "json", *options).stdout.splitlines(), strict=True):
        found, (id, *classes) = json.loads(text), line.replace("]", "").split("[")
        assert id.strip() == found["id"]
        for fields, group in zip(map(str.split, classes), found["classes"], strict=True):
            entries = {word["word"]: word["posterior"] for word in group["words"]}
            entries |= {"<eps>": group["epsilon"]} if group["epsilon"] else {}
            posteriors = list(map(float, fields[1::2]))
            assert dict(zip(fields[::2], posteriors, strict=True)) == pytest.approx(entries, rel=1e-6)
            assert posteriors == sorted(posteriors, reverse=True)


def test_a_per_cent_sign_is_a_word_like_any_other():
    lattice = read(slf([0, 1], [(0, 1, "50%", 0.75), (0, 1, "%s", 0.25)]), name="100%.slf")
    assert cnviz.export(cnviz.analyse(lattice), "sau") == "100% [ 50% 0.75 %s 0.25 ] \n"


def wordings_of(id):
    rng = random.Random(id)
    return [rng.choices(WORDS[:10], k=rng.randint(0, 5)) for _ in range(rng.randint(0, 3))]


def fewest(id, sentences):
    return min((edit_distance(one, heard) for one in wordings_of(id) for heard in sentences), default=0)


@pytest.mark.parametrize("seed", range(30))
def test_the_oracle_of_a_recording_is_exact_however_narrow_its_first_sweep(monkeypatch, seed):
    rng, arcs, nodes = random.Random(seed), [], 0
    for _, some in rng.sample(DRAWN, 25):
        arcs += [(source + nodes, target + nodes, *rest) for source, target, *rest in some]
        nodes = max(arc[1] for arc in arcs)
    lattice = read(slf(None, arcs))
    reference = [word for word in lattice.one_best if rng.random() < 0.8]
    at = rng.randrange(len(reference))
    reference[at : at + rng.randrange(15)] = rng.choices(WORDS[:10], k=rng.randrange(30))

    fewest = {0: list(range(len(reference) + 1))}  # the textbook table, with a whole row for each node
    for source, target, word, _ in sorted(arcs):
        here = row = fewest[source]
        if word not in ("!NULL", "<sil>"):
            row = [here[0] + 1]
            for j, wanted in enumerate(reference):
                row.append(min(here[j + 1] + 1, row[-1] + 1, here[j] + (word != wanted)))
        fewest[target] = list(map(min, row, fewest.get(target, row)))
    monkeypatch.setattr(distance, "_STRETCH", seed % 5)
    monkeypatch.setattr(distance, "_BEAM", seed % 3)
    assert lattice_oracle(lattice, reference) == fewest[nodes][-1]


def test_oracles_equal_enumeration(folder):
    def oracles(lattices):
        wordings = [wordings_of(one.id) for one in lattices.identities]
        of_networks = network_oracles(Analyses(lattices).networks, wordings, [1.0, 20.0])
        return np.array([lattice_oracles(lattices, wordings), *of_networks]).T.tolist()

    for found, lattice, (_, arcs) in zip(in_batches(oracles, folder), alone(folder), DRAWN, strict=True):
        network = cnviz.analyse(lattice).network
        pruned = [[words for words, _ in readings(network.classes(ratio))] for ratio in (1.0, 20.0)]
        sentences = [[said(arcs, path) for path in paths(arcs)], *pruned]
        assert found == [fewest(lattice.id, list(some)) for some in sentences]


def test_networks_can_be_joined_and_taken_in_any_order(folder):
    networks = [cnviz.analyse(one).network for one in alone(folder)]
    places = random.Random(0).choices(range(len(networks)), k=100)
    taken = Networks.joined([Networks.of(networks[:25]), Networks.of(networks[25:])]).taken(np.array(places))
    assert [taken[n].classes() for n in range(len(places))] == [networks[n].classes() for n in places]


def test_each_bad_lattice_of_a_batch_is_named_and_spoils_no_other(tmp_path):
    good = read(slf([0, 1], [(0, 1, "a", 0.5), (0, 1, "b", 0.5)]))
    whole = to_kaldi(good, np.array([1, 2]), 0.01).partition(b" ")[2]
    looping = whole[:-24] + b"\0\0\0\0" + whole[-20:]  # the last arc's target comes just before the final state
    pieces = [f"u{n} ".encode() + (looping if n in (3, 17) else whole) for n in range(40)]
    (path := tmp_path / "x.ark").write_bytes(b"".join(pieces))
    found = in_batches(lambda lattices: [one.id for one in lattices], path)
    faults = {n: found[n].cause for n in range(40) if isinstance(found[n], InputError)}
    assert faults == {n: f"utterance u{n}: the lattice has a cycle: nodes 0 → 0" for n in (3, 17)}
    assert [one for one in found if isinstance(one, str)] == [f"u{n}" for n in range(40) if n not in faults]


@pytest.mark.parametrize("in_one_file", [True, False])
def test_few_bulky_results_are_held_at_once(tmp_path, in_one_file):
    for n in range(100):
        with (tmp_path / f"{0 if in_one_file else n}.jsonl").open("a") as file:
            print(json.dumps({"id": f"u{n}", "hypotheses": ["a word " * 30]}), " " * 200, file=file)
    made = []
    results = each_batch(lambda some, _: made.extend(some) or some, find([tmp_path]), OPTIONS, jobs=1, bulky=True)
    for n, utterance in enumerate(results):
        assert utterance.id == f"u{n}"
        assert len(made) - n < 20
    assert len(made) == 100


def test_arcs_that_tie_are_in_alphabetical_order_however_many_words_a_batch_has(tmp_path):
    others = [f"m{n:05}" for n in range(2**16 - 2)]  # between "a" and "z", so that the number of "z" takes 17 bits
    for name, words in ("many", [*others, "A"]), ("tied", ["z", "a"]):
        (tmp_path / f"{name}.slf").write_text(slf([0, 1], [(0, 1, word, 0.5) for word in words]))
    excerpts = [one.excerpt(OPTIONS) for source in find([tmp_path]) for one in utterances(source, OPTIONS)]
    [(_, (_, tied))] = parse_all(excerpts, OPTIONS)
    assert tied.labels(np.arange(2)) == ["a", "z"]
