"""What was really said and meant: a table as people save it, a Kaldi ``text`` file, STM, trn, MLF or CTM."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import compress, repeat
from typing import Any, NamedTuple

from cnviz.errors import InputError
from cnviz.exports import spreadsheet
from cnviz.readers.sources import Source
from cnviz.readers.utterance import Utterance
from cnviz.references import alternations, transcripts
from cnviz.references.alternations import Alternations
from cnviz.references.cells import NOTHING, UNKNOWN, UNREADABLE
from cnviz.references.columns import ROLES, Chosen, Header, Layout
from cnviz.references.sheets import Row, read_sheet
from cnviz.text import fold, quote

_ENDINGS = re.compile(
    r"(\.(wave?|flac|mp[34]|m4a|aac|og[ga]|opus|webm|wma|aiff?|amr|au|caf|3gp|mov|sph|raw|pcm"
    r"|slf|lat|lattice|htk|plf|fst|mesh|sau|jsonl?|ctm|txt|gz))+$"
)
"""Those of a recording, a lattice or a reply, by which a row may name its utterance."""
CORRECTION = "utterances.csv"
"""The name under which the app keeps a corrected reference."""
LABELS = "labelled-utterances.csv"
"""That under which it keeps the references that were given there."""
GUESSABLE = {"words": "words", "meaning": "interpretation"}
"""What the app can guess of a reference, with its field."""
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
_FIELDS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "category": ("category", str),
    "reference": ("words", lambda cell: tuple(cell.split())),
    "interpretation": ("interpretation", str),
    "split": ("aside", lambda cell: fold(cell) in _ASIDE),
    "prompt": ("prompt", str),
    "dialogue": ("dialogue", str),
    "guessed": ("guessed", lambda cell: frozenset(GUESSABLE.keys() & fold(cell).split()) if cell else None),
}
"""For each of ``ROLES`` but the id, its field of ``Reference`` and how a cell becomes that."""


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
    inferable: bool = True
    """Whether the rules' reading of the words may stand in for a missing interpretation."""
    prompt: str = ""
    """What the service had just asked."""
    dialogue: str = ""
    """The call that it is a turn of."""
    guessed: frozenset[str] | None = None
    """Which of ``GUESSABLE`` were the app's guess, accepted unchanged. None unless it was labelled in the app."""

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
    layouts: tuple[Layout, ...] = ()
    """Of each table that went into them."""
    blanks: dict[str, Sequence[str]] = field(default_factory=dict)
    """By a row's id, the fields whose cells were left blank."""

    def among(self, files: Iterable[str]) -> References:
        """For a corpus with these files."""
        paths = [re.split(r"[/\\]", file) for file in files]
        uses = Counter(fold(path[-1]) for path in paths)
        namesakes = frozenset(_plain("/".join(path[-2:])) for path in paths if uses[fold(path[-1])] > 1)
        return self if namesakes == self.namesakes else replace(self, namesakes=namesakes)

    def find(self, *names: str) -> Reference | None:
        """The row for the first of these names that has one. Case counts only where the table needs it to."""
        for name in names:
            if row := self.rows.get(name):
                return row
        for name in names if self.rows else ():
            if row := self._loose.get(_plain(name)):
                return row
        return None

    def prompt_of(self, utterance: Utterance, given: str | None = None) -> str:
        return prompt_in(self.find(*utterance.names), utterance, given)

    def updated(self, newer: References) -> References:
        """With the newer table's rows. Other rows stay, and so does what the newer table lacks or leaves blank.

        Where nothing was known before, a blank has its usual sense, unless its whole column is blank.
        """
        blanks = Counter(name for names in newer.blanks.values() for name in names)
        rows, originals = dict(self.rows), dict(self.originals)
        categories = {fold(name): name for name in {row.category for row in rows.values()}}
        has_others = not newer.rows.keys() <= rows.keys()
        alike = compress(rows.values(), map(newer._loose.__contains__, map(_plain, rows))) if has_others else ()
        renamed = {row.id: old for old in alike if (row := newer.find(old.id))}
        for row in newer.rows.values():
            old = self.find(row.id) or renamed.get(row.id)
            if old is None or (old.id != row.id and old.id in newer.rows):
                old = Reference(row.id, "", None, None)
            else:
                originals.setdefault(old.id, old)
                unsaid: dict[str, Any] = {
                    name: None
                    for name in newer.blanks.get(row.id, ())
                    if getattr(old, name) is not None or blanks[name] == len(newer.rows)
                }
                row = row._replace(**unsaid)
            rows[old.id] = Reference(
                old.id,
                categories.get(fold(row.category), row.category) or old.category,
                old.words if row.words is None else row.words,
                old.interpretation if row.interpretation is None else row.interpretation,
                old.aside if row.aside is None else row.aside,
                old.alternations if row.words is None else row.alternations,
                old.inferable and row.inferable,
                row.prompt or old.prompt,
                row.dialogue or old.dialogue,
                _still_guessed(old, row),
            )
        assumed, layouts = self.encoding_assumed or newer.encoding_assumed, self.layouts + newer.layouts
        return References(newer.file or self.file, rows, originals, self.namesakes, assumed, layouts)

    @cached_property
    def _loose(self) -> dict[str, Reference | None]:
        loose: dict[str, Reference | None] = {}
        for name, row in zip(map(_plain, self.rows), self.rows.values(), strict=True):
            for key in self._shortened(name) if "/" in name or "\\" in name else (name,):
                loose[key] = None if key in loose else row
        return loose

    def _shortened(self, path: str) -> set[str]:
        parts = re.split(r"[/\\]", path)
        in_folder = "/".join(parts[-2:])
        return {path, in_folder, in_folder if in_folder in self.namesakes else parts[-1]}


