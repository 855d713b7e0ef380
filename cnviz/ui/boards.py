"""The board in its three modes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from cnviz.exports.record import as_field
from cnviz.lattice.model import Lattice
from cnviz.network.model import Network
from cnviz.pipeline import Analysis
from cnviz.rules.model import Rules
from cnviz.stepper import board, moments, offline
from cnviz.stepper import payloads as stepping
from cnviz.stepper.stages import progress
from cnviz.ui import components, state
from cnviz.ui.cache import cached

_LANES = {"lattice": 12, "build": stepping.LANES, "consensus": 4}


@cached
def _opening_zoom(lattice: Lattice, visit: str) -> dict[str, Any]:
    """The browser owns the zoom for the rest of a visit, so zooming changes no data, and none is sent again."""
    return {"zoom": state.now().zoom, "visit": state.nonce("zoom", renew=True)}


def _lattice(lattice: Lattice, rules: Rules, mode: str) -> board.BoardData:
    data = cached(board.lattice_data, keep=len(_LANES))(lattice, rules, _LANES[mode])
    view = {"mode": mode, "view": f"{mode} {lattice.file} {lattice.id}", **_opening_zoom(lattice, state.nonce("visit"))}
    return board.BoardData(data.header | view, data.columns)


def _show(payload: bytes, key: str, *on_move: Callable[[], None]) -> dict[str, Any]:
    """Returns what was picked on the board, unless that was a zoom, which goes to the address."""
    picked: dict[str, Any] = components.board(payload, key, *on_move) or {}
    if "zoom" not in picked:
        return picked
    state.put(zoom=None if picked["zoom"] == 1 else float(picked["zoom"]))
    return {}


def _to_decision(analysis: Analysis, arc: int) -> None:
    if (position := moments.of_arc(analysis, arc)) is not None:
        state.go("build", step=position)
    st.toast(moments.obstacle(analysis) or "This method never places that arc.")


def lattice(analysis: Analysis, key: str = "lattice-board", linked: bool = True) -> None:
    hint = "Click an arc to see it placed." if linked and not moments.obstacle(analysis) else ""
    picked = _show(
        board.pack(_lattice(analysis.lattice, analysis.rules, "lattice"), board.time_data(analysis.lattice), hint=hint),
        key,
    )
    if picked and linked:
        _to_decision(analysis, picked["arc"])


@cached
def _network_data(lattice: Lattice, network: Network, rules: Rules, deciding: int | None) -> board.BoardData:
    return board.network_data(lattice, network, _lattice(lattice, rules, "consensus").columns["drawnArc"], deciding)


def network(analysis: Analysis, deciding: int | None) -> None:
    arcs = _lattice(analysis.lattice, analysis.rules, "consensus")
    classes = _network_data(analysis.lattice, analysis.network, analysis.rules, deciding)
    sliders = {"pruneRatio": state.slider("prune_ratio"), "threshold": state.slider("threshold")}
    hint = "Click a class for all its words."
    picked = _show(
        board.pack(arcs, classes, sliders=sliders, selected=state.now().word_class, hint=hint), "network-board"
    )
    if "arc" in picked:
        _to_decision(analysis, picked["arc"])
    elif picked:
        state.put(word_class=None if picked["class"] == state.now().word_class else picked["class"])
        st.rerun()


stages = cached(progress)


def lesson_moment(opening: int | None) -> int | None:
    return opening if state.now().moment is None else state.now().moment


@cached
def _stepper_payload(analysis: Analysis, step: int | None, visit: str) -> tuple[str, bytes]:
    """The browser owns the position until a new jump is sent, so stepping changes no data, and none is sent again."""
    arcs, made = _lattice(analysis.lattice, analysis.rules, "build"), _construction_data(analysis)
    jump = state.nonce("jump", renew=True)
    st.session_state.floor_shown = floor = stepping.floor(analysis, state.now().floor)
    setting, step = ("page", state.now().step) if step is None else ("lesson", lesson_moment(step))
    return jump, stepping.payload(analysis, arcs, made, step, floor=floor, jump=jump, setting=setting)


@cached
def _construction_data(analysis: Analysis) -> board.BoardData:
    return stepping.construction_data(analysis, _lattice(analysis.lattice, analysis.rules, "build").columns["drawnArc"])


def stepper(analysis: Analysis, key: str = "build-board", step: int | None = None) -> None:
    """For any method. A lesson gives the ``step`` where it opens (see ``moments``). The URL holds its position."""
    if obstacle := moments.obstacle(analysis):
        st.info(obstacle)
        return
    jump, payload = _stepper_payload(analysis, step, state.nonce("visit"))
    drawn_for = state.subject()

    def moved() -> None:
        at = st.session_state[key].get("at")
        if not at or at["jump"] != jump or state.subject() != drawn_for:
            return
        if step is not None:
            state.put(moment=None if at["step"] == step else int(at["step"]))
        else:
            state.put(step=int(at["step"]))
            if at["floor"] != st.session_state.floor_shown or state.now().floor is not None:
                state.put(floor=float(at["floor"]))

    if at := _show(payload, key, moved).get("page"):
        name = f"{as_field(analysis.lattice.id)}-{analysis.settings.method}.html"
        components.save_page(name, offline.page(analysis, at["step"], at["floor"], at["zoom"]))
