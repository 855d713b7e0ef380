"""Data folders as earlier releases wrote them. What is expected is read from their files, not through cnviz."""

import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys

import pytest

from cnviz import CnvizError, ReadOptions
from cnviz.learn import kept
from cnviz.readers import audio
from cnviz.workspace import collections
from cnviz.workspace.snapshots import Snapshots
from cnviz.workspace.store import Store
from tests.helpers import ROOT, SHARED, needs_shared
from tests.test_workspace import WAV, Tab, heard, rows, said

OWN, ID = ROOT / "tests" / "stored", "0123456789"


def copied(source, root):
    return Store(shutil.copytree(source, root, copy_function=shutil.copyfile))


@pytest.fixture
def store(data_folder):
    return copied(OWN / "format-1", data_folder)


def folder_of(store):
    return store.root / "collections" / ID


def files_of(store):
    paths = (path for path in store.root.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(store.root): path.read_bytes() for path in paths}


def check_format_1(store):
    contents = Tab(store).open(ID)
    assert heard(contents) == {"u1": ["payer"], "u2": ["régler"]}
    assert rows(contents) == {"u2": ("", ("régler", "tout"), None)}  # the later table replaced the earlier
    assert collections.rule_version(contents).text == "concepts:\n  Payer: [payer, régler]\n"
    (snapshot,) = Snapshots(store.history(ID)).waiting().values()
    assert (snapshot.text, snapshot.base) == ("concepts:\n  Payer: [payer, régler, sol", None)
    assert collections.damage(contents) == []
    manifest = {"format": 2, "title": "lat.1.txt: u1…", "created": "2027-01-01T10:00:00+00:00", "uploaded": True}
    assert json.loads((folder_of(store) / "collection.json").read_bytes()) == manifest


@pytest.mark.parametrize(
    "source",
    [
        *(pytest.param(OWN / name, id=name) for name in ("format-1", "format-2")),
        *(
            pytest.param(SHARED / "stored" / name, id=f"shared-{name}", marks=needs_shared)
            for name in ("format-1", "format-2")
        ),
    ],
)
def test_a_stored_folder_opens_whole(source, data_folder):
    store = copied(source, data_folder)
    assert {stored.id for stored in store.collections()} == set(os.listdir(source / "collections"))
    for folder in (source / "collections").iterdir():
        id, contents = folder.name, Tab(store).open(folder.name)
        history = store.history(id)
        assert [*collections.damage(contents), *history.faults()] == []
        reading = folder / "reading.json"
        assert json.loads(json.dumps(store.read_options(id))) == (
            json.loads(reading.read_bytes()) if reading.exists() else {}
        )
        assert store.sets_aside(id) == (folder / "set-aside").exists()
        assert contents.utterances
        for utterance in contents.utterances.values():
            utterance.load(ReadOptions(words=contents.words, **store.read_options(id)))

        texts = [path.read_bytes().decode() for path in sorted(folder.glob("rules/*/rules.yaml"), reverse=True)]
        assert [version.text for version in history.versions()] == texts
        snapshots = {path.stem[6:]: path.read_bytes().decode() for path in folder.glob("rules/draft-*.yaml")}
        snapshots |= {
            path.stem[6:]: json.loads(path.read_bytes())["text"] for path in folder.glob("rules/draft-*.json")
        }
        assert {id: snapshot.text for id, snapshot in Snapshots(history).waiting().items()} == snapshots

        changes = [
            (path.read_text("utf-8"), path.with_name("undone").exists())
            for path in sorted(folder.glob("changes/*/note.txt"))
        ]
        assert [(change.note, change.undone) for change in store.changes(id) if not change.whole] == changes
        corrected = {note.split()[-1] for note, undone in changes if note.startswith("Corrected") and not undone}
        assert corrected <= {
            key
            for key, one in contents.utterances.items()
            if contents.reference(one) not in (None, *contents.corpus.references.originals.values())
        }
        assert set(contents.listened_clips) == {path.stem for path in folder.glob("heard/*/*.slf")}
        assert all(audio.clip(clip).startswith(b"RIFF") for clip in contents.listened_clips.values())
        if (folder / "lesson.md").exists():
            assert kept.lesson(store, id).text == (folder / "lesson.md").read_text("utf-8")
    if source.name == "format-2":
        assert files_of(store) == files_of(Store(source))