def prompt_in(row: Reference | None, utterance: Utterance, given: str | None) -> str:
    """What the service had just asked: as the user gives it, or else the table, or else the utterance's file."""
    return (row.prompt if row else "") or utterance.prompt if given is None else given


def _still_guessed(old: Reference, newer: Reference) -> frozenset[str] | None:
    if old.guessed is None:
        return newer.guessed
    kept = frozenset(name for name in old.guessed if getattr(newer, GUESSABLE[name]) is None)
    return kept | (newer.guessed or frozenset())


@lru_cache(maxsize=1 << 18)  # each new label has every id compared again
def _plain(name: str) -> str:
    return _ENDINGS.sub("", fold(" ".join(name.split())))


def read_references(source: Source, chosen: Chosen = ()) -> References:
    """Raises ``InputError``, which is a ``ColumnError`` if a choice of columns could put it right."""
    header, lines = read_sheet(source, chosen)
    lines = list(lines)
    if header and _is_correction(source, header, lines):
        return replace(_gathered(source, _table(replace(header, chosen=()), lines, source.name)[1]), blanks={})
    if header:
        layout, entries = _table(header, lines, source.name)
        return replace(_gathered(source, entries), layouts=(layout,))
    if (found := transcripts.read(source, lines)) is not None:
        return _gathered(source, (_Entry(line, Reference(id, "", None, None).saying(said)) for line, id, said in found))
    return _gathered(source, (_Entry(line, Reference(id, "", tuple(words), None)) for line, (id, *words) in lines))


class _Entry(NamedTuple):
    line: int
    row: Reference
    blanks: Sequence[str] = ()


def _gathered(source: Source, entries: Iterable[_Entry]) -> References:
    rows: dict[str, Reference] = {}
    spellings: dict[str, str] = {}
    blank_fields = {}
    for line, row, blanks in entries:
        if (category := spellings.setdefault(fold(row.category), row.category)) != row.category:
            row = row._replace(category=category)
        if rows.setdefault(row.id, row) != row:
            raise InputError(source.name, line, f"the id {quote(row.id)} comes twice, with different contents")
        if blanks:
            blank_fields[row.id] = blanks
    if not rows:
        raise InputError(source.name, None, "it lists no utterance")
    return References(source.name, rows, encoding_assumed="encoding" in source.assumed, blanks=blank_fields)


