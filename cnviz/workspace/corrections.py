"""A reference corrected in the app. It is kept as a table of one row, laid over the collection."""

from __future__ import annotations

from cnviz.errors import CnvizError, InputError
from cnviz.readers.sources import single
from cnviz.references.model import CORRECTION, Reference, as_table, read_references
from cnviz.text import sentence
from cnviz.workspace.collections import Contents
from cnviz.workspace.uploads import still_kept


def correct(contents: Contents, key: str, said: str, meant: str | None) -> str | None:
    """Returns the change's note, or None if nothing differs. ``meant`` is empty to reject, and None if not known."""
    utterance, collection = contents.utterances[key], contents.collection
    old = contents.reference(utterance) or Reference(key if key in utterance.names else utterance.id, "", None, None)
    words = tuple(said.split()) if said.strip() or old.words is not None or not meant else None
    meant = meant and " ".join(meant.split())
    if meant is None and old.interpretation is not None:
        raise CnvizError("Type what was meant, or tick that it should be rejected.")
    if meant and meant != old.interpretation and meant.count("(") != meant.count(")"):
        raise CnvizError("The brackets in what was meant do not match.")
    # Only what differs is kept, so that undoing an earlier change does not leave part of it here.
    row = Reference(old.id, "", None if words == old.words else words, None if meant == old.interpretation else meant)
    if row.words is None and row.interpretation is None:
        return None
    if old.aside is False or not contents.reference(utterance):
        row = row._replace(aside=False)  # it has been looked at, so the switch must never choose it
    files = [(CORRECTION, as_table([row]).encode())]
    with collection.store.staged(files) as folder:
        try:
            read_references(single(folder / CORRECTION))
        except InputError as error:
            raise CnvizError(sentence(f"Nothing was changed: {error.cause}")) from None
    note = f"Corrected the reference of {key}" if contents.reference(utterance) else f"Gave {key} a reference"
    still_kept(contents)
    collection.store.add_change(collection.id, collection.title, note, files)
    return note
