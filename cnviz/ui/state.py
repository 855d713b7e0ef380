"""The selection and settings that drive every page. The URL holds them, so a link reopens the same view.

Settings and costs start from those that the collection keeps, and the URL holds only departures from these.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cnviz.errors import CnvizError
from cnviz.locations import APP_ROOT
from cnviz.quantities import finite
from cnviz.read_options import ReadOptions
from cnviz.settings import Costs, Settings
from cnviz.settings_file import Saved
from cnviz.ui import address, workspace
from cnviz.ui.address import READ_OPTIONS, SETTINGS, State
from cnviz.ui.launch import launch
from cnviz.workspace import collections
from cnviz.workspace.store import LESSON

PAGES = ("lattice", "build", "consensus", "rules", "corpus", "learn")
_DEPENDANTS = {
    "files": ("utterance", "among", "step", "word_class"),
    "utterance": ("step", "word_class"),
    "method": ("step", "word_class"),
    "lesson": ("answer", "moment"),
}


def kept(files: str | None = None) -> Saved:
    """The settings and costs that a collection keeps, as this run found them. By default, the open one's."""
    files, known = files or now().files, st.session_state.setdefault("kept-settings", {})
    if files not in known:
        known[files] = Saved()
        if collection := workspace.available().get(files):
            with suppress(CnvizError):  # the page names it
                known[files] = collections.saved(collections.contents(collection))._replace(read_options=ReadOptions())
    return known[files]


def in_use() -> Saved:
    return Saved(now().settings, Costs(*now().costs))


def use(saved: Saved) -> None:
    """For this tab only. The tuning stays the kept one."""
    put(**{name: getattr(saved.settings, name) for name in SETTINGS}, costs=saved.costs)


def follow_kept() -> None:
    """Take up what was kept since the last run, here or in another tab."""
    departures = _departures()
    del st.session_state["kept-settings"]
    st.session_state.state = _departing(now().files, departures)


def _departures() -> dict[str, Any]:
    values, default = now().values(), _default(now().files).values()
    return {name: values[name] for name in (*SETTINGS, "costs") if values[name] != default[name]}


def _departing(files: str, departures: dict[str, Any]) -> State:
    default = _default(files)
    return now().but(settings=default.settings, costs=default.costs).but(**departures)


def _default(files: str) -> State:
    """What the command line gave, over the kept settings. Its read options are about its own files only."""
    first, saved = workspace.first_collection(), kept(files)
    given = {name: value for name, value in launch().view.items() if name in SETTINGS or files == first}
    given = {name: tuple(one) if isinstance(one, list) else one for name, one in given.items()}
    return State(first, costs=saved.costs, settings=saved.settings).but(**given)


def _opening(files: str) -> State:
    """The defaults, with the read options kept for a collection wherever the command line gave none."""
    default, options = _default(files), {}
    if collection := workspace.available().get(files):
        with suppress(CnvizError):  # the sidebar names it
            options = collections.read_options(collection)
    given = launch().view if files == default.files else {}
    return default.but(files=files, **{name: value for name, value in options.items() if name not in given})


def read_options_of(files: str) -> ReadOptions:
    """The read options of a collection that is not open."""
    return _opening(files).read_options


def now() -> State:
    if "state" not in st.session_state:
        files = st.query_params.get("files", workspace.first_collection())
        st.session_state.state = address.read(st.query_params.to_dict(), _opening(files))
    return st.session_state.state


def follow_history() -> bool:
    """After Back or Forward, start again from the address. Returns whether that happened."""
    context = get_script_run_ctx()
    moved = bool(context and context.is_history_navigation)  # undocumented; a click on a page empties the address too
    if moved:
        left, files = now(), st.query_params.get("files", workspace.first_collection())
        # An address that the app wrote is whole: a read option that it lacks was at its default, whatever is kept now.
        st.session_state.state = address.read(st.query_params.to_dict(), _default(files).but(files=files))
        if left.files == files and left.read_options != now().read_options:
            _keep_read_options()
        st.session_state.pop("tabs-page", None)
    return moved


def arrive(page: str) -> None:
    """Each page keeps its own open tab while another is on show."""
    tabs, last = st.session_state.setdefault("tabs", {}), st.session_state.get("tabs-page")
    if last not in (None, page):
        tabs[last] = now().tab
        put(tab=tabs.get(page))
    st.session_state["tabs-page"] = page


def put(**values: Any) -> None:
    """Change values by name, in order. What depended on one that changed goes back to its default."""
    for name, value in values.items():
        if value == now().values()[name]:
            continue
        changed = now().but(**dict.fromkeys(_DEPENDANTS.get(name, ())), **{name: value})
        if name == "files":
            moved = _moved_to(value)
            changed = changed.but(read_options=_opening(value).read_options, settings=moved.settings, costs=moved.costs)
        st.session_state.state = changed
        if name in READ_OPTIONS:
            _keep_read_options()


