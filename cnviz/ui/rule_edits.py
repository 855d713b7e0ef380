"""Changing the rules: by adding a phrase, as text, or by undoing. And what the last change did to the corpus."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

import streamlit as st

from cnviz.corpus.survey import effect
from cnviz.errors import CnvizError, InputError
from cnviz.figures import diagnosis, markup
from cnviz.rules import editing
from cnviz.rules.loader import parse_rules
from cnviz.storage.history import ConflictError, Version
from cnviz.text import count, quote
from cnviz.ui import collections, components, state, surveys, widgets
from cnviz.ui.view import View, memo, rules_of
from cnviz.understanding.why import Need

_TEMPLATE = """concepts:
  # Name: [word, "a phrase with (a|another) choice and an [optional] part"]
  Greeting: [hello, hi]

interpretations:  # in order of priority
  - when: Greeting
    then: Greet()
"""
_EDITOR = "editor"


def _attempt(change: Callable[[], object]) -> CnvizError | None:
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

        if error := _attempt(add):
            widgets.error(error)
        else:
            st.rerun()


def last_change(view: View) -> None:
    """The note on the latest version, its effect on the corpus, and Undo."""
    version, past = view.version, collections.history(view.contents.collection)
    if not version.note:
        return

    def undo() -> None:
        if error := _attempt(lambda: past.undo(version)):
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


class _Draft:
    """What one tab has typed for one collection, and the version it started from."""

    def __init__(self, base: Version, text: str | None = None) -> None:
        self.base, self.edition = base, state.token("edition", renew=True)
        self.text = (base.text or _TEMPLATE) if text is None else text
        self.fault: CnvizError | None = None

    @property
    def unsaved(self) -> bool:
        return self.text != (self.base.text or _TEMPLATE)


def editor(view: View) -> None:
    version, past, tab = view.version, collections.history(view.contents.collection), state.token("tab")
    drafts: dict[str, _Draft] = st.session_state.setdefault("drafts", {})
    id = view.contents.collection.id
    if id not in drafts or (not drafts[id].unsaved and drafts[id].base != version):
        drafts[id] = _Draft(version)
    draft = drafts[id]

    def typed(event: str) -> None:
        sent = st.session_state[_EDITOR].get(event)
        if sent and sent["edition"] == draft.edition:
            draft.text = sent["text"]
            draft.fault = _attempt(lambda: past.keep_draft(tab, draft.text) if draft.unsaved else past.drop_draft(tab))

    def apply(base: Version) -> None:
        def save() -> None:
            parse_rules(draft.text, base.name)
            drafts[id] = _Draft(past.save(base, draft.text, "Edited the text") if draft.text != base.text else base)
            past.drop_draft(tab)

        draft.fault = _attempt(save)

    def discard(other: str, text: str | None = None) -> None:
        if text is not None:
            past.keep_draft(tab, text)
        past.drop_draft(other)
        if other == tab or text is not None:
            drafts[id] = _Draft(version, text)

    def applied() -> None:
        typed("applied")
        apply(draft.base)

    left, right = st.columns([3, 2], gap="medium")
    with left:
        line = draft.fault.line if isinstance(draft.fault, InputError) else None
        status = "Not applied yet. The draft is kept." if draft.unsaved else "Edits are kept apart from your own file."
        components.editor(
            {"text": draft.text, "edition": draft.edition, "fault": line, "state": status},
            _EDITOR,
            lambda: typed("draft"),
            applied,
        )
    with right:
        if draft.fault:
            widgets.error(
                f"{draft.fault}{'' if isinstance(draft.fault, ConflictError) else ' The last good rules still apply.'}"
            )
        if isinstance(draft.fault, ConflictError):
            st.button("Apply mine over it", on_click=apply, args=(version,), help="The other edit stays one Undo away.")
        with st.container(horizontal=True):
            st.download_button(
                "Download",
                version.text,
                version.name,
                "text/yaml",
                on_click="ignore",
                icon=":material/download:",
                disabled=not version.text,
            )
            if draft.unsaved:
                st.button("Discard the draft", on_click=discard, args=(tab,))
        for other, text in [] if draft.unsaved else list(past.drafts().items())[:1]:
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                st.markdown("An earlier draft was not applied.")
                st.button("Restore it", on_click=discard, args=(other, text))
                st.button("Delete it", on_click=discard, args=(other,))
        _differences(view, draft)


def _differences(view: View, draft: _Draft) -> None:
    version = view.version
    if draft.unsaved:
        title, old, new = "The draft against the rules in use", version.text, draft.text
    elif version.number > 1:
        title, old, new = (
            "All edits so far",
            collections.history(view.contents.collection).version(1).text,
            version.text,
        )
    else:
        return
    changes = memo("diff", (old, new), lambda: editing.diff(old, new))
    st.html(markup.section(title, markup.diff(changes or "None.")))
