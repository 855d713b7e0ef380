"""Which column of a reference table was taken for what, and choosing others."""

from __future__ import annotations

from functools import partial

import streamlit as st

from cnviz.references.columns import ROLES, ColumnChoice, Layout
from cnviz.text import sentence
from cnviz.ui import progress, widgets
from cnviz.ui.view import View


def _layouts(view: View) -> list[Layout]:
    """Tables with the same headings share one choice."""
    return list({layout.headings: layout for layout in view.contents.corpus.references.layouts}.values())


def button(view: View) -> None:
    if (layouts := _layouts(view)) and st.button("Columns", type="tertiary", icon=":material/view_column:"):
        _dialog(view, layouts)


def questions(view: View) -> None:
    """Asks about each table whose columns are in doubt."""
    for number, layout in enumerate(_layouts(view)):
        if layout.question and not layout.is_chosen:
            text, way = st.columns([5, 1], vertical_alignment="center")
            text.warning(widgets.plain(sentence(f"{layout.file}: {layout.question}")))
            if way.button("Choose columns", key=f"columns-{number}", width="stretch"):
                _dialog(view, [layout])


@progress.dialog("Columns", width="medium")
def _dialog(view: View, layouts: list[Layout]) -> None:
    layout = layouts[-1]
    if len(layouts) > 1:
        layout = layouts[st.selectbox("Table", range(len(layouts)), len(layouts) - 1, lambda n: layouts[n].file)]
    else:
        st.caption(widgets.plain(f"These columns of {layout.file} are used, and the others are passed over."))
    options, taken, roles = ["", *layout.headings], dict(layout.taken), {}
    with st.form(f"columns-of-{layouts.index(layout)}", border=False):
        for name, role in ROLES.items():
            label, box = st.columns([1, 3], vertical_alignment="center")
            label.write(role.label)
            at = options.index(taken.get(name, ""))
            roles[name] = box.selectbox(role.label, options, at, partial(_option, layout), label_visibility="collapsed")
        saved = st.form_submit_button("Save", type="primary")
    if not saved:
        return
    used = list(filter(None, roles.values()))
    if len(set(used)) < len(used):
        widgets.error("One column is chosen twice. Choose another, or No column.")
    elif used and not (roles["id"] and (roles["reference"] or roles["interpretation"] or roles["prompt"])):
        widgets.error(
            "Choose the file or id, and what was said or meant. To use no part of the table, choose no column."
        )
    else:
        collection, choice = view.contents.collection, ColumnChoice(tuple(roles.items()), layout.headings)
        widgets.attempt(lambda: collection.store.keep_columns(collection.id, collection.title, choice))
        st.rerun()


def _option(layout: Layout, heading: str) -> str:
    if not heading:
        return "No column"
    example = layout.examples[layout.headings.index(heading)]
    return f"{heading} · {example}" if example else heading
