"""Lessons and their files, the typed lattice, and exercise sheets."""

import re

import pytest
from rapidfuzz.distance import Levenshtein

from cnviz import Settings, analyse, read_lattice
from cnviz.errors import CnvizError, InputError
from cnviz.explain import scatter
from cnviz.exports.converting import to_slf
from cnviz.learn import kept, lessons, typed
from cnviz.learn.drawing import drawing
from cnviz.learn.moment import position
from cnviz.learn.prose import prose
from cnviz.learn.sheet import sheet
from cnviz.locations import LESSONS
from cnviz.rules.loader import load_rules
from cnviz.workspace import collections
from cnviz.workspace.store import TYPED, Store
from tests.helpers import ROOT, random_lattice, read, row, slf

ALL = list(lessons.course().values())
LESSON_8 = {"check lime": 0.4, "change line": 0.35, "charge line": 0.25}
LESSON_10 = {"please pay bill": 0.4, "pay bill": 0.36, "pay bill now": 0.24}
MANUAL = re.search(r"````markdown\n(.*?)````", (ROOT / "docs" / "reference/lessons.md").read_text("utf-8"), re.S)[1]


def expected_errors(guess, sentences):
    return sum(share * Levenshtein.distance(guess, said.split()) for said, share in sentences.items())


def lesson(number):
    return ALL[number - 1].analysis


def test_each_lessons_answer_is_what_the_engine_does():
    def words(found):
        return [word.word for word in found]

    mobile = next(group for group in lesson(2).classes if "mobile" in words(group.words))
    pruned, merges = lesson(4), lesson(9).construction
    stays = words(pruned.kept) == [group.words[0].word for group in pruned.classes]
    found = [
        " ".join(words(lesson(1).kept)),
        mobile.words[0].word,
        str(len(lesson(3).network)),
        ALL[3].choices[2 if len(pruned.classes) == len(pruned.network) else int(stays)],
        next(f"{word.posterior:.2f}" for word in lesson(5).kept if word.word == "bill"),
        " ".join(words(lesson(6).kept)),
        lesson(7).interpretation or "Nothing: it is rejected",
        f"{expected_errors(words(lesson(8).kept), LESSON_8):.2f}",
        " and ".join(lesson(9).lattice.vocabulary[merges.word[one]] for one in merges.steps[0][:2]),
        " ".join(words(lesson(10).kept)),
    ]
    assert [one.answer for one in ALL] == found
    assert all(one.answer in one.choices for one in ALL)


def test_the_lessons_networks_are_those_that_their_texts_describe():
    assert (lesson(1).lattice.one_best, row(lesson(1))[1]) == (["pay", "bell"], {"bill": 0.6, "bell": 0.4})
    assert row(lesson(2))[2] == {"bill": 0.6, "mobile": 0.4}
    assert row(lesson(3)) == [{"cancel": 0.6, "can": 0.4}, {"sell": 0.4}, {"line": 1}]
    assert (row(lesson(4))[1], len(lesson(4).classes)) == ({"a": 0.05}, 2)
    assert row(lesson(5))[1:] == [{"the": 0.35, "my": 0.25}, {"bill": 0.75, "invoice": 0.25}]
    assert [word.word for word in lesson(6).kept] == ["pay"]
    assert ([word.word for word in lesson(7).kept], lesson(7).interpretation) == (["line"], None)


def test_pivot_scatters_what_step_1_gathers():
    assert scatter.shares(analyse(lesson(5).lattice, None, Settings("pivot")))[1] == pytest.approx([0.4, 0.35])
    assert scatter.shares(lesson(5))[1] == pytest.approx([0.75])


