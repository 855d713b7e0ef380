"""A table's cells as people see them, and which column is taken for what."""

import json
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

import cnviz
from cnviz.corpus.files import open_corpus
from cnviz.readers.sources import single
from cnviz.references.model import Reference, as_table, read_references
from tests.helpers import slf

RULES = "concepts:\n  Hello: [hello]\ninterpretations:\n  - when: Hello\n    then: Greet()\n"


@pytest.fixture
def calls(tmp_path):
    """Two calls that are heard as Greet()."""
    (folder := tmp_path / "calls").mkdir()
    (folder / "rules.yaml").write_text(RULES)
    for id in "a", "b":
        (folder / f"{id}.slf").write_text(slf([0, 1], [(0, 1, "hello", 1)]))
    return folder


def read(path, text=None):
    if text is not None:
        path.write_text(text, "utf-8")
    return read_references(single(path))


def said(path, text=None):
    return {id: " ".join(row.words) for id, row in read(path, text).rows.items()}


def workbook(path, rows, change=lambda sheet: None, xml=("", "")):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    with zipfile.ZipFile(path) as packed:
        parts = {name: packed.read(name).decode() for name in packed.namelist()}
    assert xml[0] in parts["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(path, "w") as packed:
        for name, text in parts.items():
            packed.writestr(name, text.replace(*xml) if "worksheets/" in name else text)
    return path


def test_a_cell_is_what_the_spreadsheet_displays(tmp_path):
    cells = [
        (0.1 + 0.2, "General", "0.3"),
        (447700900123, "General", "447700900123"),
        (100, "@", "100"),
        (7, "000", "007"),
        (0.2, "0%", "20%"),
        (0.12345, "0.00%", "12.35%"),
        (2.5, "0", "3"),
        (0.5, "#.##", ".5"),
        (-1234.5, "#,##0.00", "-1,234.50"),
        (-5, "0;[Red](0)", "(5)"),
        (12.5, "[$£-809]#,##0.00", "£12.50"),
        (12.5, '0.00\\ "€"', "12.50 €"),
        (0, '_($* #,##0_);_($* (#,##0);_($* "-"_)', "$-"),
        (7, openpyxl.styles.numbers.BUILTIN_FORMATS[44], "$7.00"),
        (12_200_000, "0.0,,", "12.2"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (1.5, "# ?/?", "1 1/2"),
        (True, "General", "TRUE"),
        (time(10, 30), "h:mm", "10:30"),
        (time(15, 5), "h:mm AM/PM", "3:05 PM"),
        (time(0, 2, 3, 400_000), "mm:ss.0", "02:03.4"),
        (timedelta(hours=26, minutes=1), "[h]:mm", "26:01"),
        (date(2026, 5, 5), "d-mmm", "5-May"),
        (date(2026, 5, 5), "dddd, mmmm d, yyyy", "Tuesday, May 5, 2026"),
        (date(2026, 5, 4), "mm-dd-yy", "2026-05-04"),
        (datetime(2026, 5, 4, 9, 7), "dd/mm/yy hh:mm", "04/05/26 09:07"),
        ("pay_x000D_\nnow", "General", "pay now"),
    ]

    def formats(sheet):
        for line, (_, code, _) in enumerate(cells, 2):
            sheet.cell(line, 2).number_format = code

    rows = [["id", "text"], *([n, value] for n, (value, _, _) in enumerate(cells))]
    found = said(workbook(tmp_path / "t.xlsx", rows, formats, ("<v>1</v></c><c", "<v>1.0</v></c><c")))
    assert found == {str(n): shown for n, (_, _, shown) in enumerate(cells)}


@pytest.mark.parametrize("last", [3, 1_048_576])
def test_a_merged_cell_stands_for_each_of_its_rows(tmp_path, last):
    rows = [["id", "meaning"], ["a", "Pay"], ["b"]]
    path = workbook(tmp_path / "t.xlsx", rows, lambda sheet: sheet.merge_cells("B2:B3"), ("B2:B3", f"B2:B{last}"))
    assert [row.interpretation for row in read(path).rows.values()] == ["Pay", "Pay"]


def test_a_far_row_and_a_hidden_sheet(tmp_path):
    def hide(sheet):
        sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"

    path = workbook(tmp_path / "t.xlsx", [["id", "text"], ["a", "x"]], hide, ('<row r="2"', '<row r="2000000000"'))
    assert said(path) == {"a": "x"}


@pytest.mark.parametrize(("cell", "cause"), [("=LOWER(C2)", "is a formula with no saved"), ("#N/A", "shows the error")])
def test_a_cell_with_no_text_is_named_if_it_is_needed(tmp_path, cell, cause):
    with pytest.raises(cnviz.InputError, match=f'line 2: the cell under "Text" {cause}'):
        read(workbook(tmp_path / "t.xlsx", [["id", "Text"], ["a", cell]]))
    assert said(workbook(tmp_path / "t.xlsx", [["id", "Text", "notes"], ["a", "x", cell]])) == {"a": "x"}


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ('id,"who (age, sex)","the\nnotes",text\na,s,n,x\nb,s,n,y\n', "x", "y"),
        ('path\tsentence\tage\na\t"Pay.\t\nb\tStop."\t\n', '"Pay.', 'Stop."'),
        ('path\tsentence\na\t"Pay," she said\nb\t"say ""no"""\n', '"Pay," she said', 'say "no"'),
        ("```csv\nid,text\na,x\nb,y\n```\n", "x", "y"),
        ('id\ttext\na\t"two\nlines"\nb\ty\n', "two lines", "y"),
        ('{"audio_filepath": "a", "text": "x"}\n\n{"text": 1.50, "audio_filepath": "b", "more": {}}\n', "x", "1.50"),
    ],
)
def test_quoting_and_json_lines(tmp_path, text, first, second):
    assert said(tmp_path / "t.txt", text) == {"a": first, "b": second}


