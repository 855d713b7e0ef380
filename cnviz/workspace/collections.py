"""What a user can open: the samples, the lessons, the files named on the command line, and their own uploads."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from cnviz import limits, settings_file
from cnviz.corpus.files import Corpus, list_utterances, rule_file_text
from cnviz.errors import InputError
from cnviz.locations import ENGLISH_SAMPLE, LESSONS, SAMPLE
from cnviz.read_options import ReadOptions, Symbols
from cnviz.readers.sources import Source, single
from cnviz.readers.utterance import Utterance
from cnviz.references.columns import Chosen
from cnviz.references.model import Reference
from cnviz.settings_file import Saved
from cnviz.text import listing, readable
from cnviz.workspace.clips import ClipLattices
from cnviz.workspace.history import ConflictError, History, Version, digest, read_history
from cnviz.workspace.layers import LISTINGS, Layers, as_it_is, combined
from cnviz.workspace.store import Store
from cnviz.workspace.watch import Watch


@dataclass(frozen=True)
class Collection:
    store: Store
    id: str
    """What it is stored under."""
    title: str
    paths: tuple[str, ...] = ()
    """Its files outside the store. An upload has none."""
    rules: str | None = None
    words: str | None = None
    is_sample: bool = False
    opens_on: str | None = None
    """The utterance to show first."""
    teacher: Store | None = None
    """Where the lattices of its clips are kept instead, so that a class listens to them only once."""
    settings: str | None = None
    """A file that takes the place of the settings among its files."""

    @property
    def columns(self) -> Chosen:
        with suppress(InputError):  # ``damage`` tells of it
            return self.store.columns(self.id)
        return ()

    @property
    def clip_lattices(self) -> ClipLattices:
        return ClipLattices(self.teacher or self.store, self.id, self.title)


@dataclass(frozen=True, eq=False)
class Contents:
    """A collection's files as they were when last looked at. It stays the same object until they change."""

    collection: Collection
    corpus: Corpus
    words: Symbols | None
    """A symbol table that outranks those beside the lattices."""
    faults: tuple[InputError, ...]
    """Why a reference table, a symbol table or a rule file was left out."""
    format: str | None = None
    encoding: str | None = None

    @cached_property
    def utterances(self) -> dict[str, Utterance]:
        return _utterances(_Lattices(tuple(self.corpus.sources), self.corpus), self.format, self.encoding)

    @cached_property
    def keys(self) -> dict[Utterance, str]:
        return {utterance: key for key, utterance in self.utterances.items()}

    @cached_property
    def listened_clips(self) -> dict[str, Source]:
        """The clips that have been listened to, by name."""
        lattices = self.collection.clip_lattices
        if not lattices.folder.is_dir():
            return {}
        listed = set(self.corpus.sources)
        return {name: clip for name, clip in self.corpus.audio.items() if lattices.result(name, clip) in listed}

    @cached_property
    def waiting_clips(self) -> dict[str, Source]:
        """The clips that have no lattice yet, or are to be listened to again."""
        if not self.corpus.audio:
            return {}
        lattices, matched = self.collection.clip_lattices, set(map(self.clip_name, self.utterances.values()))
        return {
            name: clip
            for name, clip in self.corpus.audio.items()
            if (not lattices.is_done(clip) if name in self.listened_clips else name not in matched)
        }

    @property
    def coming(self) -> list[str]:
        """The clips that were asked for, and are not utterances yet."""
        return (
            [name for name in self.waiting_clips if name not in self.listened_clips]
            if self.collection.clip_lattices.request()
            else []
        )

    def clip_name(self, utterance: Utterance) -> str | None:
        file = [utterance.source.name.removesuffix(".slf")] if utterance.source else []
        return next((name for name in (*file, *utterance.names) if name in self.corpus.audio), None)

    def reference(self, utterance: Utterance) -> Reference | None:
        return self.corpus.references.find(*utterance.names)


@dataclass(frozen=True)
class _Lattices:
    """A corpus that compares by its lattice files alone, so that new references list nothing again."""

    sources: tuple[Source | InputError, ...]
    corpus: Corpus = field(compare=False)


@lru_cache(maxsize=LISTINGS)
def _utterances(lattices: _Lattices, format: str | None, encoding: str | None) -> dict[str, Utterance]:
    return list_utterances(lattices.corpus, ReadOptions(format=format, encoding=encoding))


def opened(
    store: Store, paths: Sequence[str], rules: str | None = None, words: str | None = None, settings: str | None = None
) -> Collection:
    """Files named on the command line. The same paths, rules and settings find the same kept changes again."""
    paths = tuple(paths or [str(SAMPLE)])
    named = json.dumps([paths, rules, settings] if settings else [paths, rules])
    code = hashlib.sha256(named.encode()).hexdigest()[:10]
    return Collection(
        store,
        f"opened-{code}",
        listing((readable(Path(path).name) for path in paths), 1),
        paths,
        rules,
        words,
        settings=settings,
    )


