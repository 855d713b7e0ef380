import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fixtures import EVERY, TEXT, WORDS_TXT
from tests.helpers import ROOT, RULES_TEXT, SAMPLE, command, slf

ARCS = [(0, 1, "pay", 0.6), (0, 1, "say", 0.4), (1, 3, "bill", 0.95), (1, 2, "a", 0.05), (2, 3, "bill", 1)]


@pytest.fixture(autouse=True)
def files(cli):
    Path("call.slf").write_text(slf([0, 0.4, 0.5, 1], ARCS))
    Path("rules.yaml").write_text(RULES_TEXT)


def built(cli, *options):
    return json.loads(cli("build", "call.slf", "--rules", "rules.yaml", "--format", "json", *options).stdout)


def test_build_json(cli):
    found = built(cli)
    assert (found["id"], found["one_best"], found["interpretation"]) == ("call", ["pay", "bill"], "Pay(Bill)")
    assert found["consensus"][0] == {"word": "pay", "confidence": pytest.approx(0.6), "start": 0, "end": 0.4}
    assert [(c["start"], c["end"], c["epsilon"], [w["word"] for w in c["words"]]) for c in found["classes"]] == [
        (0, 0.4, 0, ["pay", "say"]),
        (0.5, 1, 0, ["bill"]),
    ]


def test_build_options(cli):
    assert len(built(cli, "--no-prune")["classes"]) == len(built(cli, "--prune-ratio", 20)["classes"]) == 3
    assert built(cli, "--threshold", 0.7)["interpretation"] == "Info(Bill)"
    assert [len(c["words"]) for c in built(cli, "--method", "multilevel-no-empty")["classes"]] == [1, 1]


def test_build_trace(cli):
    found = built(cli, "--trace", "--no-prune")
    assert [[word["arcs"] for word in group["words"]] for group in found["classes"]] == [[[0], [1]], [[3]], [[2, 4]]]
    assert [tuple(made.values()) for made in found["trace"]] == [
        (0, 0, "pivot"),
        (2, 0, "pivot"),
        (4, 1, "join"),
        (1, 4, "join"),
        (3, 4, "split"),
    ]


def test_in_a_batch_the_good_files_still_come_out(cli):
    Path("bad.slf").write_text(TEXT["slf"].replace("E=2", "E=9"))
    result = cli("build", "bad.slf", "missing.slf", "call.slf", "--format", "json", status=1)
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["call"]
    assert result.stderr.splitlines() == [
        "Error: bad.slf, line 10: unknown node 9: it is never defined",
        "Error: missing.slf: No such file or directory",
    ]


def test_output_folder_keeps_every_utterance_inside_it(cli):
    Path("many.slf").write_text("".join(TEXT["slf"].replace("=u", f"={name}") for name in ("../up", "a", "A", "a")))
    cli("build", "many.slf", "--format", "mesh", "--output", "out")
    assert sorted(path.name for path in Path("out").iterdir()) == ["A~2.mesh", "_._up.mesh", "a.mesh", "a~3.mesh"]


def test_an_input_is_never_overwritten(cli):
    before = Path("call.slf").read_text()
    assert "one of the inputs" in cli("convert", "call.slf", "--output", "call.slf", status=1).stderr
    assert "one of the inputs" in cli("convert", "call.slf", "--output", ".", status=1).stderr
    assert Path("call.slf").read_text() == before


def test_the_same_command_can_run_twice_inside_its_own_folder(cli):
    Path("corpus").mkdir()
    Path("call.slf").rename("corpus/call.slf")
    for _ in range(2):
        cli("evaluate", "corpus", "--output", "corpus/report.json")
        cli("build", "corpus", "--output", "corpus/all.ctm")
    assert json.loads(Path("corpus/report.json").read_text())["utterances"] == 1


def test_kaldi_numbers_ask_for_words_except_for_sausages(cli):
    Path("lat.ark").write_bytes(EVERY["kaldi"])
    assert "--words" in cli("build", "lat.ark", status=1).stderr
    assert cli("build", "lat.ark", "--format", "sau").stdout == "u [ 1 0.75 2 0.25 ] [ 3 1 ] \n"
    Path("table").write_text(WORDS_TXT)
    assert cli("build", "lat.ark", "--words", "table", "--frame-shift", 0.03, "--format", "ctm").stdout.endswith(
        "u 1 0.900 0.600 left 1.0000\n"
    )


@pytest.mark.parametrize("name", ["out.ark", "lat.1.gz", "out.slf.gz"])
def test_convert_and_build_again(cli, name):
    cli("convert", "call.slf", "--output", name)
    found = json.loads(cli("build", name, "--format", "json").stdout)
    assert [(word["word"], round(word["confidence"], 5)) for word in found["consensus"]] == [("pay", 0.6), ("bill", 1)]


def one_best(cli, path):
    return json.loads(cli("build", path, "--format", "json").stdout)["one_best"]


def hidden_files():
    return list(Path().rglob(".cnviz*"))


@pytest.fixture
def other():
    Path("other.slf").write_text(slf([0, 1, 2], [(0, 1, "stop", 1), (1, 2, "line", 1)]))
    Path("mine.syms").write_text("<eps> 0\nline 1\nstop 2\n")
    return "other.slf"


def test_an_archive_never_keeps_an_older_table(cli, other):
    cli("convert", "call.slf", "-o", "lat.ark")
    cli("convert", other, "--words", "mine.syms", "-o", "lat.ark")
    assert one_best(cli, "lat.ark") == ["stop", "line"]
    cli("convert", other, "--words", "lat.ark.words.txt", "-o", "lat.ark")
    assert one_best(cli, "lat.ark") == ["stop", "line"]
    Path("numbers.ark").write_bytes(EVERY["kaldi"])
    cli("convert", "numbers.ark", "--keep-ids", "-o", "lat.ark")
    assert not Path("lat.ark.words.txt").exists()


