"""What surrounds every page: the style, the sidebar, the URL and the display of faults."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st

from cnviz import waiting
from cnviz.errors import CnvizError, NeedsWordsError
from cnviz.figures import scripts
from cnviz.locations import APP_SCRIPTS
from cnviz.ui import state, workspace
from cnviz.workspace import collections

if TYPE_CHECKING:
    from cnviz.ui.view import View

_WARMING = threading.Lock()


def run(page: st.Page) -> None:
    st.set_page_config(f"{page.title} · cnviz", str(APP_SCRIPTS / "icon.svg"), "wide", 256)
    st.logo(scripts.text(APP_SCRIPTS / "logo.svg"))
    if st.session_state.get("arrivals"):
        import_module("cnviz.ui.sidebar.uploads").finish()
    if st.session_state.pop("landing", False) and page.title != "Consensus":
        state.go("consensus")
    top = st.container()
    if "started" not in st.session_state:
        with top, st.spinner("Starting. The first time, this compiles the engine and takes a few seconds."):
            warm_up()
        workspace.store().sweep()
        st.session_state.started = True

    from cnviz.figures.markup import STYLE
    from cnviz.ui import progress, widgets
    from cnviz.ui.sidebar import columns, listening, panel

    progress.forget_dialog()
    state.follow_kept()
    arrived = state.follow_history() or st.session_state.get("page") != page.title
    styles = ["app.css", "present.css"] if state.now().present else ["app.css"]
    st.html(f"<style>{STYLE}{''.join(scripts.text(APP_SCRIPTS / name) for name in styles)}</style>")
    state.arrive(page.title.lower())
    state.nonce("visit", renew=arrived)
    st.session_state.page = page.title
    fresh = st.session_state.pop("heard_more", False) or arrived
    is_lesson = page.title == "Learn"
    st.session_state.view = view = panel.show(page.title, fresh)
    with st.sidebar:
        code = scripts.text(APP_SCRIPTS / "history.js") + scripts.text(APP_SCRIPTS / "theme.js").replace(
            "PAGES", " ".join(state.PAGES)
        )
        st.html(f"<script>{code}</script>", unsafe_allow_javascript=True)
    with top:
        if state.now().present:
            st.button(
                "Leave presenter's view",
                "leave-present",
                on_click=state.put,
                kwargs={"present": False},
                type="tertiary",
            )
        widgets.show_flashes()
        if view:
            for fault in collections.damage(view.contents):
                widgets.warning(fault)
            if not is_lesson:
                columns.questions(view)
                listening.status(view)
        elif state.changed_read_options():
            _offer_defaults()
    with _explained(view):
        if view and (is_lesson or not view.awaited):
            page.run()


@contextmanager
def _explained(view: View | None) -> Iterator[None]:
    from cnviz.ui import widgets
    from cnviz.ui.sidebar import uploads

    # Any look at the session's state is where Streamlit ends a run whose tab has closed or moved on.
    waiting.watcher.set(partial(st.session_state.get, "page"))
    listed_again = st.session_state.pop("listed_again", False)
    try:
        yield
    except NeedsWordsError as error:
        _ask_for_words(error, view)
    except CnvizError as error:
        if view and not listed_again and _is_outdated(view):
            st.session_state.listed_again = True  # only once, for a folder may never stop changing
            st.rerun()
        widgets.error(error)
        source = view.utterance.source if view and not view.awaited and view.utterance.numbered else None
        if view and source and (view.options.words or source.words):
            uploads.words_uploader("Read these lattices with another words.txt", view)
        if state.changed_read_options():
            _offer_defaults()
    state.write_url()


def _is_outdated(view: View) -> bool:
    """Whether the files have changed since they were listed, which would explain any fault."""
    listed = view.contents
    return collections.contents(listed.collection, listed.format, fresh=True, encoding=listed.encoding) is not listed


def _offer_defaults() -> None:
    st.button("Read it with the defaults again", on_click=state.reset_read_options)


def live(view: View, body: Callable[[View], None]) -> None:
    """Draw a page whose controls leave the sidebar as it is, so that they need redraw only the page."""
    view.analysis  # noqa: B018  (a fault in the lattice is the whole page's)

    @st.fragment
    def fragment() -> None:
        with _explained(view):
            body(replace(view, settings=state.now().settings))

    fragment()


@cache
def warm_up() -> None:
    """Import the app, and compile or load the kernels of its first picture."""
    with _WARMING:
        import_module("cnviz.learn.lessons").warm_up()
        import_module("cnviz.ui.sidebar.panel")
        import_module("cnviz.ui.boards")


def _ask_for_words(error: NeedsWordsError, view: View | None) -> None:
    from cnviz.ui import widgets
    from cnviz.ui.sidebar import uploads

    st.info(
        widgets.plain(f"The words of {error.file} are numbers. Which words.txt goes with it?"), icon=":material/abc:"
    )
    if view:
        uploads.words_uploader("Symbol table (in Kaldi, graph/words.txt or data/lang/words.txt)", view)
    st.button("Show the numbers instead", on_click=state.put, kwargs={"keep_ids": True})
