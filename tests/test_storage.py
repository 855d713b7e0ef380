import json

import pytest

from cnviz import CnvizError
from cnviz.workspace.history import Version
from cnviz.workspace.store import Store

FIRST = Version(0, "first", "rules.yaml")


@pytest.fixture
def store(data_folder):
    return Store(data_folder)


def test_a_newer_format_is_refused_and_left_alone(store):
    store.history("sample").save(FIRST, "second", "edit")
    manifest = store.root / "collections" / "sample" / "collection.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format": 3}))
    with pytest.raises(CnvizError, match="newer cnviz"):
        store.history("sample")


def test_uploaded_names_stay_in_their_folder_and_none_is_lost(store):
    with store.staged([("../../a.slf", b"1"), ("C:\\x\\a.slf", b"2"), ("..", b"3")]) as folder:
        batch = store.upload(store.create("title", folder))
    assert sorted(path.read_bytes() for path in batch.rglob("*") if path.is_file()) == [b"1", b"2", b"3"]


def test_an_upload_that_is_not_taken_leaves_nothing(store):
    with store.staged([("a.slf", b"1")]):
        pass
    assert list(store.root.iterdir()) == []


def test_listing_and_deleting(store, cli):
    store.history("sample", "The sample").save(FIRST, "second", "edit")
    assert "The sample" in cli("files").stdout
    assert "no collection's id" in cli("files", "--delete", "../..", status=1).stderr
    cli("files", "--delete", "sample")
    assert (cli("files").stdout, store.history("sample").latest()) == ("", None)