def _is_correction(source: Source, header: Header, lines: list[Row]) -> bool:
    """Whether the app wrote it, with ``as_table``. Its blanks are then meant, and its columns beyond doubt."""
    return (
        (source.base == LABELS or (source.base == CORRECTION and sum(bool(cells) for _, cells in lines) == 1))
        and list(header.cells[:3]) == ["id", "category", "reference"]
        and set(header.cells) <= ROLES.keys()
        and source.read().startswith(spreadsheet.BOM.encode())
    )


def as_table(references: Iterable[Reference], aside: Set[str] = frozenset()) -> str:
    """CSV that ``read_references`` reads back the same. ``aside`` has the ids that are set aside, if any are."""
    rows = [row._replace(aside=row.id in aside) if aside else row for row in references]
    columns: dict[str, list[str | None]] = {
        "id": [row.id for row in rows],
        "category": [row.category for row in rows],
        "reference": [row.written for row in rows],
        "interpretation": [row.interpretation for row in rows],
        "split": [None if row.aside is None else "test" if row.aside else "train" for row in rows],
        "guessed": [None if row.guessed is None else " and ".join(sorted(row.guessed)) or "no" for row in rows],
    }
    known = {name: cells for name, cells in columns.items() if name == "reference" or set(cells) != {None}}
    optional = {"prompt": [row.prompt for row in rows], "dialogue": [row.dialogue for row in rows]}
    known |= {name: [*cells] for name, cells in optional.items() if any(cells)}
    body = ([UNKNOWN if cell is None else cell for cell in row] for row in zip(*known.values(), strict=True))
    return spreadsheet.BOM + spreadsheet.rows([list(known), *body])


def _with_alternations(row: Reference) -> Reference:
    """In a table, only a brace that stands alone opens alternatives. Other braces and parentheses are text."""
    if row.words and "{" in row.words:
        with suppress(ValueError):
            return row.saying(alternations.parse(" ".join(row.words), parentheses=False))
    return row


def _table(header: Header, lines: list[Row], file: str) -> tuple[Layout, list[_Entry]]:
    layout = header.layout(file, [cells for _, cells in lines])
    columns = {role: header.headings.index(heading) for role, heading in layout.taken}
    if (at := columns.get("split")) is not None and not any("".join(cells[at : at + 1]).strip() for _, cells in lines):
        del columns["split"]  # an empty column marks nobody
    written = {
        role: [" ".join(cells[at].split()) if at < len(cells) else "" for _, cells in lines]
        for role, at in columns.items()
    }
    empty = Reference("", "", None, None, inferable=not layout.doubtful)
    fields: dict[str, Iterable[Any]] = {name: repeat(value) for name, value in empty._asdict().items()}
    fields["id"] = ("" if cell == UNKNOWN else spreadsheet.text(cell) for cell in written["id"])
    optional = {}
    for role in filter(_FIELDS.__contains__, written):
        name, read = _FIELDS[role]
        fields[name] = map(cache(partial(_value, read, getattr(empty, name))), written[role])
        if getattr(empty, name) is None:
            optional[role] = name

    heading, entries = header.headings[columns["id"]].lower(), []
    rows = map(Reference._make, zip(*fields.values(), strict=False))
    for (line, _), row, cells in zip(lines, rows, zip(*written.values(), strict=True), strict=True):
        if not UNREADABLE.keys().isdisjoint(cells):
            at, cell = next(pair for pair in zip(columns.values(), cells, strict=True) if pair[1] in UNREADABLE)
            raise InputError(file, line, f"the cell under {quote(header.headings[at])} {UNREADABLE[cell]}")
        if row.id and row.id.lower() != heading:
            blank = (role for role, cell in zip(written, cells, strict=True) if not cell) if "" in cells else ()
            entries.append(
                _Entry(line, _with_alternations(row), [optional[role] for role in blank if role in optional])
            )
        elif not row.id and {*cells} - {"", UNKNOWN}:
            raise InputError(file, line, "this row has no id")
    return layout, entries


def _value(read: Callable[[str], object], unknown: object, cell: str) -> object:
    text = spreadsheet.text(cell)
    return unknown if cell == UNKNOWN else read("" if text == NOTHING else text)
