"""What an edit of the rules did to the corpus."""

from __future__ import annotations

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from cnviz.errors import InputError
from cnviz.figures import changes
from cnviz.scoring.comparison import compare
from cnviz.text import count
from cnviz.ui import components, runs, state
from cnviz.ui.cache import cached
from cnviz.ui.view import View, rules_of
from cnviz.workspace.history import Version


def show(view: View, previous: Version, head: DeltaGenerator) -> None:
    """What differs since that version. The utterances open over the page, from a menu in ``head``."""
    try:
        old = rules_of(previous)
    except InputError:
        return
    methods = [view.settings.method]
    before = runs.whole(view, old, methods, "Before the edit")
    after = before and runs.whole(view, view.rules, methods, "After the edit")
    if before and after:
        found = cached(compare, keep=2)(before, after, view.settings, runs.sets_aside(view))
        st.html(changes.brief(found))
        if found.changes:
            with head.popover(f"See {count(len(found.changes), 'utterance')}", type="tertiary"):
                linked(changes.utterances(found, view.key_of), "changes")


def linked(html: Markup, key: str) -> None:
    if click := components.clicks(html, key):
        page, _, utterance = click.partition(" ")
        state.go(page, utterance=utterance)
