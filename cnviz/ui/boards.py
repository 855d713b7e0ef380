"""The board in its three modes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from cnviz.exports.record import as_field
from cnviz.lattice.model import Lattice
from cnviz.pipeline import Analysis
from cnviz.stepper import board, moments, offline, portions
from cnviz.stepper import payloads as stepping
from cnviz.stepper.replay import Replay
from cnviz.stepper.stages import Stage
from cnviz.stepper.trace_replay import TraceReplay
from cnviz.ui import components, state
from cnviz.ui.cache import cached

_LANES = {"lattice": 12, "build": stepping.LANES, "consensus": 4}


@cached
def _opening_zoom(lattice: Lattice, visit: str) -> dict[str, Any]:
    """The browser owns the zoom for the rest of a visit, so zooming changes no data, and none is sent again."""
    return {"zoom": state.now().zoom, "visit": state.nonce("zoom", renew=True)}


def _drawing(analysis: Analysis, mode: str) -> board.Drawing:
    return cached(board.Drawing, keep=len(_LANES))(analysis.lattice, analysis.rules, _LANES[mode])


def _view(lattice: Lattice, mode: str) -> dict[str, Any]:
    return {"mode": mode, "view": f"{mode} {lattice.file} {lattice.id}", **_opening_zoom(lattice, state.nonce("visit"))}


def _is_about(message: dict[str, Any] | None, view: dict[str, Any]) -> bool:
    """A message may arrive after the board that sent it has made way for another."""
    return bool(message and message["about"] == view.get("jump", view["visit"]))


def _wanted(key: str, view: dict[str, Any]) -> dict[str, Any]:
    """The board's last request for another portion, if it has made one."""
    wanted = st.session_state.get(key, {}).get("wanted")
    return dict(wanted) if _is_about(wanted, view) else {"number": 0, "span": None}


def _show(payload: bytes, key: str, view: dict[str, Any], *on_move: Callable[[], None]) -> dict[str, Any]:
    """Returns what was picked on the board, unless that was a zoom, which goes to the address."""
    picked: dict[str, Any] = components.board(payload, key, *on_move) or {}
    if "zoom" not in picked:
        return picked if _is_about(picked, view) else {}
    state.put(zoom=None if picked["zoom"] == 1 else float(picked["zoom"]))
    return {}


def _to_decision(analysis: Analysis, arc: int) -> None:
    if (position := moments.of_arc(analysis, arc)) is not None:
        state.go("build", step=position)
    st.toast(moments.obstacle(analysis) or "This method never places that arc.")


def lattice(analysis: Analysis) -> None:
    key, view = "lattice-board", _view(analysis.lattice, "lattice")
    wanted = _wanted(key, view)
    arcs = _drawing(analysis, "lattice").data(portions.around(analysis.lattice, wanted["span"]))
    hint = "" if moments.obstacle(analysis) else "Click an arc to see it placed."
    payload = board.pack(arcs, board.time_data(analysis.lattice), hint=hint, answers=wanted["number"], **view)
    if picked := _show(payload, key, view):
        _to_decision(analysis, picked["arc"])


def network(analysis: Analysis, deciding: int | None) -> None:
    key, view = "network-board", _view(analysis.lattice, "consensus")
    wanted, drawing, selected = _wanted(key, view), _drawing(analysis, "consensus"), state.now().word_class
    network = analysis.network
    marked = selected - 1 if selected and 1 <= selected <= len(network) else deciding or 0
    portion = portions.around(analysis.lattice, wanted["span"] or (network.start[marked], network.end[marked]))
    payload = board.pack(
        drawing.data(portion),
        board.network_data(analysis.lattice, network, drawing.arcs_in(portion), deciding, portion),
        sliders={"pruneRatio": state.slider("prune_ratio"), "threshold": state.slider("threshold")},
        selected=selected,
        hint="Click a class for all its words.",
        answers=wanted["number"],
        **view,
    )
    picked = _show(payload, key, view)
    if "arc" in picked:
        _to_decision(analysis, picked["arc"])
    elif picked:
        state.put(word_class=None if picked["class"] == state.now().word_class else picked["class"])
        st.rerun()


@cached
def _replay(analysis: Analysis) -> Replay:
    return stepping.replay(analysis, _drawing(analysis, "build"))


def stages(analysis: Analysis) -> list[Stage]:
    """Those of the paper's builder. Other constructions have none to count."""
    replay = None if moments.obstacle(analysis) else _replay(analysis)
    return replay.progress.stages if isinstance(replay, TraceReplay) else []


def lesson_moment(opening: int | None) -> int | None:
    return opening if state.now().moment is None else state.now().moment


@cached
def _opening(analysis: Analysis, step: int | None, visit: str) -> dict[str, Any]:
    """The browser owns the position until a new jump is sent, so stepping changes no data, and none is sent again."""
    setting, step = ("page", state.now().step) if step is None else ("lesson", lesson_moment(step))
    return {
        **_view(analysis.lattice, "build"),
        "setting": setting,
        "step": stepping.position(_replay(analysis), step),
        "floor": stepping.floor(analysis, state.now().floor),
        "jump": state.nonce("jump", renew=True),
    }


@cached
def _stepper_payload(analysis: Analysis, view: dict[str, Any], wanted: dict[str, Any]) -> bytes:
    replay, span = _replay(analysis), wanted["span"]
    step = stepping.position(replay, wanted.get("step", view["step"]))
    if wanted.get("seeking", True) and (focus := replay.focus(step)):
        room = span[1] - span[0] if span else 0
        span = focus[0] - room, focus[1] + room
    portion = portions.around(analysis.lattice, span, step)
    return stepping.payload(replay, _drawing(analysis, "build"), portion, answers=wanted["number"], **view)


def stepper(analysis: Analysis, key: str = "build-board", step: int | None = None) -> None:
    """For any method. A lesson gives the ``step`` where it opens (see ``moments``). The URL holds its position."""
    if obstacle := moments.obstacle(analysis):
        st.info(obstacle)
        return
    view, drawn_for = _opening(analysis, step, state.nonce("visit")), state.subject()

    def moved() -> None:
        at = st.session_state[key].get("at")
        if not _is_about(at, view) or state.subject() != drawn_for:
            return
        if step is not None:
            state.put(moment=None if at["step"] == step else int(at["step"]))
        else:
            state.put(step=int(at["step"]))
            if at["floor"] != view["floor"] or state.now().floor is not None:
                state.put(floor=float(at["floor"]))

    if at := _show(_stepper_payload(analysis, view, _wanted(key, view)), key, view, moved).get("page"):
        name = f"{as_field(analysis.lattice.id)}-{analysis.settings.method}.html"
        components.save_page(name, offline.page(analysis, at["step"], at["floor"], at["zoom"]))
