"""Taking in uploaded files. Nothing is kept unless it can be used, and the receipt says what became of each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count as numbers
from pathlib import Path
from typing import NamedTuple

from cnviz import limits
from cnviz.corpus.files import Corpus, open_corpus
from cnviz.errors import CnvizError, InputError
from cnviz.read_options import ReadOptions
from cnviz.readers import audio
from cnviz.readers.sources import Source, single
from cnviz.readers.symbols import read_symbols
from cnviz.readers.utterance import Utterance, utterances
from cnviz.references.model import References
from cnviz.rules.loader import parse_rules
from cnviz.text import count, listing
from cnviz.workspace import collections
from cnviz.workspace.clips import ListenRequest
from cnviz.workspace.collections import Collection, Contents
from cnviz.workspace.history import Version
from cnviz.workspace.store import RECORDINGS, File, Store

_TRIED = 20
"""Lattices read at once, to report their faults. Those of the others show when they are opened."""
_NAMED = 3
"""Faults that are spelled out."""
_ANY_WORDS = ReadOptions(keep_ids=True)


class Waiting(NamedTuple):
    """A table that is not for the open lattices, and may be for the next."""

    file: File
    is_words: bool
    """Any long enough symbol table reads any archive, so only the user can say which it is for."""


@dataclass
class Receipt:
    opened: str | None = None
    """The id of the collection that was made."""
    clip: str | None = None
    """The name that a recording was given."""
    done: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)


class _Tried(NamedTuple):
    utterance: Utterance
    one_best: list[str]


@dataclass(frozen=True)
class _Upload:
    corpus: Corpus
    tried: list[_Tried]
    receipt: Receipt


_Fitting = Iterator[tuple[str, Sequence[Source]]]
"""The files of one kind that fit a collection, with a note of what they do to it."""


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
    with _reported(receipt), store.staged(files) as folder:
        corpus = open_corpus(sorted(folder.iterdir()), root=folder)
        corpus.rules()
        for table in corpus.symbol_tables:
            read_symbols(table)
        tried, faults = _try_lattices(corpus)
        upload, unused = _Upload(corpus, tried, receipt), collections.passed_over(corpus)
        if not tried and _are_new_clips(corpus, current):
            receipt.faults += _first_of(faults)
            damaged = _clip_faults(corpus)
            if len(damaged) < len(corpus.audio):
                _create(store, folder, upload, current, language)
            else:
                receipt.faults += _first_of(list(damaged.values()))
        elif faults and not tried:
            receipt.faults += _first_of(faults)
        elif tried and not (current and all(one.finished and one.id in current.utterances for one, _ in tried)):
            _create(store, folder, upload, current, language)
        else:
            receipt.faults += _first_of(faults)
            _add(upload, still_kept(current))
        if unused and receipt.done:
            receipt.done.append(f"Passed over {listing((file.base for file in unused), _NAMED)}")
        if not (receipt.done or receipt.faults) and not (corpus.table or corpus.symbol_tables):
            receipt.faults.append(
                f"{listing(name for name, _ in files)}: there is no lattice, table, rule file or audio here."
            )
    return receipt


def record(store: Store, file: File, current: Contents | None) -> Receipt:
    """Add a clip to the recordings, which take over the open rules. The open collection stays as it is."""
    receipt = Receipt()
    with _reported(receipt), store.staged([file]) as folder:
        name, data = file
        ending = audio.ENDING.search(name)
        if not ending:
            raise InputError(name, None, f"it is not {audio.FORMATS} audio")
        with audio.opened(replace(single(next(folder.iterdir())), name=name)):
            receipt.clip, receipt.opened = store.add_recording(data, ending[0]), RECORDINGS
        if current and current.collection.id != RECORDINGS:
            _take_over_rules(collections.available(store)[RECORDINGS], current, receipt)
    return receipt


def _take_over_rules(recordings: Collection, current: Contents, receipt: Receipt) -> None:
    version, past = collections.rule_version(current), collections.history(recordings)
    latest = past.latest()
    if version.text.strip() and not (latest and latest.text == version.text):
        if latest:
            past.save(latest, version.text, f"Took the rules of {current.collection.title}", version.name)
        else:
            past.begin(version.text, version.name)
        receipt.done.append(f"Kept in Recordings, with the rules of {current.collection.title}")


def use_words(file: File, current: Contents, utterance: Utterance, options: ReadOptions) -> Receipt:
    """Make a file, whatever its name, the symbol table of a collection, if it reads this one of its lattices."""
    receipt, (name, data) = Receipt(), file
    with _reported(receipt), current.collection.store.staged([("words.txt", data)]) as folder:
        table = single(folder / "words.txt")
        utterance.load(replace(options, words=read_symbols(replace(table, name=name))))
        _change(still_kept(current), f"Took the words from {name}", [("words.txt", data)], receipt)
    return receipt


@contextmanager
def _reported(receipt: Receipt) -> Iterator[None]:
    try:
        yield
    except CnvizError as error:
        receipt.faults.append(str(error))
    except OSError as error:
        receipt.faults.append(f"Cannot keep the upload in the data folder: {error.strerror}.")


def still_kept(current: Contents | None) -> Contents:
    if current is None:
        raise CnvizError("Nothing was added, because no lattices are open. Upload them first.")
    collection = current.collection
    if not collection.paths and not collection.store.has(collection.id):
        raise CnvizError(f"Nothing was added, because {collection.title} has been deleted.")
    return collections.contents(collection, current.format, fresh=True, encoding=current.encoding)


def _try_lattices(corpus: Corpus) -> tuple[list[_Tried], list[InputError]]:
    tried, faults = [], []
    for one in (one for source in corpus.sources for one in utterances(source, _ANY_WORDS)):
        try:
            tried.append(_Tried(one.without_data(), one.load(_ANY_WORDS).one_best))
        except InputError as error:
            faults.append(error)
        if len(tried) >= _TRIED:
            break
    return tried, faults


def _first_of(faults: Sequence[InputError]) -> list[str]:
    messages = list(map(str, faults[:_NAMED]))
    if len(faults) > _NAMED:
        messages.append(f"{count(len(faults) - _NAMED, 'more file')} could not be used.")
    return messages


def _are_new_clips(corpus: Corpus, current: Contents | None) -> bool:
    """Whether there are clips, and none is for a lattice that came with them or that the open files brought."""
    if not corpus.audio or any(isinstance(one, Source) and one.has_lattice_ending for one in corpus.sources):
        return False
    own = [one for one in current.utterances.values() if current.clip_name(one) not in current.heard] if current else []
    return corpus.audio.keys().isdisjoint(name for one in own for name in one.names)


def _clip_faults(corpus: Corpus) -> dict[Source, InputError]:
    faults = {}
    for clip in corpus.audio.values():
        try:
            with audio.opened(clip):
                pass
        except InputError as error:
            faults[clip] = error
    return faults


def _create(store: Store, folder: Path, upload: _Upload, current: Contents | None, language: str | None) -> None:
    corpus, receipt = upload.corpus, upload.receipt
    kept_rules = None if corpus.rule_file or not current else _rules_to_carry(current, upload.tried)
    receipt.opened = store.create(_title(store, upload), folder)
    collection = collections.available(store)[receipt.opened]
    if kept_rules:
        collections.history(collection).begin(kept_rules.text, kept_rules.name)
    if not upload.tried:
        collection.heard.ask(ListenRequest(language))
    made = collections.contents(collection)

    faults = _unreadable(made)
    brought = [count(len(made.utterances) - len(faults), "utterance")] if upload.tried else []
    if made.corpus.table and (found := _covered(made.corpus.references, made)):
        brought.append(f"references for {found:,}")
    elif made.corpus.table:
        faults.append(InputError(made.corpus.table.name, None, "none of its ids is that of an uploaded lattice"))
    if clips := _usable_clips(made.corpus, made, faults):
        brought.append(count(len(clips), "audio clip"))
    if made.corpus.rule_file:
        brought.append(made.corpus.rule_file.base)
    elif kept_rules:
        brought.append(f"still with {kept_rules.name}")
    receipt.done.append(f"Opened {collection.title} ({', '.join(brought)})")
    receipt.faults += _first_of(faults)

    for table in [one for one in receipt.waiting if not one.is_words and not corpus.table]:
        later = take(store, [table.file], made)
        if later.done:
            receipt.done += later.done
            receipt.waiting.remove(table)


def _title(store: Store, upload: _Upload) -> str:
    """One that no other upload has, so that deleting one renames none."""
    first = upload.tried[0].utterance if upload.tried else None
    if first:
        names = [Path(source.path).name for source in upload.corpus.sources if isinstance(source, Source)]
    else:
        names = [Path(clip.name).parts[0] for clip in upload.corpus.audio.values()]
    title = listing(dict.fromkeys(names), 1)
    if first and first.source and first.source.stem not in first.id:  # every Kaldi archive is called lat.1.gz
        title += f": {first.id[:40]}{'' if first.source.stem in first.names else '…'}"
    taken = {collection.title for collection in collections.available(store).values()}
    return next(one for n in numbers(1) if (one := title if n == 1 else f"{title} ({n})") not in taken)


def _unreadable(made: Contents) -> list[InputError]:
    """Faults in the first lattices, in finding any, and in each archive's last, which is where it would be cut off."""
    every = list(made.utterances.values())
    last = {one.source: one for one in every if one.source and one.source.stem not in one.names}
    faults = []
    for one in dict.fromkeys([*every[:_TRIED], *last.values(), *(one for one in every if not one.source)]):
        try:
            one.load(_ANY_WORDS)
        except InputError as error:
            faults.append(error)
    return faults


