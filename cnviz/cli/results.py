"""Writing a command's results, and telling the user of its faults and notes, each once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import click

from cnviz.cli.output import Output
from cnviz.errors import CnvizError, InputError, NeedsWordsError
from cnviz.text import listing

Written = tuple[str, bytes, list[str]]
"""An utterance's id, its output, and notes about it."""


class Complaints:
    """Prints each distinct fault once, and fails the command at its end."""

    def __init__(self) -> None:
        self.seen: set[str] = set()

    def add(self, error: InputError) -> None:
        message = f"Error: {error}" + (" (--words), or use --keep-ids" if isinstance(error, NeedsWordsError) else "")
        if message not in self.seen:
            self.seen.add(message)
            click.echo(message, err=True)

    def finish(self) -> None:
        if self.seen:
            raise SystemExit(1)


def write_all(results: Iterable[Written | InputError], out: Output, paths: Sequence[str]) -> Complaints:
    complaints = Complaints()
    notes: dict[str, list[str]] = {}
    for result in results:
        if isinstance(result, InputError):
            complaints.add(result)
            continue
        out.write(result[0], result[1])
        for note in result[2]:
            notes.setdefault(note, []).append(result[0])
    for note, ids in notes.items():
        click.echo(f"Note: {note}" + (f" ({listing(ids, 3)})" if len(ids) < out.written else ""), err=True)
    if not out.written and not complaints.seen:
        raise CnvizError(f"found no lattice in {', '.join(paths)}")
    return complaints
