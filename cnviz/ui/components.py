"""The browser components. Their HTML, CSS and JavaScript are in ``browser/``, and need no build step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st
from markupsafe import Markup

from cnviz.figures.scripts import linked, text
from cnviz.locations import APP_SCRIPTS, STEPPER_SCRIPTS
from cnviz.ui import state

if TYPE_CHECKING:
    from cnviz.figures.markup import Frame


def _nothing() -> None:
    pass


def board(payload: bytes, key: str, on_move: Callable[[], None] = _nothing) -> dict[str, int] | None:
    """Returns the arc or class that was clicked.

    ``st.session_state[key]`` holds the stepper's position (``at``), and the portion last asked for (``wanted``).
    """
    mount = st.components.v2.component(
        "board",
        html=text(STEPPER_SCRIPTS / "board.html"),
        css=text(STEPPER_SCRIPTS / "board.css"),
        js=linked(STEPPER_SCRIPTS / "board.js"),
    )
    shown = mount(data=payload, key=key, on_at_change=on_move, on_wanted_change=_nothing, on_picked_change=_nothing)
    return shown.get("picked")


def save_page(name: str, page: str) -> None:
    """Has the browser download some HTML."""
    mount = st.components.v2.component("saving", js=linked(STEPPER_SCRIPTS / "saving.js"))
    mount(data={"name": name, "text": page, "type": "text/html"}, key=state.nonce("saving", renew=True))


def clicks(html: Markup, key: str, **more: Any) -> str | None:
    """Shows HTML from ``cnviz.figures``, and returns the click that was made on it."""
    mount = st.components.v2.component(
        "clicks", html='<div class="cn-clicks"></div>', js=linked(APP_SCRIPTS / "clicks.js"), isolate_styles=False
    )
    return mount(data={"html": html, **more}, key=key, on_clicked_change=_nothing).get("clicked")


def following(html: Markup, key: str, **frames: Sequence[Frame]) -> str | None:
    """As ``clicks``, for HTML that changes with the sliders of some settings."""
    return clicks(html, key, axes=[{"slider": state.slider(name), "frames": some} for name, some in frames.items()])


def _messaging(name: str, data: dict[str, Any], key: str, on_message: Callable[[], None]) -> None:
    """A component whose three files bear its name, and which talks to the server in messages."""
    html, css, js = (text(APP_SCRIPTS / f"{name}.{ending}") for ending in ("html", "css", "js"))
    st.components.v2.component(name, html=html, css=css, js=js)(data=data, key=key, on_message_change=on_message)


labeller = partial(_messaging, "labeller")
editor = partial(_messaging, "editor")
