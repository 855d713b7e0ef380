"""The header and rows of a table, from delimited text or a workbook."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cnviz import limits
from cnviz.errors import InputError
from cnviz.readers.sources import Source
from cnviz.references import transcripts
from cnviz.references.columns import Header
from cnviz.text import quote

WORKBOOK = re.compile(r"\.(xls[xm]?|ods)$", re.IGNORECASE)
_COLUMNS = re.compile(r"[^\s;,|]*[;,|]\S|[^\t]*\t+[^\t]+\t")
"""A line with a separator in its first word, or with three cells between tabs."""
_TOP = 50
"""Lines in which the header must come."""
_WIDEST = 256
"""Columns that are read of a workbook."""

Row = tuple[int, list[str]]
"""A line's number and its cells."""


class Sheet(NamedTuple):
    header: Header | None
    rows: Iterable[Row]
    """Those under the header, to be read once. With no header, each line's words."""
    has_columns: bool = True
    """False for a Kaldi text file, which has an id and then only words."""


def read_sheet(source: Source) -> Sheet:
    """Raises ``InputError``, as may reading the rows."""
    return _workbook(source) if WORKBOOK.search(source.base) else _text(source)


def _best(headers: Iterable[Header]) -> Header | None:
    """A title may look like a header, so one that gives references comes first."""
    found = [header for header in headers if header.is_header]
    return next((header for header in found if header.gives_references), found[0] if found else None)


def _text(source: Source) -> Sheet:
    text = source.decode(source.read())
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(source.name, line, f"this is not plain text: it holds control character {ord(control[0])}")
    lines = text.split("\n")
    separators = {
        Header(line, tuple(written.split(separator, _WIDEST))): separator
        for line, written in enumerate(lines[:_TOP], 1)
        for separator in "\t;,|"
    }
    if not transcripts.ENDING.search(source.base) and (header := _best(separators)):
        return Sheet(header, _delimited(lines, header, separators[header], source.name))
    top = [written.strip() for written in lines[:_TOP] if written.strip()]
    has_columns = 2 * sum(bool(_COLUMNS.match(written)) for written in top) > len(top)
    words = ((line, written.split()) for line, written in enumerate(lines, 1) if written.strip())
    return Sheet(None, words, has_columns)


def _delimited(lines: list[str], header: Header, separator: str, file: str) -> Iterator[Row]:
    body = (f"{written}\n" for written in lines[header.line :])
    reader = csv.reader(body, delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))
    line, width = header.line + 1, len(header.cells)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                cause = f"{len(cells)} cells under {width} headings; put quotes round a cell that holds {separator!r}"
                raise InputError(file, line, cause)
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(file, line, f"a cell opens with a quotation mark that does not close it ({error})") from None


def _workbook(source: Source) -> Sheet:
    found = {}
    for title, rows in _worksheets(source).items():
        if header := _best(Header(*row) for row in rows[:_TOP]):
            found[title] = Sheet(header, [row for row in rows if row[0] > header.line])
    titles = [title for title, sheet in found.items() if sheet.header and sheet.header.gives_references]
    if len(titles) > 1:
        cause = f"the sheets {quote(titles[0])} and {quote(titles[1])} both hold references; keep one"
        raise InputError(source.name, None, cause)
    return found[titles[0]] if titles else next(iter(found.values()), Sheet(None, []))


def _worksheets(source: Source) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    data = io.BytesIO(source.read())
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > limits.TEXT_BYTES:
            raise InputError(source.name, None, f"it unpacks past the limit of {limits.TEXT_BYTES >> 20} MB")
        sheets = {}
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not needed
            for sheet in load_workbook(data, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs write a wrong size
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                sheets[sheet.title] = [
                    (line, ["" if cell is None else str(cell) for cell in cells[:_WIDEST]])
                    for line, cells in rows
                    if cells
                ]
        return sheets
    except InputError:
        raise
    except Exception:  # the library passes on whatever its zip and XML parsers raise
        cause = "it is no .xlsx workbook, or is damaged or has a password; save it as .xlsx or CSV"
        raise InputError(source.name, None, cause) from None
