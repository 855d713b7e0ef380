"""The Corpus page's answer to a product owner: how calls are served, and at what settings that costs least."""

from __future__ import annotations

import streamlit as st

from cnviz.methods import METHODS
from cnviz.report import calls, charts
from cnviz.scoring import choosing
from cnviz.scoring.choosing import Choice
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Costs, Settings
from cnviz.ui import controls, state
from cnviz.ui.cache import cached
from cnviz.ui.corpus import corpus_tables
from cnviz.ui.view import View

_COSTS = "A wrong action costs", "A confirmation", "A repeat"


def of_100(view: View, found: Evaluation) -> None:
    corpus_tables.linked(view, found, cached(calls.of_100)(found, linked=True), "calls")
    sliders = controls.favour, controls.threshold, controls.confirm_below, controls.reject_below
    for column, slider in zip(st.columns(len(sliders), gap="large"), sliders, strict=True):
        with column:
            slider()


def costs() -> Costs:
    return Costs(*(st.session_state.get(f"cost-{name}", usual) for name, usual in Costs()._asdict().items()))


def choice(found: Evaluation) -> Choice | None:
    if found.judged.sum() < choosing.FEWEST:
        return None
    settings = found.settings
    fixed = Settings(settings.method, settings.prune_ratio, first_pass=settings.first_pass)
    return cached(choosing.cheapest)(cached(choosing.trials)(found.under(fixed)), costs())


def trade_off(view: View, found: Evaluation) -> None:
    _choose_for_me(view, found)
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Wrong actions against questions**")
        figure = cached(charts.trade_off)(found)
        _chart(figure, "trade-off", "confirm_below")
        st.caption("Lower left is better. Click a point to use its confirm level.")
    with right:
        st.markdown("**The paper's curve: the word threshold**")
        _chart(cached(charts.operating_curve)(found), "curve", "method", "threshold")
        st.caption("Its figure 1. Click a point to use its method and threshold; drag to zoom.")
    corpus_tables.show(view, found, "calibration")


def _chart(figure: object, key: str, *settings: str) -> None:
    """A click on a point sets what its ``customdata`` holds."""

    def picked() -> None:
        for point in st.session_state[key].selection.points:
            if data := point.get("customdata"):
                values = dict(zip(settings, data.values() if isinstance(data, dict) else data, strict=True))
                method = values.pop("method", None)
                state.put(**{name: float(value) for name, value in values.items()})
                if method in METHODS:
                    state.put(method=method)

    st.plotly_chart(figure, key=key, on_select=picked, selection_mode="points", config=charts.CONFIG, alt=key)


def _choose_for_me(view: View, found: Evaluation) -> None:
    if found.judged.sum() < choosing.FEWEST:
        st.caption(f"With {choosing.FEWEST} or more references, cnviz can choose the settings for you.")
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for label, (name, usual) in zip(_COSTS, Costs()._asdict().items(), strict=True):
                st.number_input(label, 0.0, 1e9, usual, 1.0, "%g", f"cost-{name}", persist_state="session", width=170)
            if st.button("Choose for me", type="primary"):
                st.session_state.choosing = True
        if not st.session_state.get("choosing"):
            return
        with st.spinner("Trying every setting"):
            chosen = choice(found)
        with st.container(horizontal=True, vertical_alignment="center"):
            if chosen:
                st.markdown(chosen.summary, width="stretch")
            if chosen and chosen.settings:
                in_use = chosen.settings == view.settings
                label = "In use" if in_use else "Use these settings"
                st.button(label, on_click=state.put, kwargs=chosen.chosen, disabled=in_use)