def test_a_typed_table_is_a_lattice():
    lattice = read(to_slf(typed.as_lattice([*typed.EXAMPLE, [None] * 6])))
    assert lattice.one_best == ["pay", "bill"]
    assert sorted(lattice.posterior) == pytest.approx([0.22, 0.33, 0.45, 0.55, 1])
    assert typed.as_rows(lattice) == list(typed.EXAMPLE)


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ((1, 2, "x", 0.3, 0.6, 1), "Row 6: node 1 is at 0.3 s here, but at 0.4 s in row 1"),
        ((2, 1, "x", None, None, 1), "cycle: nodes 1 → 2 → 1"),
        (("2", "3", "x", "", "", "1 half"), "Row 6: .1 half. is not a number"),
        (("2", "3", "x", "", "inf", "1"), "Row 6: .inf. is not a number"),
        ((1, None, "x", None, None, 1), "Row 6"),
        ((1, 9, "x", 0.4, 1.0, 1), "Row 6: nodes 3, 9 could each be the end"),
        ((2, 3, "x", None, None, None), "Row 6: give this arc a score"),
        ((2, 3, "x", None, None, 0), "Row 6: with a score of 0"),
        ((0, 0, None, None, None, None), "Row 6: an arc cannot lead"),
    ],
)
def test_a_bad_table_names_its_fault(extra, cause):
    with pytest.raises(CnvizError, match=cause):
        typed.as_lattice([*typed.EXAMPLE, extra])


def test_a_typed_number_may_start_with_its_point_or_hold_a_comma():
    lattice = typed.as_lattice([("0", "1", "a", "0", ",5", ".45"), ("0", "1", "b", "", "0.5", " 0,3")])
    assert (lattice.time.tolist(), sorted(lattice.posterior)) == ([0, 0.5], pytest.approx([0.4, 0.6]))


def test_the_figures_of_the_lessons_on_errors_and_clustering():
    assert row(lesson(8)) == [{"check": 0.4, "change": 0.35, "charge": 0.25}, {"line": 0.6, "lime": 0.4}]
    assert expected_errors(lesson(8).lattice.one_best, LESSON_8) == pytest.approx(1.2)
    assert row(lesson(9))[1:] == [{"my": 0.45, "the": 0.35}, {"bill": 0.55, "pill": 0.45}]
    rounds = lesson(10).construction.steps
    assert [one.expected_errors for one in rounds] == pytest.approx([0.84, 0.64], abs=1e-4)
    assert [expected_errors(one.words, LESSON_10) for one in rounds] == pytest.approx([0.84, 0.64])


@pytest.mark.parametrize("one", ALL, ids=lambda one: one.id)
def test_build_opens_the_lessons_own_construction(one):
    there = analyse(read_lattice(LESSONS / f"{one.id}.slf"), load_rules(LESSONS / "rules.yaml"), one.analysis.settings)
    assert typed.as_rows(there.lattice)[0][:3] == typed.as_rows(one.analysis.lattice)[0][:3]
    assert (there.lattice.time.tolist(), row(there)) == (one.analysis.lattice.time.tolist(), row(one.analysis))
    assert position(there, one.moment) == one.step


@pytest.mark.parametrize(("moment", "step"), [("posteriors", -2), ("Pivot", 2), ("Tree", 3), ("-5", -5), ("", None)])
def test_a_moment_is_a_stage_a_word_or_a_number(moment, step):
    assert lessons.read(MANUAL.replace("show: tree", f"show: {moment}").encode(), "tea.md").step == step


def test_a_step_goes_by_its_number_alone():
    assert position(lesson(5), "step 1") == position(lesson(5), "Step 1: same word") == 3


@pytest.mark.parametrize(
    "saved",
    [
        MANUAL.encode(),
        MANUAL.replace("\n", "\r\n").encode("utf-8-sig"),
        MANUAL.replace("## Answer", "## ANSWER:").replace("0.6", "0,6").encode("utf-16"),
        re.sub(" {2,}(?=[\\w.]+( |$))", "\t", MANUAL, flags=re.M).encode("cp1252"),
    ],
)
def test_the_manuals_lesson_however_it_is_saved(saved):
    one = lessons.read(saved, "tea.md")
    assert (one.title, one.choices, one.answer) == ("Tea or tree", ("green tea", "green tree"), "green tea")
    assert row(one.analysis) == [{"green": 1}, {"tea": 0.6, "tree": 0.4}]
    assert one.analysis.interpretation == "Order(Tea)"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("# Tea or tree", "Tea", "starts with its title"),
        ("## Explanation", "## Why", "no part of a lesson"),
        ("## Explanation", "## Answer ", "already on line"),
        ("\ngreen tea\n", "\ncoffee\n", "none of the choices"),
        ("method: pivot", "method: best", "unknown method"),
        ("method: pivot", "threshold: high", "not a number"),
        ("method: pivot", "colour: red", "no setting"),
        ("show: tree", "show: coffee", "cannot show"),
        ("from  to", "form  to", "names the columns"),
        ("tree   0.5    1.0  0.4", "tree   0.5    1.0", "this row has 5"),
        ("tree   0.5    1.0  0.4", "tree   0.5    1.0  0", "score of 0"),
        ("tree   0.5    1.0  0.4", "tree   0.7    1.0  1", "node 1 is at 0.7 s here"),
        ("when: Tea", "when: Coffee", "Coffee"),
    ],
)
def test_a_fault_names_its_line(old, new, cause):
    with pytest.raises(InputError, match=cause) as caught:
        lessons.read(MANUAL.replace(old, new).encode(), "tea.md")
    assert caught.value.file == "tea.md"
    assert caught.value.line == MANUAL[: MANUAL.index(old) + 1].count("\n") + 1


