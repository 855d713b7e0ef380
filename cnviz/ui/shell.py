"""What surrounds every page: the style, the sidebar, the URL and the display of faults."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st

from cnviz.errors import CnvizError, NeedsWordsError
from cnviz.ui import components, state

if TYPE_CHECKING:
    from streamlit.navigation.page import StreamlitPage

    from cnviz.ui.view import View

_WARMING = threading.Lock()


def run(page: StreamlitPage) -> None:
    st.set_page_config(f"{page.title} · cnviz", str(components.BROWSER / "icon.svg"), "wide", 256)
    st.logo(components.text("logo.svg"))
    top = st.container()
    if "started" not in st.session_state:
        with top, st.spinner("Starting. The first time, this compiles the engine and takes a few seconds."):
            warm_up()
        st.session_state.started = True

    from cnviz.figures.markup import STYLE
    from cnviz.ui import sidebar, widgets

    st.html(f"<style>{STYLE}{components.text('app.css')}</style>")
    state.token("visit", renew=st.session_state.get("page") != page.title)
    st.session_state.page = page.title
    st.session_state.view = view = sidebar.show(selecting=page.title != "Learn")  # a lesson has its own
    with top:
        widgets.show_flashes()
    with _explained(view):
        if view:
            page.run()


@contextmanager
def _explained(view: View | None) -> Iterator[None]:
    from cnviz.ui import widgets

    try:
        yield
    except NeedsWordsError as error:
        _ask_for_words(error, view)
    except CnvizError as error:
        widgets.error(error)
        if state.reading_changed():
            st.button("Read it with the defaults again", on_click=state.forget, args=state.READING)
    state.write_url()


def live(view: View, body: Callable[[View], None]) -> None:
    """Draw a page whose controls leave the sidebar as it is, so that they need redraw only the page."""
    view.analysis  # noqa: B018  (a fault in the lattice is the whole page's)

    @st.fragment
    def fragment() -> None:
        with _explained(view):
            body(replace(view, settings=state.settings()))

    fragment()


@cache
def warm_up() -> None:
    """Import the app, and compile or load the kernels of its first picture."""
    with _WARMING:
        import_module("cnviz.learn.lessons").ALL[0].analysis()
        import_module("cnviz.ui.sidebar")
        import_module("cnviz.ui.boards")


def _ask_for_words(error: NeedsWordsError, view: View | None) -> None:
    from cnviz.ui import sidebar, widgets

    st.info(
        widgets.plain(f"The words of {error.file} are numbers. Which words.txt goes with it?"), icon=":material/abc:"
    )
    sidebar.uploader("Symbol table (in Kaldi, graph/words.txt or data/lang/words.txt)", "words", view)
    st.button("Show the numbers instead", on_click=state.put, kwargs={"keep_ids": True})
