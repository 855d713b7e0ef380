"""Recognise a file by its content, cut it into utterances, and parse each."""

from __future__ import annotations

import codecs
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from io import BufferedReader, BytesIO
from itertools import chain, compress, groupby, islice
from typing import IO

import numpy as np

from cnviz import limits
from cnviz.errors import ChangedError, InputError
from cnviz.lattice.assemble import assemble_batch
from cnviz.lattice.batch import Identity, Lattices
from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Lattice
from cnviz.ragged import Ragged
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
from cnviz.readers.excerpt import Excerpt, Together, UnlikeError, common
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
_CHUNK = 8 << 20
_HEAD = 1 << 13
"""Bytes in which a format must show itself."""
_SPELLED = 1 << 19
"""Bytes in which an archive with words in place must show one that is no number."""
_KNOWN = (
    "cnviz reads HTK SLF, Kaldi archives, Sphinx, OpenFst text, PLF, PFSG, SRILM meshes, sausages, HLConf networks, "
    "k2, Julius networks, CTM, and recognisers' JSON"
)


def parse(excerpt: Excerpt, options: ReadOptions) -> Lattice:
    [(_, lattices)] = parse_all([excerpt], options)
    return lattices[0]


def parse_all(excerpts: Sequence[Excerpt], options: ReadOptions) -> list[tuple[list[int], Lattices]]:
    """A batch for each kind of lattice, with the places of its excerpts.

    Raises ``InputError`` if any is bad. Its message is meant for one excerpt alone.
    """
    kinds: defaultdict[object, tuple[list[int], list[Graph]]] = defaultdict(lambda: ([], []))
    named = [Identity(one.id, one.source.name, one.line, one.prompt) for one in excerpts]
    with np.errstate(all="ignore"):  # infinite scores are refused or dropped further on
        for _, of_one_file in groupby(range(len(excerpts)), lambda n: (excerpts[n].source, excerpts[n].format)):
            for own, graph in _graphs(excerpts, list(of_one_file), options):
                places, graphs = kinds[graph.kind]
                places += own
                graphs.append(graph)
        return [
            (places, assemble_batch(Graph.joined(graphs), options, [named[place] for place in places]))
            for places, graphs in kinds.values()
        ]


def _graphs(every: Sequence[Excerpt], places: list[int], options: ReadOptions) -> list[tuple[list[int], Graph]]:
    excerpts = [every[place] for place in places]
    for one in excerpts if excerpts[0].format in _BY_FIELD else ():
        if len(one.data) - len(one.data.translate(None, b" \t\r\n\v\f,()[]")) > limits.SEPARATORS:
            cause = f"over the limit of {limits.SEPARATORS:,} spaces, commas, brackets and line ends in one utterance"
            raise one.fault(cause)
    parser = FORMATS[excerpts[0].format].parse
    try:
        if isinstance(parser, Together):
            graphs = parser.parse(excerpts, options)
        else:
            graphs = [parser(one, options) for one in excerpts]
        found = list(zip(Ragged.holding(graphs).split(places), graphs, strict=True))
        for own, graph in found:
            _note_encoding(graph, every[own[0]].source, (every[place].id for place in own))
    except UnlikeError as unlike:
        parts = (list(compress(places, flags)) for flags in (unlike.flags, ~unlike.flags))
        return [one for part in parts for one in _graphs(every, part, options)]
    return found


def _note_encoding(graph: Graph, source: Source, ids: Iterable[str]) -> None:
    """An encoding that had to be assumed matters only to a lattice with letters outside ASCII."""
    table = graph.assumed.words
    if "encoding" in source.assumed or (table and table.encoding_assumed):
        accented = np.array([not label.isascii() for label in graph.labels], np.bool_)[graph.label]
        matters = common(graph.arcs.any(accented) | np.array([not id.isascii() for id in ids]))
        graph.assumed = replace(graph.assumed, encoding_assumed=matters)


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
    yield from _cut_up(source, stream, name, data, at, resume)


def _cut_up(
    source: Source, stream: IO[bytes], name: str, data: bytes, at: int, resume: Excerpt | None
) -> Iterator[Excerpt]:
    """``data`` is what has been read of the stream, and its first utterance is ``at`` there."""
    format = FORMATS[name]
    spelled = bool(format.spelled and format.spelled.search(data, 0, _SPELLED))
    start, offset, line = at, at, None if format.binary else 1
    as_stored = isinstance(stream, BufferedReader) and stream.seekable()
    if resume and resume.offset > start:
        stream.seek(resume.offset)
        offset, line, data, at = resume.offset, resume.line, b"", 0

    done, size = False, len(data)
    while at < size or not done:
        try:
            end = format.cut(data, at) if at < size else None
        except ValueError as error:
            rest = Excerpt(source, name, offset, line, data=data[at:])
            raise replace(rest, id=format.name(rest) or "").fault(str(error)) from None
        if (end or size) - at > limits.LATTICE_BYTES:
            cause = f"over the limit of {limits.LATTICE_BYTES >> 20} MB, unpacked, for one lattice"
            raise Excerpt(source, name, offset, line).fault(cause)
        if not done and (end is None or end == size):
            held = size - at
            wanted = min(held + max(_CHUNK, held), limits.LATTICE_BYTES + 1)
            if as_stored:  # reading the held bytes again is quicker than joining them to the new ones
                stream.seek(offset)
                data = stream.read(wanted)
            else:
                data = data[at:] + stream.read(wanted - held)
            at, size, done = 0, len(data), len(data) == held
            continue
        end = end or size
        piece, alone = data[at:end], offset == start and end == size
        excerpt = Excerpt(source, name, offset, line, "", alone, spelled, (end - at) * as_stored, "", piece)
        if not piece.isspace() and (id := format.name(excerpt)):
            excerpt.id = id
            yield excerpt
        if line and end < size:
            line += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
        offset, at = offset + end - at, end


def _numbered(found: Iterator[Excerpt | InputError]) -> Iterator[Excerpt | InputError]:
    first = list(islice(found, 2))
    for place, one in enumerate(chain(first, found)):
        if isinstance(one, Excerpt):
            one.offset, one.alone = place, len(first) == 1
        yield one


def _needs_decoding(head: bytes) -> bool:
    """Whether lines cannot be told apart as they stand: UTF-16, or the line ends of the old Mac OS."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    head = head[:_HEAD]
    return b"\n" not in head and b"\r" in head[:-1] and b"\0" not in head


def _recognise(head: bytes) -> str | None:
    return next((name for name, format in FORMATS.items() if format.recognises(head)), None)
