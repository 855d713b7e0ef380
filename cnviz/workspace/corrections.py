"""References that are given or corrected in the app. They are kept as tables, laid over the collection.

Labels gather in one table, and so share one Undo. A correction of the user's own table is a change by itself.
"""

from __future__ import annotations

from collections.abc import Set

from filelock import FileLock

from cnviz.errors import CnvizError, InputError
from cnviz.readers.sources import single
from cnviz.references.model import CORRECTION, GUESSABLE, LABELS, Reference, References, as_table, read_references
from cnviz.text import count, sentence
from cnviz.workspace.collections import Collection, Contents


def reference_of(contents: Contents, key: str) -> Reference:
    """An utterance that has none gets an empty one, under the id that its label will have."""
    utterance = contents.utterances[key]
    return contents.reference(utterance) or Reference(key if key in utterance.names else utterance.id, "", None, None)


def correct(contents: Contents, key: str, said: str, meant: str | None, guessed: Set[str] = frozenset()) -> str | None:
    """Returns the change's note, or None if nothing differs.

    ``meant`` is empty to reject, and None if not known. ``guessed`` names the guesses that were left unchanged.
    ``contents`` must hold every earlier change to this utterance.
    """
    if key not in contents.utterances:
        raise CnvizError("It is no longer among these files.")
    old, collection = reference_of(contents, key), contents.collection
    is_same = said.split() == (old.written or "").split()
    words = None if is_same and (old.words is not None or meant) else tuple(said.split())
    meant = meant and " ".join(meant.split())
    if meant is None and old.interpretation is not None:
        raise CnvizError("Type what was meant, or (nothing) if it should be rejected.")
    if meant and meant != old.interpretation and meant.count("(") != meant.count(")"):
        raise CnvizError("The brackets in what was meant do not match.")
    # Only what differs is kept, so that undoing an earlier change does not leave part of it here.
    row = Reference(old.id, "", words, None if meant == old.interpretation else meant)
    if row.words is None and row.interpretation is None:
        return None
    files = [(CORRECTION, as_table([row]).encode())]
    with collection.store.staged(files) as folder:
        try:
            read_references(single(folder / CORRECTION))
        except InputError as error:
            raise CnvizError(sentence(f"Nothing was changed: {error.cause}")) from None
    if old.interpretation is None or old.guessed is not None:
        given = frozenset(name for name in guessed if getattr(row, GUESSABLE[name]) is not None)
        return _add_label(collection, row._replace(guessed=given))
    note = f"Corrected the reference of {key}"
    collection.store.add_change(collection.id, collection.title, note, files)
    return note


def _add_label(collection: Collection, row: Reference) -> str:
    """It joins the latest change if that holds labels. Under any other, it would not have the last word."""
    store = collection.store
    with FileLock(store.prepare(collection.id, collection.title) / "labels.lock"):
        latest = next(reversed(store.changes(collection.id)), None)
        if latest is None or latest.undone or not (latest.files / LABELS).exists():
            store.add_change(collection.id, collection.title, _note(1), [(LABELS, as_table([row]).encode())])
            return _note(1)
        rows = read_references(single(latest.files / LABELS)).rows
        if row.id in rows:
            row = References(rows={row.id: rows[row.id]}).updated(References(rows={row.id: row})).rows[row.id]
        rows[row.id] = row
        latest.rewrite(_note(len(rows)), LABELS, as_table(rows.values()).encode())
        return _note(len(rows))


def _note(labels: int) -> str:
    return f"Labelled {count(labels, 'turn')}"
