"""The header and rows of a table, from delimited text, JSON Lines or a workbook."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cnviz import limits
from cnviz.errors import InputError
from cnviz.readers.sources import Source
from cnviz.references import transcripts
from cnviz.references.cells import NOT_TEXT, UNKNOWN
from cnviz.references.columns import WIDEST, Chosen, Header, check_size
from cnviz.text import quote

WORKBOOK = re.compile(r"\.(xls[xm]?|ods)$", re.IGNORECASE)
TABLE = re.compile(rf"\.[ct]sv(\.gz)?$|{WORKBOOK.pattern}", re.IGNORECASE)
"""The endings of files that must have a header."""
MANIFEST = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)
_COLUMNS = re.compile(r"[^\s;,|]*[;,|]\S|[^\t]*\t+[^\t]+\t")
"""A line with a separator in its first word, or with three cells between tabs."""
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
"""What surrounds a table that was copied from a chat or from Markdown."""
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_TOP = 50
"""Lines in which the header must come."""
_HEADER_LINES, _HEADER_LETTERS = 8, 1 << 14

Row = tuple[int, list[str]]
"""A line's number and its cells."""


class Sheet(NamedTuple):
    header: Header | None
    """None for a file that has no columns, such as Kaldi's, with an id and then only words."""
    rows: Iterable[Row]
    """Those under the header, to be read once. With no header, each line's words."""


def read_sheet(source: Source, chosen: Chosen = ()) -> Sheet:
    """Raises ``InputError``, as may reading the rows."""
    if WORKBOOK.search(source.base):
        return _workbook(source, chosen)
    text = source.decode(source.read())
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(source.name, line, f"this is not plain text: it holds control character {ord(control[0])}")
    if "```" in text:
        text = _FENCE.sub("", text)
    if MANIFEST.search(source.base) or re.match(r'\s*\{\s*"', text):
        return _manifest(text.split("\n"), source.name, chosen)
    return _text(text.split("\n"), source, chosen)


def _fitness(header: Header) -> tuple[bool, bool, int]:
    """A title may look like a header, so one that gives references comes first. Of equals, the first is taken."""
    return header.gives_references, header.names_ids, 0 if header.gives_references else header.width


def _text(lines: list[str], source: Source, chosen: Chosen) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))
    top = [written[:_HEADER_LETTERS] for written in lines[:_TOP]]
    separators = {}
    for at, written in enumerate(top):
        for separator in filter(written.__contains__, "\t;,|"):
            reader = _reader(top[at : at + _HEADER_LINES], separator, strict=False)
            cells = next(reader)[:WIDEST]
            separators[Header(at + reader.line_num, cells, chosen)] = separator
    header = max(separators, key=_fitness, default=None)
    filled = [written.strip() for written in top if written.strip()]
    has_columns = TABLE.search(source.base) or 2 * sum(bool(_COLUMNS.match(one)) for one in filled) > len(filled)
    words = ((line, written.split()) for line, written in enumerate(lines, 1) if written.strip())
    if transcripts.ENDING.search(source.base) or not (has_columns or (header and header.names_ids)):
        return Sheet(None, words)
    if not (header and header.names_ids) and transcripts.by_content([" ".join(one.split()) for one in filled]):
        return Sheet(None, words)
    if header is None:
        raise InputError(source.name, 1, "no header row names the columns: id, and reference or interpretation")
    return Sheet(header, _delimited(lines, header, separators[header], source.name))


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    ended = (f"{written}\n" for written in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=separator != "\t", strict=strict)


def _delimited(lines: list[str], header: Header, separator: str, file: str) -> Iterator[Row]:
    body, line, width = lines[header.line :], header.line + 1, len(header.cells)
    if separator == "\t" and all(written.count("\t") == width - 1 for written in body if written.strip()):
        # Each line is a whole row, so no quotation mark reaches past its cell. Common Voice's are plain text.
        yield from ((at, list(map(_unquoted, written.split("\t")))) for at, written in enumerate(body, line))
        return
    reader = _reader(body, separator, strict=True)
    unclosed = "a cell opens with a quotation mark that does not close it"
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                cause = f"{len(cells)} cells under {width} headings; put quotes round a cell that holds {separator!r}"
                raise InputError(file, line, cause)
            if separator == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
                raise InputError(file, line, unclosed)
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(file, line, f"{unclosed} ({error})") from None


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if cell[:1] == '"' and (quoted := _QUOTED.fullmatch(cell)) else cell


def starts_as_manifest(source: Source, chosen: Chosen) -> bool:
    """Whether its first object gives a reference. It is quick, as most JSON files are a recogniser's replies."""
    try:
        with source.open() as stream:
            start = stream.read(1 << 16).replace(b"\0", b"").decode(errors="ignore")
        opening = start.index("{")
        record, end = json.JSONDecoder().raw_decode(start, opening)
    except (InputError, ValueError, RecursionError):
        return False
    is_a_line = "\n" not in start[opening:end] and "[" not in start[:opening]
    header = Header(1, list(record)[:WIDEST], chosen)
    may_be_lines = is_a_line or not source.base.lower().endswith((".json", ".json.gz"))
    return may_be_lines and header.gives_references and not header.gives_results


def _manifest(lines: list[str], file: str, chosen: Chosen) -> Sheet:
    """The keys are the headings."""
    records = {line: _record(written, file, line) for line, written in enumerate(lines, 1) if written.strip()}
    keys = list(dict.fromkeys(key for record in records.values() for key in record))[:WIDEST]
    check_size(file, len(records) * len(keys))
    rows = ((line, [_cell(record.get(key, UNKNOWN)) for key in keys]) for line, record in records.items())
    return Sheet(Header(min(records, default=1), keys, chosen), rows)


def _record(written: str, file: str, line: int) -> dict[str, object]:
    try:
        record = json.loads(written, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(file, line, f"expected one whole JSON object on each line, not {quote(written.strip())}")
    return record


def _cell(value: object) -> str:
    parts = value if isinstance(value, list) else [] if value is None else [value]
    if any(isinstance(part, list | dict) or _CONTROL.search(str(part)) for part in parts):
        return NOT_TEXT
    return " ".join(map(str, parts)).encode(errors="replace").decode()


def _workbook(source: Source, chosen: Chosen) -> Sheet:
    from cnviz.references.workbooks import worksheets

    sheets = worksheets(source)
    headers = {
        title: max((Header(*row, chosen) for row in rows[:_TOP]), key=_fitness)
        for title, rows in sheets.items()
        if rows
    }
    titles = [title for title, header in headers.items() if header.gives_references]
    if len(titles) > 1:
        cause = f"the sheets {quote(titles[0])} and {quote(titles[1])} both hold references; hide or delete one"
        raise InputError(source.name, None, cause)
    if not headers:
        return Sheet(None, [])
    title = max(headers, key=lambda title: _fitness(headers[title]))
    return Sheet(headers[title], [row for row in sheets[title] if row[0] > headers[title].line])
