"""One odd file or name costs only itself, and is named."""

import json
import os
import sys
import zipfile

import pytest

import cnviz
from cnviz.readers.sources import find, single
from cnviz.references.model import read_references
from tests.helpers import command, slf

LATTICE = slf([0, 1], [(0, 1, "oui", 0.9), (0, 1, "non", 0.1)])
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs links, pipes and any bytes in a name")


def listed(path):
    return [one.cause if isinstance(one, cnviz.InputError) else one.name for one in find([path], path)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_without_the_utf8_flag(tmp_path, encoding):
    name = "appel-é1.slf".encode(encoding)
    with zipfile.ZipFile(path := tmp_path / "calls.zip", "w") as archive:
        archive.writestr("x" * len(name), LATTICE)
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert cnviz.read_lattice(path).id == "appel-é1"


@on_linux
def test_linked_folders_are_read_once(tmp_path):
    for file in "corpus/real/a.slf", "elsewhere/b.slf":
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text(LATTICE)
    for link, target in {"again": "real", "linked": "../elsewhere", "loop": ".", "up": ".."}.items():
        (tmp_path / "corpus" / link).symlink_to(target)
    *files, fault = listed(tmp_path / "corpus")
    assert files == ["linked/b.slf", "real/a.slf"]
    assert "not followed" in fault


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch):
    (tmp_path / "a.slf").write_text(LATTICE)
    (tmp_path / "locked").mkdir()

    def scandir(folder, real=os.scandir):  # modes do not stop root
        if folder == tmp_path / "locked":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    assert listed(tmp_path) == ["a.slf", "the folder cannot be read: Permission denied"]


@on_linux
def test_a_latin_1_name_and_a_pipe_cost_nothing_else(tmp_path):
    (folder := tmp_path / os.fsdecode(b"donn\xe9es")).mkdir()
    (folder / os.fsdecode(b"caf\xe9.slf")).write_text(LATTICE)
    (folder / "text").write_text("café oui\n", "utf-8")
    os.mkfifo(folder / "pipe.slf")
    built = command("build", folder, "--format=json", timeout=120)
    assert json.loads(built.stdout)["id"] == "café"
    assert "données/pipe.slf: it is a pipe" in built.stderr
    assert "données" in command("evaluate", folder, "--format=html", timeout=120).stdout


@on_linux
def test_a_pipe_that_is_named_is_read_once(tmp_path):
    (tmp_path / "text").write_text("u1 oui\n")
    lattice = slf([0, 1], [(0, 1, "oui", 1)], "UTTERANCE=u1")
    done = command("evaluate", "/dev/stdin", tmp_path, "--format=csv", stdin=lattice, timeout=120)
    assert (done.returncode, done.stdout.splitlines()[1][:3]) == (0, "u1,")


def test_a_very_long_reference(tmp_path):
    (table := tmp_path / "references.csv").write_text("id,reference\nu1," + "oui " * 40_000 + "\n")
    assert len(read_references(single(table)).rows["u1"].words) == 40_000
