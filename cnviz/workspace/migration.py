"""Bringing a collection of format 1 up to format 2. No other module knows format 1.

Each step takes away its own cause last, so the next opening finishes what a killed process began. The causes are looked
for in the folder, since a collection may say that it is of format 2 and still hold parts of format 1.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from cnviz import atomic
from cnviz.readers import audio
from cnviz.readers.sources import Source, find
from cnviz.text import listing

_ELSEWHERE = re.compile(r"sample|lessons|opened-.*")


def migrate(folder: Path) -> None:
    """Does nothing if it has been done. A second process waits for the first."""
    if _is_old(folder):
        with FileLock(folder / "migration.lock"):
            _raise_format(folder / "collection.json")  # first, so that no older release opens it half done
            for version in sorted(folder.glob("rules/[0-9]*/version.json"), reverse=True):
                _describe_version(version)
            for snapshot in _plain_snapshots(folder):
                _wrap_snapshot(snapshot)
            for upload in _later_uploads(folder):
                _make_change(folder, upload)


def _is_old(folder: Path) -> bool:
    return bool(
        _facts(folder / "collection.json").get("format") == 1
        or "undo" in _facts(folder / "rules" / "000001" / "version.json")
        or _plain_snapshots(folder)
        or _later_uploads(folder)
    )


def _plain_snapshots(folder: Path) -> list[Path]:
    return list(folder.glob("rules/draft-*.yaml"))


def _later_uploads(folder: Path) -> list[Path]:
    """All but the one that made the collection. None made a sample, or files named on the command line."""
    uploads = sorted(folder.glob("files/[0-9]*"))
    return uploads if _ELSEWHERE.fullmatch(folder.name) else uploads[1:]


def _facts(path: Path) -> dict[str, Any]:
    """A damaged file has none. It is left as it is, for its reader to report."""
    with suppress(OSError, ValueError):
        if isinstance(facts := json.loads(path.read_bytes()), dict):
            return facts
    return {}


def _write(path: Path, facts: dict[str, Any]) -> None:
    atomic.write(path, json.dumps(facts).encode())


def _raise_format(manifest: Path) -> None:
    if (facts := _facts(manifest)).get("format") == 1:
        _write(manifest, facts | {"format": 2})


def _describe_version(path: Path) -> None:
    if "undo" in (facts := _facts(path)):
        del facts["undo"]
        if str(facts.get("note")).startswith("Undid: "):  # what follows can name the wrong edit
            facts["note"] = "Undid an edit"
        _write(path, facts)


def _wrap_snapshot(old: Path) -> None:
    """Its date is kept, since snapshots are listed by that."""
    new, dates = old.with_suffix(".json"), old.stat()
    try:
        _write(new, {"text": old.read_bytes().decode(), "base": None})
    except UnicodeDecodeError:
        old.replace(new)  # as damaged as it was
    else:
        os.utime(new, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        old.unlink()


def _make_change(folder: Path, upload: Path) -> None:
    """Its number, 0, puts it before any change that is there already."""
    change = folder / "changes" / f"000000-{upload.name}"
    files = [file for file in find([upload], upload) if isinstance(file, Source)]
    atomic.write(change / "note.txt", f"Uploaded {listing(file.base for file in files) or 'files'}".encode())
    atomic.write(change / "whole", b"")
    for clip in (file for file in files if audio.ENDING.search(file.base)):
        old, new = (
            _heard(folder, place / Path(clip.path).relative_to(upload), clip) for place in (upload, change / "files")
        )
        if old.is_dir():
            old.rename(new)
    upload.rename(change / "files")


def _heard(folder: Path, path: Path, clip: Source) -> Path:
    """Where format 2 keeps the lattice of a clip that lies at this path."""
    place = json.dumps([path.relative_to(folder).as_posix(), clip.member])
    return folder / "heard" / hashlib.sha256(place.encode()).hexdigest()[:16]
