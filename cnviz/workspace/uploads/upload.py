"""An upload before it is kept, and how its files match a collection's utterances."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cnviz import listening
from cnviz.corpus.files import Corpus
from cnviz.errors import InputError
from cnviz.read_options import ReadOptions
from cnviz.readers import audio
from cnviz.readers.sources import Source
from cnviz.readers.utterance import Utterance, utterances
from cnviz.references.model import References
from cnviz.settings_file import Saved
from cnviz.workspace.collections import Contents
from cnviz.workspace.history import Version
from cnviz.workspace.layers import passed_over
from cnviz.workspace.uploads.receipt import Receipt

TRIED = 20
"""Lattices read at once, to report their faults. Those of the others show when they are opened."""
ANY_WORDS = ReadOptions(keep_ids=True)


class TriedLattice(NamedTuple):
    utterance: Utterance
    one_best: list[str]


@dataclass(frozen=True)
class Upload:
    corpus: Corpus
    tried: list[TriedLattice]
    receipt: Receipt
    saved: Saved | None = None
    """A project's settings."""
    versions: list[Version] = field(default_factory=list)
    """Those of a project's rules."""

    @property
    def options(self) -> ReadOptions:
        return trying_options(self.saved)

    @property
    def lattice_files(self) -> list[Source]:
        """Those that will count as lattices once they are kept, when none is named any longer."""
        files = [replace(source, named=False) for source in self.corpus.sources if isinstance(source, Source)]
        unused = set(passed_over(replace(self.corpus, sources=[*files])))
        return [file for file in files if file not in unused]


def trying_options(saved: Saved | None) -> ReadOptions:
    return replace(saved.read_options, keep_ids=True) if saved else ANY_WORDS


def try_lattices(corpus: Corpus, options: ReadOptions) -> tuple[list[TriedLattice], list[InputError]]:
    tried, faults = [], []
    for one in (one for source in corpus.sources for one in utterances(source, options)):
        try:
            tried.append(TriedLattice(one.without_data(), one.load(options).one_best))
        except InputError as error:
            faults.append(error)
        if len(tried) >= TRIED:
            break
    return tried, faults


def clip_faults(corpus: Corpus, to_hear: bool) -> dict[Source, InputError]:
    faults = {}
    for clip in corpus.audio.values():
        try:
            if to_hear:
                listening.check_clip(clip)
            else:
                with audio.opened(clip):
                    pass
        except InputError as error:
            faults[clip] = error
    return faults


def _names(contents: Contents) -> list[tuple[str, ...]]:
    """What each utterance may be called, and each clip that is about to become one."""
    return [*(one.names for one in contents.utterances.values()), *((name,) for name in contents.coming)]


def covered(references: References, contents: Contents) -> int:
    return sum(bool(references.find(*names)) for names in _names(contents))


def usable_clips(corpus: Corpus, contents: Contents, faults: list[InputError], to_hear: bool = False) -> list[Source]:
    known, unusable = {name for names in _names(contents) for name in names}, clip_faults(corpus, to_hear)
    unknown = f"no utterance of {contents.collection.title} has this name"
    for name, clip in corpus.audio.items():
        if name not in known:
            unusable.setdefault(clip, InputError(clip.name, None, unknown))
    faults += unusable.values()
    return [clip for clip in corpus.audio.values() if clip not in unusable]
