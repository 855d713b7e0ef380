"""Uploaded lessons and the typed lattice. Each is a collection, so every page opens it and Kept files deletes it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from cnviz import atomic
from cnviz.errors import CnvizError, InputError
from cnviz.exports.converting import to_slf
from cnviz.lattice.model import Lattice
from cnviz.learn import lessons, typed
from cnviz.learn.lessons import Lesson
from cnviz.locations import LESSONS
from cnviz.readers.batch import read_lattice
from cnviz.workspace.store import LESSON, TYPED, Store

_read = lru_cache(maxsize=32)(lessons.read)


def add_lesson(store: Store, file: str, data: bytes) -> str:
    """Returns its id. The same text is kept once, and no lesson replaces another. Raises ``InputError``."""
    lesson = lessons.read(data, file)
    id = LESSON + hashlib.sha256(lesson.text.encode()).hexdigest()[:10]
    if not store.has(id):
        files = [("lesson.slf", to_slf(lesson.analysis.lattice).encode())]
        if lesson.rules:
            files.append(("rules.yaml", lesson.rules.encode()))
        with store.staged(files) as staged:
            store.create(f"Lesson: {lesson.title}", staged, id)
    atomic.write(store.lesson(id), lesson.text.encode())
    return id


def lesson(store: Store, id: str) -> Lesson:
    path = store.lesson(id)
    try:
        return replace(_read(path.read_bytes(), str(path)), id=id)
    except OSError:
        raise InputError(str(path), None, "it cannot be read; upload the lesson again") from None


def keep_typed(store: Store, lattice: Lattice) -> None:
    """In place of the last one. Its rules, which start as the lessons', stay as they are."""
    data = to_slf(lattice).encode()
    if folder := store.upload(TYPED):
        atomic.write(folder / typed.FILE, data)
    else:
        with store.staged([(typed.FILE, data), ("rules.yaml", (LESSONS / "rules.yaml").read_bytes())]) as staged:
            store.create("Your own lattice", staged, TYPED)


def typed_rows(store: Store) -> Sequence[Sequence[object]]:
    """The lattice that was typed last, or an example. Earlier releases kept each under its file's name."""
    for id in TYPED, *(stored.id for stored in store.collections() if stored.title.startswith(typed.FILE)):
        with suppress(CnvizError):
            if folder := store.upload(id):
                return typed.as_rows(read_lattice(folder / typed.FILE))
    return typed.EXAMPLE
