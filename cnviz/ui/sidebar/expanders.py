"""The parts of the sidebar that unfold."""

from __future__ import annotations

from collections.abc import Callable

import streamlit as st


def expander(title: str, icon: str, body: Callable[[], object]) -> None:
    """An expander that is worked out only while it is open, and stays open from page to page."""
    session, key = st.session_state, title.lower()
    is_open = session[key] = session.get(f"{key}-open", False)  # on another page it is a new widget
    with st.expander(title, icon=icon, key=key, on_change=lambda: session.update({f"{key}-open": session[key]})):
        if is_open:
            body()
