"""The Build page's panels."""

from __future__ import annotations

import streamlit as st

from cnviz.quantities import per
from cnviz.report.table_markup import table_html
from cnviz.report.tables import Cell, Table
from cnviz.ui import boards
from cnviz.ui.view import View

_WORDS = 25


def steps(view: View) -> None:
    if not (stages := boards.stages(view.analysis)):
        return
    said = view.reference.words if view.reference else None
    length = len(said or view.lattice.one_best)
    rows: list[list[Cell]] = [
        [
            *(
                stage.name,
                stage.placed,
                stage.deferred,
                stage.classes,
                per(stage.classes, length),
                per(stage.words, stage.classes),
            ),
            " ".join(stage.consensus[:_WORDS]) + (" …" if len(stage.consensus) > _WORDS else ""),
            stage.interpretation or ("rejected" if view.rules else ""),
        ]
        for stage in stages
    ]
    columns = [
        "",
        "Arcs placed",
        "Arcs waiting",
        "Classes",
        "Width",
        "Depth",
        "Winning so far",
        "Meaning so far",
    ]
    note = "A class holds the words that compete for one stretch of time, and ε, the chance of no word. "
    note += f"Width: classes per word of the {'reference' if said else 'first guess'}. Depth: words per class. "
    note += "“So far” counts what is not yet placed as ε, and comes before the threshold."
    st.html(table_html(Table("steps", "After each stage", columns, rows, note)))
