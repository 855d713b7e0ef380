"""The Rules page's Why tab: why, why not, and pinning the sentence as a test."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import streamlit as st

from cnviz.explain.nearest import nearest_rules
from cnviz.explain.why import Need
from cnviz.figures import diagnosis, doubt, markup
from cnviz.rules import editing
from cnviz.rules.meaning import canonical
from cnviz.rules.model import Reading, Rules
from cnviz.rules.testing import pinned
from cnviz.scoring.outcomes import wanted_of
from cnviz.text import quote
from cnviz.ui import components, state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.rules.rule_edits import add_phrase, history
from cnviz.ui.view import View
from cnviz.workspace.history import History, Version


def follow(click: str | None, view: View, suggest: Callable[[str], Need | None]) -> None:
    """Act on a click from ``figures.diagnosis``."""
    kind, _, value = (click or "").partition(" ")
    if kind == "phrase":
        add_phrase(view, value, suggest(value))
    elif kind == "class":
        state.go("consensus", word_class=int(value))
    elif kind in state.PAGES:
        st.session_state.pop("rule-tabs", None)
        st.session_state["rule-tabs-open"] = "Why"
        state.go(kind, utterance=value)


def why(view: View) -> None:
    rules, analysis = view.rules, view.analysis
    hint = "The kept words of this utterance. Type a sentence to try another."
    typed = st.text_input(
        "Sentence", placeholder=hint, label_visibility="collapsed", icon=":material/keyboard:"
    ).strip()
    reading = rules.read(typed) if typed else analysis.reading
    expected = None if typed else wanted_of(view.reference, rules)
    test = pinned(rules, " ".join(reading.words))
    reference = expected.interpretation if expected else test.wanted if test else None
    if analysis.rejected and not typed:
        warning = f"The first pass rejects this utterance: {analysis.rejected}. Below is what its network would give."
        st.html(markup.notes([warning]))
    left, right = st.columns([3, 2], gap="large")
    with left:
        above = st.container()  # it marks what differs from the choice below it
        wanted = _wanted(rules, reference, "the reference" if expected else "the test", view.key)
        with above:
            clicked = components.clicks(diagnosis.why(reading, rules, wanted), "why")
            if reading.words:
                _pins(view, reading, wanted, is_asked=bool(wanted or (expected and not reference)))
        if wanted:
            is_reference = expected and canonical(wanted) == canonical(reference)
            said = view.reference.words if view.reference and is_reference else None
            html = cached(diagnosis.why_not)(reading, rules, wanted, None if typed else analysis, said)
            clicked = components.clicks(html, "why-not") or clicked
    if not typed:
        right.html(doubt.alternatives(analysis) + doubt.concepts(analysis))
    follow(clicked, view, lambda _: _lacking(rules, reading, wanted))


def _pins(view: View, reading: Reading, wanted: str | None, is_asked: bool) -> None:
    """A button for what the words give now, and one for anything else that is asked of them (None: rejection)."""
    sentence, given = " ".join(reading.words), reading.interpretation
    test = pinned(view.rules, sentence)
    offers = {"Pin this result": given}
    if is_asked and canonical(wanted) != canonical(given):
        offers["Pin the wanted result"] = wanted
    with st.container(horizontal=True, vertical_alignment="center"):
        if test:
            passes = canonical(test.wanted) == canonical(given)
            verdict = f"✓ The test on line {test.line} passes." if passes else f"✗ The test on line {test.line} fails."
            st.html(markup.span(verdict, "cn-right" if passes else "cn-wrong"), width="content")
        for label, result in offers.items():
            if not test or canonical(test.wanted) != canonical(result):
                outcome = f"give {result}" if result else "be rejected"
                st.button(
                    label,
                    f"{label}-{view.version.number}",
                    widgets.plain(f"Keep a test in the rule file: these words must {outcome}. Every edit runs it."),
                    widgets.attempt,
                    (partial(_pin, history(view), view.version, sentence, result),),
                    icon=":material/push_pin:",
                )


def _pin(past: History, version: Version, sentence: str, wanted: str | None) -> None:
    past.save(version, editing.pin(version.text, sentence, wanted, version.name), f"Pinned {quote(sentence)} as a test")


def _wanted(rules: Rules, reference: str | None, source: str, utterance: str) -> str | None:
    fixed = (rule.then for rule in rules.interpretations if "{" not in rule.then)
    choices = list(dict.fromkeys([*filter(None, [reference]), *fixed]))
    return st.selectbox(
        "Why not…",
        choices,
        0 if reference else None,
        lambda text: f"{text}  ({source})" if text == reference else text,
        f"wanted-{utterance}-{reference}",
        placeholder="Choose or type an interpretation",
        accept_new_options=True,
    )


def _lacking(rules: Rules, reading: Reading, wanted: str | None) -> Need | None:
    nearest = nearest_rules(rules, reading, wanted)[:1] if wanted else []
    return next((need for near in nearest for need in near.missing), None)
