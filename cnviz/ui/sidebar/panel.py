"""The sidebar: the way in for the user's own files, then which files and which utterance."""

from __future__ import annotations

import streamlit as st

from cnviz.errors import CnvizError
from cnviz.figures import markup
from cnviz.text import quote
from cnviz.ui import state, widgets, worklist, workspace
from cnviz.ui import view as views
from cnviz.ui.address import as_text
from cnviz.ui.rules import label_panel
from cnviz.ui.sidebar import columns, kept, listening, project, uploads
from cnviz.ui.sidebar.expanders import expander
from cnviz.ui.view import View

_LISTED = 2000
"""Utterances in the picker at once, around the current one. Any other can be typed."""


def show(page: str, fresh: bool) -> View | None:
    """Returns the selected view, unless its files cannot be opened."""
    has_files = page != "Learn"  # which has its own lattice
    has_utterance = has_files and (page, state.now().tab) != ("Rules", "label")  # which goes through the turns itself
    available, view = workspace.available(), None
    if state.now().files not in available:
        widgets.flash("The files of this link are not kept here, so the app has opened on others.")
        state.put(files=workspace.first_collection())
    titles = {name: collection.title for name, collection in available.items()}
    with st.sidebar:
        way_in = st.container(key="add-files")
        if has_files:
            st.selectbox(
                "Files", list(available), format_func=titles.__getitem__, **state.bound("files", labels=titles.items())
            )
            _read_options()
        kept.note_open()
        try:
            view = views.make(available[state.now().files], fresh)
            key = view.awaited or view.key  # no lattice and no clip, no view
            if has_utterance:
                _utterance(view, key)
        except CnvizError as error:
            widgets.flash(str(error))
            view = None
        with way_in:
            uploads.uploader(view)
            uploads.waiting()
        expander("Speak", ":material/mic:", lambda: listening.controls(view))
        expander("More", ":material/more_horiz:", lambda: _more(view, has_utterance, titles))
    return view


def _more(view: View | None, has_utterance: bool, titles: dict[str, str]) -> None:
    with st.container(gap=None, key="more-actions"):
        if view and has_utterance and not view.awaited:
            label_panel.button(view)
        if view:
            columns.button(view)
            project.button(view, "project-in-more", "tertiary")
        st.button(
            "Presenter's view",
            on_click=state.put,
            kwargs={"present": True},
            type="tertiary",
            icon=":material/co_present:",
        )
    if view:
        kept.additions(view)
    kept.collections(titles)


def _read_options() -> None:
    """Read options act on every page, so those that were changed are always on show."""
    if changed := state.changed_read_options():
        named = (f"{name.replace('_', ' ')}: {as_text(value)}" for name, value in changed.items())
        st.caption(widgets.plain(f"Read with {', '.join(named)}. Change that under Details, on Lattice."))


def _label(key: str, view: View) -> str:
    if not (utterance := view.contents.utterances.get(key)):
        return f"{key} · waiting"
    reference = view.contents.reference(utterance)
    words = " ".join((reference and reference.words) or ())
    return key + (" · unreadable" if not utterance.source else f" · {words[:60]}" if words else "")


def _utterance(view: View, key: str) -> None:
    if (wanted := state.now().utterance) and wanted != key:
        widgets.flash(f"There is no utterance {quote(wanted)} in these files.")
        state.put(utterance=key)
    keys = list(dict.fromkeys((*view.contents.utterances, *view.contents.coming, key)))
    if among := worklist.current(view, key):
        keys = [name for name in among.keys if name in view.contents.utterances or name == key]
        title, way_out = st.columns([4, 1], gap="xsmall", vertical_alignment="center")
        title.html(markup.notes([f"In the list: {among.title}"]))
        way_out.button("Leave", type="tertiary", on_click=state.put, kwargs={"among": None})
    at = keys.index(key)
    first = at // _LISTED * _LISTED
    labels = {name: _label(name, view) for name in keys[first : first + _LISTED]}
    st.selectbox(
        f"Utterance {at + 1:,} of {len(keys):,}",
        list(labels),
        format_func=lambda name: labels.get(name, name),
        accept_new_options=len(keys) > _LISTED,
        **state.bound("utterance", key, labels=labels.items()),
    )
    if len(keys) > 1:
        with st.container(horizontal=True, gap="small"):
            for label, step in ("‹ Previous", -1), ("Next ›", 1):
                st.button(
                    label, on_click=state.put, kwargs={"utterance": keys[(at + step) % len(keys)]}, width="stretch"
                )
