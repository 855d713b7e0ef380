"""The Corpus page's answer to a product owner: what asking first saves and costs, and what is cheapest."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from cnviz.figures import markup
from cnviz.figures.strip import OUTDATED
from cnviz.report import turns
from cnviz.report import verdict as sentences
from cnviz.scoring import choosing
from cnviz.scoring.choosing import Choice
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.service import Fate, served
from cnviz.settings import Costs
from cnviz.settings_file import Saved
from cnviz.text import count
from cnviz.ui import components, keeping, runs, state, worklist
from cnviz.ui.cache import cached
from cnviz.ui.corpus import corpus_tables
from cnviz.ui.number_box import number_box
from cnviz.ui.sidebar import project
from cnviz.ui.view import View
from cnviz.workspace.collections import Contents

_LISTED = 200
_LISTS = {Fate.CONFIRM: "Asked to confirm", Fate.REPEAT: "Asked to repeat", Fate.WRONG: "Wrong actions"}
_COSTS = "A wrong action costs", "A confirmation costs", "A repeat costs"


class _Chosen(NamedTuple):
    choice: Choice
    true_of: tuple[Contents, Saved]


def evaluation(view: View, others: Sequence[str] = ()) -> Evaluation | None:
    """Of every utterance, under the chosen method and any others. None while it is still being worked out."""
    doing = "Building the networks of the other methods" if others else "Building the networks"
    found = runs.whole(view, view.rules, [*others, view.settings.method], doing)
    return found and found.under(view.settings)


def answer(view: View, found: Evaluation) -> None:
    if not found.rules:
        st.html(markup.lead(cached(sentences.verdict)(found)))
    elif clicked := components.clicks(cached(turns.of_100)(found, tuple(_LISTS)), "turns"):
        _to_errors(view, found, Fate[clicked])
    if found.rules or state.in_use() != Saved() or state.kept() != Saved():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.tag("span", sentences.in_use(found)) + markup.note(cached(sentences.tuned)(found)))
            keeping.buttons(view)


def _to_errors(view: View, found: Evaluation, fate: Fate) -> None:
    keys = list(corpus_tables.listable(view, found, served(found, found.chosen).utterances[fate]).values())
    if keys:
        worklist.begin(view, _LISTS[fate], keys)
        state.go("rules", tab="errors", utterance=keys[0])
    st.toast("These turns are all set aside, so they are not listed.")


def choose_for_me(view: View, found: Evaluation) -> None:
    if lacking := choosing.lack(found):
        st.session_state.pop("to-tune", None)
        st.caption(f"With {lacking}, cnviz can tune the probability and choose the settings for you.")
        return
    costs, is_outdated = state.in_use().costs, keeping.is_outdated(view)
    with st.container(border=True):
        button, text, menu = st.columns([1, 4, 1.1], vertical_alignment="center")
        label = "Tune again" if is_outdated else "Choose for me"
        button.button(label, type="primary", on_click=keeping.ask_for_tuning, width="stretch")
        text.markdown(
            "Learns how often a meaning is really right, and keeps the levels that are cheapest if a wrong action "
            f"costs {costs.wrong:,.10g}, a confirmation {costs.confirm:,.10g} and a repeat {costs.repeat:,.10g}."
        )
        with menu.popover("Change costs", key="costs", width="stretch"):
            _costs(costs)
        if st.session_state.get("to-tune") == state.now().files:
            with st.spinner("Learning from the references"):
                _tune(view, found, costs)
            st.rerun()
        chosen = st.session_state.get("chosen")
        if is_outdated:
            st.html(markup.notes([OUTDATED]))
        elif view.settings.tuning and costs != state.kept().costs:
            st.html(markup.notes(["The levels are still those for the earlier costs. Press Choose for me."]))
        elif chosen and chosen.true_of == (view.contents, state.in_use()):
            choice = chosen.choice
            st.html(markup.tag("div", choice.advice) + markup.note(choice.whole_price) + markup.note(choice.rivalry))
        if view.settings.tuning and not is_outdated:
            project.button(view, "project-on-corpus")


def _tune(view: View, found: Evaluation, costs: Costs) -> None:
    untuned = found.but(tuning=None, confirm_below=0.0, reject_below=0.0)
    choice = choosing.cheapest(cached(choosing.learn)(untuned, view.contents.collection.title), costs)
    del st.session_state["to-tune"]
    keeping.keep(view, Saved(choice.tuned, costs))
    if not st.session_state.get("flashes"):
        st.session_state.chosen = _Chosen(choice, (view.contents, state.in_use()))


def _costs(costs: Costs) -> None:
    def put(name: str, cost: float) -> None:
        state.put(costs=Costs(*state.now().costs)._replace(**{name: cost}))

    st.caption("Use any one unit, such as pence or seconds of a caller's time.")
    for label, (name, cost) in zip(_COSTS, costs._asdict().items(), strict=True):
        number_box(label, cost, 0, 1e9, partial(put, name), f"cost-{name}")


def remarks(view: View, found: Evaluation) -> None:
    aside = corpus_tables.divided(view, found).aside
    unlisted = f" The {len(aside.records):,} set aside are counted, but not listed." if aside else ""
    st.caption(sentences.covered(found) + unlisted)
    # The shell asks about doubtful columns, above every page.
    if notes := markup.notes(cached(sentences.remarks)(found, columns=False)):
        st.html(notes)
    if found.failures:
        with st.expander(f"{count(len(found.failures), 'unreadable lattice')}", expanded=len(found.failures) <= 3):
            st.html(markup.grid([], [[str(error)] for error in found.failures[:_LISTED]]))
