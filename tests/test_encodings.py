"""Text that is not Unicode is read as Windows-1252, with a note, unless its encoding is given."""

import json

import pytest
from click.testing import CliRunner

import cnviz
from cnviz.cli import main
from cnviz.lattice.notices import ASSUMED_ENCODING, notices
from cnviz.text import decoded
from tests.helpers import read, slf

WORD = "żółw"
LATTICE = slf([0, 1], [(0, 1, WORD, 0.9), (0, 1, "kot", 0.1)])
FILES = {
    "slf": LATTICE,
    "octal": LATTICE.replace(WORD, r"\277\363\263w"),
    "ctm": f"u1 1 0.0 0.5 {WORD}\n",
    "mesh": f"name u1\nnumaligns 1\nalign 0 {WORD} 1\n",
    "kaldi": f"u1\n0 1 {WORD} 1,1,1_1\n1\n\n",
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_polish_is_assumed_western_unless_told(text):
    assumed, told = (read(text.encode("iso-8859-2"), "x.txt", encoding=name) for name in (None, "ISO-8859-2"))
    assert (assumed.one_best[0][-3:], told.one_best) == ("ó³w", [WORD])
    assert ASSUMED_ENCODING in notices(assumed)
    assert ASSUMED_ENCODING not in notices(told)


@pytest.mark.parametrize("encoding", [None, "latin2", "windows-1251", "gb18030", "utf-8"])
def test_utf8_stays_utf8(encoding):
    lattice = read(LATTICE, encoding=encoding)
    assert (lattice.one_best, lattice.assumed.encoding_assumed) == ([WORD], False)


@pytest.mark.parametrize("encoding", ["polish", "utf-16", "base64", ""])
def test_what_is_no_such_encoding_is_refused(encoding):
    with pytest.raises(cnviz.CnvizError, match="encoding"):
        cnviz.ReadOptions(encoding=encoding)


def test_it_holds_for_a_corpus_table_references_and_rules(tmp_path):
    files = {
        "lat.txt": "łódź\n0 1 1 1,1,1_1\n1\n\n",
        "words.txt": f"<eps> 0\n{WORD} 1\n",
        "utterances.csv": f"id,reference,interpretation\nłódź,{WORD},Pet\n",
        "rules.yaml": f"concepts:\n  Pet: [{WORD}]\ninterpretations:\n  - when: Pet\n    then: Pet\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "iso-8859-2")
    evaluation = cnviz.evaluate(tmp_path, options=cnviz.ReadOptions(encoding="latin2"))
    assert (evaluation.records[0].id, evaluation.records[0].said) == ("łódź", [WORD])
    assert evaluation.score("one-best")[:2] == (0, 0)

    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, str(tmp_path), "--format=json"])

    assert "Windows-1252" in run("evaluate").stderr
    assert "Windows-1252" not in run("evaluate", "--encoding=latin2").stderr
    assert json.loads(run("build", "--encoding=latin2").stdout)["one_best"] == [WORD]


@pytest.mark.parametrize(
    ("data", "assumed"),
    [
        (b"\xc3\xa9\r\n\xe2\x82\xac\r", False),
        (b"\xef\xbb\xbf\xc3\xa9\n\xe2\x82\xac\n", False),
        (b"\xff\xfe\xe9\0\r\0\n\0\xac\x20\n\0", False),
        (b"\xfe\xff\0\xe9\0\n\x20\xac\0\n", False),
        (b"\xe9\r\x80\r\n", True),
        (b"\xef\xbb\xbf\xe9\n\x80\n", True),
    ],
)
def test_each_way_of_saving_gives_the_same_text(data, assumed):
    assert decoded(data, "x.txt") == ("é\n€\n", assumed)


@pytest.mark.parametrize("data", [b"a\x81", b"\xff\xfea\0b"])
def test_bytes_that_are_no_text_are_refused(data):
    with pytest.raises(cnviz.CnvizError, match=r"x\.txt.*save it as UTF-8"):
        decoded(data, "x.txt")
