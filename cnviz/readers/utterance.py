"""An utterance as a file lists it: an id, and the way to its lattice."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from cnviz.errors import InputError
from cnviz.lattice.model import Lattice
from cnviz.read_options import NETWORK_FORMATS, ReadOptions
from cnviz.readers.excerpt import Excerpt
from cnviz.readers.formats import FORMATS, excerpts, parse, reread
from cnviz.readers.sources import Source


@dataclass(slots=True)
class Utterance:
    """Two are equal if they are the same part of the same, unchanged file. Like an ``Excerpt``, it never changes."""

    id: str
    """If a fault hides it, the file's name without its endings."""
    origin: Excerpt | InputError
    """Its part of a file, or the fault that was met in looking for it."""

    def __hash__(self) -> int:
        origin = self.origin
        return hash((origin.source.name, origin.offset) if isinstance(origin, Excerpt) else origin)

    def __reduce__(self) -> tuple[type[Utterance], tuple[object, ...]]:
        return Utterance, (self.id, self.origin)

    @classmethod
    def of_clip(cls, clip: Source) -> Utterance:
        """One that has yet to be heard, so that its reference can be found. It has no lattice to load."""
        return cls(clip.base.rpartition(".")[0] or clip.base, Excerpt(clip, "", 0, None, alone=True))

    @property
    def source(self) -> Source | None:
        return self.origin.source if isinstance(self.origin, Excerpt) else None

    @property
    def format(self) -> str | None:
        return self.origin.format if isinstance(self.origin, Excerpt) else None

    @property
    def prompt(self) -> str:
        """As its own file gives it. ``References.prompt_of`` has the one that counts."""
        return self.origin.prompt if isinstance(self.origin, Excerpt) else ""

    @property
    def finished(self) -> bool:
        """Whether the file holds a finished network."""
        return self.format in NETWORK_FORMATS

    @property
    def numbered(self) -> bool:
        """Whether its format can give numbers for words."""
        return bool(self.format and FORMATS[self.format].numbered)

    @property
    def is_alone(self) -> bool:
        """Whether its file holds nothing else."""
        return isinstance(self.origin, Excerpt) and self.origin.alone

    @property
    def names(self) -> tuple[str, ...]:
        """What a reference or a clip may call it: its id, or the name of a file that it has to itself.

        That name comes first with its folder, which tells ``speaker1/001`` from ``speaker2/001``.
        """
        if not (self.is_alone and (source := self.source)):
            return (self.id,)
        stem, folders = source.stem, source.name.replace("\\", "/").split("/")[-2:-1]
        return (*(f"{folder}/{stem}" for folder in folders), self.id, stem)

    def without_data(self) -> Utterance:
        """Small enough to keep. It reads its file again when it is loaded."""
        return Utterance(self.id, self.origin.without_data()) if isinstance(self.origin, Excerpt) else self

    def load(self, options: ReadOptions) -> Lattice:
        """Raises ``InputError``, which is a ``ChangedError`` if the file is no longer the one that was listed."""
        return parse(self.excerpt(options), options)

    def excerpt(self, options: ReadOptions) -> Excerpt:
        """With its data. Raises as ``load`` does."""
        if isinstance(self.origin, InputError):
            raise type(self.origin)(*self.origin.args)
        return self.origin if self.origin.data else reread(self.origin, options)

    @property
    def size(self) -> int:
        """The bytes that it holds."""
        return len(self.origin.data) if isinstance(self.origin, Excerpt) else 0


def utterances(source: Source | InputError, options: ReadOptions) -> Iterator[Utterance]:
    """Those of one file, each with its data. A fault that makes the rest unreadable comes last."""
    if isinstance(source, InputError):
        yield Utterance(Source(source.file, source.file).stem, source)
        return
    for found in excerpts(source, options):
        yield Utterance(source.stem if isinstance(found, InputError) else found.id, found)
