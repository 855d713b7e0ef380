"""What is one step away on the Corpus page: every setting, the paper's curve and tables, and the exports."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import streamlit as st

from cnviz.figures import markup
from cnviz.methods import IN_THE_PAPER, METHODS
from cnviz.report import charts, document, tables
from cnviz.report import verdict as sentences
from cnviz.report.table_markup import table_html
from cnviz.scoring import choosing
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Settings
from cnviz.ui import controls, state, widgets
from cnviz.ui.address import slug
from cnviz.ui.cache import cached
from cnviz.ui.corpus import corpus_panels, corpus_tables
from cnviz.ui.view import View


def show(view: View) -> None:
    """It is open whenever the address names one of its tabs."""
    panels = {"The paper's tables": _paper_tables, "Pruning and confidence": _overviews, "Export": _exports}
    if view.rules:
        panels = {"Trade-off": _trade_off, **panels}
    names = list(map(slug, panels))
    bound = state.bound("tab", state.now().tab in names, lambda is_open: names[0] if is_open else None, key="research")
    box = st.expander("Research and export", icon=":material/science:", **bound)
    if box.open:
        with box:
            if found := corpus_panels.evaluation(view, IN_THE_PAPER):
                widgets.tabs("corpus-tabs", view, {name: partial(one, found=found) for name, one in panels.items()})


def _row(*some: Callable[[], object]) -> None:
    for column, control in zip(st.columns(len(some), gap="large", vertical_alignment="center"), some, strict=True):
        with column:
            control()


def _trade_off(view: View, found: Evaluation) -> None:
    _row(controls.confirm_below, controls.reject_below, controls.favour, controls.threshold)
    if found.judged.any():
        _curves(found)
    corpus_tables.show(view, found, "service", "calibration")


def _curves(found: Evaluation) -> None:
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


def _paper_tables(view: View, found: Evaluation) -> None:
    if found.rules:
        st.html(markup.tag("p", cached(sentences.verdict)(found)))
    controls.method(view)
    _row(controls.ratio, controls.threshold, controls.first_pass)
    corpus_tables.show(view, found, "results", "corpus", "sizes", "disagreements")
    left, right = st.columns(2, gap="large")
    with left:
        corpus_tables.show(view, found, "wer_without_first_pass", "first_pass")
    with right:
        corpus_tables.show(view, found, "wer")
        st.container(border=True).html(table_html(tables.PAPER))


def _overviews(view: View, found: Evaluation) -> None:
    columns = st.columns(2, gap="medium")
    figures = cached(charts.overviews)(
        found.under(Settings(first_pass=view.settings.first_pass, favour=view.settings.favour))
    )
    for number, (title, figure) in enumerate(figures.items()):
        columns[number % 2].markdown(f"**{title}**")
        columns[number % 2].plotly_chart(figure, config=charts.CONFIG, alt=title)


def _exports(view: View, found: Evaluation) -> None:
    title = view.contents.collection.title
    costs = state.in_use().costs
    files = {
        "Report (HTML)": (
            "report.html",
            "text/html",
            lambda: document.as_html(found, choosing.choose(found, costs=costs, source=title), title),
        ),
        "Tables (CSV)": ("tables.csv", "text/csv", lambda: document.as_csv(tables.tables(found).values())),
        "Utterances (CSV)": (
            "utterances.csv",
            "text/csv",
            lambda: document.as_csv([tables.utterances(found)]),
        ),
    }
    with st.container(horizontal=True):
        for label, (name, kind, make) in files.items():
            st.download_button(label, make, f"cnviz-{name}", kind, on_click="ignore", icon=":material/download:")
    st.caption("The report is one file, with its charts, that opens offline. All three list any set aside too.")