@pytest.mark.parametrize("value", [{"a": 1}, "x\0"])
def test_a_json_value_that_is_no_text_is_named(tmp_path, value):
    with pytest.raises(cnviz.InputError, match='line 1: the cell under "text" is not plain text'):
        read(tmp_path / "t.jsonl", json.dumps({"id": "a", "text": value}))


def test_rows_are_never_merged_by_a_stray_quote(tmp_path):
    with pytest.raises(cnviz.InputError, match=r"line 2: .*quotation mark"):
        read(tmp_path / "t.tsv", 'id\ttext\tage\na\t"x\nb\ty"\n')


def test_a_manifest_is_found_and_a_bad_line_named(calls):
    lines = [json.dumps({"audio_filepath": f"/d/{id}.wav", "duration": 1.2, "text": "bye"}) for id in "ab"]
    (calls / "predictions.json").write_text("\n".join(lines))
    assert open_corpus([calls]).table is None
    (calls / "dev.json").write_text("\n".join(lines))
    assert open_corpus([calls]).references.find("b").words == ("bye",)
    (calls / "dev.json").write_text("\n".join(lines)[:-5])
    with pytest.raises(cnviz.InputError, match=r"dev\.json, line 2: expected one whole JSON object"):
        open_corpus([calls])


def test_references_with_unknown_keys_are_not_passed_over(calls):
    (calls / "references.jsonl").write_text('{"key": "a", "txt": "bye"}\n')
    with pytest.raises(cnviz.InputError, match='no column gives the words or the meaning among "key"'):
        open_corpus([calls])


@pytest.mark.parametrize("ending", [".m4a", ".json", ".webm"])
def test_one_matching_row_is_enough(calls, ending):
    (calls / "sheet.csv").write_text(f"file,text\na{ending},x\n" + "".join(f"z{n},y\n" for n in range(9)))
    (calls / "prompts.csv").write_text("name,text\nwelcome,How may I help\n")
    assert open_corpus([calls]).references.find("a").words == ("x",)