def _rules_to_carry(current: Contents, tried: list[_Tried]) -> Version | None:
    """The user's own rules stay loaded for new lattices. The sample's do only if the words look like its own."""
    with suppress(InputError):
        version = collections.rule_version(current)
        if not version.text.strip():
            return None
        if not current.collection.built_in:
            return version
        rules = parse_rules(version.text, version.name)
        replaced = not rules.concepts.keys() >= current.corpus.rules().concepts.keys()
        if replaced or 2 * sum(bool(rules.read(words).matches) for _, words in tried) > len(tried):
            return version
    return None


def _names(contents: Contents) -> list[tuple[str, ...]]:
    """What each utterance may be called, and each clip that is about to become one."""
    return [*(one.names for one in contents.utterances.values()), *((name,) for name in contents.coming)]


def _covered(references: References, contents: Contents) -> int:
    return sum(bool(references.find(*names)) for names in _names(contents))


def _usable_clips(corpus: Corpus, contents: Contents, faults: list[InputError]) -> list[Source]:
    known, unusable = {name for names in _names(contents) for name in names}, _clip_faults(corpus)
    unknown = f"no utterance of {contents.collection.title} has this name"
    for name, clip in corpus.audio.items():
        if name not in known:
            unusable.setdefault(clip, InputError(clip.name, None, unknown))
    faults += unusable.values()
    return [clip for clip in corpus.audio.values() if clip not in unusable]


