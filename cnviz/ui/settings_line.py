"""The settings that were changed on other pages and act on this one."""

from __future__ import annotations

import math

import streamlit as st

from cnviz.figures.markup import join, muted, term
from cnviz.methods import METHODS
from cnviz.settings import Settings
from cnviz.text import percent
from cnviz.ui import state
from cnviz.ui.view import View


def show(view: View, read_options: bool = True) -> None:
    now, usual = view.settings, Settings()
    wordings = {
        "method": term("method") + f" {METHODS[now.method].title}",
        "prune_ratio": term("pruning ratio") + (" off" if math.isinf(now.prune_ratio) else f" {now.prune_ratio:g}"),
        "threshold": term("threshold") + f" {now.threshold:g}",
        "favour": term("favour") + f" {now.favour:g}×",
        "confirm_below": term("confirm") + f" below {percent(now.confirm_below)}",
        "reject_below": term("reject") + f" below {percent(now.reject_below)}",
        "first_pass": term("first pass") + " off",
    }
    if all(one.finished for one in view.contents.utterances.values()):
        del wordings["method"]
    defaults = {name: getattr(usual, name) for name in wordings if getattr(now, name) != getattr(usual, name)}
    changed: list[str] = [wordings[name] for name in defaults]
    if read_options and state.changed_read_options():
        changed.append("files read as set on the Lattice page")
    if changed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(muted("Changed settings: ") + join(changed, " · "), width="content")
            if defaults:
                st.button("Reset", type="tertiary", icon=":material/restart_alt:", on_click=state.put, kwargs=defaults)
