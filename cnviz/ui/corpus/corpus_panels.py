"""The Corpus page's answer to a product owner: what asking first saves and costs, and what is cheapest."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial

import streamlit as st

from cnviz.figures import markup
from cnviz.methods import IN_THE_PAPER
from cnviz.report import turns
from cnviz.report import verdict as sentences
from cnviz.scoring import choosing
from cnviz.scoring.choosing import Choice
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.service import Fate, served
from cnviz.settings import Costs, Settings
from cnviz.text import count
from cnviz.ui import components, runs, state, worklist
from cnviz.ui.cache import cached
from cnviz.ui.corpus import corpus_tables
from cnviz.ui.number_box import number_box
from cnviz.ui.view import View

_LISTED = 200
_LISTS = {Fate.CONFIRM: "Asked to confirm", Fate.REPEAT: "Asked to repeat", Fate.WRONG: "Wrong actions"}
_COSTS = "A wrong action costs", "A confirmation costs", "A repeat costs"


def evaluation(view: View) -> Evaluation | None:
    """Of every utterance, as the command's is. None while it is still being worked out."""
    found = runs.whole(view, view.rules, [*IN_THE_PAPER, view.settings.method], "Building the networks")
    return found and found.under(view.settings)


def answer(view: View, found: Evaluation) -> None:
    if not found.rules:
        st.html(markup.lead(cached(sentences.verdict)(found)))
    elif clicked := components.clicks(cached(turns.of_100)(found, tuple(_LISTS)), "turns"):
        _to_errors(view, found, Fate[clicked])
    changed = view.settings != Settings()
    if found.rules or changed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.tag("span", sentences.in_use(found)), width="content")
            if changed:
                st.button(
                    "Reset", type="tertiary", icon=":material/undo:", on_click=state.put, kwargs=asdict(Settings())
                )


def _to_errors(view: View, found: Evaluation, fate: Fate) -> None:
    keys = list(corpus_tables.listable(view, found, served(found, found.chosen).utterances[fate]).values())
    if keys:
        worklist.begin(view, _LISTS[fate], keys)
        state.go("rules", tab="errors", utterance=keys[0])
    st.toast("These turns are all set aside, so they are not listed.")


def choose_for_me(view: View, found: Evaluation) -> None:
    if lacking := choosing.lack(found):
        st.caption(f"With {lacking}, cnviz can choose the settings for you.")
        return
    costs, asked = Costs(*state.now().costs), f"choosing-{view.contents.collection.id}"
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Choose for me", type="primary"):
                st.session_state[asked] = True
            prices = f"a wrong action costs {costs.wrong:,.10g}, a confirmation {costs.confirm:,.10g}"
            st.markdown(f"Finds the cheapest settings if {prices} and a repeat {costs.repeat:,.10g}.")
            with st.popover("Change costs", key="costs"):
                _costs(costs)
        if st.session_state.get(asked) or costs != Costs():
            with st.spinner("Trying every setting"):
                _advice(view, _choice(found, costs))


def _costs(costs: Costs) -> None:
    def put(name: str, cost: float) -> None:
        state.put(costs=Costs(*state.now().costs)._replace(**{name: cost}))

    st.caption("Use any one unit, such as pence or seconds of a caller's time.")
    for label, (name, cost) in zip(_COSTS, costs._asdict().items(), strict=True):
        number_box(label, cost, 0, 1e9, partial(put, name), f"cost-{name}")


def _choice(found: Evaluation, costs: Costs) -> Choice:
    settings = found.settings
    fixed = Settings(settings.method, settings.prune_ratio, first_pass=settings.first_pass)
    return cached(choosing.cheapest)(cached(choosing.trials)(found.under(fixed)), costs)


def _advice(view: View, chosen: Choice) -> None:
    text, action = st.columns([4, 1], vertical_alignment="center")
    text.html(markup.tag("div", chosen.advice) + markup.note(chosen.whole_price))
    with action:
        if chosen.settings:
            in_use = chosen.settings == view.settings
            label = "In use" if in_use else "Use these settings"
            st.button(label, on_click=state.put, kwargs=chosen.chosen, disabled=in_use, width="stretch")


def remarks(view: View, found: Evaluation) -> None:
    aside = corpus_tables.parts(view, found).aside
    unlisted = f" The {len(aside.records):,} set aside are counted, but not listed." if aside else ""
    st.caption(sentences.covered(found) + unlisted)
    # The shell asks about doubtful columns, above every page.
    if notes := markup.notes(cached(sentences.remarks)(found, columns=False)):
        st.html(notes)
    if found.failures:
        with st.expander(f"{count(len(found.failures), 'unreadable lattice')}", expanded=len(found.failures) <= 3):
            st.html(markup.grid([], [[str(error)] for error in found.failures[:_LISTED]]))
