"""The microphone, and how listening to the open clips is going."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from urllib.parse import urlsplit

import streamlit as st

from cnviz import listening
from cnviz.errors import CnvizError
from cnviz.text import count
from cnviz.ui import progress, state, widgets, workspace
from cnviz.ui.launch import is_shared, launch
from cnviz.ui.sidebar import uploads
from cnviz.ui.view import View
from cnviz.workspace import collections
from cnviz.workspace.collections import Contents
from cnviz.workspace.languages import LANGUAGES
from cnviz.workspace.listener import Activity, Listener, Status
from cnviz.workspace.store import File
from cnviz.workspace.uploads import Receipt, keep_recording

_LISTENER = Listener(launch().model)
_READY = "Ready to listen."
_download_bytes = cache(listening.download_bytes)


def controls(view: View | None) -> None:
    _microphone(view)
    with st.container():
        _readiness()
    st.selectbox(
        "Language",
        ["", *LANGUAGES],
        format_func=lambda code: LANGUAGES.get(code, "Detect it"),
        **state.bound("language", state.now().language or "", lambda code: code or None),
    )
    if view and not view.contents.collection.teacher:
        _offers(view)
    uploads.folder_uploader(view)


def _readiness() -> None:
    """So that nobody finds out in front of an audience."""
    now = _LISTENER.prepare()
    if now.activity is Activity.LOADING:
        _loading()
    elif now.activity is Activity.IDLE:
        st.caption(_READY)
    elif now.activity is Activity.NO_EXTRA:
        st.caption(f":orange[The audio extra is not installed yet.] {_install_advice()}")
        _install_command()
    else:
        st.caption(":orange[The speech model is not here yet.] Record something to see how to get it.")


def _install_advice() -> str:
    return "The teacher can add it with" if is_shared() else "Add it with this command, then reload:"


def _install_command() -> None:
    st.code('pip install ".[audio]"' if is_shared() else listening.install_command(), None, wrap_lines=True)


@st.fragment(run_every=1)
def _loading() -> None:
    """It does not redraw the page when it ends, since someone may be speaking."""
    st.caption("Loading the speech model…" if _LISTENER.prepare().activity is Activity.LOADING else _READY)


def _microphone(view: View | None) -> None:
    def keep(files: list[File]) -> Receipt:
        return keep_recording(workspace.store(), files[0], view.contents if view else None)

    def show(receipt: Receipt) -> None:
        uploads.reported(receipt)
        if receipt.opened:
            state.put(files=receipt.opened, utterance=receipt.utterance)
            _ask(collections.contents(workspace.available()[receipt.opened]), state.now().language)
            st.session_state.landing = True

    address = urlsplit(st.context.url or "http://localhost")
    if address.scheme == "https" or address.hostname in ("localhost", "127.0.0.1", "::1"):
        hint = (
            "Press the microphone, speak, then stop. It is kept in Recordings and heard with the open rules. "
            "If the microphone was refused, allow it from the icon beside the browser's address, and reload."
        )
        st.audio_input("Say something", help=hint, **uploads.emptied("voice", keep, show))
    else:
        st.caption("Browsers refuse the microphone at a plain http address other than localhost.")
        st.file_uploader(
            "Upload a recording instead", max_upload_size=uploads.ONE_FILE_MB, **uploads.emptied("voice", keep, show)
        )


def _offers(view: View) -> None:
    contents, language = view.contents, state.now().language
    if contents.waiting_clips and not contents.collection.clip_lattices.request():
        label = f"Listen to {count(len(contents.waiting_clips), 'clip')} with no lattice"
        st.button(label, on_click=_ask, args=(contents, language), width="stretch")
    if contents.listened_clips:
        hint = "With the rules and the language as they are now. The new lattice replaces the old."
        if not view.awaited and (name := contents.clip_name(view.utterance)) in contents.listened_clips:
            st.button(
                "Listen to this clip again",
                help=hint,
                on_click=_ask,
                args=(contents, language, [name]),
                width="stretch",
            )
        if len(contents.listened_clips) > 1:
            label = f"Listen to all {len(contents.listened_clips):,} again"
            st.button(
                label, help=hint, on_click=_ask, args=(contents, language, contents.listened_clips), width="stretch"
            )


def _ask(contents: Contents, language: str | None, again: Iterable[str] = ()) -> None:
    widgets.attempt(lambda: _LISTENER.ask(contents, language, again))
    st.session_state.heard_more = True


def _cancel(contents: Contents) -> None:
    widgets.attempt(lambda: _LISTENER.cancel(contents))


def status(view: View) -> None:
    contents = view.contents
    now = _LISTENER.attend(contents)
    waiting = f"{count(now.left, 'clip')} {'is' if now.left == 1 else 'are'} kept and waiting."
    if now.activity is Activity.LISTENING:
        _progress(now, view)
    elif now.activity is Activity.DOWNLOADING:
        _downloading(now)
    elif now.activity is Activity.NO_EXTRA:
        st.info(f"{waiting} Listening needs the audio extra. {_install_advice()}", icon=":material/hearing:")
        _install_command()
    elif now.activity is Activity.NO_MODEL:
        _offer_model(waiting, now.fault)
    elif now.activity is Activity.FAILED:
        widgets.error(now.fault)
        _resume(waiting, "Try again", contents, state.now().language)
    elif now.activity is Activity.CANCELLED:
        request = contents.collection.clip_lattices.request()
        language = state.now().language or (request.language if request else None)
        _resume(f"Listening was cancelled. {waiting}", "Resume", contents, language)
    if view.awaited:
        widgets.listen(view)


def _resume(message: str, label: str, contents: Contents, language: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(message, width="content")
        st.button(label, "resume", on_click=_ask, args=(contents, None if contents.collection.teacher else language))


def _offer_model(waiting: str, fault: str) -> None:
    if is_shared():
        how = "The teacher can fetch it by starting `cnviz app` with `--download`."
        st.info(f"{waiting} This server has no speech model yet. {how}", icon=":material/hearing:")
        return
    model = widgets.plain(_LISTENER.model)
    st.info(
        f"{waiting} Listening needs the speech model {model}, which is downloaded once from Hugging Face. "
        "Your audio stays on this computer.",
        icon=":material/hearing:",
    )
    try:
        size = f"{_download_bytes(_LISTENER.model) / 1e6:,.0f} MB"
    except CnvizError as error:
        widgets.error(error)
        st.button("Try again", "size-again")
        return
    if fault:
        widgets.error(fault)
    st.button(f"Download the model ({size})", type="primary", icon=":material/download:", on_click=_LISTENER.download)


@st.fragment(run_every=1)
def _downloading(now: Status) -> None:
    if now.job and now.job.future.done():
        progress.redraw()
    st.status(f"Downloading {widgets.plain(_LISTENER.model)}. Listening starts when it is here.")


@st.fragment(run_every=0.3)
def _progress(now: Status, view: View) -> None:
    assert now.job
    done = len(now.job.items)
    if now.job.future.done() or view.awaited in now.job.items:
        st.session_state.heard_more = True
        progress.redraw()
    total = len(view.contents.listened_clips | view.contents.waiting_clips)
    ready = max(total - now.left + done, 0)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(
            ready / max(total, 1), f"Listening: {ready:,} of {count(total, 'clip')}" if now.left > 1 else "Listening…"
        )
        if not view.contents.collection.teacher:
            st.button("Cancel", "cancel-listening", on_click=_cancel, args=(view.contents,))
