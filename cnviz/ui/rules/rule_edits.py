"""Adding a phrase, and the last change with its effect on the corpus."""

from __future__ import annotations

import math
import secrets
import time

import streamlit as st
from markupsafe import Markup

from cnviz.errors import CnvizError
from cnviz.explain.why import Need
from cnviz.figures import markup, rule_tests
from cnviz.rules import editing, lookup
from cnviz.rules.differences import diff
from cnviz.rules.loader import parse_rules
from cnviz.rules.testing import failures
from cnviz.text import quote
from cnviz.ui import progress, state, widgets
from cnviz.ui.address import slug
from cnviz.ui.cache import cached
from cnviz.ui.rules import rule_effect
from cnviz.ui.view import View
from cnviz.workspace import collections
from cnviz.workspace.history import History, Version

TABS = "rule-tabs"
_DOUBLE_CLICK = 0.4
"""Seconds within which a second click on Undo is part of the first."""
_diff = cached(diff, keep=6)


def history(view: View) -> History:
    return collections.history(view.contents.collection)


def open_tab(name: str) -> None:
    state.put(tab=slug(name))


def show_difference(title: str, old: str, new: str) -> None:
    st.html(markup.section(title, markup.diff(_diff(old, new) or "Nothing.")))


def add_phrase(view: View, words: str, suggestion: Need | None) -> None:
    _phrase_dialog(view, words, suggestion, secrets.token_hex(4))


@progress.dialog("Add a phrase to a concept")
def _phrase_dialog(view: View, words: str, suggestion: Need | None, opening: str) -> None:
    """Its controls are keyed by ``opening``, so that nothing is left over from a cancelled dialog."""

    def choose(label: str, names: list[str], likely: str | None) -> str | None:
        index = names.index(likely) if likely in names else None
        chosen = st.selectbox(
            label, names, index, key=label + opening, accept_new_options=True, placeholder="Choose, or type a new name"
        )
        return chosen and lookup.spelling(chosen, names)

    hint = "Words, with (a|b) for a choice, [a] for what is optional and {Name} for a part."
    phrase = st.text_input("Phrase", words, key="Phrase" + opening, help=hint)
    concept = choose("Concept", list(view.rules.concepts), suggestion.concept if suggestion else None)
    is_lent = "{" in phrase and concept in view.rules.borrowed  # its braces give the value
    values = [] if is_lent else lookup.values(view.rules, concept or "")
    value = choose("Value", values, suggestion.value if suggestion else None) if values else None
    if suggestion:
        st.caption(widgets.plain(f"{suggestion.label} is suggested: the wanted meaning needs it."))
    if not (concept and phrase.strip() and (value or not values)):
        st.button("Add", type="primary", disabled=True)
        return
    try:
        latest = collections.rule_version(view.contents)  # an insertion applies as well to another tab's edit
        text = editing.add_phrase(latest.text, phrase, concept, value, latest.name)
    except CnvizError as error:
        widgets.error(error)
        return
    old, new = parse_rules(latest.text, latest.name), parse_rules(text, latest.name)
    rivalries = editing.rivalries(old, new)
    if harm := rule_tests.forecast(old, new):
        st.html(harm)
    for sentence in rivalries:
        st.warning(widgets.plain(sentence))
    if value and (home := lookup.home(old, concept, value)) != concept:
        st.caption(widgets.plain(f"It goes into {home}, from which {concept} takes its value."))
    if concept not in view.rules.concepts and concept not in view.rules.parts:
        st.caption(widgets.plain(f"{concept} is a new concept. To give it a meaning, write a rule for it under Edit."))
    if st.button("Add anyway" if rivalries or harm else "Add", type="primary"):
        widgets.attempt(
            lambda: history(view).save(latest, text, f"Added {quote(phrase)} to {Need(concept, value).label}")
        )
        st.rerun()


def _undo(past: History, version: Version) -> None:
    if time.monotonic() - st.session_state.get("undone-at", -math.inf) > _DOUBLE_CLICK:
        widgets.attempt(lambda: past.undo(version))
        st.session_state["undone-at"] = time.monotonic()


def last_change(view: View, reopened: bool) -> None:
    """The note on the latest version, its effect on the corpus, and Undo. Closed, it waits for the next edit."""
    past, version = history(view), view.version
    previous, name = next(past.versions(before=version.number), None), (view.contents.collection.id, version.number)
    closed = st.session_state.setdefault("closed-effects", set())
    if not (version.note and previous) or (name in closed and not reopened):
        return
    with st.container(border=True, gap=None, key="effect"):
        head = st.container(horizontal=True, vertical_alignment="center")
        note, menu = head.container(width="stretch"), head.container(width="content")
        rule_effect.show(view, previous, menu)  # first, so that a new note never heads the last edit's figures
        tests, failing = rule_tests.results(view.rules), bool(failures(view.rules))
        note.html(Markup("<b>{}.</b> {}").format(version.note, "" if failing else tests))
        edit, _ = past.undoable(version) or (None, None)
        head.button(
            "Undo",
            f"undo-{version.number}",
            widgets.plain(f"Takes back version {edit.number}. {edit.note}") if edit else "These are the first rules.",
            _undo,
            (past, version),  # Streamlit keeps these for good, so they hold no view
            type="tertiary",
            icon=":material/undo:",
            disabled=not edit,
        )
        if not reopened:
            head.button("Close", type="tertiary", icon=":material/close:", on_click=closed.add, args=(name,))
        if failing:
            st.html(markup.scrolling(tests, 4))
