"""One user's collections on disk: each a folder with a manifest, its uploads, later changes and rule versions."""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from filelock import FileLock

from cnviz import atomic, settings_file
from cnviz.errors import CnvizError, InputError
from cnviz.read_options import ReadOptions
from cnviz.references.columns import Chosen, ColumnChoice
from cnviz.settings_file import Saved
from cnviz.text import quote
from cnviz.workspace.history import History
from cnviz.workspace.migration import migrate

FORMAT = 2
_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,80}")
RECORDINGS = "recordings"
"""The id of the collection in which recordings gather."""
TYPED = "typed"
"""That of the lattice typed on the Learn page."""
LESSON = "lesson-"
"""How the id of an uploaded lesson starts."""
_UPLOAD_ID = re.compile(rf"({LESSON})?[0-9a-f]{{10}}|{RECORDINGS}|{TYPED}")
_MANIFEST = {"title": str, "created": str, "uploaded": bool, "format": int}

File = tuple[str, bytes]
"""A name and its content."""


def data_folder() -> Path:
    return Path(os.environ.get("CNVIZ_DATA_DIR") or platformdirs.user_data_dir("cnviz", appauthor=False))


class Stored(NamedTuple):
    id: str
    title: str
    created: str
    uploaded: bool
    """False where only changes are kept, for lattices that lie elsewhere."""
    format: int
    fault: InputError | None = None
    """What is wrong with the manifest. The other fields are then told from the folder."""


class Change(NamedTuple):
    """Files laid over a collection. Nothing under them is rewritten, so any change can be undone and redone."""

    folder: Path
    note: str
    undone: bool
    whole: bool
    """Whether it is an upload as it came. Its references then replace the earlier ones, rather than update them."""

    @property
    def files(self) -> Path:
        return self.folder / "files"

    def undo(self) -> None:
        (self.folder / "undone").touch()

    def rewrite(self, note: str, name: str, data: bytes) -> None:
        """One of its own files, and then its note."""
        atomic.write(self.files / name, data)
        atomic.write(self.folder / "note.txt", note.encode())

    def redo(self) -> None:
        (self.folder / "undone").unlink(missing_ok=True)


