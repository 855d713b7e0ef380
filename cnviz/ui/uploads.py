"""Taking in uploaded files. Nothing is kept, and nothing that was loaded changes, unless they can be used."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cnviz.corpus.files import Corpus, is_network, open_corpus
from cnviz.errors import CnvizError, InputError
from cnviz.formats.batch import Failure, listed
from cnviz.formats.entry import Entry
from cnviz.formats.reading import parse
from cnviz.formats.sources import Source, is_words
from cnviz.formats.symbols import read_symbols
from cnviz.settings import ReadOptions
from cnviz.text import count
from cnviz.ui import collections, state, widgets
from cnviz.ui.view import View

_TRIED = 20
"""Lattices read at once, to report their faults. Those of the others show when they are opened."""


def take(files: Sequence[tuple[str, bytes]], view: View | None) -> str | None:
    """Lattices make a new collection; anything else is added to the open one. Returns what was done, if anything."""
    store = collections.store()
    try:
        with store.staged(files) as folder:
            corpus = open_corpus(sorted(path for path in folder.rglob("*") if path.is_file()), root=folder)
            rules = corpus.rules()
            tables = [read_symbols(file) for file in corpus.files if isinstance(file, Source) and is_words(file)]
            good = _try_lattices(corpus)
            compared = (
                view and good and all(is_network(entry) and entry.id in view.contents.utterances for entry in good)
            )
            if good and not compared:
                title = _title(corpus)
                id = store.create(title, folder)
                state.put(files=id)
                if view and not rules:
                    _inherit_rules(view, id)
                return f"Opened {title}"
            added = {
                "rules": rules,
                "references": corpus.references.file,
                "words": tables,
                "audio": corpus.audio,
                "networks": good,
            }
            if view is None or not any(added.values()) or (corpus.sources and not good):
                return None
            collection = view.contents.collection
            if rules:
                name = Path(rules.file).name
                collections.history(collection).save(view.version, rules.text, f"Uploaded {name}", name)
            if any(found for what, found in added.items() if what != "rules"):
                store.attach(collection.id, collection.title, folder)
            return f"Added the {' and '.join(what for what, found in added.items() if found)} to {collection.title}"
    except CnvizError as error:
        widgets.flash(str(error))
    except OSError as error:
        widgets.flash(f"Cannot keep the upload in the data folder: {error.strerror}.")
    return None


def _try_lattices(corpus: Corpus) -> list[Entry]:
    options, good, faults = ReadOptions(keep_ids=True), [], []
    for entry in (entry for source in corpus.sources for entry in listed(source, options)):
        try:
            if isinstance(entry, Failure):
                raise entry.error
            parse(entry, options)
            good.append(replace(entry, data=b""))
        except InputError as error:
            faults.append(str(error))
        if len(good) >= _TRIED:
            break
    if corpus.sources and not good and not faults:
        faults.append("The upload holds no lattice.")
    for message in faults[:3] + [f"{count(len(faults) - 3, 'more lattice')} could not be read."] * (len(faults) > 3):
        widgets.flash(message)
    return good


def _title(corpus: Corpus) -> str:
    names = list(dict.fromkeys(Path(source.path).name for source in corpus.sources if isinstance(source, Source)))
    return names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")


def _inherit_rules(view: View, id: str) -> None:
    """The user's own rules stay loaded for new lattices. The sample's do not: they are about other words."""
    if view.version.text and (view.version.number or not view.contents.collection.built_in):
        collections.store().history(id).begin(view.version.text, view.version.name)
