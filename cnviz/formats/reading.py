"""From files to lattices: recognise each by its content, and stream its utterances one at a time."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedReader, BytesIO
from typing import IO

import numpy as np

from cnviz import limits
from cnviz.errors import InputError
from cnviz.formats import fst_text, hlconf, kaldi_binary, mesh, pfsg, plf, sausages, slf, sphinx
from cnviz.formats.entry import Entry
from cnviz.formats.sources import PathLike, Source, find
from cnviz.lattice.assemble import assemble
from cnviz.lattice.model import Lattice
from cnviz.settings import ReadOptions
from cnviz.text import decode, quote

FORMATS = {  # in the order in which they are tried
    "kaldi": kaldi_binary.FORMAT,
    "sau-binary": sausages.BINARY,
    "hlconf": hlconf.FORMAT,
    "slf": slf.FORMAT,
    "sphinx": sphinx.FORMAT,
    "mesh": mesh.FORMAT,
    "pfsg": pfsg.FORMAT,
    "plf": plf.FORMAT,
    "sau": sausages.TEXT,
    "kaldi-text": fst_text.KALDI,
    "openfst": fst_text.OPENFST,
}
_CHUNK = 4 << 20
_HEAD = 1 << 13
"""Bytes in which a format must show itself."""
_SPELLED = 1 << 19
"""Bytes in which an archive with words in place must show one that is no number."""
_KNOWN = (
    "cnviz reads HTK SLF, Kaldi archives, Sphinx, OpenFst text, PLF, PFSG, SRILM meshes, sausages and HLConf networks"
)


def read_lattices(path: PathLike, options: ReadOptions | None = None) -> Iterator[Lattice]:
    """Each lattice of a file, folder or zip, in turn. Raises ``InputError`` at the first bad one."""
    options = options or ReadOptions()
    for source in find([path]):
        for entry in [source] if isinstance(source, InputError) else entries(source, options):
            if isinstance(entry, InputError):
                raise entry
            yield parse(entry, options)


def read_lattice(path: PathLike, options: ReadOptions | None = None, id: str | None = None) -> Lattice:
    """The first lattice of a file, or the one with this id. Raises ``InputError``."""
    for lattice in read_lattices(path, options):
        if id in (None, lattice.id):
            return lattice
    raise InputError(str(path), None, "it holds no lattice" if id is None else f"it holds no utterance {quote(id)}")


def parse(entry: Entry, options: ReadOptions) -> Lattice:
    with np.errstate(all="ignore"):  # infinite scores are refused or dropped further on
        graph = FORMATS[entry.format].parse(entry, options)
        return assemble(graph, options, entry.id, entry.source.name, entry.line)


def fetch(entry: Entry, options: ReadOptions) -> Lattice:
    """The lattice of an entry that was listed earlier, without its data."""
    found = next(entries(entry.source, options, entry), None) or entry.fault("the file has changed; open it again")
    if isinstance(found, InputError):
        raise found
    return parse(replace(found, id=entry.id), options)


def entries(source: Source, options: ReadOptions, resume: Entry | None = None) -> Iterator[Entry | InputError]:
    """The utterances of a file. A fault that makes the rest unreadable comes last.

    A file that is no lattice gives nothing, unless its name or the user says that it should be one.
    """
    try:
        with source.open() as stream:
            yield from _split(source, stream, options, resume)
    except InputError as error:
        yield error


def _split(source: Source, stream: IO[bytes], options: ReadOptions, resume: Entry | None) -> Iterator[Entry]:
    data = stream.read(_CHUNK if source.should_be_lattice else _SPELLED)
    if _needs_decoding(data):
        stream = BytesIO(decode(source.read(limits.LATTICE_BYTES), source.name).encode())
        data = stream.read(_CHUNK)
    at = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    name = _recognise(data[at:_HEAD])
    if name is None and not source.should_be_lattice:
        return
    if name is None and not data[at:].strip():
        raise InputError(source.name, None, "the file is empty")
    if (name := options.format or name) is None:
        first = data[at:200].strip().split(b"\n")[0].decode(errors="replace")
        raise InputError(source.name, 1, f"this is no lattice or network: it begins {quote(first, 40)}. {_KNOWN}")
    format = FORMATS[name]
    spelled = bool(format.spelled and format.spelled.search(data, 0, _SPELLED))
    entry, start = Entry(source, name, at, None if format.binary else 1, spelled=spelled), at
    as_stored = isinstance(stream, BufferedReader) and stream.seekable()
    if resume and resume.offset > start:
        stream.seek(resume.offset)
        entry, data, at = replace(entry, offset=resume.offset, line=resume.line), b"", 0

    done = False
    while at < len(data) or not done:
        try:
            end = format.cut(data, at) if at < len(data) else None
        except ValueError as error:
            raise replace(entry, id=format.name(replace(entry, data=data[at:])) or "").fault(str(error)) from None
        if (end or len(data)) - at > limits.LATTICE_BYTES:
            raise entry.fault(f"over the limit of {limits.LATTICE_BYTES >> 20} MB, unpacked, for one lattice")
        if not done and (end is None or end == len(data)):
            held = len(data) - at
            more = stream.read(min(max(_CHUNK, held), limits.LATTICE_BYTES + 1 - held))
            data, at, done = data[at:] + more, 0, not more
            continue
        end = end or len(data)
        whole = replace(
            entry, data=data[at:end], alone=entry.offset == start and end == len(data), stored=(end - at) * as_stored
        )
        if not whole.data.isspace() and (id := format.name(whole)):
            yield replace(whole, id=id)
        if end < len(data):
            lines = 0 if format.binary else int(np.count_nonzero(np.frombuffer(whole.data, np.uint8) == ord("\n")))
            entry = replace(entry, offset=entry.offset + end - at, line=entry.line and entry.line + lines)
        at = end


def _needs_decoding(head: bytes) -> bool:
    """Whether lines cannot be told apart as they stand: UTF-16, or the line ends of the old Mac OS."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    head = head[:_HEAD]
    return b"\n" not in head and b"\r" in head[:-1] and b"\0" not in head


def _recognise(head: bytes) -> str | None:
    return next((name for name, format in FORMATS.items() if format.recognises(head)), None)