def available(store: Store) -> dict[str, Collection]:
    """The uploads, newest first, and the samples, by id."""
    uploads, copies = [], Counter[str]()
    for stored in reversed(store.collections()):
        if stored.uploaded:
            copies[stored.title] += 1
            title = stored.title if copies[stored.title] == 1 else f"{stored.title} ({copies[stored.title]})"
            uploads.append(Collection(store, stored.id, title))
    english = Collection(
        store, "english", "Sample: English calls", (str(ENGLISH_SAMPLE),), is_sample=True, opens_on="call-57"
    )
    sample = Collection(store, "sample", "Sample: French calls", (str(SAMPLE),), is_sample=True, opens_on="fr-c3-26")
    lessons = Collection(store, "lessons", "Lessons", (str(LESSONS),), is_sample=True)
    return {collection.id: collection for collection in (*reversed(uploads), english, sample, lessons)}


def contents(
    collection: Collection, format: str | None = None, fresh: bool = False, encoding: str | None = None
) -> Contents:
    """With ``fresh``, the files are looked at now, however many they are."""
    store = collection.store
    upload = store.upload(collection.id)
    changes = tuple(change for change in store.changes(collection.id) if not change.undone)
    lattices = collection.clip_lattices if collection.clip_lattices.folder.is_dir() else None
    layers = Layers(collection.paths, collection.rules, collection.words, upload, changes, lattices, collection.columns)
    own = *layers.paths, layers.rules, layers.words, upload
    added = *(change.files for change in changes), lattices and lattices.folder
    stamps = tuple(_watch(tuple(map(str, filter(None, some)))).stamp(fresh) for some in (own, added))
    found = _recent(combined, (own, added))(layers, stamps, encoding)
    return _recent(Contents, collection)(collection, *found, format, encoding)


_watch = lru_cache(maxsize=LISTINGS)(Watch)


@lru_cache(maxsize=2 * LISTINGS)
def _recent(make: Callable[..., Any], owner: Hashable) -> Callable[..., Any]:
    """Each owner keeps only its last few results, or every new label would leave a copy of the references behind."""
    return lru_cache(maxsize=4)(make)


def history(collection: Collection) -> History:
    return collection.store.history(collection.id, collection.title)


def damage(contents: Contents) -> list[InputError]:
    """The damaged files that bear on what is shown. Rule versions before the one in use do not."""
    collection, past = contents.collection, history(contents.collection)
    latest = past.latest()
    found = [*collection.store.faults(collection.id), *contents.faults, *past.faults(latest.number if latest else 0)]
    try:
        saved(contents)
    except InputError as error:
        found.append(error)
    try:
        if latest is None:
            versions_in(contents.corpus.history_file)
    except InputError as error:
        found.append(error)
    return found


def versions_in(file: Source | None) -> list[Version]:
    """Those of a project's rules. Raises ``InputError``."""
    return read_history(file.read(limits.REPLY_BYTES), file.name) if file else []


def saved(contents: Contents) -> Saved:
    """The kept settings and costs, or else those among its files. Raises ``InputError`` if the latter are damaged."""
    with suppress(InputError):  # the store tells of it
        if kept := contents.collection.store.settings(contents.collection.id):
            return kept
    return _own_settings(contents)


def read_options(collection: Collection) -> dict[str, Any]:
    """The kept ``ReadOptions`` fields, or else those of the settings among its files."""
    if collection.store.keeps_read_options(collection.id):
        return collection.store.read_options(collection.id)
    return settings_file.changed(_own_settings(contents(collection)).read_options)


def _own_settings(contents: Contents) -> Saved:
    named = contents.collection.settings
    if file := Source(Path(named).name, named) if named else contents.corpus.settings_file:
        with as_it_is(file).open() as stream:
            return settings_file.read(stream.read(), file.name)
    return Saved()


@lru_cache(maxsize=32)
def _read(file: Source | None) -> str:
    return rule_file_text(file)


def is_borrowed(contents: Contents, version: Version) -> bool:
    """Whether these are a sample's rules, unedited, for files that brought none."""
    samples = (_read(single(folder / "rules.yaml")) for folder in (ENGLISH_SAMPLE, SAMPLE))
    return not contents.corpus.rule_file and version.text in samples


def rule_version(contents: Contents) -> Version:
    """The latest rules. If the user's own file has changed since their last edit here, it becomes the next version."""
    past, file = history(contents.collection), contents.corpus.rule_file
    latest = past.latest()
    if latest is None and contents.collection.paths and contents.corpus.history_file:
        with suppress(InputError, ConflictError, OSError):  # ``damage`` tells of a fault in the file
            past.adopt(replace(one, origin=digest(one.text)) for one in versions_in(contents.corpus.history_file))
        latest = past.latest()
    if latest and (contents.collection.is_sample or not contents.collection.paths):
        return latest
    try:
        text = _read(as_it_is(file) if file else None)
    except InputError:
        if latest is None:
            raise
        return latest
    origin = digest(text)
    if latest and latest.origin != origin:
        with suppress(ConflictError):
            past.save(latest, text, "The file changed on disk", origin=origin)
        return past.latest() or latest
    return latest or Version(0, text, file.base if file else "rules.yaml", origin=origin)
