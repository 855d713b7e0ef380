"""The ways in for the user's own files, and what became of them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import streamlit as st

from cnviz import limits
from cnviz.readers.sources import is_hidden
from cnviz.text import sentence
from cnviz.ui import keeping, state, widgets, workspace
from cnviz.ui.view import View
from cnviz.workspace import uploads
from cnviz.workspace.store import File
from cnviz.workspace.uploads import Receipt, Waiting

ONE_FILE_MB = limits.TEXT_BYTES >> 20
"""Where only a table or a clip is asked for, the browser refuses more before sending it."""


@dataclass(eq=False)
class _Arrival:
    """A click ends a run at its next look at the session, so one run may keep the files and another show them."""

    keep: Callable[[], Receipt]
    show: Callable[[Receipt], object]
    receipt: Receipt | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


def finish() -> None:
    """Keeps what has arrived, once, or waits for the run that is doing so. Then shows what became of it."""
    arrivals: list[_Arrival] = st.session_state.get("arrivals", [])
    for arrival in list(arrivals):
        with arrival.lock:
            if arrival not in arrivals:
                continue
            try:
                arrival.receipt = arrival.receipt or arrival.keep()
                arrival.show(arrival.receipt)
            except Exception:  # the end of a run is no Exception
                arrivals.remove(arrival)
                raise
            arrivals.remove(arrival)


def _take(view: View | None, files: Sequence[File]) -> Receipt:
    return uploads.take(workspace.store(), files, view.contents if view else None, _waiting(), state.now().language)


def _open(view: View | None, receipt: Receipt) -> None:
    _waiting()[:] = receipt.waiting
    if receipt.opened:
        state.put(files=receipt.opened)
        st.session_state.landing = workspace.store().clip_lattices(receipt.opened).is_dir()
    if receipt.saved and receipt.opened:
        state.use(state.kept())  # whatever this tab had set for other files
    elif receipt.saved and view:
        keeping.keep(view, receipt.saved)
    if receipt.utterance:
        state.put(utterance=receipt.utterance)
    reported(receipt)


def _use_words(file: File, view: View) -> Receipt:
    waiting = _waiting()  # before the slow part, after which the session may be out of reach
    receipt = uploads.use_words(file, view.contents, view.utterance, view.options)
    if receipt.done:
        _dismiss(file, waiting)
    return receipt


def reported(receipt: Receipt) -> Receipt:
    for fault in receipt.faults:
        widgets.flash(fault)
    if receipt.done:
        widgets.toast(" ".join(map(sentence, receipt.done)))
    return receipt


def uploader(view: View | None) -> None:
    _uploader("Add files", None, emptied("upload", partial(_take, view), partial(_open, view)))
    st.caption("Drop a speech service's reply (JSON), lattices, sound clips, rules, transcripts, or a zip of them.")


def folder_uploader(view: View | None) -> None:
    def keep(files: list[File]) -> Receipt:
        return _take(view, [file for file in files if not any(map(is_hidden, file[0].split("/")))])

    hint = "It may hold a rule file and references too. Single clips and zips go under Add files."
    _uploader("A folder of clips", hint, emptied("folder", keep, partial(_open, view)), accept="directory")


def words_uploader(label: str, view: View) -> None:
    def keep(files: list[File]) -> Receipt:
        return _use_words(files[0], view)

    _offer_waiting(view)
    hint = "A word and its number on each line. It replaces the table in use, and that can be undone."
    _uploader(label, hint, emptied("words", keep, reported), megabytes=ONE_FILE_MB)


def _uploader(
    label: str,
    hint: str | None,
    handling: dict[str, Any],
    accept: Literal[True, "directory"] = True,
    megabytes: int | None = None,
) -> None:
    st.file_uploader(label, accept_multiple_files=accept, help=hint, max_upload_size=megabytes, **handling)


def emptied(name: str, keep: Callable[[list[File]], Receipt], show: Callable[[Receipt], object]) -> dict[str, Any]:
    """Arguments for a widget that hands over its files and is empty again.

    Once ``keep`` has begun to write, it must not look at the session. That is for ``show``.
    """
    key = f"{name}-{state.nonce(name)}"

    def arrived() -> None:
        if key != f"{name}-{state.nonce(name)}":  # Streamlit calls again if a click cuts the run short
            return
        given, arrivals = st.session_state.get(key), st.session_state.setdefault("arrivals", [])
        state.nonce(name, renew=True)  # a new widget, which is empty again
        if given:
            files = [(file.name, file.getvalue()) for file in (given if isinstance(given, list) else [given])]
            arrivals.append(_Arrival(partial(keep, files), show))
            finish()

    return {"key": key, "on_change": arrived}


def _waiting() -> list[Waiting]:
    return st.session_state.setdefault("waiting", [])


def _dismiss(file: File, waiting: list[Waiting]) -> None:
    waiting[:] = [one for one in waiting if one.file != file]


def _offer_waiting(view: View) -> None:
    def use(file: File) -> None:
        reported(_use_words(file, view))

    for file, is_words in _waiting():
        if is_words:
            label = widgets.plain(f"Use {file[0]} here")
            st.button(label, key=f"use-{file[0]}", on_click=use, args=(file,))


def waiting() -> None:
    for file, is_words in _waiting():
        if is_words:
            st.warning(widgets.plain(f"{file[0]}: not in use. It is offered wherever a symbol table is asked for."))
        else:
            st.warning(widgets.plain(f"{file[0]}: not for the open files. Upload its lattices next."))
        st.button("Dismiss", key=f"dismiss-{file[0]}", on_click=_dismiss, args=(file, _waiting()))
