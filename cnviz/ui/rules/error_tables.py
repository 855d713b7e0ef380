"""The top of the Errors tab: how many are wrong, and one table of the errors. Each count fills the list below."""

from __future__ import annotations

from typing import NamedTuple

import streamlit as st
from markupsafe import Markup

from cnviz.figures import concepts, markup
from cnviz.methods import METHODS
from cnviz.report import tables
from cnviz.report.table_markup import table_html
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.search import Index, Query, Show
from cnviz.text import count
from cnviz.ui import components, runs, worklist
from cnviz.ui.view import View
from cnviz.ui.worklist import Worklist

_REM = 10
_TABLES = {
    "By concept": "",
    "By cause": "causes",
    "Meanings mixed up": "confused_interpretations",
    "Concepts mixed up": "confused_concepts",
    "Words misheard": "confused_words",
    "Precision and recall": "concepts",
    "Where methods disagree": "disagreements",
}


class Asked(NamedTuple):
    """What the list is to show."""

    query: Query
    among: Worklist | None = None
    """The utterances behind a count, if the query is to look at those alone."""

    @property
    def title(self) -> str:
        if not self.among:
            return self.query.title
        return self.among.title if self.query == Query() else f"{self.among.title} · {self.query.title}"


def show(view: View, index: Index, aside: Evaluation | None, chosen: str | None) -> Asked | None:
    """Returns what a click asks for. ``chosen`` is the concept that the list is narrowed to."""
    left, right = st.columns([10, 3], vertical_alignment="center")
    with left:
        outcome = components.clicks(_opening(index, aside), "errors-opening")
    title = right.selectbox(
        "Table", list(_TABLES), key="errors-table", label_visibility="collapsed", persist_state="session"
    )
    with st.container(key="error-table"):
        asked = _table(view, index.evaluation, _TABLES[title]) if _TABLES[title] else _concepts(index, chosen)
    return Asked(Query(Show(outcome))) if outcome else asked


def _opening(index: Index, aside: Evaluation | None) -> Markup:
    if not (scored := int(index.evaluation.judged.sum())):
        return markup.join(["Nothing is scored yet. Say what the callers meant under Label, or upload references."])
    wrong = len(index.find(Query(Show.WRONG)))
    opening = markup.link(f"{wrong:,}", Show.WRONG)
    opening += f" of {count(scored, 'scored utterance')} {'is' if wrong == 1 else 'are'} wrong."
    if index.faults_of_rules:
        faults = markup.link(f"{len(index.faults_of_rules):,}", Show.RULES)
        opening += " Start with the " + faults + " that would be wrong even if heard right."
    if index.uncovered:
        uncovered = markup.link(count(len(index.uncovered), "transcript"), Show.UNCOVERED)
        opening += " The rules make nothing of " + uncovered + "."
    if aside:
        opening += markup.muted(f" The {len(aside.records):,} set aside are left out.")
    return opening


def _concepts(index: Index, chosen: str | None) -> Asked | None:
    if not (every := list(index.concepts.values())):
        return None
    clicked = components.clicks(markup.scrolling(concepts.concepts(every, chosen), _REM), "errors-concepts")
    row, _, outcome = (clicked or "").partition(" ")
    if not row or int(row) >= len(every):
        return None
    concept = every[int(row)]
    if outcome == concepts.CONFUSION:
        return Asked(Query(Show.WRONG, concept.name, next(iter(concept.confusions), None)))
    return Asked(Query(Show(outcome), concept.name))


def _table(view: View, working: Evaluation, name: str) -> Asked | None:
    if name == "disagreements":
        if (split := runs.divided(view, view.rules, METHODS, "Trying every method")) is None:
            return None
        working = split.working
    if (table := tables.table(working, name)) is None:
        st.caption("The references do not give what this table needs.")
        return None
    html = markup.scrolling(table_html(table._replace(title=""), linked=True), _REM)
    clicked = components.clicks(markup.tag("div", html, classes="cn-concepts"), f"errors-{name}")
    if not (clicked and (opened := tables.opened(table, clicked))):
        return None
    title, which = opened
    keys = dict.fromkeys(view.key_of(working.records[n].utterance) for n in which.utterances)
    return Asked(Query(), Worklist(title, tuple(keys), worklist.scope(view)))
