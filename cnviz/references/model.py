"""What was really said and meant: a table as people save it, a Kaldi ``text`` file, STM, trn, MLF or CTM."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from cnviz.errors import InputError
from cnviz.exports import spreadsheet
from cnviz.readers.sources import Source
from cnviz.references import alternations, transcripts
from cnviz.references.alternations import Alternations
from cnviz.references.columns import Header
from cnviz.references.sheets import WORKBOOK, Row, read_sheet
from cnviz.text import fold, quote

TABLE = re.compile(rf"\.[ct]sv(\.gz)?$|{WORKBOOK.pattern}", re.IGNORECASE)
"""The endings of files that must have a header."""
_UNKNOWN = "(not given)"
"""A cell that counts as if its row had no such column."""
_ASIDE = {
    "test",
    "eval",
    "evaluation",
    "aside",
    "set aside",
    "held out",
    "held-out",
    "heldout",
    "holdout",
    "yes",
    "true",
    "x",
    "1",
}


class Reference(NamedTuple):
    id: str
    category: str
    words: tuple[str, ...] | None
    """None where the table has no such column, as for ``interpretation``."""
    interpretation: str | None
    """Empty for an utterance that should be rejected."""
    aside: bool | None = None
    """Whether it is set aside; None where the table does not say."""
    alternations: Alternations | None = None
    """Where the words may go several ways. ``words`` is then the first."""

    def saying(self, said: Alternations) -> Reference:
        return self._replace(words=said.first, alternations=said if said.are_open else None)

    @property
    def written(self) -> str | None:
        """The words as a table's cell has them."""
        if self.alternations:
            return self.alternations.written
        return None if self.words is None else " ".join(self.words)


@dataclass(frozen=True, eq=False)
class References:
    file: str = ""
    rows: dict[str, Reference] = field(default_factory=dict)
    originals: dict[str, Reference] = field(default_factory=dict)
    """The rows that have been updated, as they first were."""
    namesakes: frozenset[str] = frozenset()
    """The files, as ``folder/name``, whose name another has too. A row that names one is for that one alone."""
    encoding_assumed: bool = False

    def among(self, files: Iterable[str]) -> References:
        """For a corpus with these files."""
        paths = [re.split(r"[/\\]", file) for file in files]
        uses = Counter(fold(path[-1]) for path in paths)
        namesakes = frozenset(_plain("/".join(path[-2:])) for path in paths if uses[fold(path[-1])] > 1)
        return self if namesakes == self.namesakes else replace(self, namesakes=namesakes)

    def find(self, *names: str) -> Reference | None:
        """The row for the first of these names that has one. Case counts only where the table needs it to."""
        exact = (self.rows.get(name) for name in names)
        return next(filter(None, exact), None) or next(
            filter(None, (self._loose.get(_plain(name)) for name in names)), None
        )

    def updated(self, newer: References) -> References:
        """With the newer table's rows. Other rows stay, and so does a column that the newer table lacks."""
        rows, originals = dict(self.rows), dict(self.originals)
        categories = {fold(name): name for name in {row.category for row in rows.values()}}
        has_others = not newer.rows.keys() <= rows.keys()
        renamed = {row.id: old for old in rows.values() if (row := newer.find(old.id))} if has_others else {}
        for row in newer.rows.values():
            old = self.find(row.id) or renamed.get(row.id)
            if old is None or (old.id != row.id and old.id in newer.rows):
                old = Reference(row.id, "", None, None)
            else:
                originals.setdefault(old.id, old)
            rows[old.id] = Reference(
                old.id,
                categories.get(fold(row.category), row.category) or old.category,
                old.words if row.words is None else row.words,
                old.interpretation if row.interpretation is None else row.interpretation,
                old.aside if row.aside is None else row.aside,
                old.alternations if row.words is None else row.alternations,
            )
        return References(
            newer.file or self.file, rows, originals, self.namesakes, self.encoding_assumed or newer.encoding_assumed
        )

    @cached_property
    def _loose(self) -> dict[str, Reference | None]:
        loose: dict[str, Reference | None] = {}
        for name, row in self.rows.items():
            parts = re.split(r"[/\\]", _plain(name))
            in_folder = "/".join(parts[-2:])
            for key in {_plain(name), in_folder, in_folder if in_folder in self.namesakes else parts[-1]}:
                loose[key] = None if key in loose else row
        return loose


