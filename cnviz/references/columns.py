"""The header of a reference table: which of its columns holds what."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cnviz.errors import CnvizError, InputError
from cnviz.references.cells import UNKNOWN
from cnviz.text import listing, quote, sentence


class Role(NamedTuple):
    """What a column can hold. Headings are given as ``_plain`` makes them, between bars."""

    label: str
    usual: str
    everyday: str = ""
    """Headings that count only where the table has no usual one."""


ROLES = {
    "id": Role(
        "File or id",
        "utteranceid|uttid|utt|key|callid|fileid|audioid|file|filename|filepath|path|name|lattice"
        "|audio|audiofile|audiofilename|audiofilepath|audiopath|wav|wavfile|wavfilename|recording|clip",
        "call|turn|appel|fichier",
    ),
    "reference": Role(
        "What was said",
        "référence|ref|transcript|transcription|text|texte|sentence|words|groundtruth|utterance",
        "said|whatwassaid|phrase",
    ),
    "interpretation": Role(
        "What was meant", "interprétation|intent|intention|meaning|semantics", "meant|whatwasmeant|sens"
    ),
    "category": Role("Category", "categorie|catégorie|group"),
    "split": Role("Set aside", "aside|setaside|heldout|holdout|partition"),
    "prompt": Role("Prompt", "promptid|promptname"),
    "dialogue": Role("Dialogue", "dialog|dialogueid|dialogid"),
    "guessed": Role("Accepted guess", "acceptedguess"),
}
"""By the name that cnviz writes, which outranks the other headings."""
_SCORED = "reference", "interpretation"
_NAMES = {
    name: (role, rank)
    for role, (_, usual, everyday) in ROLES.items()
    for rank, names in enumerate((role, usual, everyday), 1)
    for name in filter(None, names.split("|"))
}
_TRUE = "expected|intended|correct|corrected|true|gold|groundtruth|human|manual|reference|ref|target|attendue?"
_SAID_TO_BE_TRUE = re.compile(rf"(?:{_TRUE})(.+)|(.+?)(?:{_TRUE})")
"""Such a heading outranks all others, since a bare "Transcript" beside it may be a recogniser's."""
_SOMETHING_ELSE = re.compile(
    r"((speaker|client|sentence|user|session)(id)?|note|comment|remark|age|gender|sex|accent|variant|locale|lang"
    r"|language|segment|sentencedomain|source|date|time|duration|predtext|hypothesis)s?"
)
_NUMBERED_MEANING = re.compile(r"label|class|intent|meaning|action|target|code")
WIDEST = 256
"""Columns that are read of a table."""
_MOST_CELLS = 30_000_000
NONE = "none"
"""In place of a heading: the table has no such column."""


class ColumnChoice(NamedTuple):
    """The user's word on which column holds what."""

    roles: tuple[tuple[str, str], ...]
    """Each with its heading, which is empty for no column. Other roles go by the headings."""
    headings: tuple[str, ...] | None = None
    """Those of the tables that it is for; None for any table."""


Chosen = tuple[ColumnChoice, ...]


def for_any_table(columns: Mapping[str, str | None] | None) -> Chosen:
    for role in columns or {}:
        if role not in ROLES:
            raise CnvizError(f"a column cannot be the {quote(role)}; the choices are {', '.join(ROLES)}")
    return (ColumnChoice(tuple((role, heading or "") for role, heading in columns.items())),) if columns else ()


class Layout(NamedTuple):
    """Which column of a table was taken for what."""

    file: str
    headings: tuple[str, ...]
    taken: tuple[tuple[str, str], ...]
    """Each role that has a column, with its heading."""
    examples: tuple[str, ...]
    """The start of each column's first cell that holds anything."""
    is_chosen: bool
    """Whether the user had a say."""
    passed_over: tuple[str, ...] = ()
    """The other columns that hold anything."""
    doubtful: tuple[str, ...] = ()
    """Those of them that could be the meaning, where none was taken for it. No meaning is then inferred."""
    fault: str = ""
    """Why no row could be read."""

    @property
    def question(self) -> str:
        """What the user has to settle, if anything."""
        if not self.doubtful:
            return self.fault
        return f"no meaning is scored, because {_either(self.doubtful)} may say what was meant"

    @property
    def note(self) -> str:
        """For the user of a command; empty if every column was taken."""
        if self.fault:
            return (
                f"{self.file} is not used: {sentence(self.fault)} If it holds references, give --column ROLE=HEADING."
            )
        if not self.passed_over:
            return ""
        taken = ", ".join(f"{role}={quote(heading)}" for role, heading in self.taken)
        note = f"{self.file}: took {taken}, and passed over {listing(map(quote, self.passed_over), 12)}."
        advice = f"Give --column interpretation=HEADING, or interpretation={NONE} if there is no such column."
        return f"{note} For now {self.question}. {advice}" if self.doubtful else note


class ColumnError(InputError):
    """A table cannot be read until the user says which column holds what."""

    layout: Layout


