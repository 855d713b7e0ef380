"""The settings that were changed or kept on other pages and act on this one."""

from __future__ import annotations

import math

import streamlit as st

from cnviz.figures.markup import join, muted, term
from cnviz.methods import METHODS
from cnviz.settings import Settings
from cnviz.text import percent
from cnviz.ui import keeping, state
from cnviz.ui.view import View


def show(view: View, read_options: bool = True) -> None:
    keeping.outdated_notice(view)
    now, kept, usual = view.settings, state.kept().settings, Settings()
    wordings = {
        "method": term("method") + f" {METHODS[now.method].title}",
        "prune_ratio": term("pruning ratio") + (" off" if math.isinf(now.prune_ratio) else f" {now.prune_ratio:g}"),
        "threshold": term("threshold") + f" {now.threshold:g}",
        "favour": term("favour") + f" {now.favour:g}×",
        "confirm_below": term("confirm") + f" below {percent(now.confirm_below)}",
        "reject_below": term("reject") + f" below {percent(now.reject_below)}",
        "first_pass": term("first pass") + (" on" if now.first_pass else " off"),
    }
    if all(one.finished for one in view.contents.utterances.values()):
        del wordings["method"]
    departed = {name: getattr(kept, name) for name in wordings if getattr(now, name) != getattr(kept, name)}
    changed: list[str] = [
        wording for name, wording in wordings.items() if name in departed or getattr(now, name) != getattr(usual, name)
    ]
    title = "Kept settings: " if changed and not departed else "Changed settings: "
    if read_options and state.changed_read_options():
        changed.append("files read as set on the Lattice page")
    if changed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(muted(title) + join(changed, " · "), width="content")
            if departed:
                st.button("Reset", type="tertiary", icon=":material/restart_alt:", on_click=state.put, kwargs=departed)
