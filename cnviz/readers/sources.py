"""Files, wherever they lie: on disk or in a zip, gzipped or not. A zip is read in place and never unpacked."""

from __future__ import annotations

import gzip
import os
import re
import stat
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from cnviz import limits
from cnviz.errors import ChangedError, InputError
from cnviz.text import decoded, readable

_SUFFIXES = r"slf|lat|lats|lattice|htk|ark|plf|pfsg|mesh|sau|scf|cn|fst"
_LATTICE_NAME = re.compile(rf"(\.({_SUFFIXES})|^lat\.\d+)(\.gz)?$", re.IGNORECASE)
_REPLIES = r"jsonl?|ndjson|ctm"
_REPLY_NAME = re.compile(rf"\.({_REPLIES})(\.gz)?$", re.IGNORECASE)
_ENDINGS = re.compile(rf"(?<=.)(\.({_SUFFIXES}|{_REPLIES}|txt|gz))+$", re.IGNORECASE)
_WORDS = re.compile(r"(^|\.)words\.txt$", re.IGNORECASE)
_UTF8_NAME = 0x800
_ISAL_ERROR = cast(type[Exception], isal_zlib.error)  # its stub calls it an instance

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    name: str
    """What messages call it."""
    path: str
    member: str | None = None
    size: int = 0
    """As stored; a pipe counts as large."""
    changed: int = 0
    named: bool = True
    """Whether the user named this very file, rather than a folder or zip that holds it."""
    words: Source | None = None
    """A symbol table that lies beside it."""
    encoding: str | None = None
    """As in ``ReadOptions``."""
    assumed: set[str] = field(default_factory=set, compare=False, repr=False)
    """Holds "encoding" once ``decode`` has had to assume one."""

    def in_encoding(self, encoding: str | None) -> Source:
        if encoding in (None, self.encoding):
            return self
        return replace(self, encoding=encoding, assumed=set(), words=self.words and self.words.in_encoding(encoding))

    def decode(self, data: bytes) -> str:
        """Some of its bytes, as text."""
        text, assumed = decoded(data, self.name, self.encoding)
        if assumed:
            self.assumed.add("encoding")
        return text

    @property
    def base(self) -> str:
        return readable((self.member or self.path).replace("\\", "/").rpartition("/")[2])

    @property
    def stem(self) -> str:
        return _ENDINGS.sub("", self.base)

    @property
    def has_lattice_ending(self) -> bool:
        return bool(_LATTICE_NAME.search(self.base))

    @property
    def should_be_lattice(self) -> bool:
        return self.named or self.has_lattice_ending

    @property
    def is_pipe(self) -> bool:
        """If so, it can be read only once."""
        return self.size == limits.LATTICE_BYTES and not os.path.isfile(self.path)

    @contextmanager
    def open(self, gunzip: bool = True) -> Iterator[IO[bytes]]:
        """The unpacked bytes. A fault in reading them becomes an ``InputError``."""
        try:
            if self._has_changed():
                raise ChangedError.of(self.name)
            with ExitStack() as stack:
                stream = cast(BufferedReader, stack.enter_context(self._raw()))
                packed = gunzip and stream.peek(2)[:2] == b"\x1f\x8b"
                yield cast(IO[bytes], stack.enter_context(igzip.IGzipFile(fileobj=stream))) if packed else stream
        except EOFError:
            raise InputError(self.name, None, "the compressed file is cut off") from None
        except (zlib.error, _ISAL_ERROR, zipfile.BadZipFile, gzip.BadGzipFile) as error:
            raise InputError(self.name, None, f"the compressed file is damaged ({error})") from None
        except OSError as error:
            raise InputError(self.name, None, error.strerror or str(error)) from None

    def _has_changed(self) -> bool:
        facts = os.stat(self.path)
        resized = self.member is None and facts.st_size != self.size
        return stat.S_ISREG(facts.st_mode) and (resized or facts.st_mtime_ns != self.changed)

    def _raw(self) -> IO[bytes]:
        if self.member is None:
            return open(self.path, "rb")
        archive, members = _zip(self.path, self.changed, os.getpid())
        return archive.open(members[self.member])

    def read(self, limit: int = limits.TEXT_BYTES) -> bytes:
        with self.open() as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise InputError(self.name, None, f"over the limit of {limit >> 20} MB for this kind of file")
        return data


def find(paths: Iterable[PathLike], root: Path | None = None) -> list[Source | InputError]:
    """Every file at or under the paths, in order of name. Names are given from ``root`` if there is one."""
    found: list[Source | InputError] = []
    for path in map(Path, paths):
        files = (
            dict(sorted(walk(path).items(), key=lambda file: name_order(str(file[0]))))
            if os.path.isdir(path)
            else {path: None}
        )
        for file, fault in files.items():
            name = readable(str(file.relative_to(root) if root else file))
            try:
                if fault:
                    raise InputError(name, None, fault)
                source = _on_disk(file, name, named=file is path)
                found += _members(source) if _is_zip(source) else [source]
            except InputError as error:
                found.append(error)
    return _with_words(found)


def single(path: PathLike) -> Source:
    return _on_disk(Path(path), readable(str(path)), named=True)


def walk(top: Path) -> dict[Path, str | None]:
    """The files, and with its fault each folder that cannot be read. Links come last, and no folder is read twice."""
    found: dict[Path, str | None] = {}
    waiting, seen, above = deque([top]), set(), top.resolve().parents
    while waiting:
        folder = waiting.popleft()
        try:
            if (real := folder.resolve()) in above:
                found[folder] = "this link is not followed, as it leads to a folder that holds the one given"
            elif real not in seen:
                seen.add(real)
                for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                    if is_hidden(entry.name):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.appendleft(folder / entry.name)
                    elif entry.is_symlink() and os.path.isdir(entry):
                        waiting.append(folder / entry.name)
                    else:
                        found[folder / entry.name] = None
        except OSError as error:
            found[folder] = f"the folder cannot be read: {error.strerror}"
    return found


