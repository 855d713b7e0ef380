"""A downloaded project shows the same figures wherever it is opened."""

import gzip
import io
import json
import shutil
import zipfile
from dataclasses import replace

import pytest

import cnviz
from cnviz import settings_file
from cnviz.corpus.run import plan_for, run
from cnviz.read_options import ReadOptions
from cnviz.references.aside import set_aside
from cnviz.report.as_json import as_json
from cnviz.scoring.collect import collect
from cnviz.settings import Costs, Settings
from cnviz.settings_file import Saved
from cnviz.workspace import collections, project, uploads
from cnviz.workspace.corrections import correct
from cnviz.workspace.store import Store
from tests.helpers import ROOT, RULES_TEXT, SHARED, slf

PAY = slf([0, 1, 2], [(0, 1, "pay", 0.6), (0, 1, "cancel", 0.4), (1, 2, "bill", 1)]).encode()
LINE = slf([0, 1, 2], [(0, 1, "cancel", 1), (1, 2, "line", 1)]).encode()
KALDI = "{}\n0 1 1 0,0,1_1\n1 2 2 0,0,1_1\n2 0,0,\n\n"


def opened(store, id):
    collection = collections.available(store)[id]
    options = ReadOptions(**collections.read_options(collection))
    contents = collections.contents(collection, options.format, True, options.encoding)
    return contents, replace(options, words=contents.words)


def uploaded(store, files):
    receipt = uploads.take(store, list(files.items()), None)
    assert receipt.faults == []
    assert not any("Passed over" in note for note in receipt.done)
    return opened(store, receipt.opened)


def evaluated(contents, options, settings):
    text = collections.rule_version(contents).text
    plan = plan_for(contents.corpus, cnviz.parse_rules(text) if text else contents.corpus.rules(), [settings.method])
    return collect(run(contents.corpus, plan, options, jobs=1), contents.corpus, plan, settings)


def untimed(figures):
    figures = json.loads(json.dumps(figures))
    if sizes := figures["tables"].get("sizes"):
        sizes["rows"] = [
            [cell for cell, heading in zip(row, sizes["columns"], strict=True) if " ms " not in heading]
            for row in sizes["rows"]
        ]
    remarks = [remark for remark in figures["remarks"] if not remark.startswith("The sample is")]
    return figures | {"choice": None, "remarks": remarks}


def shown(contents, options, settings):
    """All that the pages work from."""
    collection, references = contents.collection, contents.corpus.references
    return {
        "figures": untimed(as_json(evaluated(contents, options, settings), None)),
        "heard": {key: one.load(options).one_best for key, one in contents.utterances.items()},
        "sound": {
            key: contents.corpus.audio[name].read()
            for key, one in contents.utterances.items()
            if (name := contents.clip_name(one))
        },
        "references": [row._replace(aside=None) for row in references.rows.values()],
        "aside": set_aside(references, collection.store.sets_aside(collection.id)),
        "history": [(one, one.saved) for one in collections.history(collection).versions()],
    }


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def round_trip(tmp_path, contents, options, saved=None):
    saved = (saved or Saved())._replace(read_options=replace(options, words=None))
    data, store = project.zipped(contents, saved), Store(tmp_path / "elsewhere")
    there, its_options = uploaded(store, {"project.zip": data})
    kept = collections.saved(there)
    assert kept == saved
    after = shown(there, its_options, kept.settings)
    for name, before in shown(contents, options, saved.settings).items():
        assert after[name] == before
    for name, content in members(data).items():
        for place in tmp_path.name, str(ROOT):
            assert place.encode() not in name.encode() + content
    assert members(project.zipped(there, saved)).keys() == members(data).keys()
    return data


@pytest.fixture
def small(tmp_path):
    table = b"intent,file,prompt,dialogue\nPay(Bill),a,ask,one\nPay(Bill),b,,one\n"
    store = Store(tmp_path / "here")
    files = {"a.slf": PAY, "b.slf.gz": gzip.compress(LINE), "c.slf": LINE, "rules.yaml": RULES_TEXT.encode()}
    contents, _ = uploaded(store, files | {"utterances.csv": table})
    correct(contents, "b", "cancel line", "Stop(Line)")
    correct(uploads.still_kept(contents), "c", "cancel line", "Stop(Line)", {"words"})
    past = collections.history(contents.collection)
    edited = past.save(collections.rule_version(contents), RULES_TEXT + "# é\r\n", "An edit")
    past.undo(edited)
    store.keep_read_options(contents.collection.id, "", {"lm_scale": 2.0})
    return opened(store, contents.collection.id)


def test_it_holds_the_work_as_plain_files(tmp_path, small):
    files = members(round_trip(tmp_path, *small, Saved(Settings(favour=3.0), Costs(9.0, 1.0, 2.0))))
    lattices = {f"utterances/{name}" for name in ("a.slf", "b.slf.gz", "c.slf")}
    assert files.keys() == {"settings.json", "rules.yaml", "rule-history.json", "utterances.csv", *lattices}
    assert gzip.decompress(files["utterances/b.slf.gz"]) == LINE
    assert "b,,cancel line,Stop(Line)" in files["utterances.csv"].decode()
    assert json.loads(files["settings.json"])["read_options"] == {"lm_scale": 2.0}


