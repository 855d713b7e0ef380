"""References as STM, trn, MLF and CTM, with optional words and alternatives."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnviz
from cnviz.readers.sources import single
from cnviz.references import alternations
from cnviz.references.model import as_table, read_references
from tests.helpers import RULES, edit_distance, needs_sclite, sclite, slf

FILES = {
    "stm": ';; LABEL "O" "Overall"\nu1 A ann 0.5 0.9 car\nu1 A ann 0.0 0.5 <o,f0,male> (uh) red\n'
    "u2\tA\t7\t0.0\t0.9\t{ navy / blue } van\nu3 A gap 0.0 0.9 IGNORE_TIME_SEGMENT_IN_SCORING\n",
    "trn": ";; two calls\n(uh) red car (u1)\n{navy/blue} van (u2)\n",
    "ctm": ";; two calls\nu1 A 0.5 0.4 car\nu1 A 0.0 0.1 (uh)\nu1 A 0.1 0.4 red 1.0\nu2 A * * <ALT_BEGIN>\n"
    "u2 A 0.0 0.4 navy\nu2 A * * <ALT>\nu2 A 0.0 0.4 blue\nu2 A * * <ALT_END>\nu2 A 0.4 0.5 van\n",
    "mlf": '#!MLF!#\n"*/u1.lab"\n0 10 r -5.5 red\n10 20 eh -1\n20 30 k -2 "car"\n.\n'
    '"/data/calls/u2.lab"\nnavy\nvan\n///\nblue\nv\\141n\n.\n',
}


def corpus(folder, heard, name, references):
    """Each utterance has rival sentences with their probabilities."""
    for id, rivals in heard.items():
        arcs, nodes = [], 2
        for sentence, p in rivals.items():
            words = sentence.split() or ["!NULL"]
            path = [0, *range(nodes, nodes := nodes + len(words) - 1), 1]
            arcs += [(*path[n : n + 2], word, 1 if n else p) for n, word in enumerate(words)]
        (folder / f"{id}.slf").write_text(slf(None, arcs))
    (folder / name).write_text(references)
    return folder


@pytest.mark.parametrize("name", ["ref.{}", "ref.txt", "calls.{}"])
@pytest.mark.parametrize("format", FILES)
def test_each_format_is_found_and_scored(tmp_path, format, name):
    name = name.format(format).replace("calls.ctm", "gold.ctm")
    evaluation = cnviz.evaluate(corpus(tmp_path, {"u1": {"red car": 1}, "u2": {"blue cab": 1}}, name, FILES[format]))
    assert evaluation.score("one-best").wer == (25 if format == "mlf" else 20)  # "uh" counts as right
    assert (len(evaluation.records), len(evaluation.plan.references.rows)) == (2, 2)


def test_a_recognisers_files_are_not_taken_for_them(tmp_path):
    corpus(tmp_path, {"u1": {"red": 1}}, "ref.trn", "blue (u1)\n")
    (tmp_path / "system1.trn").write_text("red (u1)\n")
    assert cnviz.evaluate(tmp_path).score("one-best").wer == 100
    (tmp_path / "ref.trn").unlink()
    (tmp_path / "system1.trn").rename(tmp_path / "hyp.trn")
    (tmp_path / "run1").write_text(cnviz.export(cnviz.analyse(cnviz.read_lattice(tmp_path / "u1.slf")), "ctm"))
    assert cnviz.evaluate(tmp_path).score("one-best").wer is None


@pytest.mark.parametrize("text", ["u1 1 2 3 4 5\nu2 6 7 8 9 0\n", "u1 yes (laughs)\nu2 no (coughs)\n"])
def test_a_kaldi_text_file_is_not_taken_for_them(tmp_path, text):
    (file := tmp_path / "text").write_text(text)
    assert [f"{row.id} {row.written}" for row in read_references(single(file)).rows.values()] == text.splitlines()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.trn", "a (u1)\n{ a / b (u2)\n", "not closed"),
        ("a.trn", "a (u1)\na b\n", "id in parentheses"),
        ("a.stm", "u A s 0 1 a\nu A s 1 2 ignore_time_segment_in_scoring\n", "cannot ignore a part"),
        ("a.ctm", "u A 0 1 a\nu A 1 b\n", "expected a recording"),
        ("a.mlf", '#!MLF!#\n"*" -> "labels"\n', "labels below"),
    ],
)
def test_faults_name_their_line(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(cnviz.InputError, match=cause) as raised:
        read_references(single(tmp_path / name))
    assert raised.value.line == 2


def test_choices_survive_a_table(tmp_path):
    (tmp_path / "a.trn").write_text("(uh) pay { the / @ / my { own / old } } bill (u1)\n")
    rows = read_references(single(tmp_path / "a.trn")).rows
    (tmp_path / "a.csv").write_text(as_table(rows.values()), "utf-8")
    assert read_references(single(tmp_path / "a.csv")).rows == rows


def test_the_oracles_and_the_rules_take_any_wording(tmp_path):
    heard = {"u1": {"the pill": 0.6, "the invoice": 0.4}, "u2": {"bill": 1}, "u3": {"cancel line": 1}}
    said = "the { bill / invoice } (u1)\n(pay) bill (u2)\n(pay) bill (u3)\n"
    evaluation = cnviz.evaluate(corpus(tmp_path, heard, "ref.trn", said), RULES)
    assert [record.lattice.oracle for record in evaluation.records] == [0, 0, 2]
    assert evaluation.size("multilevel", evaluation.settings).oracle_wer == pytest.approx(100 * 2 / 6)
    assert evaluation.results("one-best", evaluation.settings).wrong.tolist() == [True, False, True]


def drawn(seed):
    """A reference, and a hypothesis that differs from one of its wordings by a word at most."""
    rng = random.Random(seed)
    words = iter(f"w{n}" for n in range(99))
    shapes = ["{0}", "{0}", "({0})", "{{ {0} / {1} {2} }}", "{{ {0} / @ }}", "{{ {0} / {{ {1} / @ }} {2} }}"]
    text = " ".join(rng.choice(shapes).format(next(words), next(words), next(words)) for _ in range(4))
    heard = list(rng.choice(alternations.parse(text).wordings()))
    at = rng.randint(0, len(heard))
    heard[at : at + rng.randint(0, 1)] = rng.choice([[], ["other"]])
    return text, heard


@given(st.integers(0, 10**9), st.lists(st.integers(0, 11), max_size=6))
def test_the_closest_wording_has_the_fewest_errors(seed, numbers):
    said, heard = alternations.parse(drawn(seed)[0]), [f"w{n}" for n in numbers]
    every = [()]
    for stretch in said.stretches:
        every = [start + alternations.Alternations(((words,),)).first for start in every for words in stretch]
    assert edit_distance(said.closest(heard)[0], heard) == min(edit_distance(words, heard) for words in every)


@needs_sclite
def test_sclite_counts_the_same(tmp_path):
    pairs = {f"call{n:03}": drawn(n) for n in range(200)}
    said = "".join(f"{text} ({id})\n" for id, (text, _) in pairs.items())
    corpus(tmp_path, {id: {" ".join(heard): 1} for id, (_, heard) in pairs.items()}, "ref.trn", said)
    (tmp_path / "hyp.trn").write_text("".join(f"{' '.join(heard)} ({id})\n" for id, (_, heard) in pairs.items()))
    evaluation = cnviz.evaluate(tmp_path)
    results = evaluation.results("one-best", evaluation.settings)
    ours = results.reference_words.sum(), results.word_errors.sum()
    assert ours == sclite(tmp_path / "ref.trn", tmp_path / "hyp.trn")