@dataclass(frozen=True)
class Store:
    root: Path

    def visitor(self, name: str) -> Store:
        return Store(self.root / "visitors" / _checked(name))

    def _folder(self, id: str) -> Path:
        return self.root / "collections" / _checked(id)

    def has(self, id: str) -> bool:
        return self._folder(id).is_dir()

    def collections(self) -> list[Stored]:
        """The newest first."""
        ids = [path.name for path in (self.root / "collections").glob("*/") if _ID.fullmatch(path.name)]
        return sorted(map(self._manifest, ids), key=lambda stored: stored.created, reverse=True)

    def _manifest(self, id: str) -> Stored:
        folder, fault = self._folder(id), None
        path = folder / "collection.json"
        try:
            facts = json.loads(path.read_bytes())
            if all(isinstance(facts[name], kind) for name, kind in _MANIFEST.items()):
                return Stored(id, **{name: facts[name] for name in _MANIFEST})
        except (OSError, ValueError, LookupError, TypeError):
            pass
        if path.exists():
            fault = InputError(str(path), None, "it is damaged, which costs only the title and date")
        title = min((file.name for file in folder.glob("files/000001-*/*")), default=id)
        return Stored(id, title, "", bool(_UPLOAD_ID.fullmatch(id)), FORMAT, fault)

    def _open(self, id: str) -> Path:
        stored = self._manifest(id)
        if stored.format > FORMAT:
            raise CnvizError(
                f"{quote(stored.title)} was kept by a newer cnviz (format {stored.format}); upgrade to open it."
            )
        try:
            migrate(self._folder(id))
        except OSError as error:
            raise CnvizError(
                f"Cannot bring {quote(stored.title)} up to date in the data folder: {error.strerror}."
            ) from None
        return self._folder(id)

    def prepare(self, id: str, title: str, uploaded: bool = False) -> Path:
        """The folder, ready to be written to."""
        folder, stored = self._open(id), self._manifest(id)
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / "collection.json").exists():
            _describe(folder, title or id, uploaded or (stored.uploaded and (folder / "files").is_dir()))
        return folder

    def history(self, id: str, title: str = "") -> History:
        return History(self._open(id) / "rules", lambda: self.prepare(id, title))

    def upload(self, id: str) -> Path | None:
        """The folder of the files that made a collection."""
        return next((self._open(id) / "files").glob("[0-9]*"), None)

    def changes(self, id: str) -> list[Change]:
        """The oldest first."""
        folders = sorted((self._open(id) / "changes").glob("[0-9]*/"))
        return [
            Change(folder, _note(folder), (folder / "undone").exists(), (folder / "whole").exists())
            for folder in folders
        ]

    def add_change(self, id: str, title: str, note: str, files: Iterable[File]) -> None:
        with self.staged((f"files/{name}", data) for name, data in files) as staged:
            atomic.write(staged / "note.txt", note.encode())
            (folder := self.prepare(id, title) / "changes").mkdir(exist_ok=True)
            last = max((int(path.name[:6]) for path in folder.glob("[0-9]" * 6 + "*")), default=0)
            staged.rename(folder / _numbered(last + 1))

    def clip_lattices(self, id: str) -> Path:
        return self._folder(id) / "heard"

    def lesson(self, id: str) -> Path:
        return self._open(id) / "lesson.md"

    def add_recording(self, data: bytes, ending: str) -> str:
        """Returns its name, the next in a numbered series."""
        folder = self.prepare(RECORDINGS, "Recordings", uploaded=True)
        with FileLock(folder / "recording.lock"):
            upload = self.upload(RECORDINGS) or folder / "files" / _numbered(1)
            taken = {path.stem for path in (*upload.glob("*"), *folder.glob("changes/*/files/*"))}
            name = next(one for number in count(1) if (one := f"recording-{number}") not in taken)
            atomic.write(upload / f"{name}{ending}", data)
        return name

    def read_options(self, id: str) -> dict[str, Any]:
        """The ``ReadOptions`` fields that were set for a collection. Raises ``InputError`` if they are damaged."""
        path = self._folder(id) / "reading.json"
        try:
            kept = json.loads(path.read_bytes())
            kept = {name: tuple(value) if isinstance(value, list) else value for name, value in kept.items()}
            ReadOptions(words=None, **kept)
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, AttributeError, TypeError, CnvizError):
            raise InputError(str(path), None, "it is damaged; set the reading again under How it was read") from None
        return kept

    def keeps_read_options(self, id: str) -> bool:
        return (self._folder(id) / "reading.json").exists()

    def keep_read_options(self, id: str, title: str, values: dict[str, Any]) -> None:
        atomic.write(self.prepare(id, title) / "reading.json", json.dumps(values, ensure_ascii=False).encode())

    def settings(self, id: str) -> Saved | None:
        """The settings, costs and tuning that were kept, if any. Raises ``InputError`` if they are damaged."""
        path = self._folder(id) / settings_file.NAME
        try:
            return settings_file.read(path.read_bytes(), str(path))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(str(path), None, f"it cannot be read: {error.strerror}") from None

    def keep_settings(self, id: str, title: str, saved: Saved) -> None:
        atomic.write(self.prepare(id, title) / settings_file.NAME, settings_file.text(saved).encode())

    def columns(self, id: str) -> Chosen:
        """What the user chose for the columns of its reference tables. Raises ``InputError`` if that is damaged."""
        path = self._folder(id) / "columns.json"
        try:
            return tuple(
                ColumnChoice(
                    tuple((role, str(name)) for role, name in one["roles"].items()), tuple(map(str, one["headings"]))
                )
                for one in json.loads(path.read_bytes())
            )
        except FileNotFoundError:
            return ()
        except (OSError, ValueError, AttributeError, TypeError, LookupError):
            raise InputError(str(path), None, "it is damaged; choose again under Columns") from None

    def keep_columns(self, id: str, title: str, choice: ColumnChoice) -> None:
        chosen = [choice]
        with suppress(InputError):
            chosen += [one for one in self.columns(id) if one.headings != choice.headings]
        kept = [{"headings": one.headings, "roles": dict(one.roles)} for one in chosen]
        atomic.write(self.prepare(id, title) / "columns.json", json.dumps(kept, ensure_ascii=False).encode())

    def sets_aside(self, id: str) -> bool:
        """Whether a share of its utterances is held out."""
        return (self._open(id) / "set-aside").exists()

    def set_aside(self, id: str, title: str, on: bool) -> None:
        mark = self.prepare(id, title) / "set-aside"
        if on:
            mark.touch()
        else:
            mark.unlink(missing_ok=True)

    def faults(self, id: str) -> list[InputError]:
        """What is damaged among the files that describe a collection."""
        found = [self._manifest(id).fault]
        for read in self.read_options, self.settings, self.columns:
            try:
                read(id)
            except InputError as error:
                found.append(error)
        return list(filter(None, found))

    def size(self, id: str) -> int:
        return sum(path.stat().st_size for path in self._folder(id).rglob("*") if path.is_file())

    @contextmanager
    def staged(self, files: Iterable[File]) -> Iterator[Path]:
        """Files in a folder that vanishes unless it is taken, as by ``create``."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic.staging(self.root) as folder:
            for name, data in files:
                wanted = folder.joinpath(*map(safe_name, re.split(r"[/\\]", name)))
                path, copy = wanted, 1
                while path.exists():
                    copy += 1
                    path = wanted.parent / f"copy {copy}" / wanted.name
                atomic.write(path, data)
            yield folder

    def create(self, title: str, staged: Path, id: str = "") -> str:
        id = id or secrets.token_hex(5)
        with atomic.staging(self.root) as folder:
            (folder / "files").mkdir()
            staged.rename(folder / "files" / _numbered(1))
            _describe(folder, title, uploaded=True)
            self._folder(id).parent.mkdir(exist_ok=True)
            folder.rename(self._folder(id))
        return id

    def delete(self, id: str) -> None:
        if not self.has(id):
            raise CnvizError(f"nothing is kept under {quote(id)}")
        with atomic.staging(self.root) as trash:
            self._folder(id).rename(trash / id)

    def sweep(self) -> None:
        """Remove the hidden files that a killed upload, edit or deletion left."""
        atomic.sweep(self.root)
        for pattern in (
            "visitors/*/",
            "collections/*/",
            "collections/*/rules/",
            "collections/recordings/files/*/",
            "collections/*/changes/*/",
            "collections/*/changes/*/files/",
        ):
            for folder in self.root.glob(pattern):
                atomic.sweep(folder)


def _describe(folder: Path, title: str, uploaded: bool) -> None:
    created = datetime.now().astimezone().isoformat()
    facts = {"format": FORMAT, "title": title, "created": created, "uploaded": uploaded}
    atomic.write(folder / "collection.json", json.dumps(facts, ensure_ascii=False).encode())


def _note(folder: Path) -> str:
    with suppress(OSError, ValueError):
        return (folder / "note.txt").read_text("utf-8")
    return f"A change whose note is damaged (changes/{folder.name}/note.txt)"


def _numbered(number: int) -> str:
    return f"{number:06}-{secrets.token_hex(2)}"


def safe_name(name: str) -> str:
    """One part of a path, which every system accepts and which is neither hidden nor a way out of the folder."""
    return re.sub(r'[\x00-\x1f<>:"|?*]|^\.', "_", name).encode()[-200:].decode(errors="ignore") or "file"


def _checked(id: str) -> str:
    if not _ID.fullmatch(id):
        raise CnvizError(f"{quote(id)} is no collection's id")
    return id
