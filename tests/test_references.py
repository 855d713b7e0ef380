"""Finding a corpus's references and rules among its files, and reading the references."""

import json
import shutil
import zipfile
from pathlib import Path

import openpyxl
import psutil
import pytest

import cnviz
from cnviz.corpus.files import list_utterances, open_corpus
from cnviz.readers.sources import single
from cnviz.references.model import Reference, References, read_references
from tests.helpers import RULES_TEXT, slf

CALL = slf([0, 1, 2], [(0, 1, "pay", 1), (1, 2, "bill", 1)])
KALDI = "u1 pay bill\nu2 pay the bill\n"
TABLE = "File name;Transcript\nclips/u1.wav;pay bill\nclips/u2.wav;pay the bill\n"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "calls").mkdir()
    for id in "u1", "u2":
        (folder / f"{id}.slf").write_text(CALL)
    return folder


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def zipped(folder):
    return shutil.make_archive(folder, "zip", folder)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id\treference\tinterpretation\na\tréglé là\tG(A,B)\nb\n", "utf-8"),
        ("ID;Reference;Interpretation\r\na;réglé là;G(A,B)\r\n;;\r\nb;;\r\n", "utf-8-sig"),
        ('My calls,,\r\n\r\ninterpretation, id, reference, notes\r\n"G(A,B)", a, réglé  là, x\r\n,b,\r\n', "cp1252"),
        ("Call;What was said;What was meant\na;réglé là;G(A,B)\nb;;", "utf-8"),
        ("Call;File;Said;Text;Meant\n7;a;x;réglé là;G(A,B)\n7;b;y;;", "utf-8"),
        ("sep=;\nid;reference;interpretation\na;réglé là;G(A,B)\nb;;", "utf-16"),
    ],
)
def test_references_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "utterances.csv").write_bytes(text.encode(encoding))
    rows = read_references(single(tmp_path / "utterances.csv")).rows
    assert list(rows.values()) == [Reference("a", "", ("réglé", "là"), "G(A,B)"), Reference("b", "", (), "")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who\twhat\na\tx\n", "line 1: no header"),
        ("id\treference\na\tx\0\n", "line 2: .*control character 0"),
        ("id,category\na,C1\n", "line 1: no column gives the words"),
        ("file,text,transcript\na,x,y\n", 'line 1: two columns could be the reference, "text" and "transcript"'),
        ("id\treference\n", "no utterance"),
        ("id,interpretation\na,G(A,B)\n", "line 2: 3 cells under 2 headings"),
        ("id\treference\na\tx\n\na\ty\n", "line 4: the id .* comes twice"),
        ('id,reference\na,"x\nb,y\n', "line 2: .*quotation mark"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, text, message):
    (tmp_path / "utterances.tsv").write_text(text)
    with pytest.raises(cnviz.InputError, match=message):
        read_references(single(tmp_path / "utterances.tsv"))


@pytest.mark.parametrize(
    "header", ["file,sentence,intent", "Utterance,Text,Meaning", "utt_id,utterance,Intents", "id,reference,intent,text"]
)
def test_ordinary_column_names(tmp_path, header):
    (tmp_path / "x.csv").write_text(f"{header}\na,pay bill,Pay\n")
    assert read_references(single(tmp_path / "x.csv")).rows == {"a": Reference("a", "", ("pay", "bill"), "Pay")}


def test_a_very_long_reference(tmp_path):
    (tmp_path / "x.csv").write_text("id,reference\na," + "word " * 30_000)
    assert len(read_references(single(tmp_path / "x.csv")).rows["a"].words) == 30_000


@pytest.mark.parametrize("name", ["My references.txt", "utterances (1).txt", "transcripts.txt", "monday.txt", "gold"])
@pytest.mark.parametrize("content", [KALDI, TABLE])
def test_references_are_found_under_any_name(folder, name, content):
    (folder / name).write_text(content)
    for paths in [folder], list(folder.iterdir()), [zipped(folder)], [folder / name]:
        corpus = open_corpus(paths)
        assert corpus.references.find("u2").words == ("pay", "the", "bill")
        assert corpus.table not in corpus.sources


def test_ids_inside_a_file_are_matched(tmp_path):
    (tmp_path / "all.slf").write_text("".join(CALL.replace("\n", f"\nUTTERANCE={id}\n", 1) for id in ("u1", "u2")))
    (tmp_path / "monday.txt").write_text(KALDI)
    assert open_corpus([tmp_path]).table.base == "monday.txt"


def test_a_workbook_also_in_a_zip(folder, cli):
    rows = [["Monday's calls"], [], ["File", "Transcript"], ["u1", "pay bill"], [], ["u2", "pay the bill"], [7, None]]
    workbook(folder / "Book1.xlsx", Notes=[["by Monday"]], Calls=rows)
    assert open_corpus([folder / "Book1.xlsx"]).references.find("7").words == ()
    for path in folder, zipped(folder):
        assert json.loads(cli("evaluate", path, "--format=json").stdout)["methods"]["pivot"]["wer"] == 20


def test_an_unfit_workbook_is_named(folder):
    workbook(folder / "references.xlsx", A=[["id", "text"], ["u1", "x"]], B=[["id", "text"], ["u2", "y"]])
    with pytest.raises(cnviz.InputError, match='"A" and "B" both hold'):
        open_corpus([folder])
    (folder / "references.xlsx").write_text("cut off")
    with pytest.raises(cnviz.InputError, match=r"references\.xlsx: it is no \.xlsx workbook"):
        open_corpus([zipped(folder)])


def test_other_files_are_not_taken_for_references(folder, cli):
    for name, content in {
        "README.txt": "id|reference\nu1|is the first call\n",
        "notes.txt": "These calls came on Monday.\nSome are noisy.\n",
        "hyp.txt": KALDI,
        "utt2spk": "u1 ann\nu2 bob\n",
        "durations.txt": "u1 2.0\nu2 2.0\n",
        "speakers.csv": "id,category\nu1,adult\n",
    }.items():
        (folder / name).write_text(content)
    cli("evaluate", folder, "--output", folder / "utterances.csv")
    for format in "csv", "text", "ctm":
        (folder / f"built-{format}.txt").write_text(cli("build", folder / "u1.slf", "--format", format).stdout)
    assert open_corpus([folder]).table is None
    (folder / "prompts.csv").write_text("name,text\nwelcome,How may I help\n")
    (folder / "monday.txt").write_text(KALDI)
    assert open_corpus([folder]).table.base == "monday.txt"


def test_two_tables_or_one_without_a_header_get_a_message(folder):
    (folder / "transcripts.txt").write_text("u1\tC1\tpay bill\nu2\tC1\tpay\n")
    with pytest.raises(cnviz.InputError, match="no header"):
        open_corpus([folder])
    for name in "a.csv", "b.csv":
        (folder / name).write_text(TABLE)
    with pytest.raises(cnviz.InputError, match="which is the reference table"):
        open_corpus([folder])


def test_a_transcript_beside_each_lattice_blocks_nothing(folder):
    for id in "u1", "u2":
        (folder / f"{id}_transcript.txt").write_text("Yes, pay bill\n")
        (folder / f"{id}_transcript.csv").write_text("word,start\npay,0\n")
    assert open_corpus([folder]).table is None


def test_transcripts_may_be_digits(folder):
    (folder / "transcripts.txt").write_text("u1 4 2\nu2 7\n")
    assert open_corpus([folder]).references.find("u1").words == ("4", "2")


def test_a_partial_table_updates_its_rows_and_columns():
    def table(*rows):
        return References("t", {row[0]: Reference(*row) for row in rows})

    old = table(("a", "C1", ("x",), "A"), ("b", "C2", ("y",), "B"), ("c", "C3", ("z",), "C"))
    new = old.updated(table(("clips/A.wav", "", (), None), ("b", "", None, ""), ("d", "c3", ("w",), None)))
    assert list(new.rows.values()) == [
        Reference("a", "C1", (), "A"),
        Reference("b", "C2", ("y",), ""),
        Reference("c", "C3", ("z",), "C"),
        Reference("d", "C3", ("w",), None),
    ]


def test_only_yaml_with_rules_is_taken_for_rules(folder):
    (folder / "conf").mkdir()
    for name in "conf/decode.yaml", "u1.yaml", "u2.yaml":
        (folder / name).write_text("beam: 13\n")
    assert open_corpus([zipped(folder)]).rule_file is None
    (folder / "conf" / "mine.yml").write_text(RULES_TEXT, encoding="utf-16")
    assert "Pay" in open_corpus([zipped(folder)]).rules().concepts


def test_an_empty_zip_is_named(cli):
    zipfile.ZipFile("none.zip", "w").close()
    assert "none.zip: the zip is empty" in cli("build", "none.zip", status=1).stderr


def test_a_zip_is_not_held_open(folder):
    assert len(list(cnviz.read_lattices(zipped(folder)))) == 2
    assert "calls.zip" not in [Path(file.path).name for file in psutil.Process().open_files()]


def test_namesakes_show_with_their_folders(folder):
    for speaker in "speaker1", "speaker2":
        (folder / speaker).mkdir()
        (folder / speaker / "001.slf").write_text(CALL)
    for path in folder, zipped(folder):
        assert list(list_utterances(open_corpus([path]), cnviz.ReadOptions())) == [
            "speaker1/001",
            "speaker2/001",
            "u1",
            "u2",
        ]


@pytest.mark.parametrize("id", ["{}/001", "wav/{}/001.WAV", "C:\\calls\\{}\\001.wav"])
@pytest.mark.parametrize("packed", [False, True])
def test_folders_tell_apart_the_references_of_lattices_with_one_id(tmp_path, id, packed):
    said = {"speaker1": "pay", "speaker2": "stop"}
    for speaker, word in said.items():
        (folder := tmp_path / "calls" / speaker).mkdir(parents=True)
        (folder / "001.slf").write_text(slf([0, 1], [(0, 1, word, 1)]))
    calls = tmp_path / "calls"
    (calls / "My references.txt").write_text("".join(f"{id.format(who)} {word}\n" for who, word in said.items()))
    found = cnviz.evaluate(shutil.make_archive(calls, "zip", calls) if packed else calls, jobs=1)
    assert [reference.words for reference in found.references] == [("pay",), ("stop",)]
