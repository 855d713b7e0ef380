"""What the app keeps: additions to the open files, each with its Undo, and every collection, with its Delete."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from cnviz.errors import CnvizError
from cnviz.figures import markup
from cnviz.ui import state, widgets, workspace
from cnviz.ui.view import View
from cnviz.workspace import uploads


def additions(view: View) -> None:
    """What was added to the open collection, the latest first."""
    collection = view.contents.collection
    if made := collection.store.changes(collection.id):
        st.html(markup.section("Added to these files"))
        with st.container(height=300 if len(made) > 3 else "content", border=False):
            for change in reversed(made):
                note = widgets.plain(change.note)
                st.caption(f"~~{note}~~" if change.undone else note)
                label, action = ("Redo", change.redo) if change.undone else ("Undo", change.undo)
                st.button(label, key=f"{label}-{change.folder.name}", on_click=_alter, args=(action, view))


def _alter(action: Callable[[], None], view: View) -> None:
    """The utterance on show may go with the change that brought it."""
    widgets.attempt(action)
    with suppress(CnvizError):  # the page will say what is wrong
        left = uploads.still_kept(view.contents)
        if state.now().utterance not in (*left.utterances, *left.coming):
            state.put(utterance=None)


def collections(titles: dict[str, str]) -> None:
    store = workspace.store()
    kept = store.collections()
    note = "Uploads and rule edits stay until you delete them." if kept else "Nothing is kept yet."
    st.html(markup.section("Kept files", markup.note(note)))
    for id, title, created, uploaded, *_ in kept:
        name = titles.get(id, title) if uploaded else f"Changes to {title}"
        facts = f"{created[:16].replace('T', ' ') or 'Undated'}, {store.size(id) / 1e6:.1f} MB"
        st.html(f"{markup.span(name, 'cn-meaning')}{markup.note(facts)}")
        if st.session_state.get("doomed") == id:
            with st.container(horizontal=True, gap="small"):  # Cancel comes first, under a double click on Delete
                st.button("Cancel", key=f"spare-{id}", on_click=st.session_state.update, kwargs={"doomed": None})
                st.button("Delete for good", key=f"confirm-{id}", type="primary", on_click=_delete, args=(id,))
        else:
            st.button("Delete", key=f"delete-{id}", on_click=st.session_state.update, kwargs={"doomed": id})


def note_open() -> None:
    """Remember the order in which collections were last open, for when the open one is deleted."""
    order = st.session_state.get("last-open", [])
    st.session_state["last-open"] = list(dict.fromkeys([state.now().files, *order]))


def _delete(id: str) -> None:
    """In place of the open collection comes one of the user's own, if any: the last open, or else the newest."""
    st.session_state.doomed = None
    widgets.attempt(lambda: workspace.store().delete(id))
    left = workspace.available()
    if state.now().files not in left:
        order = [name for name in (*st.session_state["last-open"], *left) if name in left]
        state.put(files=min(order, key=lambda name: left[name].is_sample))
        widgets.toast(f"Deleted. Now open: {left[state.now().files].title}")