def subject() -> list[Any]:
    """The values on which others depend. A message that the browser sent under different ones is out of date."""
    return [now().values()[name] for name in _DEPENDANTS]


def settings_for(files: str) -> Settings:
    return _moved_to(files).settings


def _moved_to(files: str) -> State:
    """Departures come along, unless those files keep settings of their own.

    A lesson's settings stay with its files. Leaving them brings back those that the user had before.
    """

    def is_lesson(name: str) -> bool:
        return name == "lessons" or name.startswith(LESSON)

    departures = _departures()
    if not is_lesson(now().files):
        st.session_state.own_departures = departures
    elif not is_lesson(files):
        departures = st.session_state.get("own_departures", {})
    return _departing(files, departures if kept(files) == Saved() else {})


def changed_read_options() -> dict[str, Any]:
    values, default = now().values(), _default(now().files).values()
    return {name: values[name] for name in READ_OPTIONS if values[name] != default[name]}


def reset_read_options() -> None:
    st.session_state.state = now().but(read_options=_default(now().files).read_options)
    _keep_read_options()


def _keep_read_options() -> None:
    if collection := workspace.available().get(now().files):
        try:
            collection.store.keep_read_options(collection.id, collection.title, changed_read_options())
        except (OSError, CnvizError):
            st.toast("The data folder cannot be written to, so only this page's address keeps that setting.")


@dataclass
class _Widget:
    key: str
    value: Any
    """What it shows, as far as the server knows."""
    visit: str = ""
    edited: bool = False
    """Whether the user has changed it since it was last drawn."""


def bound(
    name: str,
    shown: Any = None,
    read: Callable[[Any], Any] = lambda value: value,
    labels: Iterable[object] = (),
    key: str = "",
) -> dict[str, Any]:
    """Arguments that make a widget show a value (or ``shown`` in its place) and change it.

    The browser remembers a choice by its label. So a picker whose ``labels`` can change is a new widget when they do.
    """
    key = key or f"{name}-widget{hash(tuple(labels)) if labels else ''}"
    return showing(key, now().values()[name] if shown is None else shown, lambda value: put(**{name: read(value)}))


def showing(key: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show any value, and call ``change`` with what the user chooses instead.

    Each message from the browser repeats every widget's value, and Streamlit takes any that differs from its own for a
    choice. One sent before a new value had arrived would so undo it. A value from elsewhere therefore gets a new
    widget, whose key begins with ``key``, and a widget that repeats itself is not heeded.
    """
    widgets = st.session_state.setdefault("widgets", {})
    widget = widgets.setdefault(key, _Widget(key, value))
    if widget.value != value and not widget.edited:  # an entry that is tidied or refused keeps its box, and the focus
        widget = widgets[key] = _Widget(f"{key}-{secrets.token_hex(4)}", value)
    # On another page the same key is a new widget, which shows its default unless it is given the value again.
    is_new = widget.visit != nonce("visit")
    if is_new or st.session_state.get(widget.key, ...) != value or not _is_in_browser(widget.key):
        st.session_state[widget.key] = value
    widget.value, widget.visit, widget.edited = value, nonce("visit"), False

    def reported() -> None:
        if (chosen := st.session_state.get(widget.key, widget.value)) != widget.value:
            widget.value, widget.edited = chosen, True
            change(chosen)

    return {"key": widget.key, "on_change": reported}


def _is_in_browser(key: str) -> bool:
    """Whether the browser has reported the widget's value.

    Streamlit sends a value in one run only. A widget that is first drawn after that run, because its script was slow
    to load or its menu was shut, would show its default and report it as the user's choice.
    """
    context = get_script_run_ctx()
    reported = context.session_state.get_widget_states() if context else []  # undocumented
    return any(widget.id.endswith(f"-{key}") for widget in reported)


def slider(name: str) -> dict[str, Any]:
    """What ``follow`` in the browser needs to know of a setting's slider. No value means infinity."""
    return {"key": f"{name}-widget", "value": finite(now().values()[name])}


def write_url() -> None:
    wanted = address.write(now(), _default(now().files))
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)


def script(page: str) -> str:
    return str(APP_ROOT / "pages" / f"{page}.py")


def go(page: str, **values: Any) -> NoReturn:
    if "tab" in values and page != st.session_state.get("tabs-page"):
        st.session_state.setdefault("tabs", {})[page] = values.pop("tab")
    put(**values)
    st.switch_page(script(page))


def nonce(name: str, renew: bool = False) -> str:
    """A random name that lasts as long as the tab, unless it is renewed."""
    if renew or f"{name}-nonce" not in st.session_state:
        st.session_state[f"{name}-nonce"] = secrets.token_hex(16)
    return st.session_state[f"{name}-nonce"]
