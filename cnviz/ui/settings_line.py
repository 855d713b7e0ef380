"""The settings that were changed or kept on other pages and act on this one."""

from __future__ import annotations

import streamlit as st

from cnviz.figures.changed_settings import changed_settings
from cnviz.figures.markup import join, muted, term
from cnviz.settings import Settings
from cnviz.ui import keeping, state
from cnviz.ui.view import View


def show(view: View, read_options: bool = True) -> None:
    keeping.outdated_notice(view)
    now, kept = view.settings, state.kept().settings
    finished = all(one.finished for one in view.contents.utterances.values())
    departed = {name: getattr(kept, name) for name in changed_settings(now, finished, kept)}
    worded = changed_settings(now, finished, kept, Settings()).values()
    changed: list[str] = [term(name) + f" {value}" for name, value in worded]
    title = "Kept settings: " if changed and not departed else "Changed settings: "
    if read_options and state.changed_read_options():
        changed.append("files read as set on the Lattice page")
    if changed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(muted(title) + join(changed, " · "), width="content")
            if departed:
                st.button("Reset", type="tertiary", icon=":material/restart_alt:", on_click=state.put, kwargs=departed)
