"""Changing the rules by adding a phrase or by undoing, and what the last change did to the corpus."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

import streamlit as st

from cnviz.corpus.survey import effect
from cnviz.errors import CnvizError, InputError
from cnviz.figures import diagnosis, markup
from cnviz.rules import editing
from cnviz.storage.history import Version
from cnviz.text import count, quote
from cnviz.ui import collections, components, state, surveys, widgets
from cnviz.ui.view import View, memo, rules_of
from cnviz.understanding.why import Need


def attempt(change: Callable[[], object]) -> CnvizError | None:
    try:
        change()
    except CnvizError as error:
        return error
    except OSError as error:
        return CnvizError(f"Cannot write to the data folder: {error.strerror}.")
    return None


def follow(click: str | None, view: View, suggest: Callable[[str], Need | None]) -> None:
    """Act on a click from ``figures.diagnosis``."""
    kind, _, value = (click or "").partition(" ")
    if kind == "phrase":
        _add_phrase(view, value, suggest(value))
    elif kind == "class":
        state.go("consensus", **{"class": int(value)})
    elif kind in state.PAGES:
        st.session_state.pop("rule-tabs", None)
        st.session_state["rule-tabs-open"] = "Why"
        state.go(kind, utterance=value)


@st.dialog("Add a phrase to a concept")
def _add_phrase(view: View, words: str, suggestion: Need | None) -> None:
    names = list(view.rules.concepts)
    phrase = st.text_input("Phrase", words, help="Words, with (a|b) for a choice and [a] for an optional part.")
    index = names.index(suggestion.concept) if suggestion else None
    concept = st.selectbox(
        "Concept", names, index, accept_new_options=True, placeholder="Choose one, or type a new name"
    )
    values = list(dict.fromkeys(p.value for p in view.rules.phrases if p.concept == concept and p.value is not None))
    likely = values.index(suggestion.value) if suggestion and suggestion.value in values else None
    value = st.selectbox("Value", values, likely, accept_new_options=True) if values else None
    if suggestion:
        st.caption(widgets.plain(f"{suggestion.label} is suggested: the reference interpretation needs it."))
    if st.button("Add", type="primary", disabled=not (concept and phrase.strip())) and concept:

        def add() -> None:
            latest = collections.rule_version(view.contents)  # an insertion applies as well to another tab's edit
            text = editing.add_phrase(latest.text, phrase, concept, value, latest.name)
            note = f"Added {quote(phrase)} to {Need(concept, value).label}"
            collections.history(view.contents.collection).save(latest, text, note)

        if error := attempt(add):
            widgets.error(error)
        else:
            st.rerun()


def last_change(view: View) -> None:
    """The note on the latest version, its effect on the corpus, and Undo."""
    version, past = view.version, collections.history(view.contents.collection)
    if not version.note:
        return

    def undo() -> None:
        if error := attempt(lambda: past.undo(version)):
            widgets.flash(str(error))

    with st.container(border=True, gap="xsmall"):
        head = st.container(horizontal=True, vertical_alignment="center")
        summary = _effect(view, past.version(version.number - 1))
        head.html(f"<b>{markup.span(version.note)}.</b> {summary}", width="stretch")
        head.button("Undo", icon=":material/undo:", on_click=undo, disabled=version.undo is None)


def _effect(view: View, previous: Version) -> str:
    try:
        old = memo("old-rules", previous.text, lambda: rules_of(previous))
    except InputError:
        return ""
    before = surveys.result(view, old, "Before the edit")
    after = None if before is None else surveys.result(view, view.rules, "After the edit")
    if before is None or after is None:
        return ""
    changes = memo(
        "effect",
        (view.contents, view.options, old, view.rules, view.settings),
        lambda: effect(before, old, after, view.rules, view.settings),
    )
    if changes:
        follow(
            components.clicks(diagnosis.changes(changes, lambda sketch: view.key_of(sketch.entry)), "changes"),
            view,
            lambda _: None,
        )
    kinds = Counter(change.kind for change in changes)
    counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in ("fixed", "broken", "changed"))
    return f"Of {count(len(after), 'utterance')}: {counts}."
