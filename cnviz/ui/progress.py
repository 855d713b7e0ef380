"""Long work, with its progress on show and a way to cancel it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial, wraps
from typing import Any, Literal, ParamSpec, TypeVar

import streamlit as st

from cnviz.ui.cache import cached
from cnviz.workspace.jobs import Job, Wait

_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")
_DIALOG = "dialog-is-open"
_PATIENCE = 0.8
"""Seconds to wait for a new job before showing its progress."""


def result(
    start: Callable[..., Job[Any, _Result]],
    *arguments: object,
    total: int,
    doing: str,
    keep: int = 1,
    stepwise: bool = False,
) -> _Result | None:
    """That of the job which ``start`` makes of the arguments; None while it runs. A tab holds its last few jobs.

    If ``stepwise``, the page is drawn again as items arrive. Cancel ends only this tab's wait.
    """

    def started(*arguments: object) -> Wait[Any, _Result]:
        mine = Wait(partial(start, *arguments))
        wait([mine.job.future], _PATIENCE)
        return mine

    started.__qualname__ = start.__qualname__
    mine = cached(started, keep)(*arguments)
    if mine.cancelled_after is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Cancelled after {mine.cancelled_after:,} of {total:,}.", width="content")
            st.button("Run again", f"again-{doing}", on_click=mine.resume)
    elif mine.job.future.done():
        return mine.job.future.result()
    else:
        _show(mine, total, doing, len(mine.job.items) if stepwise else None)
    return None


def dialog(
    title: str, width: Literal["small", "medium", "large"] = "small"
) -> Callable[[Callable[_Arguments, None]], Callable[_Arguments, None]]:
    """As ``st.dialog``. Drawing the page again would close it, so work that ends meanwhile waits to be shown."""

    def decorated(draw: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
        @wraps(draw)
        def opened(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> None:
            st.session_state[_DIALOG] = True
            draw(*arguments, **named)

        return st.dialog(title, width=width, on_dismiss="rerun")(opened)

    return decorated


def forget_dialog() -> None:
    """To be called as each run of the whole page starts, since that closes any dialog."""
    st.session_state.pop(_DIALOG, None)


def redraw() -> None:
    """Draws the page again, unless a dialog is open: closing that will do so."""
    if _DIALOG not in st.session_state:
        st.rerun()


@st.fragment(run_every=0.25)
def _show(mine: Wait[Any, Any], total: int, doing: str, drawn: int | None) -> None:
    job = mine.job
    if mine.cancelled_after is not None or job.future.done() or drawn not in (None, len(job.items)):
        redraw()
    done = min(len(job.items), total)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(done / max(total, 1), f"{doing}: {done:,} of {total:,}" + ", now finishing" * (done == total))
        st.button("Cancel", key=f"cancel-{doing}", on_click=mine.cancel)
