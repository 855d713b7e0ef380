"""Where an upload goes: to a new collection or to the open one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cnviz.corpus.files import Corpus, open_corpus, saved_in
from cnviz.errors import InputError
from cnviz.locations import SAMPLE
from cnviz.readers import audio
from cnviz.readers.sources import Source, find
from cnviz.readers.symbols import read_symbols
from cnviz.readers.utterance import Utterance
from cnviz.workspace import collections
from cnviz.workspace.collections import Contents
from cnviz.workspace.layers import passed_over
from cnviz.workspace.store import File, Store
from cnviz.workspace.uploads.adding import add, add_clips, still_kept
from cnviz.workspace.uploads.creating import create
from cnviz.workspace.uploads.receipt import Receipt, Waiting, reported
from cnviz.workspace.uploads.upload import (
    Upload,
    clip_faults,
    try_lattices,
    trying_options,
)


def take(
    store: Store,
    files: Sequence[File],
    current: Contents | None,
    waiting: Sequence[Waiting] = (),
    language: str | None = None,
) -> Receipt:
    """Lattices make a new collection, as do clips that neither have one nor join others. The rest goes to the open one.

    Waiting references join the new collection if they fit.
    """
    receipt = Receipt(waiting=list(waiting))
    names = [name for name, _ in files]
    with reported(receipt), store.staged(files) as folder:
        paths = sorted(folder.iterdir())
        names = [one.name if isinstance(one, Source) else one.file for one in find(paths, folder)]
        corpus = open_corpus(paths, root=folder, can_ask=True)
        corpus.rules()
        for table in corpus.symbol_tables:
            read_symbols(table)
        saved = saved_in(corpus.settings_file) if corpus.settings_file else None
        versions = collections.versions_in(corpus.history_file)
        tried, faults = try_lattices(corpus, trying_options(saved))
        upload = Upload(corpus, tried, receipt, saved, versions)
        joins = current and not saved and all(one.finished and one.id in current.utterances for one, _ in tried)
        if not tried:
            faults += filter(None, map(audio.unsupported, passed_over(corpus)))
        if not tried and _are_new_clips(corpus, None if saved else current):
            _take_clips(store, folder, upload, current, language, faults)
        elif faults and not tried:
            receipt.refuse(faults)
        elif tried and not joins:
            _join_waiting(upload, create(store, folder, upload, current, language))
        elif tried or saved or corpus.table or corpus.rule_file or corpus.symbol_tables or corpus.audio:
            receipt.refuse(faults)
            add(upload, still_kept(current))
    receipt.settle(names)
    return receipt


def _take_clips(
    store: Store, folder: Path, upload: Upload, current: Contents | None, language: str | None, faults: list[InputError]
) -> None:
    corpus, damaged = upload.corpus, clip_faults(upload.corpus, to_hear=True)
    clips = {name: clip for name, clip in corpus.audio.items() if clip not in damaged}
    if not clips:
        upload.receipt.refuse([*faults, *damaged.values()])
    elif current and not upload.saved and _are_more_clips(corpus, current):
        upload.receipt.refuse([*faults, *damaged.values()])
        add_clips(upload, still_kept(current), clips, language)
        add(replace(upload, corpus=replace(corpus, audio={})), still_kept(current))
    else:
        listed = {file.name for file in upload.lattice_files}  # the new collection tells of those
        upload.receipt.refuse([fault for fault in faults if fault.file not in listed])
        _join_waiting(upload, create(store, folder, upload, current, language))


def _brought(contents: Contents) -> list[Utterance]:
    """The lattices that were not made here by listening."""
    every = contents.utterances.values()
    return [one for one in every if one.source and contents.clip_name(one) not in contents.listened_clips]


def _are_new_clips(corpus: Corpus, current: Contents | None) -> bool:
    """Whether there are clips, and none is for a lattice that came with them or that the user has open.

    Nobody's own clip is the sound of a sample, whatever its name.
    """
    if not corpus.audio or any(isinstance(one, Source) and one.has_lattice_ending for one in corpus.sources):
        return False
    if not current or current.collection.is_sample or current.collection.paths == (str(SAMPLE),):
        return True
    return corpus.audio.keys().isdisjoint(name for one in _brought(current) for name in one.names)


def _are_more_clips(corpus: Corpus, current: Contents) -> bool:
    """Single clips with new names join the user's open clips. A zip, a folder or a rule file brings its own corpus."""
    collection = current.collection
    are_open = collection.clip_lattices.request() and not collection.teacher and not _brought(current)
    are_single = all(clip.named for clip in corpus.audio.values()) and not corpus.rule_file
    return bool(are_open and are_single and corpus.audio.keys().isdisjoint(current.corpus.audio))


def _join_waiting(upload: Upload, made: Contents) -> None:
    store, corpus, receipt = made.collection.store, upload.corpus, upload.receipt
    for table in [one for one in receipt.waiting if not one.is_words and not corpus.table]:
        later = take(store, [table.file], made)
        if later.done:
            receipt.done += later.done
            receipt.waiting.remove(table)
