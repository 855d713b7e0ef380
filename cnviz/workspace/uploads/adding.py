"""Laying an upload's rules, tables, clips and networks over the open collection."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cnviz import limits
from cnviz.corpus.files import sort_files
from cnviz.errors import CnvizError, InputError
from cnviz.read_options import ReadOptions
from cnviz.readers.sources import Source, single
from cnviz.readers.symbols import read_symbols
from cnviz.readers.utterance import Utterance
from cnviz.settings_file import Saved
from cnviz.text import count, listing
from cnviz.workspace import collections
from cnviz.workspace.clips import ListenRequest
from cnviz.workspace.collections import Contents
from cnviz.workspace.store import File
from cnviz.workspace.uploads.receipt import Receipt, reported
from cnviz.workspace.uploads.upload import (
    ANY_WORDS,
    Upload,
    covered,
    usable_clips,
)

_Fitting = Iterator[tuple[str, Sequence[Source]]]
"""The files of one kind that fit a collection, with a note of what they do to it."""


def still_kept(current: Contents | None) -> Contents:
    if current is None:
        raise CnvizError("Nothing was added, because no lattices are open. Upload them first.")
    collection = current.collection
    if not collection.paths and not collection.store.has(collection.id):
        raise CnvizError(f"Nothing was added, because {collection.title} has been deleted.")
    return collections.contents(collection, current.format, fresh=True, encoding=current.encoding)


def use_words(file: File, current: Contents, utterance: Utterance, options: ReadOptions) -> Receipt:
    """Make a file, whatever its name, the symbol table of a collection, if it reads this one of its lattices."""
    receipt, (name, data) = Receipt(), file
    with reported(receipt), current.collection.store.staged([("words.txt", data)]) as folder:
        table = single(folder / "words.txt")
        utterance.load(replace(options, words=read_symbols(replace(table, name=name))))
        _change(still_kept(current), f"Took the words from {name}", [replace(table, name="words.txt")], receipt)
    return receipt


def _references(upload: Upload, current: Contents) -> _Fitting:
    table, rows = upload.corpus.table, upload.corpus.references
    if table and (chosen := current.collection.columns):
        rows = sort_files([], table, chosen=chosen, can_ask=True).references
    if table and not rows.rows:
        yield f"Added {table.base}, whose columns are to be chosen", [table]
    elif table and (found := covered(rows, current)):
        verb = "Updated" if current.corpus.references.rows else "Added"
        note = f"{verb} the references of {count(found, 'utterance')} from {table.base}"
        if len(rows.rows) > found:
            note += f"; {count(len(rows.rows) - found, 'row')} matched none"
        yield note, [table]
    elif table:
        upload.receipt.hold(table, is_words=False)


def _words(upload: Upload, current: Contents) -> _Fitting:
    """A table joins lattices that lack one. It replaces one only by ``use_words``, since a wrong one reads as well."""
    numbered = [one for one in current.utterances.values() if one.numbered]
    for table in {table.base: table for table in upload.corpus.symbol_tables}.values():
        if _supplies_words(table, numbered[:1], current) or (upload.tried and not numbered):
            yield f"Took the words from {table.base}", [table]
        else:
            upload.receipt.hold(table, is_words=True)


def _supplies_words(table: Source, lattices: list[Utterance], current: Contents) -> bool:
    with suppress(InputError):
        if lattices and lattices[0].load(replace(ANY_WORDS, words=current.words)).assumed.word_numbers:
            lattices[0].load(ReadOptions(words=read_symbols(table)))
            return True
    return False


def _audio(upload: Upload, current: Contents) -> _Fitting:
    faults: list[InputError] = []
    clips = usable_clips(upload.corpus, current, faults)
    upload.receipt.refuse(faults)
    again = {clip for name, clip in upload.corpus.audio.items() if name in current.corpus.audio}
    for verb, replaces in ("Added", False), ("Replaced", True):
        if some := [clip for clip in clips if (clip in again) == replaces]:
            yield f"{verb} the audio of {count(len(some), 'utterance')}", some


def _networks(upload: Upload, current: Contents) -> _Fitting:
    if upload.tried:
        files = upload.lattice_files
        yield f"Added the networks of {listing((file.base for file in files), 1)}", files


_KINDS: tuple[Callable[[Upload, Contents], _Fitting], ...] = (_references, _words, _audio, _networks)
"""What can join an open collection. Each kind that does is one change, to be undone alone."""


def add(upload: Upload, current: Contents) -> None:
    if rules := upload.corpus.rules():
        name, latest = Path(rules.file).name, collections.rule_version(current)
        collections.history(current.collection).save(latest, rules.text, f"Uploaded {name}", name)
        upload.receipt.use(f"Now using the rules of {name}", filter(None, [upload.corpus.rule_file]))
    if upload.saved and (file := upload.corpus.settings_file):
        upload.receipt.saved = Saved(upload.saved.settings, upload.saved.costs)
        upload.receipt.use(f"Now using the settings and costs of {file.base}", [file])
    for kind in _KINDS:
        for note, sources in kind(upload, current):
            _change(current, note, sources, upload.receipt)


def add_clips(upload: Upload, current: Contents, clips: dict[str, Source], language: str | None) -> None:
    """More clips for a collection of clips, to be listened to as the others were."""
    lattices = current.collection.clip_lattices
    _change(current, f"Added {listing(clip.base for clip in clips.values())}", list(clips.values()), upload.receipt)
    lattices.ask(ListenRequest(language or (lattices.request() or ListenRequest()).language))
    upload.receipt.utterance = next(iter(clips))


def _change(current: Contents, note: str, sources: Sequence[Source], receipt: Receipt) -> None:
    collection = current.collection
    files = ((source.member or source.name, source.read(limits.LATTICE_BYTES)) for source in sources)
    collection.store.add_change(collection.id, collection.title, note, files)
    receipt.use(note, sources)
