"""A table as HTML."""

from __future__ import annotations

from markupsafe import Markup

from cnviz.figures.markup import grid, link, meaning, note, section
from cnviz.report.tables import Cell, Count, InterpretationCell, Table, shown


def table_html(table: Table, linked: bool = False) -> Markup:
    """If ``linked``, each count is a link whose click names its table, row and column."""

    def content(cell: Cell, click: str) -> str:
        if isinstance(cell, InterpretationCell):
            return meaning(cell, cell.against)
        return link(shown(cell), click) if linked and isinstance(cell, Count) and cell.utterances else shown(cell)

    rows = [[content(cell, f"{table.name} {r} {c}") for c, cell in enumerate(row)] for r, row in enumerate(table.rows)]
    numeric = [c for c in range(len(table.columns)) if not all(isinstance(row[c], str) for row in table.rows)]
    return section(table.title, grid(table.columns, rows, numeric) if rows else note("None."), note(table.note))
