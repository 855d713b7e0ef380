"""Making a new collection of an upload."""

from __future__ import annotations

from contextlib import suppress
from itertools import count as numbers
from pathlib import Path

from cnviz.corpus.files import rule_file_text
from cnviz.errors import InputError
from cnviz.read_options import ReadOptions
from cnviz.readers.sources import Source
from cnviz.text import count, listing
from cnviz.workspace import collections
from cnviz.workspace.clips import ListenRequest
from cnviz.workspace.collections import Collection, Contents
from cnviz.workspace.history import Version
from cnviz.workspace.store import Store
from cnviz.workspace.uploads.upload import (
    TRIED,
    TriedLattice,
    Upload,
    covered,
    usable_clips,
)


def create(store: Store, folder: Path, upload: Upload, current: Contents | None, language: str | None) -> Contents:
    corpus, receipt = upload.corpus, upload.receipt
    lattices = upload.lattice_files
    rules, is_whole = rule_file_text(corpus.rule_file), corpus.rule_file or upload.saved or upload.versions
    kept_rules = None if is_whole or not current else _rules_to_carry(current, upload.tried)
    receipt.opened = store.create(_title(store, upload), folder)
    collection = collections.available(store)[receipt.opened]
    if kept_rules:
        collections.history(collection).begin(kept_rules.text, kept_rules.name)
    if not upload.tried:
        collection.clip_lattices.ask(ListenRequest(language))
    _adopt_history(collection, upload, rules)
    made = collections.contents(collection, upload.options.format, encoding=upload.options.encoding)

    faults = _unreadable(made, upload.options)
    brought = [count(len(made.utterances) - len(faults), "utterance")] if upload.tried else []
    if made.corpus.table and (found := covered(made.corpus.references, made)):
        brought.append(f"references for {found:,}")
    elif made.corpus.table and not made.corpus.references.rows:
        brought.append(f"{made.corpus.table.base}, whose columns are to be chosen")
    elif made.corpus.table:
        faults.append(InputError(made.corpus.table.name, None, "none of its ids is that of an uploaded lattice"))
    if clips := usable_clips(made.corpus, made, faults, to_hear=not upload.tried):
        brought.append(count(len(clips), "audio clip"))
    if made.corpus.rule_file:
        brought.append(made.corpus.rule_file.base)
    elif kept_rules:
        brought.append(f"still with {kept_rules.name}")
    if upload.versions:
        brought.append(f"{count(len(upload.versions), 'version')} of the rules")
    if upload.saved:
        receipt.saved = upload.saved
        brought.append("tuned settings" if upload.saved.settings.tuning else "settings")
    used = [*lattices, *clips, made.corpus.table, made.corpus.rule_file, *(file.words for file in lattices)]
    used += [corpus.settings_file, corpus.history_file]
    receipt.use(f"Opened {collection.title} ({', '.join(brought)})", filter(None, used))
    receipt.refuse(faults)
    if faults and upload.tried:
        names = upload.tried[0].utterance.names
        receipt.utterance = next(
            (key for key, one in made.utterances.items() if one.source and one.names == names), None
        )
    elif faults:
        receipt.utterance = next((name for name, clip in made.corpus.audio.items() if clip in clips), None)
    return made


def _adopt_history(collection: Collection, upload: Upload, rules: str) -> None:
    """The rule file has the last word, since it may have been edited after the project was downloaded."""
    past = collections.history(collection)
    past.adopt(upload.versions)
    if upload.versions and rules and rules != upload.versions[-1].text:
        past.save(upload.versions[-1], rules, "The project's rule file, as uploaded")


def _title(store: Store, upload: Upload) -> str:
    """One that no other upload has, so that deleting one renames none."""
    first = upload.tried[0].utterance if upload.tried else None
    if first:
        names = [Path(source.path).name for source in upload.corpus.sources if isinstance(source, Source)]
    else:
        names = [Path(clip.name).parts[0] for clip in upload.corpus.audio.values()]
    title = listing(dict.fromkeys(names), 1)
    # Every Kaldi archive is called lat.1.gz.
    if first and first.source and first.source.stem not in first.id and not upload.saved:
        title += f": {first.id[:40]}{'' if first.source.stem in first.names else '…'}"
    taken = {collection.title for collection in collections.available(store).values()}
    return next(one for n in numbers(1) if (one := title if n == 1 else f"{title} ({n})") not in taken)


def _unreadable(made: Contents, options: ReadOptions) -> list[InputError]:
    """Faults in the first lattices, in finding any, and in each archive's last, which is where it would be cut off."""
    every = list(made.utterances.values())
    last = {one.source: one for one in every if one.source and one.source.stem not in one.names}
    faults = []
    for one in dict.fromkeys([*every[:TRIED], *last.values(), *(one for one in every if not one.source)]):
        try:
            one.load(options)
        except InputError as error:
            faults.append(error)
    return faults


def _rules_to_carry(current: Contents, tried: list[TriedLattice]) -> Version | None:
    """The user's own rules stay loaded for new lattices. The sample's do only if the words look like its own."""
    with suppress(InputError):
        version = collections.rule_version(current)
        if not version.text.strip():
            return None
        if not current.collection.is_sample:
            return version
        rules = version.rules()
        replaced = not rules.concepts.keys() >= current.corpus.rules().concepts.keys()
        if replaced or 2 * sum(bool(rules.read(words).matches) for _, words in tried) > len(tried):
            return version
    return None
