"""Where a command's results go: standard output, one file, or a folder with a file for each utterance."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

import click

from cnviz.atomic import PendingFile, is_stream, remove_abandoned
from cnviz.errors import CnvizError

_SINGLE = {".TextGrid": "a TextGrid", ".html": "a web page"}
"""The files that cannot hold several utterances."""

_READ_SINGLY = {".mesh": "SRILM reads one mesh", ".slf": "HTK and SRILM read one lattice"}
"""The files that may hold several utterances for cnviz, but not for the tools that they come from."""

_DEVICE = re.compile(r"^(con|prn|aux|nul|(com|lpt)[0-9¹²³])(?=\.|$)", re.IGNORECASE)
"""The names that Windows keeps for devices, whatever their ending."""


class Output:
    """A file appears only when it is whole, and never in place of an input."""

    def __init__(self, path: str | None, ending: str, is_input: Callable[[Path], bool], opening: bytes = b"") -> None:
        self.path = None if path in (None, "-") else Path(str(path))
        self.ending, self.opening = ending, opening
        self.is_input = is_input
        self.is_folder = bool(
            self.path and (self.path.is_dir() or str(path).endswith(("/", os.sep)) or not self.path.suffix)
        )
        if self.path and self.path.exists() and not self.path.is_dir():
            self.is_folder = False
            self.refuse_input(self.path)
        if self.path and not is_stream(self.path):
            _check_writable(self.path, self.is_folder)
        self.names: Counter[str] = Counter()
        self.unsorted: list[tuple[bytes, bytes]] = []
        """The ids and contents that wait for the end: sclite needs a CTM in the byte order of its ids."""
        self.pending: list[PendingFile] = []
        self.holds_back = False
        """Whether the files of a folder wait for the end, rather than appear one by one."""
        self.written = 0

    def refuse_input(self, path: Path) -> None:
        if self.is_input(path):
            raise CnvizError(f"{path} is one of the inputs; choose another --output")

    def write(self, id: str, data: bytes) -> None:
        if self.path and self.is_folder:
            self.refuse_input(path := self.path / self._file_name(id))
            file = self._begin(path)
            file.stream.write(self.opening + data)
            file.close()
            if not self.holds_back:
                self.publish()
        else:
            if self.written and self.ending in _SINGLE:
                raise CnvizError(f"{_SINGLE[self.ending]} holds one utterance; give a folder as --output")
            if self.written == 1 and self.path and self.ending in _READ_SINGLY:
                advice = "for that, give a folder as --output"
                click.echo(f"Note: {_READ_SINGLY[self.ending]} from a file, and this has several; {advice}.", err=True)
            if self.ending == ".ctm":
                self.unsorted.append(("_".join(id.split()).encode(), data))
            else:
                self._append(data if self.written else self.opening + data)
        self.written += 1

    def _begin(self, path: Path) -> PendingFile:
        is_first = not self.written or not self.is_folder
        self.pending.append(file := PendingFile(path, packed=path.suffix == ".gz"))
        if is_first:
            remove_abandoned(file.path.parent)
        return file

    def _append(self, data: bytes) -> None:
        if self.path and not self.pending:
            self._begin(self.path)
        (self.pending[0].stream if self.pending else sys.stdout.buffer).write(data)

    def publish(self) -> None:
        for _, data in sorted(self.unsorted, key=lambda utterance: utterance[0]):
            self._append(data)
        self.unsorted.clear()
        for file in self.pending:
            file.publish()
        self.pending.clear()

    def _file_name(self, id: str) -> str:
        """An id comes from a file, so it may hold anything. It never leaves the folder or takes another's name."""
        stem = re.sub(r"[^\w.+=,@-]|^[.-]", "_", id).encode()[:200].decode(errors="ignore")
        stem = _DEVICE.sub(r"\g<0>_", stem)
        self.names[stem.casefold()] += 1
        copy = self.names[stem.casefold()]
        return (stem if copy == 1 else f"{stem}~{copy}") + self.ending

    def __enter__(self) -> Output:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self.publish()
        finally:
            for file in self.pending:
                file.discard()
        sys.stdout.flush()


def _check_writable(path: Path, is_folder: bool) -> None:
    """Before any work is done, and without making a folder."""
    place = Path(os.path.realpath(path))
    nearest = next(folder for folder in ((place, *place.parents) if is_folder else place.parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=nearest, prefix=".").close()
    except OSError as error:
        raise CnvizError(f"cannot write {path}: {error.strerror}") from None


def format_of(path: str | None, endings: dict[str, str], default: str) -> str:
    """The format that an output's name asks for."""
    name = (path or "").lower().removesuffix(".gz")
    for format, ending in endings.items():
        if name.endswith(ending.lower()):
            return format
    ending = Path(name).suffix
    is_job_number = ending[1:].isdigit()  # as in lat.1
    if path and ending and not is_job_number and not os.path.isdir(path):
        click.echo(
            f"Note: No format ends in {ending}, so this is written as {default}. Choose one with --format.", err=True
        )
    return default
