"""Recognise a file by its content, cut it into utterances, and parse each."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from io import BufferedReader, BytesIO
from itertools import chain, islice
from typing import IO

import numpy as np

from cnviz import limits
from cnviz.errors import ChangedError, InputError
from cnviz.lattice.assemble import assemble
from cnviz.lattice.model import Lattice
from cnviz.read_options import ReadOptions
from cnviz.readers import (
    audio,
    ctm,
    fst_text,
    hlconf,
    julius,
    k2,
    kaldi_binary,
    kaldi_nbest,
    mesh,
    neighbours,
    pfsg,
    plf,
    sausages,
    slf,
    sphinx,
)
from cnviz.readers.excerpt import Excerpt
from cnviz.readers.replies import reading as replies
from cnviz.readers.sources import Source
from cnviz.text import quote

FORMATS = {  # in the order in which they are tried
    "kaldi": kaldi_binary.FORMAT,
    "sau-binary": sausages.BINARY,
    **dict.fromkeys(replies.ADAPTERS, replies.FORMAT),
    "hlconf": hlconf.FORMAT,
    "slf": slf.FORMAT,
    "sphinx": sphinx.FORMAT,
    "mesh": mesh.FORMAT,
    "pfsg": pfsg.FORMAT,
    "plf": plf.FORMAT,
    "sau": sausages.TEXT,
    "julius": julius.FORMAT,
    "unread": neighbours.FORMAT,
    "k2": k2.FORMAT,
    "ctm": ctm.FORMAT,
    "kaldi-nbest": kaldi_nbest.FORMAT,
    "kaldi-text": fst_text.KALDI,
    "openfst": fst_text.OPENFST,
}
_BY_FIELD = {"hlconf", "julius", "k2", "mesh", "pfsg", "plf", "sau"}
"""Their parsers make objects of fields, which take many times the memory of the text."""
_CHUNK = 4 << 20
_HEAD = 1 << 13
"""Bytes in which a format must show itself."""
_SPELLED = 1 << 19
"""Bytes in which an archive with words in place must show one that is no number."""
_KNOWN = (
    "cnviz reads HTK SLF, Kaldi archives, Sphinx, OpenFst text, PLF, PFSG, SRILM meshes, sausages, HLConf networks, "
    "k2, Julius networks, CTM, and recognisers' JSON"
)


def parse(excerpt: Excerpt, options: ReadOptions) -> Lattice:
    if (
        excerpt.format in _BY_FIELD
        and len(excerpt.data) - len(excerpt.data.translate(None, b" \t\r\n\v\f,()[]")) > limits.SEPARATORS
    ):
        cause = f"over the limit of {limits.SEPARATORS:,} spaces, commas, brackets and line ends in one utterance"
        raise excerpt.fault(cause)
    with np.errstate(all="ignore"):  # infinite scores are refused or dropped further on
        graph = FORMATS[excerpt.format].parse(excerpt, options)
        table = graph.assumed.words
        if "encoding" in excerpt.source.assumed or (table and table.encoding_assumed):
            accented = not "".join([excerpt.id, *graph.labels]).isascii()
            graph.assumed = replace(graph.assumed, encoding_assumed=accented)
        if excerpt.prompt:
            graph.assumed = replace(graph.assumed, prompt=excerpt.prompt)
        return assemble(graph, options, excerpt.id, excerpt.source.name, excerpt.line)


def reread(excerpt: Excerpt, options: ReadOptions) -> Excerpt:
    """An excerpt that was listed earlier, with its data again."""
    if excerpt.stored:
        with excerpt.source.open() as stream:
            stream.seek(excerpt.offset)
            return replace(excerpt, data=stream.read(excerpt.stored))
    if FORMATS[excerpt.format].gather:
        with excerpt.source.open():  # which fails if the file has changed
            found = _gathered(excerpt.source, excerpt.format)[excerpt.offset]
    else:
        found = next(excerpts(excerpt.source, options, excerpt), None) or ChangedError.of(excerpt.source.name)
    if isinstance(found, InputError):
        raise found
    return replace(found, id=excerpt.id)


@lru_cache(maxsize=2)
def _gathered(source: Source, format: str) -> list[Excerpt | InputError]:
    """Kept, so that loading each utterance of a long list does not read the whole file each time."""
    return list(excerpts(source, ReadOptions(format=format)))


def excerpts(source: Source, options: ReadOptions, resume: Excerpt | None = None) -> Iterator[Excerpt | InputError]:
    """The utterances of a file. A fault that makes the rest unreadable comes last.

    A file that is no lattice gives nothing, unless its name or the user says that it should be one.
    """
    source = source.in_encoding(options.encoding)
    try:
        with source.open() as stream:
            yield from _split(source, stream, options, resume)
    except InputError as error:
        yield error


def _split(
    source: Source, stream: IO[bytes], options: ReadOptions, resume: Excerpt | None
) -> Iterator[Excerpt | InputError]:
    if source.should_be_lattice and (fault := audio.unsupported(source)):
        raise fault
    data = stream.read(_CHUNK if source.should_be_lattice else _SPELLED)
    if _needs_decoding(data):
        stream = BytesIO(source.decode(source.read(limits.LATTICE_BYTES)).encode())
        data = stream.read(_CHUNK)
    at = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    name = _recognise(data[at:_HEAD])
    by_chance = name and not FORMATS[name].binary and b"\0" in data[:_HEAD]  # as in a clip or a picture
    if (name is None or by_chance) and not source.should_be_lattice:
        return
    if name is None and not data[at:].strip():
        raise InputError(source.name, None, "the file is empty")
    if (name := options.format or name) is None:
        first = data[at:200].strip().split(b"\n")[0].decode(errors="replace")
        looks = "it is not text" if b"\0" in data[:_HEAD] else f"it begins {quote(first, 40)}"
        raise InputError(source.name, 1, f"this is no lattice or network: {looks}. {_KNOWN}")
    format = FORMATS[name]
    if format.gather:
        data = data[at:] + stream.read(limits.REPLY_BYTES + 1 - len(data) + at)
        if len(data) > limits.REPLY_BYTES:
            cause = f"over the limit of {limits.REPLY_BYTES >> 20} MB, unpacked, for a reply or list; split it"
            raise InputError(source.name, None, cause)
        yield from _numbered(format.gather(Excerpt(source, name, 0, 1, data=data), options.format is not None))
        return
    spelled = bool(format.spelled and format.spelled.search(data, 0, _SPELLED))
    excerpt, start = Excerpt(source, name, at, None if format.binary else 1, spelled=spelled), at
    as_stored = isinstance(stream, BufferedReader) and stream.seekable()
    if resume and resume.offset > start:
        stream.seek(resume.offset)
        excerpt, data, at = replace(excerpt, offset=resume.offset, line=resume.line), b"", 0

    done = False
    while at < len(data) or not done:
        try:
            end = format.cut(data, at) if at < len(data) else None
        except ValueError as error:
            raise replace(excerpt, id=format.name(replace(excerpt, data=data[at:])) or "").fault(str(error)) from None
        if (end or len(data)) - at > limits.LATTICE_BYTES:
            raise excerpt.fault(f"over the limit of {limits.LATTICE_BYTES >> 20} MB, unpacked, for one lattice")
        if not done and (end is None or end == len(data)):
            held = len(data) - at
            wanted = min(held + max(_CHUNK, held), limits.LATTICE_BYTES + 1)
            if as_stored:  # reading the held bytes again is quicker than joining them to the new ones
                stream.seek(excerpt.offset)
                data = stream.read(wanted)
            else:
                data = data[at:] + stream.read(wanted - held)
            at, done = 0, len(data) == held
            continue
        end = end or len(data)
        whole = replace(
            excerpt,
            data=data[at:end],
            alone=excerpt.offset == start and end == len(data),
            stored=(end - at) * as_stored,
        )
        if not whole.data.isspace() and (id := format.name(whole)):
            yield replace(whole, id=id)
        if end < len(data):
            lines = 0 if format.binary else int(np.count_nonzero(np.frombuffer(whole.data, np.uint8) == ord("\n")))
            excerpt = replace(excerpt, offset=excerpt.offset + end - at, line=excerpt.line and excerpt.line + lines)
        at = end


def _numbered(found: Iterator[Excerpt | InputError]) -> Iterator[Excerpt | InputError]:
    first = list(islice(found, 2))
    for place, one in enumerate(chain(first, found)):
        yield replace(one, offset=place, alone=len(first) == 1) if isinstance(one, Excerpt) else one


def _needs_decoding(head: bytes) -> bool:
    """Whether lines cannot be told apart as they stand: UTF-16, or the line ends of the old Mac OS."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    head = head[:_HEAD]
    return b"\n" not in head and b"\r" in head[:-1] and b"\0" not in head


def _recognise(head: bytes) -> str | None:
    return next((name for name, format in FORMATS.items() if format.recognises(head)), None)