@dataclass(frozen=True, eq=False)
class Header:
    line: int
    cells: Sequence[str]
    chosen: Chosen = ()

    @cached_property
    def headings(self) -> tuple[str, ...]:
        """What the columns are called in messages and choices. No two are the same."""
        written = [" ".join(cell.split()) for cell in self.cells]
        uses = Counter(written)
        return tuple(
            text if text and uses[text] == 1 else f"{text} (column {n})" if text else f"column {n}"
            for n, text in enumerate(written, 1)
        )

    @cached_property
    def choice(self) -> dict[str, str]:
        return next((dict(one.roles) for one in self.chosen if one.headings in (None, self.headings)), {})

    @cached_property
    def candidates(self) -> dict[str, list[int]]:
        """The columns that may hold each role: the chosen one, or else those with the best heading for it."""
        found = {role: self._called(heading) for role, heading in self.choice.items()}
        free = {
            n: _plain(cell) for n, cell in enumerate(self.cells) if not any(n in places for places in found.values())
        }
        known = {n: named for n, name in free.items() if (named := _role(name))}
        if "id" not in found and not any(role == "id" and rank < 3 for role, rank in known.values()):
            known |= {n: ("id", 2) for n, name in free.items() if name == "utterance"}
        for role, rank in sorted(known.values()):
            found.setdefault(role, [n for n, named in known.items() if named == (role, rank)])
        return {role: found[role] for role in ROLES if found.get(role)}

    def _called(self, heading: str) -> list[int]:
        if heading in self.headings:
            return [self.headings.index(heading)]
        return [n for n, own in enumerate(self.headings) if _plain(heading) and _plain(own) == _plain(heading)]

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def names_ids(self) -> bool:
        return "id" in self.candidates and self.width > 1

    @property
    def gives_references(self) -> bool:
        return self.names_ids and any(role in self.candidates for role in _SCORED)

    @property
    def gives_prompts(self) -> bool:
        return self.names_ids and "prompt" in self.candidates

    @property
    def gives_results(self) -> bool:
        """Whether it is that of a table that cnviz wrote."""
        return "consensus" in map(_plain, self.cells)

    def layout(self, file: str, rows: Sequence[Sequence[str]]) -> Layout:
        """Raises ``ColumnError`` unless there are ids, something about them, and only one column for each role."""
        taken = {role: self.headings[places[0]] for role, places in self.candidates.items() if len(places) == 1}
        filled = (
            (row[n].strip() for row in rows if n < len(row) and row[n] != UNKNOWN) for n in range(len(self.cells))
        )
        examples = tuple(next(filter(None, cells), "")[:60] for cells in filled)
        layout = Layout(file, self.headings, tuple(taken.items()), examples, bool(self.choice))
        if fault := self._fault():
            error = ColumnError(file, self.line, f"{fault}; rename the headings, or give --column ROLE=HEADING")
            error.layout = layout._replace(fault=fault)
            raise error
        passed_over = tuple(self.headings[n] for n in self._others(rows))
        is_settled = "interpretation" in taken or "interpretation" in self.choice
        return layout._replace(passed_over=passed_over, doubtful=() if is_settled else self.unknown(rows))

    def unknown(self, rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
        """The columns that could give words or meanings: no heading says what their text or labels are."""
        return tuple(self.headings[n] for n, cells in self._others(rows).items() if _is_unknown(self.cells[n], cells))

    def _others(self, rows: Sequence[Sequence[str]]) -> dict[int, set[str]]:
        """The cells of each column that has some, and no role."""
        free = (n for n in range(len(self.cells)) if [n] not in self.candidates.values())
        found = {n: {row[n].strip() for row in rows if n < len(row)} - {"", UNKNOWN} for n in free}
        return {n: cells for n, cells in found.items() if cells}

    def _fault(self) -> str:
        among = f"among {listing(map(quote, self.headings), 12)}"
        for role, heading in self.choice.items():
            if heading and heading != NONE and role not in self.candidates:
                return f"there is no column {quote(heading)} {among}"
        for role, places in self.candidates.items():
            if len(places) > 1:
                first, second = (quote(self.headings[place]) for place in places[:2])
                return f"two columns could be the {role}, {first} and {second}"
        if "id" not in self.candidates:
            return f"no header names the file or id {among}"
        is_of_use = self.gives_references or self.gives_prompts
        return "" if is_of_use else f"no column gives the words or the meaning {among}"


def check_size(file: str, cells: int) -> None:
    """For tables whose blank cells take no room in the file."""
    if cells > _MOST_CELLS:
        raise InputError(file, None, f"it is over the limit of {_MOST_CELLS:,} cells, blank ones included")


def _plain(heading: str) -> str:
    """Without case, spaces or signs."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", heading).casefold())


def _role(name: str) -> tuple[str, int] | None:
    """With its rank, of which the lowest wins."""
    if named := _NAMES.get(name) or _NAMES.get(name.removesuffix("s")):
        return named
    marked = _SAID_TO_BE_TRUE.fullmatch(name) if len(name) < 40 else None
    named = _role(marked[1] or marked[2]) if marked else None
    return (named[0], 0) if named and named[0] in _SCORED else None


def _is_unknown(heading: str, cells: Iterable[str]) -> bool:
    name = _plain(heading.partition("(")[0])
    if _role(name) or _SOMETHING_ELSE.fullmatch(name):
        return False
    return bool(_NUMBERED_MEANING.search(name)) or any(re.search(r"[^\W\d_]", cell) for cell in cells)


def _either(headings: Sequence[str]) -> str:
    return " or ".join(map(quote, headings[:3])) + (" or another column" if len(headings) > 3 else "")
