"""The Build page's panels."""

from __future__ import annotations

from functools import partial

import streamlit as st

from cnviz.exports.record import token
from cnviz.network.trace import Trace
from cnviz.quantities import per
from cnviz.report.table_markup import table_html
from cnviz.report.tables import Cell, Table
from cnviz.ui import boards
from cnviz.ui.view import View
from cnviz.writing import export

_WORDS = 25


def download(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Take this stepper away",
            partial(export, view.analysis, "html"),
            f"{token(view.lattice.id)}-{view.settings.method}.html",
            "text/html",
            on_click="ignore",
            icon=":material/download:",
        )
        st.caption("One web page that works with no server and no network.")


def steps(view: View, trace: Trace) -> None:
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
        for stage in boards.stages(view.analysis, trace).stages
    ]
    columns = [
        "",
        "Arcs placed",
        "Arcs waiting",
        "Classes",
        "Width",
        "Depth",
        "Consensus so far",
        "Interpretation so far",
    ]
    note = "A class holds the words that compete for one stretch of time, and ε, the chance of no word. "
    note += f"Width: classes per word of the {'reference' if said else '1-best'}. Depth: words per class. "
    note += "“So far” counts what is not yet placed as ε, and comes before the threshold."
    st.html(table_html(Table("steps", "After each step", columns, rows, note)))
