"""Collections and uploads, with no browser."""

import io
import os
import subprocess
import sys
import zipfile
from dataclasses import fields

import pytest

from cnviz import ReadOptions, Settings
from cnviz.ui import address
from cnviz.workspace import collections, uploads
from cnviz.workspace.store import Store
from tests.fixtures import EVERY, WORDS_TXT
from tests.helpers import ROOT, RULES_TEXT, SAMPLE, slf

WAV = (SAMPLE / "audio" / "fr-c3-25.wav").read_bytes()
TABLE = "id\tcategory\treference\tinterpretation\na\tC3\tpay\tPay(Bill)\nb\tC2\tstop\t\n"


def said(word):
    return slf([0, 1], [(0, 1, word, 1)])


def archive(*words):
    return "".join(f"{word}-id\n0 1 {word} 0,0,1_1\n1 0,0,\n\n" for word in words)


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return data.getvalue()


def heard(contents):
    return {key: one.load(ReadOptions(words=contents.words)).one_best for key, one in contents.utterances.items()}


def rows(contents):
    return {id: (row.category, row.words, row.interpretation) for id, row in contents.corpus.references.rows.items()}


class Tab:
    """What a tab of the app holds."""

    def __init__(self, store):
        self.store, self.collection, self.waiting = store, None, []

    @property
    def contents(self):
        return self.collection and collections.contents(self.collection, fresh=True)

    def open(self, id):
        self.collection = collections.available(self.store)[id]
        return self.contents

    def upload(self, files):
        encoded = [(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]
        receipt = uploads.take(self.store, encoded, self.contents, self.waiting)
        self.waiting = receipt.waiting
        if receipt.opened:
            self.open(receipt.opened)
        return receipt

    def changes(self):
        return self.store.changes(self.collection.id)


@pytest.fixture
def store(data_folder):
    return Store(data_folder)


@pytest.fixture
def tab(store):
    return Tab(store)


@pytest.fixture
def two(tab):
    tab.upload({"a.slf": said("pay"), "b.slf": said("stop"), "utterances.tsv": TABLE, "rules.yaml": RULES_TEXT})
    return tab


def test_files_on_disk_are_shown_as_they_now_are(store, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "lat.txt").write_text(archive("pay"))
    (folder / "a.slf").write_text(said("bill"))
    collection = collections.opened(store, [str(folder)])
    before = collections.contents(collection)
    assert heard(before) == {"a": ["bill"], "pay-id": ["pay"]}
    assert collections.contents(collection, fresh=True) is before

    (folder / "lat.txt").write_text(archive("stop", "pay"))
    (folder / "a.slf").rename(folder / "b.slf")
    (folder / "utterances.tsv").write_text(TABLE)
    after = collections.contents(collection, fresh=True)
    assert heard(after) == {"b": ["bill"], "stop-id": ["stop"], "pay-id": ["pay"]}
    assert after.reference(after.utterances["b"]).words == ("stop",)


def test_visitors_share_one_listing_until_they_add_to_it(store):
    mine, theirs = Tab(store.visitor("a")), Tab(store.visitor("b"))
    assert mine.open("sample").corpus is theirs.open("sample").corpus
    before = rows(theirs.contents)
    mine.upload({"text": "fr-c3-26 bonjour\n"})
    assert (rows(mine.contents)["fr-c3-26"][1], rows(theirs.contents)) == (("bonjour",), before)


def test_a_symbol_table_beside_a_named_archive_is_followed(store, tmp_path):
    (tmp_path / "lat.1").write_bytes(EVERY["kaldi"])
    collection = collections.opened(store, [str(tmp_path / "lat.1")])
    for word in "left", "rightwards":
        (tmp_path / "words.txt").write_text(WORDS_TXT.replace("left", word))
        assert heard(collections.contents(collection, fresh=True)) == {"u": ["go", word]}


def test_paths_on_two_drives_open(store, tmp_path, monkeypatch):
    def refuse(paths):
        raise ValueError("Paths don't have the same drive")

    monkeypatch.setattr(os.path, "commonpath", refuse)
    (tmp_path / "a.slf").write_text(said("pay"))
    assert heard(collections.contents(collections.opened(store, [str(tmp_path / "a.slf")]))) == {"a": ["pay"]}


def test_a_partial_table_updates_its_rows_and_can_be_undone(two):
    before = rows(two.contents)
    receipt = two.upload({"fix.csv": "id,reference\na,pay it\nz,other\n"})
    assert receipt.done == ["Updated the references of 1 utterance from fix.csv; 1 row matched none"]
    assert rows(two.contents)["a"] == ("C3", ("pay", "it"), "Pay(Bill)")
    assert rows(two.contents)["b"] == ("C2", ("stop",), "")
    two.changes()[0].undo()
    assert rows(two.contents) == before
    two.changes()[0].redo()
    assert rows(two.contents)["a"][1] == ("pay", "it")


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"a.wav": b""}, "a.wav: it is damaged, or is not WAV, FLAC"),
        ({"a.wav": WAV[:44]}, "a.wav: it holds no sound"),
        ({"y.opus": b"OggS"}, "y.opus: it is damaged"),
        ({"none.zip": zipped()}, "none.zip: the zip is empty"),
        ({"notes.zip": zipped(README="Hello")}, "README: there is no lattice"),
        ({"bad.slf": "VERSION=1.0\nN=9 L=9\n", "a.wav": WAV}, "bad.slf"),
    ],
)
def test_what_cannot_be_used_is_named_and_changes_nothing(two, files, fault):
    before, receipt = two.contents, two.upload(files)
    assert (receipt.done, [message[: len(fault)] for message in receipt.faults]) == ([], [fault])
    assert two.contents is before