def test_a_folder_of_archives_keeps_its_table(cli, other):
    cli("convert", "call.slf", "--format", "kaldi", "-o", "out/")
    assert "another folder" in cli("convert", other, "--format", "kaldi", "-o", "out/", status=1).stderr
    assert one_best(cli, "out") == ["pay", "bill"]
    assert not hidden_files()


def test_a_full_disk_leaves_the_old_archive_and_table(cli, other):
    resource = pytest.importorskip("resource")
    cli("convert", "call.slf", "-o", "lat.ark")
    room = 200  # enough for the table, and not for the archive
    result = command(
        "convert", other, "-o", "lat.ark", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr
    assert one_best(cli, "lat.ark") == ["pay", "bill"]
    assert not hidden_files()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_a_replaced_output_keeps_its_mode(cli):
    Path("out.json").touch(0o600)
    cli("build", "call.slf", "-o", "out.json")
    assert Path("out.json").stat().st_mode & 0o777 == 0o600


def test_the_pending_file_of_a_killed_command_goes_and_that_of_a_running_one_stays(cli):
    script = "import pathlib, cnviz.atomic as a; a.PendingFile(pathlib.Path('a.json')); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r}); {script}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as writer:
        writer.stdout.readline()
        cli("build", "call.slf", "-o", "b.json")
        assert len(hidden_files()) == 1
        writer.kill()
    cli("build", "call.slf", "-o", "b.json")
    assert not hidden_files()


def test_one_file_takes_many_utterances_unless_it_is_a_textgrid(cli, other):
    cli("build", "call.slf", other, "-o", "both.json")
    assert [json.loads(line)["id"] for line in Path("both.json").read_text().splitlines()] == ["call", "other"]
    assert "give a folder" in cli("build", "call.slf", other, "-o", "both.TextGrid", status=1).stderr
    assert not Path("both.TextGrid").exists()
    assert not hidden_files()


def test_a_note_names_its_utterances_unless_it_holds_for_all(cli):
    Path("untimed.slf").write_text(slf(None, ARCS))
    assert "(untimed)" in cli("build", "call.slf", "untimed.slf").stderr
    alone = cli("build", "untimed.slf").stderr
    assert alone.startswith("Note: ")
    assert "(untimed)" not in alone


def test_only_an_unknown_ending_gets_a_note(cli):
    assert "No format" not in cli("convert", "call.slf", "-o", "lat.1.gz").stderr
    assert "No format ends in .xml, so this is written as slf" in cli("convert", "call.slf", "-o", "a.xml").stderr


def test_a_converted_archive_takes_its_symbol_table_along(cli):
    Path("in").mkdir()
    Path("in/lat.ark").write_bytes(EVERY["kaldi"])
    Path("in/words.txt").write_text(WORDS_TXT)
    cli("convert", "in/lat.ark", "--output", "out.ark")
    assert json.loads(cli("build", "out.ark", "--format", "json").stdout)["one_best"] == ["go", "left"]


def test_a_web_page_holds_one_utterance(cli, other):
    cli("build", "call.slf", "-o", "one.html")
    assert Path("one.html").read_text("utf-8").startswith("<!doctype html>")
    assert "give a folder" in cli("build", "call.slf", other, "-o", "both.html", status=1).stderr
    assert not Path("both.html").exists()
    cli("build", "call.slf", other, "--format", "html", "-o", "pages/")
    assert len(list(Path("pages").glob("*.html"))) == 2


def test_a_textgrid_holds_one_utterance(cli):
    assert "folder" in cli("build", "call.slf", "call.slf", "--output", "x.TextGrid", status=1).stderr
    assert not Path("x.TextGrid").exists()


def test_interpret(cli):
    found = json.loads(cli("interpret", "--rules", "rules.yaml", "--format", "json", "Please PAY my bill").stdout)
    assert (found["concepts"], found["interpretation"], found["rule"]["line"]) == (["Pay", "Bill"], "Pay(Bill)", 7)
    piped = command("interpret", "--rules", "rules.yaml", stdin="bill\n\nhello\n").stdout
    assert [line.split("\t")[0] for line in piped.splitlines()] == ["Info(Bill)", "(rejected)", "(rejected)"]


def test_check(cli):
    assert cli("check", "rules.yaml").stdout == ""
    Path("rules.yaml").write_text(
        RULES_TEXT.replace("when: Bill", "when: Bil").replace("Stop and Line", "Stop and Lime")
    )
    assert cli("check", "rules.yaml", status=1).stdout.count("did you mean") == 2


@pytest.mark.parametrize(
    "option", [("--prune-ratio", 0.5), ("--threshold", 2), ("--threshold", "nan"), ("--acoustic-scale", -1)]
)
def test_a_setting_out_of_range_is_refused(cli, option):
    assert "must be" in cli("build", "call.slf", *option, status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"streamlit", "numba"}),
        (["interpret", "--rules", SAMPLE / "rules.yaml", "facture"], {"streamlit", "numba"}),
        (["build", "call.slf"], {"streamlit", "pandas", "plotly"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    run = [sys.executable, "-X", "importtime", "-m", "cnviz", *arguments]
    result = subprocess.run(run, capture_output=True, text=True, check=True, env={"PYTHONPATH": str(ROOT)})
    imported = {line.rsplit("|", 1)[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not unwanted & imported
