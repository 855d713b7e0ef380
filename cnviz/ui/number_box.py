"""A box for a typed number. The browser's own drops a decimal comma, and so reads 0,3 as 3."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from cnviz.errors import CnvizError
from cnviz.quantities import check_range, number
from cnviz.text import quote, sentence
from cnviz.ui import state, widgets


def read(text: str, name: str, low: float, high: float) -> float:
    """Raises ``CnvizError``."""
    if re.fullmatch(r"[-−+]?[1-9]\d{0,2},\d{3}", text := text.strip()):
        raise CnvizError(f"{quote(text)} could be {text.replace(',', '')} or {number(text):g}; write one of those")
    check_range(name, value := number(text), low, high)
    return value


def number_box(
    label: str, value: float, low: float, high: float, change: Callable[[float], object], key: str, **more: Any
) -> None:
    """Shows ``value``, and calls ``change`` with a new one. A refused one leaves it as it was, and a toast says why."""

    def typed(text: str) -> None:
        try:
            change(read(text, "number", low, high))
        except CnvizError as error:
            st.toast(widgets.plain(sentence(f"{label}: {error}")), icon=":material/error:", duration="long")

    st.text_input(label, autocomplete="off", **state.showing(key, f"{value:.6g}", typed), **more)
