"""Tables of an evaluation, in which each count opens its utterances."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from cnviz.figures import listing, markup
from cnviz.methods import METHODS
from cnviz.report import tables
from cnviz.report.table_markup import table_html
from cnviz.report.tables import Count
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.split import Split, split
from cnviz.settings import Settings
from cnviz.ui import components, progress, runs, state, worklist
from cnviz.ui.cache import cached
from cnviz.ui.view import View

_LISTED = 200


def divided(view: View, found: Evaluation) -> Split:
    """The same two parts are kept whatever the settings."""
    return cached(split, keep=3)(found.under(Settings()), runs.sets_aside(view)).under(found.settings)


def listable(view: View, found: Evaluation, places: Iterable[int]) -> dict[int, str]:
    """The keys of those that are not set aside, by their places in the evaluation."""
    aside = divided(view, found).aside
    hidden = set(aside.records if aside else ())
    return {n: view.key_of(found.records[n].utterance) for n in places if found.records[n] not in hidden}


def show(view: View, found: Evaluation, *names: str) -> None:
    some = filter(None, (tables.table(found, name) for name in names))
    if html := markup.join(table_html(table, linked=True) for table in some):
        _linked(view, found, html, f"tables-{names[0]}")


def _linked(view: View, found: Evaluation, html: Markup, key: str) -> None:
    """Shows HTML whose clicks name a table, a row and a column."""
    if clicked := components.clicks(html, key):
        table = tables.table(found, clicked.split()[0])
        if opened := table and tables.opened(table, clicked):
            _utterances(view, found, *opened)


@progress.dialog("Utterances", width="large")
def _utterances(view: View, found: Evaluation, title: str, which: Count) -> None:
    hypothesis = which.hypothesis or view.settings.method
    settings = replace(
        view.settings,
        method=hypothesis if hypothesis in METHODS else view.settings.method,
        first_pass=which.first_pass or view.settings.first_pass,
    )
    unique = listable(view, found, which.utterances)
    if unlisted := len(set(which.utterances)) - len(unique):
        st.caption(f"Set aside, and so not listed: {unlisted:,}.")
    pages = -(-len(unique) // _LISTED)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    listed = dict(list(unique.items())[(page - 1) * _LISTED : page * _LISTED])
    grid = listing.utterances(found.under(settings), hypothesis, listed)
    if clicked := components.clicks(markup.section(title, grid), "utterances"):
        page_name, _, key = clicked.partition(" ")
        worklist.begin(view, title, unique.values())
        state.go(page_name, method=settings.method, first_pass=settings.first_pass, utterance=key)