def _plain(name: str) -> str:
    return re.sub(r"(\.(wav|flac|mp3|ogg|oga|opus|sph|slf|lat|gz))+$", "", fold(" ".join(name.split())))


def read_references(source: Source) -> References:
    rows: dict[str, Reference] = {}
    spellings: dict[str, str] = {}
    for line, row in _rows(source):
        row = row._replace(category=spellings.setdefault(fold(row.category), row.category))
        if rows.setdefault(row.id, row) != row:
            raise InputError(source.name, line, f"the id {quote(row.id)} comes twice, with different contents")
    if not rows:
        raise InputError(source.name, None, "it lists no utterance")
    return References(source.name, rows, encoding_assumed="encoding" in source.assumed)


def as_table(references: Iterable[Reference], aside: Set[str] = frozenset()) -> str:
    """CSV that ``read_references`` reads back the same. ``aside`` has the ids that are set aside, if any are."""
    rows = [row._replace(aside=row.id in aside) if aside else row for row in references]
    columns: dict[str, list[str | None]] = {
        "id": [row.id for row in rows],
        "category": [row.category for row in rows],
        "reference": [row.written for row in rows],
        "interpretation": [row.interpretation for row in rows],
        "split": [None if row.aside is None else "test" if row.aside else "train" for row in rows],
    }
    known = {name: cells for name, cells in columns.items() if name == "reference" or set(cells) != {None}}
    body = ([_UNKNOWN if cell is None else cell for cell in row] for row in zip(*known.values(), strict=True))
    return spreadsheet.BOM + spreadsheet.rows([list(known), *body])


def _rows(source: Source) -> Iterable[tuple[int, Reference]]:
    header, lines, has_columns = read_sheet(source)
    if header:
        return ((line, _with_alternations(row)) for line, row in _table(header, lines, source.name))
    if (found := transcripts.read(source, lines := list(lines))) is not None:
        return ((line, Reference(id, "", None, None).saying(said)) for line, id, said in found)
    if has_columns or TABLE.search(source.base):
        raise InputError(source.name, 1, "no header row names the columns: id, and reference or interpretation")
    return _kaldi_text(lines)


def _with_alternations(row: Reference) -> Reference:
    """In a table, only a brace that stands alone opens alternatives. Other braces and parentheses are text."""
    with suppress(ValueError):
        if row.words and "{" in row.words:
            return row.saying(alternations.parse(" ".join(row.words), parentheses=False))
    return row


def _table(header: Header, lines: Iterable[Row], file: str) -> Iterator[tuple[int, Reference]]:
    columns = header.columns(file)
    heading = header.cells[columns["id"]].strip(' "').lower()
    lines = list(lines)
    part = columns.get("aside")
    if part is not None and not any(cells[part].strip() for _, cells in lines if part < len(cells)):
        columns = {role: at for role, at in columns.items() if at != part}  # an empty column marks nobody
    for line, cells in lines:
        written = {role: " ".join(cells[at].split()) if at < len(cells) else "" for role, at in columns.items()}
        row = {role: spreadsheet.text(cell) for role, cell in written.items() if cell != _UNKNOWN or role == "id"}
        if row["id"] and row["id"].lower() != heading:
            words = tuple(row["reference"].split()) if "reference" in row else None
            aside = fold(row["aside"]) in _ASIDE if "aside" in row else None
            yield line, Reference(row["id"], row.get("category", ""), words, row.get("interpretation"), aside)
        elif not row["id"] and any(row.values()):
            raise InputError(file, line, "this row has no id")


def _kaldi_text(lines: Iterable[Row]) -> Iterator[tuple[int, Reference]]:
    for line, (id, *words) in lines:
        yield line, Reference(id, "", tuple(words), None)