def _wait(upload: _Upload, table: Source, is_words: bool) -> None:
    others = [one for one in upload.receipt.waiting if one.file[0] != table.base]
    upload.receipt.waiting = [*others, Waiting((table.base, table.read()), is_words)]


def _references(upload: _Upload, current: Contents) -> _Fitting:
    table, rows = upload.corpus.table, upload.corpus.references
    if table and (found := _covered(rows, current)):
        verb = "Updated" if current.corpus.references.rows else "Added"
        note = f"{verb} the references of {count(found, 'utterance')} from {table.base}"
        if len(rows.rows) > found:
            note += f"; {count(len(rows.rows) - found, 'row')} matched none"
        yield note, [table]
    elif table:
        _wait(upload, table, is_words=False)


def _words(upload: _Upload, current: Contents) -> _Fitting:
    """A table joins lattices that lack one. It replaces one only by ``use_words``, since a wrong one reads as well."""
    numbered = [one for one in current.utterances.values() if one.numbered]
    for table in upload.corpus.symbol_tables:
        if _supplies_words(table, numbered[:1], current) or (upload.tried and not numbered):
            yield f"Took the words from {table.base}", [table]
        else:
            _wait(upload, table, is_words=True)


def _supplies_words(table: Source, lattices: list[Utterance], current: Contents) -> bool:
    with suppress(InputError):
        if lattices and lattices[0].load(replace(_ANY_WORDS, words=current.words)).assumed.word_numbers:
            lattices[0].load(ReadOptions(words=read_symbols(table)))
            return True
    return False


def _audio(upload: _Upload, current: Contents) -> _Fitting:
    faults: list[InputError] = []
    clips = _usable_clips(upload.corpus, current, faults)
    upload.receipt.faults += _first_of(faults)
    if clips:
        yield f"Added the audio of {count(len(clips), 'utterance')}", clips


def _networks(upload: _Upload, current: Contents) -> _Fitting:
    if upload.tried:
        unused = set(collections.passed_over(upload.corpus))
        files = [source for source in upload.corpus.sources if isinstance(source, Source) and source not in unused]
        yield f"Added the networks of {listing((file.base for file in files), 1)}", files


_KINDS: tuple[Callable[[_Upload, Contents], _Fitting], ...] = (_references, _words, _audio, _networks)
"""What can join an open collection. Each kind that does is one change, to be undone alone."""


def _add(upload: _Upload, current: Contents) -> None:
    if rules := upload.corpus.rules():
        name, latest = Path(rules.file).name, collections.rule_version(current)
        collections.history(current.collection).save(latest, rules.text, f"Uploaded {name}", name)
        upload.receipt.done.append(f"Now using the rules of {name}")
    for kind in _KINDS:
        for note, sources in kind(upload, current):
            files = ((source.member or source.name, source.read(limits.LATTICE_BYTES)) for source in sources)
            _change(current, note, files, upload.receipt)


def _change(current: Contents, note: str, files: Iterable[File], receipt: Receipt) -> None:
    collection = current.collection
    collection.store.add_change(collection.id, collection.title, note, files)
    receipt.done.append(note)