def test_a_tuned_sample_shows_the_same_figures_in_a_command(tmp_path, cli):
    store, costs = Store(tmp_path / "here"), Costs(10.0, 1.0, 2.0)
    store.set_aside("english", "", True)
    store.keep_read_options("english", "", {"lm_scale": 0.5})
    contents, options = opened(store, "english")
    tuned = cnviz.choose(evaluated(contents, options, Settings()), Settings(), costs).tuned
    (tmp_path / "project.zip").write_bytes(round_trip(tmp_path, contents, options, Saved(tuned, costs)))
    shutil.unpack_archive(tmp_path / "project.zip", tmp_path / "unpacked")
    here = untimed(as_json(evaluated(contents, options, tuned), None))
    for path in "project.zip", "unpacked":
        there = json.loads(cli("evaluate", path, "--format", "json", "--methods", tuned.method, "-j", 1).stdout)
        assert untimed(there) == here


@pytest.mark.parametrize("stored", [ROOT / "tests" / "stored", SHARED / "stored"], ids=["own", "shared"])
def test_what_earlier_releases_kept_makes_the_round_trip(tmp_path, stored):
    if not stored.is_dir():
        pytest.skip("the public files in ../shared are not here")
    folders = list(shutil.copytree(stored, tmp_path / "kept").glob("*/collections/*/"))
    assert folders
    for folder in folders:
        round_trip(tmp_path, *opened(Store(folder.parent.parent), folder.name))


def test_each_archive_keeps_its_own_symbol_table(tmp_path):
    files = {
        "x/lat.1": KALDI.format("one"),
        "x/words.txt": "<eps> 0\npay 1\nbill 2\n",
        "x/lat.2": KALDI.format("two"),
        "x/lat.2.words.txt": "<eps> 0\ncancel 1\nline 2\n",
        "y/lat.1": KALDI.format("three"),
        "y/words.txt": "<eps> 0\nno 1\nlonger 2\n",
    }
    contents, options = uploaded(Store(tmp_path / "here"), {"calls.zip": packed(files)})
    assert len({tuple(words) for words in shown(contents, options, Settings())["heard"].values()}) == 3
    round_trip(tmp_path, contents, options)


def test_files_from_the_command_line_keep_their_order_and_leave_their_place_behind(tmp_path):
    for name, data in {"secret/z/calls/b.slf": PAY, "other/calls/a.slf": LINE, "other/calls/diary.doc": b"x"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    paths = [str(tmp_path / "secret/z/calls"), str(tmp_path / "other/calls")]
    contents = collections.contents(collections.opened(Store(tmp_path / "here"), paths))
    names = list(members(project.zipped(contents, Saved())))
    assert names == ["settings.json", "utterances/1/calls/b.slf", "utterances/2/calls/a.slf"]


def test_a_rule_file_edited_by_hand_becomes_the_next_version(tmp_path, small):
    files = members(project.zipped(small[0], Saved())) | {"rules.yaml": RULES_TEXT + "# by hand\n"}
    contents, _ = uploaded(Store(tmp_path / "elsewhere"), {"project.zip": packed(files)})
    assert (version := collections.rule_version(contents)).number == 4
    assert version.text.endswith("# by hand\n")


def test_a_project_named_on_the_command_line_has_its_history(tmp_path, small):
    (tmp_path / "project.zip").write_bytes(project.zipped(small[0], Saved()))
    collection = collections.opened(Store(tmp_path / "elsewhere"), [str(tmp_path / "project.zip")])
    assert collections.rule_version(collections.contents(collection)).text == RULES_TEXT
    notes = [version.note for version in collections.history(collection).versions()]
    assert notes == ["Undid version 2: An edit", "An edit", ""]


def test_settings_alone_are_for_the_open_files(tmp_path, small):
    saved = Saved(Settings(favour=3.0), Costs(9.0, 1.0, 2.0))
    file = "settings.json", settings_file.text(saved._replace(read_options=ReadOptions(lm_scale=9.0))).encode()
    receipt = uploads.take(Store(tmp_path / "here"), [file], small[0])
    assert (receipt.saved, receipt.opened, receipt.faults) == (saved, None, [])


def test_columns_in_doubt_are_settled_first(tmp_path):
    files = {"a.slf": PAY, "utterances.csv": b"id,text,Goal\na,pay bill,Pay(Bill)\n"}
    with pytest.raises(cnviz.CnvizError, match="Choose the columns"):
        project.zipped(uploaded(Store(tmp_path), files)[0], Saved())


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("settings.json", lambda data: data[:60], "damaged"),
        ("settings.json", lambda data: data.replace(b"{}", b'{"lm_scale": "x"}'), "lm_scale cannot be"),
        ("rule-history.json", lambda data: data[:200], "damaged"),
        ("rule-history.json", lambda data: data.replace(b'"number": 2', b'"number": 1'), "damaged"),
        ("rule-history.json", lambda data: data.replace(b'history": 1', b'history": 2'), "upgrade cnviz"),
    ],
)
def test_a_damaged_project_is_refused_by_name(tmp_path, small, name, damage, cause):
    files, store = members(project.zipped(small[0], Saved())), Store(tmp_path / "elsewhere")
    (fault,) = uploads.take(store, [("project.zip", packed(files | {name: damage(files[name])}))], None).faults
    assert fault.startswith(f"project.zip/{name}")
    assert cause in fault
    assert not store.collections()


def test_a_zip_that_is_cut_off_or_garbled_is_refused(tmp_path, small):
    data, store = packed(members(project.zipped(small[0], Saved()))), Store(tmp_path / "elsewhere")
    for damaged, name in (data[:-50], "project.zip"), (data.replace(b"multilevel", b"multilevex"), settings_file.NAME):
        (fault,) = uploads.take(store, [("project.zip", damaged)], None).faults
        assert name in fault
        assert "damaged" in fault
    assert not store.collections()
