"""Keeping settings with the open collection. Only a button does so, never a slider or a link."""

from __future__ import annotations

from typing import NamedTuple

import streamlit as st

from cnviz.figures import markup
from cnviz.figures.strip import OUTDATED
from cnviz.settings_file import Saved
from cnviz.ui import state, widgets
from cnviz.ui.view import View


class _Before(NamedTuple):
    files: str
    kept: Saved
    in_use: Saved


def keep(view: View, saved: Saved) -> None:
    """They come into use too. If they cannot be written, the next run says why."""
    before = _Before(state.now().files, state.kept(), state.in_use())

    def change() -> None:
        _write(view, saved, saved)
        st.session_state["before-keeping"] = before

    widgets.attempt(change)


def _write(view: View, kept: Saved, in_use: Saved) -> None:
    collection = view.contents.collection
    collection.store.keep_settings(collection.id, collection.title, kept)
    state.follow_kept()
    state.use(in_use)


def _undo(view: View, before: _Before) -> None:
    widgets.attempt(lambda: _write(view, before.kept, before.in_use))
    st.session_state.pop("before-keeping", None)


def buttons(view: View) -> None:
    """Keep and Reset while the settings depart from the kept ones; else the ways back from those."""
    kept, before = state.kept(), st.session_state.get("before-keeping")
    if state.in_use() != kept:
        hint = "Open these files with these settings and costs from now on."
        st.button(
            "Keep", type="tertiary", icon=":material/save:", help=hint, on_click=keep, args=(view, state.in_use())
        )
        st.button("Reset", type="tertiary", icon=":material/restart_alt:", on_click=state.use, args=(kept,))
    elif before and before.files == state.now().files and before.kept != kept:
        hint = "Go back to the settings, costs and tuning that you had before."
        st.button("Undo", type="tertiary", icon=":material/undo:", help=hint, on_click=_undo, args=(view, before))
    elif kept != Saved():
        hint = "Forget the kept settings, costs and tuning."
        icon = ":material/restart_alt:"
        st.button("Use the defaults", type="tertiary", icon=icon, help=hint, on_click=keep, args=(view, Saved()))


def ask_for_tuning() -> None:
    """The Corpus page does it, once it has the networks."""
    st.session_state["to-tune"] = state.now().files


def is_outdated(view: View) -> bool:
    return bool(view.settings.tuning and view.rules and view.settings.tuning.is_outdated(view.rules))


def outdated_notice(view: View) -> None:
    if is_outdated(view):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.notes([OUTDATED]), width="content")
            if st.button("Tune again", type="tertiary", icon=":material/tune:"):
                ask_for_tuning()
                state.go("corpus")
