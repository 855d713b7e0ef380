"""Controls that more than one page shows."""

from __future__ import annotations

import math

import streamlit as st

from cnviz.methods import METHODS
from cnviz.settings import FAVOURS, RATIOS
from cnviz.ui import state
from cnviz.ui.view import View


def method(view: View) -> None:
    """No method runs on a finished network, so none is offered."""
    if not view.utterance.finished:
        shown = {name: f"{one.title}: {one.caption.lower()}" for name, one in METHODS.items()}
        st.selectbox("Method", list(shown), format_func=shown.__getitem__, **state.bound("method"))


def ratio() -> list[float]:
    """Returns the values that it offers."""
    ratios = sorted({*RATIOS, state.now().settings.prune_ratio})
    st.select_slider(
        "Pruning ratio",
        ratios,
        format_func=lambda value: "off" if math.isinf(value) else f"{value:g}",
        help="A class is dropped when its ε, the posterior of no word, is more than this many times its best word. "
        "That changes the alternatives, never the consensus.",
        **state.bound("prune_ratio"),
    )
    return ratios


def favour() -> list[float]:
    """Returns the values that it offers."""
    favours = sorted({*FAVOURS, state.now().settings.favour})
    hint = "Callers are likelier to say words that the service knows. Each such word counts this many times more."
    st.select_slider("Favour known words", favours, format_func="{:g}×".format, help=hint, **state.bound("favour"))
    return favours


def confirm_below() -> None:
    hint = "The service asks before it acts when the meaning is less probable than this."
    st.slider("Confirm below", 0.0, 1.0, step=0.01, format="percent", help=hint, **state.bound("confirm_below"))


def reject_below() -> None:
    hint = "The service asks the caller to repeat when the meaning is less probable than this."
    st.slider("Reject below", 0.0, 1.0, step=0.01, format="percent", help=hint, **state.bound("reject_below"))


def threshold() -> None:
    hint = "Consensus words that are less sure than this are dropped before the rules read them."
    st.slider("Confidence threshold", 0.0, 1.0, step=0.01, help=hint, **state.bound("threshold"))


def first_pass() -> None:
    hint = "Reject an utterance from its 1-best alone, as the rule file's reject: section says, and build no network."
    st.toggle("First-pass rejection", help=hint, **state.bound("first_pass"))