def test_format_2_means_what_it_meant(data_folder):
    contents = Tab(copied(OWN / "format-2", data_folder)).open(ID)
    assert heard(contents) == {"a": ["pay"]}
    assert rows(contents) == {"a": ("", ("pay", "it"), "Pay()")}


def test_format_1_means_what_it_meant_and_is_rewritten_once(store, monkeypatch):
    check_format_1(store)
    with monkeypatch.context() as patch:
        patch.setattr("cnviz.workspace.migration.FileLock", None)
        (tab := Tab(store)).open(ID)
    tab.upload({"text": "u1 payer\n"})
    assert set(rows(tab.contents)) == {"u1", "u2"}
    tab.changes()[0].undo()
    assert rows(tab.contents)["u2"][1] == ("régler",)


def test_it_can_be_cut_short_at_any_step(store, tmp_path, monkeypatch):
    check_format_1(store)
    for last in itertools.count():
        cut, steps = copied(OWN / "format-1", tmp_path / str(last)), itertools.count()

        def failing(real, last=last, steps=steps):
            def step(*arguments, **named):
                if next(steps) == last:
                    raise KeyboardInterrupt
                return real(*arguments, **named)

            return step

        with monkeypatch.context() as patch:
            for name in "replace", "rename", "unlink":
                patch.setattr(type(tmp_path), name, failing(getattr(type(tmp_path), name)))
            try:
                cut.history(ID)
                break
            except KeyboardInterrupt:
                pass
        check_format_1(cut)
        assert files_of(cut) == files_of(store)
    assert last > 6


def test_several_processes_open_it_at_once(store):
    script = "from cnviz.workspace.store import *; print(flush=True); input(); "
    script += f"print(len(Store(data_folder()).changes({ID!r})))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    openers = [subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) for _ in range(3)]
    for opener in openers:
        opener.stdout.readline()
    for opener in openers:
        opener.stdin.write("\n")
    assert [opener.communicate()[0] for opener in openers] == ["1\n"] * 3
    check_format_1(store)


def test_parts_of_format_1_are_found_under_a_manifest_of_format_2(store):
    folder, place = folder_of(store), hashlib.sha256(b'["files/000002-2c3d/c.wav", null]').hexdigest()[:16]
    for name, data in {
        "collection.json": (folder / "collection.json").read_bytes().replace(b": 1", b": 2"),
        "files/000002-2c3d/c.wav": WAV,
        f"heard/{place}/c.slf": said("hello").encode(),
        "changes/000001-aaaa/files/text": b"u2 autre\n",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    contents = Tab(store).open(ID)
    assert (heard(contents)["c"], rows(contents)) == (["hello"], {"u2": ("", ("autre",), None)})


def test_what_was_added_to_a_sample_is_still_there(store):
    (folder := store.root / "collections" / "sample" / "files" / "000001-0a1b").mkdir(parents=True)
    (folder / "text").write_text("fr-c3-26 bonjour\n")
    assert rows(Tab(store).open("sample")) == {"fr-c3-26": ("", ("bonjour",), None)}


def test_an_undo_gets_a_true_note_and_a_damaged_snapshot_is_kept(store):
    rules = folder_of(store) / "rules"
    (rules / "000002" / "version.json").write_text('{"name": "a", "note": "Undid: Undid: x", "undo": 1, "origin": ""}')
    (rules / "draft-0f.yaml").write_bytes(b"\xff")
    latest = store.history(ID).latest()
    assert (latest.note, (rules / "draft-0f.json").read_bytes()) == ("Undid an edit", b"\xff")
    assert isinstance(Snapshots(store.history(ID)).waiting()["0f"], CnvizError)


@pytest.mark.parametrize(
    ("table", "faults"), [("id\tcategory\nu1\tC3\n", []), ("id\treference\nu1\ta\nu1\tb\n", ["utterances.tsv"])]
)
@pytest.mark.parametrize("upload", ["000001-0a1b", "000003-4e5f"])
def test_a_stored_table_that_cannot_be_used_costs_only_itself(store, upload, table, faults):
    (folder := folder_of(store) / "files" / upload).mkdir(exist_ok=True)
    (folder / "utterances.tsv").write_text(table)
    contents = Tab(store).open(ID)
    assert heard(contents) == {"u1": ["payer"], "u2": ["régler"]}
    assert rows(contents)["u2"][1] == ("régler", "tout")
    assert [fault.file for fault in collections.damage(contents)] == faults
