"""What became of an upload's files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from cnviz.errors import CnvizError, InputError
from cnviz.text import count
from cnviz.workspace.store import File

NAMED = 3
"""Faults that are spelled out."""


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


@contextmanager
def reported(receipt: Receipt) -> Iterator[None]:
    try:
        yield
    except CnvizError as error:
        receipt.faults.append(str(error))
    except OSError as error:
        receipt.faults.append(f"Cannot keep the upload in the data folder: {error.strerror}.")


def first_of(faults: Sequence[InputError]) -> list[str]:
    messages = list(map(str, faults[:NAMED]))
    if len(faults) > NAMED:
        messages.append(f"{count(len(faults) - NAMED, 'more file')} could not be used.")
    return messages