def name_order(name: str) -> tuple[bool, list[str]]:
    """By name, with replies last: of two utterances with one id the first counts, and a lattice holds more."""
    parts = [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
    return bool(_REPLY_NAME.search(name)), parts


def is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name == "__MACOSX"


def _on_disk(path: Path, name: str, named: bool) -> Source:
    try:
        facts = path.stat()
    except OSError as error:
        raise InputError(name, None, error.strerror or str(error)) from None
    if not (named or stat.S_ISREG(facts.st_mode)):
        raise InputError(name, None, "it is a pipe or a device, which is read only if it is given by name")
    size = facts.st_size if stat.S_ISREG(facts.st_mode) else limits.LATTICE_BYTES
    return Source(name, str(path), None, size, facts.st_mtime_ns, named)


def _is_zip(source: Source) -> bool:
    if source.base.lower().endswith(".zip"):
        return True
    is_document = source.base.lower().endswith((".xlsx", ".xlsm", ".docx", ".ods"))
    if is_document or not source.named or not os.path.isfile(source.path):
        return False
    with source.open() as stream:
        return stream.read(4) == b"PK\x03\x04"


class _OpenedToRead(RawIOBase):
    """A file that is open only during each read, since Windows cannot rename or delete the folder of an open one."""

    def __init__(self, path: str) -> None:
        self.path, self.position = path, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence != os.SEEK_SET:
            offset += self.position if whence == os.SEEK_CUR else os.path.getsize(self.path)
        if offset < 0:
            raise OSError("the file is cut off")
        self.position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        with open(self.path, "rb", buffering=0) as file:
            file.seek(self.position)
            size = file.readinto(buffer)
        self.position += size
        return size


class _ZipBytes(BufferedReader):
    """``ZipFile`` takes in its list of entries with one read, and makes an object of each."""

    is_listed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_listed and (size or 0) > limits.ZIP_LIST_BYTES:
            raise OverflowError(f"its list of entries is over the limit of {limits.ZIP_LIST_BYTES >> 20} MB")
        return super().read(size)


@lru_cache(maxsize=8)
def _zip(path: str, changed: int, process: int) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    """Its members, by name, are listed once in each process: a fork must not inherit its parent's lock."""
    archive = zipfile.ZipFile(stream := _ZipBytes(_OpenedToRead(path)))
    stream.is_listed = True
    for member in archive.infolist():
        if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so; Windows writes code page 437
            with suppress(UnicodeError):
                member.filename = member.filename.encode("cp437").decode()
    return archive, {member.filename: member for member in archive.infolist()}


def _members(archive: Source) -> list[Source | InputError]:
    try:
        opened, by_name = _zip(archive.path, archive.changed, os.getpid())
    except OverflowError as error:
        raise InputError(archive.name, None, str(error)) from None
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise InputError(archive.name, None, "the zip is damaged or cut off") from None
    members = opened.infolist()
    if len(members) > limits.ZIP_ENTRIES:
        raise InputError(archive.name, None, f"{len(members):,} entries is over the limit of {limits.ZIP_ENTRIES:,}")
    if sum(member.file_size for member in members) > limits.ZIP_BYTES:
        raise InputError(archive.name, None, f"it unpacks past the limit of {limits.ZIP_BYTES >> 30} GB")
    found: list[Source | InputError] = []
    for member in sorted(members, key=lambda member: name_order(member.filename)):
        name = f"{archive.name}/{member.filename}"
        if member.is_dir() or any(map(is_hidden, member.filename.split("/"))):
            continue
        if member is not by_name[member.filename]:
            found.append(InputError(name, None, "the zip has several files of this name, and only the last is read"))
        elif member.flag_bits & 0x61:
            found.append(InputError(name, None, "it is encrypted; zip it again without a password"))
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            found.append(InputError(name, None, "it is not packed with Deflate; zip it again with the usual settings"))
        else:
            found.append(Source(name, archive.path, member.filename, member.compress_size, archive.changed, False))
    if not found:
        raise InputError(archive.name, None, "the zip is empty")
    return found


def is_words(source: Source) -> bool:
    """Whether it has the name of a symbol table, and lines of a word and a number."""
    if not _WORDS.search(source.base) or source.is_pipe:
        return False
    try:
        with source.open() as stream:
            lines = [line.split() for line in stream.read(2048).replace(b"\0", b"").splitlines() if line.strip()]
    except InputError:
        return True  # reading it will say what is wrong
    return 2 * sum(len(fields) == 2 for fields in lines) > len(lines) or source.base.lower() == "words.txt"


def _with_words(found: list[Source | InputError]) -> list[Source | InputError]:
    """Give each file the ``NAME.words.txt`` or ``words.txt`` of its folder, or else the only table there is."""
    tables = {source.name: source for source in found if isinstance(source, Source) and is_words(source)}

    def beside(source: Source) -> Source:
        own = source.base if source.member else Path(source.path).name
        for base in (f"{own}.words.txt", f"{_ENDINGS.sub('', own)}.words.txt", "words.txt"):
            name, path = source.name.removesuffix(source.base) + readable(base), Path(source.path).with_name(base)
            if name == source.name:
                continue
            if name in tables:
                return replace(source, words=tables[name])
            if source.named and path.is_file() and is_words(table := _on_disk(path, name, named=False)):
                return replace(source, words=table)
        return replace(source, words=next(iter(tables.values()))) if len(tables) == 1 else source

    return [beside(one) if isinstance(one, Source) and (tables or one.named) else one for one in found]
