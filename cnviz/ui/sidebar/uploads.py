"""The ways in for the user's own files, and what became of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

import streamlit as st

from cnviz import limits
from cnviz.readers.sources import is_hidden
from cnviz.text import sentence
from cnviz.ui import state, widgets, workspace
from cnviz.ui.view import View
from cnviz.workspace import uploads
from cnviz.workspace.store import File
from cnviz.workspace.uploads import Receipt, Waiting

ONE_FILE_MB = limits.TEXT_BYTES >> 20
"""Where only a table or a clip is asked for, the browser refuses more before sending it."""


def take(files: Sequence[File], view: View | None) -> Receipt:
    receipt = uploads.take(workspace.store(), files, view.contents if view else None, _waiting(), state.now().language)
    _waiting()[:] = receipt.waiting
    if receipt.opened:
        state.put(files=receipt.opened)
        st.session_state.landing = workspace.store().clip_lattices(receipt.opened).is_dir()
    if receipt.utterance:
        state.put(utterance=receipt.utterance)
    return reported(receipt)


def _use_words(file: File, view: View) -> None:
    if reported(uploads.use_words(file, view.contents, view.utterance, view.options)).done:
        _dismiss(file)


def reported(receipt: Receipt) -> Receipt:
    for fault in receipt.faults:
        widgets.flash(fault)
    if receipt.done:
        widgets.toast(" ".join(map(sentence, receipt.done)))
    return receipt


def uploader(view: View | None) -> None:
    _uploader("Add files", "upload", None, lambda files: take(files, view))
    st.caption("Drop a speech service's reply (JSON), lattices, sound clips, rules, transcripts, or a zip of them.")


def folder_uploader(view: View | None) -> None:
    def use(files: list[File]) -> None:
        take([file for file in files if not any(map(is_hidden, file[0].split("/")))], view)

    hint = "It may hold a rule file and references too. Single clips and zips go under Add files."
    _uploader("A folder of clips", "folder", hint, use, accept="directory")


def words_uploader(label: str, view: View) -> None:
    _offer_waiting(view)
    hint = "A word and its number on each line. It replaces the table in use, and that can be undone."
    _uploader(label, "words", hint, lambda files: _use_words(files[0], view), megabytes=ONE_FILE_MB)


def _uploader(
    label: str,
    name: str,
    hint: str | None,
    use: Callable[[list[File]], object],
    accept: Literal[True, "directory"] = True,
    megabytes: int | None = None,
) -> None:
    st.file_uploader(label, accept_multiple_files=accept, help=hint, max_upload_size=megabytes, **emptied(name, use))


def emptied(name: str, use: Callable[[list[File]], object]) -> dict[str, Any]:
    """Arguments for a widget that hands over its files and is empty again."""
    key = f"{name}-{state.token(name)}"

    def arrived() -> None:
        if key != f"{name}-{state.token(name)}":  # Streamlit calls again if a click cuts the run short
            return
        state.token(name, renew=True)  # a new widget, which is empty again
        if given := st.session_state.get(key):
            use([(file.name, file.getvalue()) for file in (given if isinstance(given, list) else [given])])

    return {"key": key, "on_change": arrived}


def _waiting() -> list[Waiting]:
    return st.session_state.setdefault("waiting", [])


def _dismiss(file: File) -> None:
    _waiting()[:] = [one for one in _waiting() if one.file != file]


def _offer_waiting(view: View) -> None:
    for file, is_words in _waiting():
        if is_words:
            label = widgets.plain(f"Use {file[0]} here")
            st.button(label, key=f"use-{file[0]}", on_click=_use_words, args=(file, view))


def waiting() -> None:
    for file, is_words in _waiting():
        if is_words:
            st.warning(widgets.plain(f"{file[0]}: not in use. It is offered wherever a symbol table is asked for."))
        else:
            st.warning(widgets.plain(f"{file[0]}: not for the open files. Upload its lattices next."))
        st.button("Dismiss", key=f"dismiss-{file[0]}", on_click=_dismiss, args=(file,))
