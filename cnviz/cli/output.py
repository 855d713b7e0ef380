"""Where a command's results go: standard output, one file, or a folder with a file for each utterance."""

from __future__ import annotations

import os
import re
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import IO, cast

import click

from cnviz.errors import CnvizError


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
            self._refuse_input(self.path)
        self.names: set[str] = set()
        self.file: _Whole | None = None
        self.written = 0

    def _refuse_input(self, path: Path) -> None:
        if self.is_input(path):
            raise CnvizError(f"{path} is one of the inputs; choose another --output")

    def write(self, id: str, data: bytes) -> None:
        if self.path and self.is_folder:
            self._refuse_input(path := self.path / self._file_name(id))
            file = _Whole(path)
            file.stream.write(self.opening + data)
            file.close(keep=True)
        else:
            if self.written and self.ending == ".TextGrid":
                raise CnvizError("a TextGrid holds one utterance; give a folder as --output")
            if self.path and not self.file:
                self.file = _Whole(self.path)
            (self.file.stream if self.file else sys.stdout.buffer).write(data if self.written else self.opening + data)
        self.written += 1

    def _file_name(self, id: str) -> str:
        """An id comes from a file, so it may hold anything. It never leaves the folder or takes another's name."""
        stem = name = re.sub(r"[^\w.+=,@-]|^[.-]", "_", id).encode()[:200].decode(errors="ignore")
        copy = 1
        while name.casefold() in self.names:
            name = f"{stem}~{(copy := copy + 1)}"
        self.names.add(name.casefold())
        return name + self.ending

    def __enter__(self) -> Output:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self.file:
            self.file.close(keep=kind is None)
        sys.stdout.flush()


class _Whole:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        special = path.exists() and not path.is_file()  # a pipe or a device cannot be replaced
        self.path = path if special else path.resolve()
        self.draft = path if special else self.path.with_name(f".cnviz-{secrets.token_hex(6)}.part")
        self.stream: IO[bytes] = self.draft.open("wb")
        if path.suffix == ".gz":
            from isal import igzip

            self.raw, self.stream = self.stream, cast(IO[bytes], igzip.IGzipFile("", "wb", fileobj=self.stream))
        else:
            self.raw = self.stream

    def close(self, keep: bool) -> None:
        self.stream.close()
        self.raw.close()
        if self.draft != self.path:
            if keep:
                self.draft.replace(self.path)
            else:
                self.draft.unlink()


def format_of(path: str | None, endings: dict[str, str], default: str) -> str:
    """The format that an output's name asks for."""
    name = (path or "").lower().removesuffix(".gz")
    format = next((format for format, ending in endings.items() if name.endswith(ending.lower())), default)
    if (
        (ending := Path(name).suffix)
        and format == default != "kaldi"
        and ending != endings[default]
        and not os.path.isdir(name)
    ):
        click.echo(
            f"Note: No format ends in {ending}, so this is written as {default}. Choose one with --format.", err=True
        )
    return format
