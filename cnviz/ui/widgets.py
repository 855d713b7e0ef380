"""Small helpers over Streamlit, so that users' text stays text."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping

import streamlit as st

from cnviz.errors import CnvizError
from cnviz.figures import strip as figures
from cnviz.readers import audio
from cnviz.ui import state, workspace
from cnviz.ui.address import slug
from cnviz.ui.cache import cached
from cnviz.ui.view import View

_JOINER = "\u2060"


def plain(text: str) -> str:
    """Text that Markdown leaves alone. Emoji, arrows and links ignore backslashes, so a joiner parts them."""
    parted = re.sub(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)|(?<=[-<])(?=[->])|(?<=[<>~])(?==)", _JOINER, text)
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", parted)


def error(fault: CnvizError | str) -> None:
    st.error(plain(workspace.without_location(str(fault))), icon=":material/error:")


def warning(fault: CnvizError) -> None:
    st.warning(plain(workspace.without_location(str(fault))))


def flash(message: str) -> None:
    """An error for the top of the next run."""
    st.session_state.setdefault("flashes", []).append(message)


def toast(message: str) -> None:
    """News for the next run, whichever page that shows."""
    st.session_state.setdefault("toasts", []).append(message)


def attempt(change: Callable[[], object]) -> None:
    """Make a change. If it fails, the next run says why."""
    if fault := fault_of(change):
        flash(fault)


def fault_of(change: Callable[[], object]) -> str:
    """Make a change, and return why it failed, if it did."""
    try:
        change()
    except CnvizError as error:
        return str(error)
    except OSError as error:
        return f"Cannot write to the data folder: {error.strerror}."
    return ""


def show_flashes() -> None:
    for message in st.session_state.pop("flashes", []):
        error(message)
    for message in st.session_state.pop("toasts", []):
        st.toast(plain(message), icon=":material/check:", duration="long")


def strip(view: View, built: bool = True) -> None:
    st.html(cached(figures.strip if built else figures.before_building)(view.analysis, view.reference))


def tabs(key: str, view: View, panels: Mapping[str, Callable[[View], object]], first: str | None = None) -> None:
    """Tabs of which only the open one is worked out. The address names it, or else it is the ``first``."""
    titles, first = {slug(title): title for title in panels}, first or next(iter(panels))
    bound = state.bound("tab", titles.get(state.now().tab or "", first), slug, key=key)
    for tab, panel in zip(st.tabs(list(panels), **bound), panels.values(), strict=True):
        if tab.open:
            with tab:
                panel(view)


def listen(view: View, start: float = 0.0, end: float = math.inf) -> None:
    if source := view.audio:
        try:
            st.audio(audio.clip(source, start, end), "audio/wav")
        except CnvizError as fault:
            st.caption(plain(str(fault)))