@pytest.mark.parametrize("data", [b"", b"\x00\xff\x81", b"# Title", MANUAL.encode() + b" " * 2**20], ids=len)
def test_what_is_no_lesson_is_refused(data):
    with pytest.raises(InputError):
        lessons.read(data, "tea.md")


def test_markdown_keeps_only_emphasis_code_and_lists():
    shown = prose("*a* ![b](b.png) <img src=c onerror=d> [e](javascript:f) <script>g</script>\n\n- `h`")
    assert set(re.findall(r"<(\w+)", shown)) == {"p", "em", "ul", "li", "code"}


def test_a_sheet_is_blank_and_its_key_is_filled():
    blank, key = (sheet(lesson(5), ALL[4], key=key) for key in (False, True))
    assert re.findall('class="blank">([^<]*)', blank) == [""] * 8
    answers = ["pay bill (0.40)", "1.00", "0.40", "0.35", "0.35", "0.25", "0.25", "pay bill"]
    assert re.findall('class="blank">([^<]*)', key) == answers
    for part in "bill 0.75", "ε 0.40", "✓</i>0.75", "gathers both":
        assert part in key
        assert part not in blank


@pytest.mark.parametrize("one", ALL, ids=lambda one: one.id)
def test_a_lessons_text_comes_after_the_blanks_that_it_may_answer(one):
    front, back = sheet(one.analysis, one).split('class="overleaf"')
    assert 'class="blank"' not in back
    for text in map(prose, (one.introduction, one.question)):
        assert text in back
        assert text not in front


def test_words_stay_text_on_a_sheet():
    one = lessons.read(MANUAL.replace("tree", "<img>").encode(), "tea.md")
    assert "<img" not in sheet(one.analysis, one, key=True)


def test_a_drawing_has_every_arc():
    for seed in range(50):
        lattice = read(slf(*random_lattice(seed)))
        assert drawing(lattice).count('class="arc"') == len(lattice)


def test_an_uploaded_lesson_is_kept_once_as_a_collection(tmp_path):
    store = Store(tmp_path)
    id = kept.add_lesson(store, "tea.md", MANUAL.encode())
    assert kept.add_lesson(store, "copy.md", MANUAL.encode()) == id
    assert kept.add_lesson(store, "tea.md", MANUAL.replace("Tea or", "Tee or").encode()) != id
    assert kept.lesson(Store(tmp_path), id).text == MANUAL
    contents = collections.contents(collections.available(store)[id])
    assert len(contents.utterances) == 1
    assert "Order(Tea)" in collections.rule_version(contents).text


def test_typing_again_keeps_one_collection_and_its_rules(tmp_path):
    store = Store(tmp_path)
    kept.keep_typed(store, typed.as_lattice(typed.EXAMPLE))
    collection = collections.available(store)[TYPED]
    first = collections.rule_version(collections.contents(collection))
    collections.history(collection).save(first, "concepts:\n  Mine: [a]\n", "Edited")
    rows = [(0, 1, "a", 0.0, 1.0, -900.0), (0, 1, "b", 0.0, 1.0, -901.0)]
    kept.keep_typed(store, typed.as_lattice(rows))
    assert (kept.typed_rows(store), len(store.collections())) == (rows, 1)
    assert "Mine" in collections.rule_version(collections.contents(collection, fresh=True)).text
