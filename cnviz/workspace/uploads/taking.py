"""Where an upload goes: to a new collection or to the open one."""

from __future__ import annotations

from collections.abc import Sequence

from cnviz.corpus.files import Corpus, open_corpus
from cnviz.readers.sources import Source
from cnviz.readers.symbols import read_symbols
from cnviz.text import listing
from cnviz.workspace import collections
from cnviz.workspace.collections import Contents
from cnviz.workspace.store import File, Store
from cnviz.workspace.uploads.adding import add, still_kept
from cnviz.workspace.uploads.creating import create
from cnviz.workspace.uploads.receipt import NAMED, Receipt, Waiting, first_of, reported
from cnviz.workspace.uploads.upload import (
    Upload,
    clip_faults,
    try_lattices,
)


def take(
    store: Store,
    files: Sequence[File],
    current: Contents | None,
    waiting: Sequence[Waiting] = (),
    language: str | None = None,
) -> Receipt:
    """Lattices make a new collection, as do clips that have none. The rest goes to the current one.

    Waiting references join the new collection if they fit.
    """
    receipt = Receipt(waiting=list(waiting))
    with reported(receipt), store.staged(files) as folder:
        corpus = open_corpus(sorted(folder.iterdir()), root=folder)
        corpus.rules()
        for table in corpus.symbol_tables:
            read_symbols(table)
        tried, faults = try_lattices(corpus)
        upload, unused = Upload(corpus, tried, receipt), collections.passed_over(corpus)
        if not tried and _are_new_clips(corpus, current):
            receipt.faults += first_of(faults)
            damaged = clip_faults(corpus)
            if len(damaged) < len(corpus.audio):
                _join_waiting(upload, create(store, folder, upload, current, language))
            else:
                receipt.faults += first_of(list(damaged.values()))
        elif faults and not tried:
            receipt.faults += first_of(faults)
        elif tried and not (current and all(one.finished and one.id in current.utterances for one, _ in tried)):
            _join_waiting(upload, create(store, folder, upload, current, language))
        else:
            receipt.faults += first_of(faults)
            add(upload, still_kept(current))
        if unused and receipt.done:
            receipt.done.append(f"Passed over {listing((file.base for file in unused), NAMED)}")
        if not (receipt.done or receipt.faults) and not (corpus.table or corpus.symbol_tables):
            receipt.faults.append(
                f"{listing(name for name, _ in files)}: there is no lattice, table, rule file or audio here."
            )
    return receipt


def _are_new_clips(corpus: Corpus, current: Contents | None) -> bool:
    """Whether there are clips, and none is for a lattice that came with them or that the open files brought."""
    if not corpus.audio or any(isinstance(one, Source) and one.has_lattice_ending for one in corpus.sources):
        return False
    own = (
        [one for one in current.utterances.values() if current.clip_name(one) not in current.listened_clips]
        if current
        else []
    )
    return corpus.audio.keys().isdisjoint(name for one in own for name in one.names)


def _join_waiting(upload: Upload, made: Contents) -> None:
    store, corpus, receipt = made.collection.store, upload.corpus, upload.receipt
    for table in [one for one in receipt.waiting if not one.is_words and not corpus.table]:
        later = take(store, [table.file], made)
        if later.done:
            receipt.done += later.done
            receipt.waiting.remove(table)