def scored(cli, folder, *arguments):
    result = cli("evaluate", folder, "--format=json", *arguments)
    figures = json.loads(result.stdout)["methods"]["pivot"]
    return figures["wer"], figures["ier"], result.stderr


@pytest.mark.parametrize(
    "header", ["File;Human transcript;Expected meaning", "Fichier;Texte;Sens", "id;ref;Intent (gold)"]
)
def test_everyday_headings(calls, cli, header):
    (calls / "sheet.csv").write_text(f"{header}\na;bye;Bye()\nb;bye;Bye()\n")
    assert scored(cli, calls) == (100, 100, "")


def test_a_recognisers_column_is_not_taken_for_the_truth(calls, cli):
    (calls / "sheet.csv").write_text("id,Transcript,Human transcript,Predicted intent\na,hello,bye,Greet()\n")
    assert scored(cli, calls)[:2] == (100, None)


def test_no_meaning_is_inferred_while_a_column_could_give_it(calls, cli):
    (calls / "sheet.csv").write_text("File;Text;Goal;Notes\na;hello;Bye();ok\nb;hello;Bye();\n")
    wer, ier, note = scored(cli, calls)
    assert (wer, ier) == (0, None)
    assert 'passed over "Goal", "Notes"' in note.replace(" and ", ", ")
    assert 'because "Goal" may say what was meant' in note
    assert '"Goal" may say' in " ".join(json.loads(cli("evaluate", calls, "--format=json").stdout)["remarks"])
    assert scored(cli, calls, "--column", "interpretation=goal")[1] == 100
    assert scored(cli, calls, "--column", "interpretation=none")[1] == 0
    found = cnviz.evaluate(calls, columns={"interpretation": "Goal"}, jobs=1)
    assert [row.interpretation for row in found.references] == ["Bye()", "Bye()"]
    assert 'no column "Gaol" among "File"' in cli("evaluate", calls, "--column=interpretation=Gaol", status=1).stderr


def test_columns_that_are_plainly_something_else_leave_no_doubt(calls, cli):
    (calls / "sheet.csv").write_text("File;Text;Speaker;SNR\na;hello;Ann;6\nb;hello;Bo;9\n")
    assert scored(cli, calls)[1] == 0


def test_numbered_labels_could_be_the_meaning(calls, cli):
    (calls / "sheet.csv").write_text("File;Text;label\na;hello;6\nb;hello;9\n")
    assert scored(cli, calls)[1] is None


def test_a_table_in_another_language_is_named_and_can_be_chosen(calls, cli):
    (calls / "blatt.csv").write_text("Montag\nDatei;Gesagt\na;bye\nb;hello\n")
    assert 'blatt.csv is not used: no header names the file or id among "Datei"' in cli("evaluate", calls).stderr
    assert scored(cli, calls, "--column=id=Datei", "--column=reference=Gesagt")[0] == 50


def test_blank_cells_of_a_later_table_erase_nothing(tmp_path):
    first = read(tmp_path / "a.csv", "id,text,meaning,split\na,x,A,test\nb,y,B,test\nc,z,C,test\n")
    later = read(tmp_path / "b.csv", "id,text,meaning,split\na,new,,\nb,,New,train\nc,(nothing),(nothing),\nd,,,\n")
    assert list(first.updated(later).rows.values()) == [
        Reference("a", "", ("new",), "A", True),
        Reference("b", "", ("y",), "New", False),
        Reference("c", "", (), "", True),
        Reference("d", "", (), "", False),
    ]
    words_only = read(tmp_path / "text", "a x\n")
    assert words_only.updated(read(tmp_path / "c.csv", "id,text,meaning\na,new,\n")).rows["a"].interpretation is None


def test_the_blanks_of_a_correction_are_meant(tmp_path):
    first = read(tmp_path / "a.csv", "id,text,meaning\na,x,A\n")
    correction = read(tmp_path / "utterances.csv", as_table([Reference("a", "", None, "")]))
    assert first.updated(correction).rows["a"] == Reference("a", "", ("x",), "")
