"""The Errors tab: which concepts fail, and a list of utterances to work through."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from cnviz.figures import concepts, listing, markup
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.search import Index, Query, Show, Where
from cnviz.text import count
from cnviz.ui import components, runs, state, worklist
from cnviz.ui.cache import cached
from cnviz.ui.rules import reference_editor
from cnviz.ui.rules.rule_panels import follow
from cnviz.ui.view import View

_PAGE = 50
_HELD = "errors-held"
_ACTIONS = {"rules": "Why", "correct": "Edit reference"}


def show(view: View) -> None:
    if (parts := runs.parts(view, view.rules, [view.settings.method], "Reading the corpus")) is None:
        return
    index, name = cached(Index)(parts.working), f"errors-query-{view.contents.collection.id}"
    st.session_state.setdefault(name, Query(Show.WRONG if parts.working.judged.any() else Show.ALL))

    def ask(query: Query) -> None:
        st.session_state[name] = query
        st.session_state.pop(_HELD, None)

    with st.container():
        _overview(index, parts.aside, st.session_state[name], ask)
    _controls(index, name, ask)
    _list(view, index, st.session_state[name])


def _overview(index: Index, aside: Evaluation | None, query: Query, ask: Callable[[Query], None]) -> None:
    working, every = index.evaluation, list(index.concepts.values())
    if not working.judged.any():
        st.info(
            "Nothing is scored yet. Press Edit reference to say what a caller said and meant, or upload references."
        )
        return
    wrong, scored = len(index.find(Query(Show.WRONG))), count(int(working.judged.sum()), "scored utterance")
    opening = markup.link(f"{wrong:,}", f"- {Show.WRONG}") + f" of {scored} {'is' if wrong == 1 else 'are'} wrong."
    if index.faults_of_rules:
        faults = markup.link(f"{len(index.faults_of_rules):,}", f"- {Show.RULES}")
        opening += " Start with the " + faults + " that would be wrong even if heard right."
    if index.uncovered:
        uncovered = markup.link(count(len(index.uncovered), "transcript"), f"- {Show.UNCOVERED}")
        opening += " The rules make nothing of " + uncovered + "."
    if aside:
        opening += markup.muted(f" The {len(aside.records):,} set aside are left out.")
    table = concepts.concepts(every, query.concept) if every else ""
    if clicked := components.clicks(markup.section("", markup.tag("p", opening), table), "errors-concepts"):
        row, _, outcome = clicked.partition(" ")
        concept = every[int(row)] if row.isdigit() and int(row) < len(every) else None
        if outcome != concepts.CONFUSION:
            ask(Query(Show(outcome), concept.name if concept else None))
        elif concept:
            ask(Query(Show.WRONG, concept.name, next(iter(concept.confusions), None)))
        st.rerun()


def _controls(index: Index, name: str, ask: Callable[[Query], None]) -> None:
    query = st.session_state[name]

    def bound(field: str, **reset: Any) -> dict[str, Any]:
        key = f"errors-{field}"
        st.session_state[key] = getattr(query, field)

        def changed() -> None:
            """Several can be called for one message, and with a value that has not changed."""
            now = st.session_state[name]
            if (value := st.session_state.get(key, getattr(now, field))) != getattr(now, field):
                ask(now._replace(**{field: value}, **reset))

        return {"key": key, "label_visibility": "collapsed", "on_change": changed}

    names = list(dict.fromkeys([*sorted(index.concepts, key=str.casefold), *filter(None, [query.concept])]))
    search, where, outcome, concept = st.columns([3, 2, 2.4, 2], gap="small")
    search.text_input("Search", placeholder="Search for words", icon=":material/search:", **bound("text"))
    where.selectbox("Where", list(Where), **bound("where"))
    outcome.selectbox("Outcome", list(Show), **bound("show", confusion=None))
    concept.selectbox("Concept", names, None, placeholder="Any concept", **bound("concept", confusion=None))
    if chosen := index.concepts.get(query.concept or ""):
        pairs = list(dict.fromkeys([*chosen.confusions, *filter(None, [query.confusion])]))
        st.selectbox(
            "Confusion",
            pairs,
            None,
            lambda pair: f"{' → '.join(pair)}  ({len(chosen.confusions.get(pair, ())):,})",
            placeholder=f"Any of {count(len(pairs), 'confusion')}",
            disabled=not pairs,
            **bound("confusion", show=Show.WRONG),
        )


def _list(view: View, index: Index, query: Query) -> None:
    """It keeps the members that it had when it was asked for, so that one does not vanish on being fixed."""
    every = [view.key_of(record.utterance) for record in index.evaluation.records]
    places, matching = {key: n for n, key in enumerate(every)}, [every[n] for n in index.find(query)]
    asked = query, worklist.scope(view)
    if st.session_state.get(_HELD, [None])[0] != asked:
        st.session_state[_HELD] = asked, matching, state.token("errors-list", renew=True)
    keys = [key for key in st.session_state[_HELD][1] if key in places]
    pages = -(-len(keys) // _PAGE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.tag("b", count(len(keys), "utterance")) + markup.muted(f" · {query.title}"), width="stretch")
        if keys != matching:
            label = f"Refresh: {len(matching):,} now"
            st.button(label, type="tertiary", icon=":material/refresh:", on_click=st.session_state.pop, args=(_HELD,))
        reference_editor.download(view)
    if not keys:
        others = len(index.find(Query(text=query.text, where=query.where))) if query.text else 0
        if others:
            st.caption(f"These words are in {count(others, 'utterance')} that the filters leave out.")
        return
    rows, page = st.container(), 1
    if pages > 1:
        name = f"errors-page-{state.token('errors-list')}-{pages}"
        page = st.number_input(f"Page, of {pages}", 1, pages, key=name, width=160, persist_state="session")
    listed = {places[key]: key for key in keys[(page - 1) * _PAGE : page * _PAGE]}
    with rows:
        html = listing.utterances(index.evaluation, view.settings.method, listed, _ACTIONS)
        clicked = components.clicks(html, "errors-list") or ""
    action, _, key = clicked.partition(" ")
    if action == "correct" and key in view.contents.utterances:
        reference_editor.edit(view, key)
    elif action in state.PAGES:
        worklist.begin(view, query.title, keys)
        follow(clicked, view, lambda _: None)
