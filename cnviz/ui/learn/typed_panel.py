"""The lattice that a teacher types, with its preview."""

from __future__ import annotations

import math

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cnviz.errors import CnvizError
from cnviz.figures.strip import strip
from cnviz.learn import kept, typed
from cnviz.locations import LESSONS
from cnviz.methods import METHODS
from cnviz.pipeline import Analysis, analyse
from cnviz.rules.loader import load_rules
from cnviz.rules.model import Rules
from cnviz.ui import state, widgets, workspace
from cnviz.ui.cache import cached
from cnviz.ui.learn import learn_panels
from cnviz.workspace import collections
from cnviz.workspace.store import TYPED


def show(bar: DeltaGenerator) -> None:
    """Its buttons go into ``bar``."""
    left, right = st.columns([9, 10], gap="medium")
    with left:
        rows, edited = _table()
        st.caption(
            "One arc a row. Nodes are numbers. Times are in seconds, and may all be left out. Scores are "
            "probabilities, or natural logs if any is negative. A blank word is a silence. "
            "The lessons' rules come with it: step through it, then edit them under Rules."
        )
    sound = True
    try:
        st.session_state.typed_sound = cached(typed.as_lattice)(rows)
    except CnvizError as error:
        right.info(widgets.plain(str(error)), icon=":material/edit:")
        sound = False
    if (lattice := st.session_state.get("typed_sound")) is None:  # else it stays in view while a row is half typed
        _for_teachers(bar, None)
        return
    pressed = bar.button("Step through it", type="primary", icon=":material/play_arrow:", disabled=not sound)
    if sound and (pressed or edited):
        widgets.attempt(lambda: kept.keep_typed(workspace.store(), lattice))
        if pressed and not st.session_state.get("flashes"):
            state.go("build", files=TYPED, utterance=None, step=None)
        widgets.show_flashes()
    analysis = analyse(lattice, _rules(), state.settings_for(TYPED))
    _for_teachers(bar, analysis if sound else None)
    with right:
        learn_panels.draw(analysis, "typed-lattice")
        learn_panels.network(analysis, "typed-network")
    st.html(strip(analysis, None))
    st.caption(f"Method: {METHODS[analysis.settings.method].title}. Choose another on Build.")


def _for_teachers(bar: DeltaGenerator, printable: Analysis | None) -> None:
    with bar, learn_panels.for_teachers():
        if printable:
            learn_panels.sheets(printable)
        learn_panels.files(None)


def _table() -> tuple[list[list[object]], bool]:
    """The rows, and whether they have just been changed."""
    import pandas

    last = st.session_state.get("typed_last")
    if "typed-table" not in st.session_state:  # the editor forgets its changes when it leaves the screen
        texts = [list(map(_text, row)) for row in kept.typed_rows(workspace.store())]
        st.session_state.typed_start = pandas.DataFrame(texts, columns=typed.COLUMNS) if last is None else last
    # Every cell is text, because the grid's number cells drop a leading point and refuse a decimal comma.
    widths = {name: st.column_config.TextColumn(width=80 if name == "word" else 66) for name in typed.COLUMNS}
    table = st.data_editor(
        st.session_state.typed_start, num_rows="dynamic", key="typed-table", hide_index=True, column_config=widths
    )
    st.session_state.typed_last = table = table.reset_index(drop=True)
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return rows, last is not None and not table.equals(last)


def _text(cell: object) -> str:
    return str(cell) if not isinstance(cell, float) else "" if math.isnan(cell) else f"{cell:.10g}"


def _rules() -> Rules:
    if collection := workspace.available().get(TYPED):
        return collections.rule_version(collections.contents(collection)).rules()
    return load_rules(LESSONS / "rules.yaml")
