"""Files and folders that appear whole or not at all. Each is written under a hidden name, and then renamed."""

from __future__ import annotations

import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, cast

_PREFIX = f".cnviz-{zlib.crc32(platform.node().encode()):08x}-"
"""A pending file's name tells its machine and process, so that one whose writer was killed can be known."""
_HIDDEN = re.compile(r"\.[0-9a-f]{16}|\.cnviz-[0-9a-f-]+")
_ABANDONED_SECONDS = 600
"""Far longer than one file takes to write."""


class PendingFile:
    """It takes its name when it is published. With ``packed``, what is written is gzipped."""

    def __init__(self, path: Path, packed: bool = False) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.in_place = is_stream(path)
        self.path = self.hidden = path
        if not self.in_place:
            self.path = path.resolve()
            self.hidden = self.path.with_name(f"{_PREFIX}{os.getpid()}-{secrets.token_hex(6)}.part")
        self._open = ExitStack()
        with self._by_its_own_name():
            self.stream: IO[bytes] = self._open.enter_context(self.hidden.open("wb"))
        with suppress(OSError):  # there is no such file yet, or the disk has no modes
            shutil.copymode(self.path, self.hidden)
        if packed:
            from isal import igzip

            self.stream = cast(IO[bytes], self._open.enter_context(igzip.IGzipFile("", "wb", fileobj=self.stream)))

    @contextmanager
    def _by_its_own_name(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            error.filename = str(self.path)
            raise

    def close(self) -> None:
        self._open.close()

    def publish(self) -> None:
        with self._by_its_own_name():
            self.close()
            if not self.in_place:
                self.hidden.replace(self.path)

    def discard(self) -> None:
        with suppress(OSError):
            self.close()
        if not self.in_place:
            self.hidden.unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    """The data is on the disk before the file has its name."""
    file = PendingFile(path)
    try:
        file.stream.write(data)
        file.stream.flush()
        if not file.in_place:
            os.fsync(file.stream.fileno())
        file.publish()
    finally:
        file.discard()


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which cannot be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def staging(parent: Path) -> Iterator[Path]:
    """A hidden folder to fill and then rename. Renaming fails if another writer took the name first."""
    parent.mkdir(parents=True, exist_ok=True)
    with _owned(parent / f".{secrets.token_hex(8)}") as folder:
        folder.mkdir()
        yield folder


@contextmanager
def _owned(folder: Path) -> Iterator[Path]:
    """Lock a hidden folder, and remove it afterwards. The system lifts the lock of a process that is killed."""
    from filelock import FileLock  # here, so that the commands do not wait for it

    lock = Path(f"{folder}.lock")
    held = FileLock(lock, timeout=0)
    held.acquire()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        held.release()
        with suppress(OSError):
            lock.unlink()


def remove_abandoned(folder: Path) -> None:
    """Remove the pending files of this machine's killed processes. It is safe in a user's own folder."""
    for file in folder.glob(f"{_PREFIX}*.part"):
        from psutil import pid_exists

        with suppress(OSError, ValueError):
            if not pid_exists(int(file.name.split("-")[2])):
                file.unlink()


def sweep(parent: Path) -> None:
    """Remove all that killed writers left in a part of the data folder."""
    remove_abandoned(parent)
    for path in list(parent.glob(".*")):
        with suppress(OSError):  # which includes a lock that is held
            if not _HIDDEN.fullmatch(path.stem):
                continue
            if path.is_dir():
                with _owned(path):
                    pass
            elif not path.with_suffix("").is_dir() and time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
