"""What became of an upload's files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from cnviz.errors import CnvizError, InputError
from cnviz.readers.sources import Source
from cnviz.settings_file import Saved
from cnviz.text import count, listing, sentence
from cnviz.workspace.store import File

_NAMED = 3
"""Faults that are spelled out."""


class Waiting(NamedTuple):
    """A table that is not for the open lattices, and may be for the next."""

    file: File
    is_words: bool
    """Any long enough symbol table reads any archive, so only the user can say which it is for."""


class Handling(Enum):
    USED = auto()
    WAITING = auto()
    REFUSED = auto()
    PASSED_OVER = auto()


@dataclass
class Receipt:
    opened: str | None = None
    """The id of the collection that was made, or that a recording joined."""
    utterance: str | None = None
    """The one to show, where that may not be the first."""
    saved: Saved | None = None
    """Settings that came. Unless a collection was made with them, they are yet to be kept with the open one."""
    done: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)
    files: dict[str, Handling] = field(default_factory=dict)
    """Every file that came, by name. A zip that can be opened is its members."""

    def use(self, note: str, files: Iterable[Source]) -> None:
        self.done.append(note)
        self.files |= {file.name: Handling.USED for file in files}

    def hold(self, table: Source, is_words: bool) -> None:
        others = [one for one in self.waiting if one.file[0] != table.base]
        self.waiting = [*others, Waiting((table.base, table.read()), is_words)]
        self.files[table.name] = Handling.WAITING

    def refuse(self, faults: Sequence[InputError]) -> None:
        self.faults += map(str, faults[:_NAMED])
        if len(faults) > _NAMED:
            self.faults.append(f"{count(len(faults) - _NAMED, 'more file')} could not be used.")
        self.files |= {fault.file: Handling.REFUSED for fault in faults}

    def settle(self, names: Iterable[str]) -> None:
        """Name the files of which nothing has been said, whatever the reason, so that none vanishes."""
        rest = [name for name in names if name not in self.files]
        if not rest:
            return
        listed = listing((name.rpartition("/")[2] for name in rest), _NAMED)
        if self.done:
            self.done.append(f"Passed over {listed}")
        elif self.faults:
            self.faults.append(f"{sentence(self.faults.pop())} Not kept: {listed}.")
        elif self.files:
            self.faults.append(f"Not kept: {listed}.")
        else:
            self.faults.append(f"{listed}: there is no lattice, table, rule file or audio here.")
        self.files |= dict.fromkeys(rest, Handling.PASSED_OVER)


@contextmanager
def reported(receipt: Receipt) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        receipt.refuse([error])
    except CnvizError as error:
        receipt.faults.append(str(error))
    except OSError as error:
        receipt.faults.append(f"Cannot keep the upload in the data folder: {error.strerror}.")
