"""The visible sheets of an .xlsx workbook, with each cell as the spreadsheet displays it."""

from __future__ import annotations

import io
import warnings
import zipfile
from bisect import bisect_right
from datetime import date, time
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from cnviz import limits
from cnviz.errors import InputError
from cnviz.readers.sources import Source
from cnviz.references.cell_formats import displayed
from cnviz.references.cells import UNCALCULATED
from cnviz.references.columns import WIDEST, check_size

_BUILT_IN = {
    BUILTIN_FORMATS[14]: "yyyy-mm-dd",  # each computer displays these two in its own way
    BUILTIN_FORMATS[22]: "yyyy-mm-dd h:mm",
    BUILTIN_FORMATS[44]: '"$"#,##0.00;"$"(#,##0.00);"$"-',  # Accounting, whose semicolons openpyxl has lost
}


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's own ways through a sheet make up every missing row and merged cell, however many there are."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
            cell["value"] = UNCALCULATED
        return cell


def worksheets(source: Source) -> dict[str, list[tuple[int, list[str]]]]:
    """The rows that hold anything, with their numbers, by the sheet's title. Raises ``InputError``."""
    data = io.BytesIO(source.read())
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > limits.TEXT_BYTES:
            raise InputError(source.name, None, f"it unpacks past the limit of {limits.TEXT_BYTES >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not needed
            sheets = load_workbook(data, read_only=True).worksheets
            return {sheet.title: _rows(sheet, source.name) for sheet in sheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except Exception:  # the library passes on whatever its zip and XML parsers raise
        cause = "it is no .xlsx workbook, or is damaged or has a password; save it as .xlsx or CSV"
        raise InputError(source.name, None, cause) from None


def _rows(sheet: Any, file: str) -> list[tuple[int, list[str]]]:
    rows: dict[int, dict[int, str]] = {}
    with sheet._get_source() as xml:
        parser = _Parser(xml, sheet._shared_strings, data_only=True)
        for line, cells in parser.parse():
            filled = [cell for cell in cells if cell["value"] is not None and cell["column"] <= WIDEST]
            if filled:
                rows[line] = {cell["column"]: _text(ReadOnlyCell(sheet, **cell)) for cell in filled}
    check_size(file, len(rows) * max(map(max, rows.values()), default=0))
    lines, reached = sorted(rows), dict[int, int]()
    for merged in sorted(parser.merged_cells.mergeCell if parser.merged_cells else [], key=lambda one: one.min_row):
        column, top = merged.min_col, merged.min_row
        if top > reached.get(column, 0) and column in rows.get(top, {}):  # it stands for each row that it spans
            reached[column] = merged.max_row
            for line in lines[bisect_right(lines, top) : bisect_right(lines, merged.max_row)]:
                rows[line][column] = rows[top][column]
    return [(line, [rows[line].get(n, "") for n in range(1, max(rows[line]) + 1)]) for line in lines]


def _text(cell: Any) -> str:
    value, epoch = cell.value, cell.parent.parent.epoch
    if isinstance(value, str):
        return str(unescape(value)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, bool):
        return str(value).upper()
    number = to_excel(value, epoch) if isinstance(value, date | time) else value
    try:
        return displayed(number, _BUILT_IN.get(cell.number_format, cell.number_format), epoch)
    except ArithmeticError:
        return "#NUM!"
