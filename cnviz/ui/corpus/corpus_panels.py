"""The Corpus page's panels."""

from __future__ import annotations

from collections.abc import Callable

import streamlit as st

from cnviz.figures import markup
from cnviz.methods import IN_THE_PAPER
from cnviz.report import charts, document, tables
from cnviz.report import verdict as sentences
from cnviz.report.table_markup import table_html
from cnviz.scoring import choosing
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Settings
from cnviz.text import count
from cnviz.ui import controls, runs
from cnviz.ui.cache import cached
from cnviz.ui.corpus import corpus_tables, service_panels
from cnviz.ui.view import View

_LISTED = 200


def evaluation(view: View) -> Evaluation | None:
    """Of every utterance, as the command's is. None while it is still being worked out."""
    found = runs.whole(view, view.rules, [*IN_THE_PAPER, view.settings.method], "Building the networks")
    return found and found.under(view.settings)


def verdict(view: View, found: Evaluation) -> None:
    st.html(markup.lead(cached(sentences.verdict)(found)))


def remarks(view: View, found: Evaluation) -> None:
    aside = corpus_tables.parts(view, found).aside
    unlisted = f" The {len(aside.records):,} set aside are counted, but not listed." if aside else ""
    st.caption(sentences.covered(found) + unlisted)
    if notes := markup.notes(cached(sentences.remarks)(found)):
        st.html(notes)
    if found.failures:
        with st.expander(f"{count(len(found.failures), 'unreadable lattice')}", expanded=len(found.failures) <= 3):
            st.html(markup.grid([], [[str(error)] for error in found.failures[:_LISTED]]))


def paper_tables(view: View, found: Evaluation) -> None:
    if found.rules:
        st.html(markup.tag("p", cached(sentences.verdict)(found)))
    sliders: list[Callable[[], object]] = (
        [controls.ratio, controls.first_pass]
        if found.rules
        else [controls.threshold, controls.ratio, controls.first_pass]
    )
    for column, control in zip(st.columns(3, gap="large", vertical_alignment="center"), sliders, strict=False):
        with column:
            control()
    corpus_tables.show(view, found, "results", "corpus", "sizes")
    left, right = st.columns(2, gap="large")
    with left:
        corpus_tables.show(view, found, "wer_without_first_pass", "first_pass")
    with right:
        corpus_tables.show(view, found, "wer")
        st.container(border=True).html(table_html(tables.PAPER))


def errors(view: View, found: Evaluation) -> None:
    found, aside = corpus_tables.parts(view, found)
    if aside:
        st.caption(f"These tables would give away what is set aside, so they cover the other {len(found.records):,}.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        corpus_tables.show(view, found, "causes", "confused_interpretations", "disagreements", "concepts")
    with right:
        corpus_tables.show(view, found, "confused_words", "confused_concepts")


def overviews(view: View, found: Evaluation) -> None:
    columns = st.columns(2, gap="medium")
    figures = cached(charts.overviews)(
        found.under(Settings(first_pass=view.settings.first_pass, favour=view.settings.favour))
    )
    for number, (title, figure) in enumerate(figures.items()):
        columns[number % 2].markdown(f"**{title}**")
        columns[number % 2].plotly_chart(figure, config=charts.CONFIG, alt=title)


def exports(view: View, found: Evaluation) -> None:
    title = view.contents.collection.title
    costs = service_panels.costs()
    files = {
        "Report (HTML)": (
            "document.html",
            "text/html",
            lambda: document.as_html(found, choosing.choose(found, costs=costs), title),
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
