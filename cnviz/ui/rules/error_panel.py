"""The Errors tab: which concepts fail, and a list of utterances to work through."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from cnviz.figures import listing, markup
from cnviz.scoring.search import Index, Query, Show, Where
from cnviz.text import count
from cnviz.ui import components, runs, state, worklist
from cnviz.ui.cache import cached
from cnviz.ui.rules import error_tables, label_panel
from cnviz.ui.rules.error_tables import Asked
from cnviz.ui.rules.rule_panels import follow
from cnviz.ui.view import View

_PAGE = 50
_HELD = "errors-held"
_SEEN = "errors-worklist"
"""The last worklist that this tab began or showed. Any other comes from a count on another page, or a reload."""
_ACTIONS = {"rules": "Why", "correct": "Edit reference"}


def show(view: View) -> None:
    if (split := runs.divided(view, view.rules, [view.settings.method], "Reading the corpus")) is None:
        return
    index, name = cached(Index)(split.working), f"errors-query-{view.contents.collection.id}"
    usual = Asked(Query(Show.WRONG if split.working.judged.any() else Show.ALL))

    def ask(asked: Asked) -> None:
        st.session_state[name] = asked
        st.session_state.pop(_HELD, None)

    among = st.session_state.setdefault(name, usual).among
    if among and among.scope != worklist.scope(view):
        ask(usual)
    if (begun := worklist.current(view, view.key)) and state.now().among != st.session_state.get(_SEEN):
        st.session_state[_SEEN] = state.now().among
        ask(Asked(Query(), begun))
    with st.container(gap="xsmall"):
        if clicked := error_tables.show(view, index, split.aside, st.session_state[name].query.concept):
            ask(clicked)
            st.rerun()
        _controls(index, name, ask)
        _list(view, index, st.session_state[name], partial(ask, usual))


def _controls(index: Index, name: str, ask: Callable[[Asked], None]) -> None:
    query = st.session_state[name].query

    def bound(field: str, **reset: Any) -> dict[str, Any]:
        def change(value: Any) -> None:
            now, among = st.session_state[name]  # one message may change several
            ask(Asked(now._replace(**{field: value}, **reset), among))

        return {"label_visibility": "collapsed", **state.showing(f"errors-{field}", getattr(query, field), change)}

    names = list(dict.fromkeys([*sorted(index.concepts, key=str.casefold), *filter(None, [query.concept])]))
    chosen = index.concepts.get(query.concept or "")
    prompts = sorted(set(filter(None, [*index.evaluation.prompts, query.prompt])), key=str.casefold)
    widths = [2.4, 2, 2.4, 2] + [3] * bool(chosen) + [2] * bool(prompts)
    search, where, outcome, concept, *more = st.columns(widths, gap="xsmall")
    search.text_input("Search", placeholder="Search for words", icon=":material/search:", **bound("text"))
    where.selectbox("Where", list(Where), **bound("where"))
    outcome.selectbox("Outcome", list(Show), **bound("show", confusion=None))
    concept.selectbox("Concept", names, None, placeholder="Any concept", **bound("concept", confusion=None))
    if prompts:
        more[-1].selectbox("Prompt", prompts, None, placeholder="Any prompt", **bound("prompt"))
    if chosen:
        pairs = list(dict.fromkeys([*chosen.confusions, *filter(None, [query.confusion])]))
        more[0].selectbox(
            "Confusion",
            pairs,
            None,
            lambda pair: f"{' → '.join(pair)}  ({len(chosen.confusions.get(pair, ())):,})",
            placeholder=f"Any of {count(len(pairs), 'mix-up')}",
            disabled=not pairs,
            **bound("confusion", show=Show.WRONG),
        )


def _list(view: View, index: Index, asked: Asked, widen: Callable[[], None]) -> None:
    """It keeps the members that it had when it was asked for, so that one does not vanish on being fixed."""
    query, among = asked
    every = [view.key_of(record.utterance) for record in index.evaluation.records]
    places, matching = {key: n for n, key in enumerate(every)}, [every[n] for n in index.find(query)]
    if among:
        matching = list(filter(set(among.keys).__contains__, matching))
    held_for = asked, worklist.scope(view)
    if st.session_state.get(_HELD, [None])[0] != held_for:
        st.session_state[_HELD] = held_for, matching, state.nonce("errors-list", renew=True)
    keys = [key for key in st.session_state[_HELD][1] if key in places]
    pages = -(-len(keys) // _PAGE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.tag("b", count(len(keys), "utterance")) + markup.muted(f" · {asked.title}"), width="stretch")
        if among:
            st.button("All errors", type="tertiary", icon=":material/close:", on_click=widen)
        if keys != matching:
            label = f"Refresh: {len(matching):,} now"
            st.button(label, type="tertiary", icon=":material/refresh:", on_click=st.session_state.pop, args=(_HELD,))
        label_panel.download(view)
    if not keys:
        others = len(index.find(Query(text=query.text, where=query.where))) if query.text else 0
        if others:
            st.caption(f"These words are in {count(others, 'utterance')} that the filters leave out.")
        return
    rows, page = st.container(), 1
    if pages > 1:
        name = f"errors-page-{state.nonce('errors-list')}-{pages}"
        page = st.number_input(f"Page, of {pages}", 1, pages, key=name, width=160, persist_state="session")
    listed = {places[key]: key for key in keys[(page - 1) * _PAGE : page * _PAGE]}
    with rows:
        html = listing.utterances(index.evaluation, view.settings.method, listed, _ACTIONS)
        clicked = components.clicks(html, "errors-list") or ""
    action, _, key = clicked.partition(" ")
    if action == "correct" and key in view.contents.utterances:
        label_panel.edit(view, key, back_to="Errors")
    elif action in state.PAGES:
        worklist.begin(view, asked.title, keys)
        st.session_state[_SEEN] = state.now().among
        follow(clicked, view, lambda _: None)