def test_the_receipt_counts_what_came(tab):
    packed = zipped(**{"a.slf": said("pay"), "c.slf": said("x"), "a.wav": WAV, "text": "a pay\n", "README": "Hello"})
    receipt = tab.upload({"c.zip": packed})
    assert receipt.done == ["Opened c.zip (2 utterances, references for 1, 1 audio clip)", "Passed over README"]
    receipt = tab.upload({"c.wav": WAV, "z.wav": WAV})
    assert receipt.done == ["Added the audio of 1 utterance"]
    assert receipt.faults == ["z.wav: no utterance of c.zip has this name"]
    assert set(tab.contents.corpus.audio) == {"a", "c"}


def test_an_archive_that_is_cut_off_late_says_so(tab):
    whole = b"".join(EVERY["kaldi"].replace(b"u ", f"u{n} ".encode(), 1) for n in range(30))
    receipt = tab.upload({"lat.1": whole[:-20]})
    assert "29 utterances" in receipt.done[0]
    assert "u29" in receipt.faults[0]


def test_nothing_is_added_to_a_deleted_collection(two, store):
    stale = two.contents
    store.delete(two.collection.id)
    receipt = uploads.take(store, [("rules.yaml", RULES_TEXT.encode())], stale)
    assert (receipt.done, store.collections()) == ([], [])
    assert "has been deleted" in receipt.faults[0]


def test_early_references_join_their_lattices_but_early_words_must_be_chosen(two):
    assert two.upload({"words.txt": WORDS_TXT, "text": "u no left\n"}).done == []
    two.upload({"lat.1": EVERY["kaldi"]})
    assert (rows(two.contents)["u"][1], two.contents.words) == (("no", "left"), None)
    ((file, _),) = two.waiting

    def use(file):
        return uploads.use_words(file, two.contents, two.contents.utterances["u"], ReadOptions())

    assert "not in short.txt" in use(("short.txt", b"<eps> 0\ngo 1\n")).faults[0]
    use(file)
    use(("other", WORDS_TXT.replace("left", "right").encode()))
    assert heard(two.contents) == {"u": ["go", "right"]}
    two.changes()[-1].undo()
    assert heard(two.contents) == {"u": ["go", "left"]}


def test_deleting_an_upload_renames_no_other(tab, store):
    ids = [tab.upload({"test.slf": said(word)}).opened for word in "abc"]
    store.delete(ids[0])
    assert [collections.available(store)[id].title for id in ids[1:]] == ["test.slf (2)", "test.slf (3)"]


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff\0", b'{"format": "1", "title": 3, "created": 0, "uploaded": 1}'])
@pytest.mark.parametrize("name", ["collection.json", "reading.json"])
def test_a_damaged_description_costs_only_itself(two, store, cli, name, damage):
    id = two.collection.id
    (store.root / "collections" / id / name).write_bytes(damage)
    assert heard(two.open(id)) == {"a": ["pay"], "b": ["stop"]}
    assert [os.path.basename(fault.file) for fault in store.faults(id)] == [name]
    listed = cli("files")
    assert id in listed.stdout
    assert name in listed.stderr


@pytest.mark.parametrize("damage", [b"", b"\0\1\2\xff" * 9])
def test_a_damaged_table_costs_only_itself(two, cli, damage):
    before = rows(two.contents)
    two.upload({"fix.csv": "id,reference\na,pay it\n"})
    (two.changes()[0].files / "fix.csv").write_bytes(damage)
    assert (heard(two.contents), rows(two.contents)) == ({"a": ["pay"], "b": ["stop"]}, before)
    assert "fix.csv" in str(two.contents.faults[0])
    assert "fix.csv" in cli("files").stderr
    next(two.store.upload(two.collection.id).glob("*.tsv")).write_bytes(damage)
    assert heard(two.contents) == {"a": ["pay"], "b": ["stop"]}
    assert "utterances.tsv" in str(two.contents.faults[0])


def test_the_command_names_a_damaged_rule_version(two, cli):
    history = collections.history(two.collection)
    history.save(collections.rule_version(two.contents), RULES_TEXT + "# more\n", "Edited")
    (history.folder / "000002" / "version.json").write_text("[]")
    assert "version.json" in cli("files").stderr


def test_a_killed_upload_is_swept_and_a_running_one_is_not(store):
    killed = (
        "import os; from cnviz.workspace.store import *\nwith Store(data_folder()).staged([('a', b'1')]): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", killed], cwd=ROOT, check=False)
    assert len(list(store.root.glob(".*/a"))) == 1
    with store.staged([("b", b"2")]) as running:
        store.sweep()
        assert (running / "b").exists()
    assert list(store.root.iterdir()) == []


def test_links_carry_every_setting_and_survive_nonsense():
    start = address.State("sample")
    assert {field.name for field in fields(Settings)} - start.values().keys() == {"tuning"}  # the collection keeps it
    link = {"class": "3", "prune_ratio": "inf", "first_pass": "False", "frame_shift": "0.03", "non_words": "uh um"}
    state = address.read({**link, "threshold": "7", "step": "x", "floor": "nan", "method": "?", "words": "a"}, start)
    assert (state.word_class, state.settings) == (3, Settings(prune_ratio=float("inf"), first_pass=False))
    assert state.read_options == ReadOptions(frame_shift=0.03, non_words=("uh", "um"))
    assert address.write(state, start) == link
