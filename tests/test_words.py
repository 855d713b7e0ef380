"""What a word is: the same for replies, references, rules and scores, in any script."""

import csv
import json
import re
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cnviz
from cnviz.text import bare, fold, spoken

SAME = [
    ("करो।", "करो"),
    ("الساعة؟", "الساعة"),
    ("ہے۔", "ہے"),
    ("ነው።", "ነው"),
    ("է։", "է"),
    ("「はい」、", "はい"),
    ("\u200fשלום\u200e.", "שלום"),
    ("\u2067نعم،\u2069", "نعم"),
    ("Über\u00adweisung\u200b", "überweisung"),
    ("\u200cمی\u200cروم\u200c", "می\u200cروم"),
    ("—¿Qué?", "qué"),
    ("‘Stop.’", "stop"),
    ("l’", "l'"),
    ("e‑mail", "e-mail"),
    ("5.", "5"),
    ("...5", "5"),
    ("“.5”", ".5"),
    ("−5", "-5"),
    ("–5,", "-5"),
    ("[noise].", "[noise]"),
    ("<UNK>,", "<unk>"),
]
KEPT = [".5", ",5", "-5", "-.5", "2.5", "50%", "c#", "#", "&", "*", "@home", "£5", "'em", "dogs'", "can-", "-pau-"]
KEPT += ["(uh)", "{breath}", "[?]", "_silence", "++um++", "അവന്\u200d", "می\u200cروم"]


@pytest.mark.parametrize(("written", "word"), SAME)
def test_punctuation_and_invisible_marks_are_no_part_of_a_word(written, word):
    assert fold(written) == word


@pytest.mark.parametrize("word", KEPT)
def test_signs_and_markers_are(word):
    assert spoken([word]) == [word]


def test_lone_punctuation_is_no_word():
    assert spoken(["?", "-", "--", "—", "।", "»", "'", "(", "))", "\u200f", "\u200d", "…"]) == []


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.text("a5é्.,-–'’([]%?\u200d\u200f", max_size=6))
def test_a_reader_may_bare_a_word_before_it_is_compared(written):
    assert spoken([bare(written)]) == spoken([written])


MARKS = [
    letter
    for letter in map(chr, range(0x80, sys.maxunicode // 8))
    if unicodedata.category(letter) in ("Po", "Pi", "Pf", "Ps", "Pe", "Pd", "Cf")
]
WORDS = ["Stop", "arrête", "बंद", "الساعة", "שלום", "停止", "หยุด", "Стоп", "ΟΔΟΣ", "꺼", "ነው", "5", "l'eau"]
AROUND = st.text(st.sampled_from(MARKS) | st.sampled_from(".,;:!?\"'-%#&"), max_size=2)
WRITTEN = st.builds("{}{}{}".format, AROUND, st.sampled_from(WORDS), AROUND)
BETWEEN = st.lists(st.sampled_from(["?", "-", "—", "।", "»", "\u200f"]), max_size=1)
SENTENCES = st.builds(lambda *parts: " ".join([parts[0], *parts[1], parts[2]]), WRITTEN, BETWEEN, WRITTEN)


def evaluated(folder, heard, said, phrases, language=""):
    """Each sentence as a reply and in a table, with one rule that all should meet."""
    replies = (json.dumps({"id": f"u{n}", "hypotheses": [{"text": text}]}) for n, text in enumerate(heard))
    (folder / "heard.jsonl").write_text("\n".join(replies), "utf-8")
    with open(folder / "utterances.csv", "w", encoding="utf-8", newline="") as table:
        rows = [(f"u{n}", text, "Go") for n, text in enumerate(said)]
        csv.writer(table).writerows([("id", "reference", "interpretation"), *rows])
    rules = f"concepts:\n  Go: {json.dumps(phrases, ensure_ascii=False)}\ninterpretations:\n- when: Go\n  then: Go\n"
    (folder / "rules.yaml").write_text(f"language: {language}\n" * bool(language) + rules, "utf-8")
    return cnviz.evaluate(folder)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(SENTENCES)
def test_text_equal_to_its_reference_has_no_error(tmp_path_factory, sentence):
    evaluation = evaluated(tmp_path_factory.mktemp("same"), [sentence], [sentence], [sentence])
    assert len(evaluation.records[0].said) == 2
    assert evaluation.score("one-best")[:2] == (0, 0)


CUTS = [
    ("", "テ|レ|ビ|を|消|し|て", ["", " "]),
    ("zh", "打|开|书|房|的|灯", ["", " ", "，"]),
    ("en", "Twenty|five|minute|timer", [" ", "-", "‑"]),
    ("fr", "Jusqu'|à l’|entrée d'|Anne", ["", " "]),
]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(CUTS), st.randoms(use_true_random=False))
def test_nor_has_it_however_the_words_were_cut(tmp_path_factory, case, rng):
    language, text, joints = case
    heard, said, phrase = (re.sub(r"\|", lambda _: rng.choice(joints), text) for _ in range(3))
    evaluation = evaluated(tmp_path_factory.mktemp("cut"), [heard], [said], [phrase], language)
    assert {evaluation.score(name)[:2] for name in evaluation.hypotheses} == {(0, 0)}
    assert evaluation.records[0].lattice.oracle == evaluation.size("multilevel").oracle_wer == 0


def test_a_reference_may_be_punctuated_where_the_recogniser_is_not(tmp_path):
    said = ["पंखा बंद करो।", "\u200fكم الساعة؟", "« Quelle heure ? » [noise]."]
    heard = ["पंखा बंद करो", "كم الساعة", "quelle heure"]
    evaluation = evaluated(tmp_path, heard, said, ["बंद करो", "الساعة", "quelle heure ?"])
    assert evaluation.score("one-best")[:2] == (0, 0)


@pytest.mark.parametrize(("number", "errors"), [("5.", 0), (".5", 100), ("-5", 100), ("2.5", 100)])
def test_a_number_keeps_its_point_and_sign(tmp_path, number, errors):
    assert evaluated(tmp_path, [number], ["5"], ["5"]).score("one-best")[:2] == (errors, errors)
