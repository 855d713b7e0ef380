"""Controls that more than one page shows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from cnviz.figures import markup
from cnviz.methods import METHODS
from cnviz.settings import FAVOURS, RATIOS
from cnviz.ui import state
from cnviz.ui.view import View


def method(view: View) -> None:
    """No method runs on a finished network, so none is offered."""
    if not view.utterance.finished:
        shown = {name: f"{one.title}: {one.caption.lower()}" for name, one in METHODS.items()}
        st.selectbox("Method", list(shown), format_func=shown.__getitem__, **state.bound("method"))


@contextmanager
def _labelled(term: str, label: str) -> Iterator[dict[str, Any]]:
    """A label that explains itself, as any term of the glossary does. Yields the arguments for its widget."""
    with st.container(gap=None):
        st.html(markup.tag("p", markup.term(term, label), classes="cn-label"))
        yield {"label": label, "label_visibility": "collapsed"}


def ratio() -> list[float]:
    """Returns the values that it offers."""
    ratios = sorted({*RATIOS, state.now().settings.prune_ratio})
    with _labelled("pruning ratio", "Pruning ratio") as label:
        shown = {value: "off" if math.isinf(value) else f"{value:g}" for value in ratios}
        st.select_slider(options=ratios, format_func=shown.__getitem__, **label, **state.bound("prune_ratio"))
    return ratios


def favour() -> list[float]:
    """Returns the values that it offers."""
    favours = sorted({*FAVOURS, state.now().settings.favour})
    with _labelled("favour", "Favour known words") as label:
        st.select_slider(options=favours, format_func="{:g}×".format, **label, **state.bound("favour"))
    return favours


def _fraction(setting: str, term: str, title: str, format: str | None = None) -> None:
    with _labelled(term, title) as label:
        st.slider(min_value=0.0, max_value=1.0, step=0.01, format=format, **label, **state.bound(setting))


def confirm_below() -> None:
    _fraction("confirm_below", "confirm", "Confirm below", "percent")


def reject_below() -> None:
    _fraction("reject_below", "reject", "Reject below", "percent")


def threshold() -> None:
    _fraction("threshold", "threshold", "Confidence threshold")


def first_pass() -> None:
    hint = "Reject an utterance from its 1-best alone, as the rule file's reject: section says, and build no network."
    st.toggle("First-pass rejection", help=hint, **state.bound("first_pass"))
