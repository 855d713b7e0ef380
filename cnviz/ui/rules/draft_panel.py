"""Where users have no rules of their own: the offer to draft them from the references."""

from __future__ import annotations

from functools import partial

import streamlit as st

from cnviz.references import aside
from cnviz.suggest.drafting.drafter import outline
from cnviz.suggest.drafting.examples import Example, examples_of
from cnviz.text import count
from cnviz.ui import runs, state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.rules.rule_edits import history, open_tab
from cnviz.ui.view import View
from cnviz.workspace import collections

_ENOUGH = 20
"""With fewer references, the draft needs them all, and a score on the few set aside would say nothing."""


def is_due(view: View) -> bool:
    """Whether there are meanings to draft from. Someone who is labelling is left alone until the last turn."""
    contents = view.contents
    if view.rules and not collections.is_borrowed(contents, view.version):
        return False
    if state.now().tab == "label" and not all(map(contents.reference, contents.utterances.values())):
        return False
    return any(row.interpretation for row in contents.corpus.references.rows.values())


def offer(view: View) -> None:
    references, run = view.contents.corpus.references, None
    if any(row.interpretation is not None and row.words is None for row in references.rows.values()):
        run = runs.whole(view, view.rules, [view.settings.method], "Reading what was heard")
        if run is None:
            return
    parted = cached(examples_of, keep=2)
    learnt, held = parted(references, True, run)
    is_chosen = runs.sets_aside(view) or aside.is_named(references)
    if not is_chosen and len(learnt) + len(held) < _ENOUGH:
        learnt, held = parted(references, False, run)
    lack = "These rules are a sample's." if view.rules else "No rules are in use."
    if not any(one.interpretation for one in learnt):
        st.info(f"{lack} None can be drafted: each turn with a meaning is set aside or has no words.")
        return
    plan = f"cnviz can draft yours from {count(len(learnt), 'turn')} in your references"
    if held:
        plan += f", and set the other {len(held):,} aside to check them on."
    else:
        plan += ". None can be set aside to check them on, so their score will flatter them."
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{lack}** {plan}", width="stretch")
        pressed = st.button("Draft the rules", type="primary", icon=":material/edit_note:")
    if pressed:
        with st.spinner("Drafting the rules"):
            widgets.attempt(partial(_draft, view, learnt, bool(held)))
        st.rerun()


def _draft(view: View, learnt: list[Example], some_aside: bool) -> None:
    collection = view.contents.collection
    text = outline(learnt, state.now().language or "").text
    note = f"Drafted the rules from {count(len(learnt), 'turn')}"
    if some_aside:
        collection.store.set_aside(collection.id, collection.title, True)
    history(view).save(view.version, text, note if some_aside else f"{note}, with none set aside to check them on")
    open_tab("Suggestions")
