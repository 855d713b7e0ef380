"""The Rules page's Why tab: why, why not, and pinning the sentence as a test."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup

from cnviz.explain.causes import WhyNot
from cnviz.explain.why import Need
from cnviz.figures import diagnosis, doubt, markup
from cnviz.pipeline import Analysis
from cnviz.references.aside import set_aside
from cnviz.rules import editing
from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Reading, Rules
from cnviz.rules.testing import pinned
from cnviz.scoring.outcomes import Wanted, wanted_of
from cnviz.text import quote
from cnviz.ui import components, runs, state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.rules.rule_edits import add_phrase, history
from cnviz.ui.view import View
from cnviz.workspace.history import History, Version

_set_aside = cached(set_aside)


def follow(click: str | None, view: View, suggest: Callable[[str], Need | None]) -> None:
    """Act on a click from ``figures.diagnosis``."""
    kind, _, value = (click or "").partition(" ")
    if kind == "phrase":
        words, _, label = value.partition("\t")
        add_phrase(view, words, Need.of(label) if label else suggest(words))
    elif kind == "class":
        state.go("consensus", word_class=int(value))
    elif kind in state.PAGES:
        state.go(kind, utterance=value, tab=None)


def why(view: View) -> None:
    analysis, (typed, rules) = view.analysis, _typed(view)
    reading = rules.read(typed) if typed else analysis.reading
    expected = None if typed else wanted_of(view.reference, rules)
    test = pinned(rules, " ".join(reading.words))
    reference = expected.interpretation if expected else test.wanted if test else None
    # Where the rules make nothing of a bare transcript, only a person can say whether a rejection is right.
    sure = expected if expected and (expected.interpretation or not expected.inferred) else None
    if not typed and (notices := list(_notices(view))):
        st.html(markup.notes(notices))
    left, right = st.columns([3, 2], gap="large")
    with left:
        above = st.container()  # it marks what differs from the choice below it
        wanted = _wanted(rules, reference, "the reference" if expected else "the test", view.key)
        with above:
            is_wrong = bool(sure and not any(map(sure.is_met_by, (analysis.interpretation, reading.interpretation))))
            clicked = components.clicks(diagnosis.why(reading, rules, wanted, is_wrong), "why")
            if reading.words:
                _pins(view, rules, reading, wanted, is_asked=bool(wanted or (expected and not reference)))
        if sure and view.reference and canonical(wanted) == canonical(reference):
            found, html = _against_reference(analysis, sure, view.reference.words)
        else:
            found, html = _against_choice(rules, reading, wanted, None if typed else analysis)
        if html:
            clicked = components.clicks(html, "why-not") or clicked
    if not typed:
        right.html(doubt.alternatives(analysis) + doubt.concepts(analysis))
    follow(clicked, view, lambda _: found.gap)


def _typed(view: View) -> tuple[str, Rules]:
    """A sentence to try, if any, and the rules that read it. It follows the open utterance's prompt at first."""
    rules, name = view.analysis.rules, f"{view.contents.collection.id}-{view.key}"
    with st.container(horizontal=True):
        typed = st.text_input(
            "Sentence",
            key=f"sentence-{name}",
            placeholder="Type a sentence to try the rules on it",
            label_visibility="collapsed",
            icon=":material/keyboard:",
        ).strip()
        if typed and rules.prompts:
            prompts = ["", *sorted(rules.prompts)]
            prompt = st.selectbox(
                "Prompt",
                prompts,
                prompts.index(rules.prompt or ""),
                lambda one: f"After {one}" if one else "After any other prompt",
                f"prompt-{name}",
                label_visibility="collapsed",
                width=240,
            )
            rules = rules.after(prompt)
    return typed, rules


def _notices(view: View) -> Iterator[str]:
    aside = _set_aside(view.contents.corpus.references, runs.sets_aside(view))
    if view.reference and view.reference.id in aside:
        yield "This utterance is set aside. Once the rules are edited to suit it, it cannot show that a gain is real."
    if view.prompt and view.rules.prompts:
        yield f"This answers the prompt {quote(view.prompt)}."
    if rejected := view.analysis.rejected:
        yield f"The first pass rejects this utterance: {rejected}. Below is what it would otherwise mean."


@cached
def _against_reference(analysis: Analysis, wanted: Wanted, said: Sequence[str] | None) -> tuple[WhyNot, Markup]:
    found = WhyNot.of(analysis.decision, analysis.network, analysis.lattice, wanted.interpretation, said)
    if wanted.is_met_by(analysis.interpretation):
        return found, diagnosis.right(analysis)
    return found, diagnosis.why_not(found, analysis, found.cause(analysis.decision, wanted.is_met_by))


@cached
def _against_choice(
    rules: Rules, reading: Reading, wanted: str | None, analysis: Analysis | None
) -> tuple[WhyNot, Markup]:
    found = WhyNot(rules, reading, wanted)
    if analysis:
        found = WhyNot.of(analysis.decision, analysis.network, analysis.lattice, wanted, None)
    return found, diagnosis.why_not(found, analysis) if wanted else Markup()


def _pins(view: View, rules: Rules, reading: Reading, wanted: str | None, is_asked: bool) -> None:
    """A button for what the words give now, and one for anything else that is asked of them (None: rejection)."""
    sentence, given = " ".join(reading.words), reading.interpretation
    test = pinned(rules, sentence)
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
                    (partial(_pin, history(view), view.version, sentence, result, rules.prompt),),
                    icon=":material/push_pin:",
                )


def _pin(past: History, version: Version, sentence: str, wanted: str | None, prompt: str | None) -> None:
    text = editing.pin(version.text, sentence, wanted, version.name, prompt)
    past.save(version, text, f"Pinned {quote(sentence)} as a test")


def _wanted(rules: Rules, reference: str | None, source: str, utterance: str) -> str | None:
    fixed = (rule.then for rule in rules.interpretations if "{" not in rule.then)
    choices = list(dict.fromkeys([*filter(None, [reference]), *fixed]))
    return st.selectbox(
        "Why not…",
        choices,
        0 if reference else None,
        lambda text: f"{text}  ({source})" if text == reference else text,
        f"wanted-{utterance}-{reference}",
        placeholder="Choose or type a meaning",
        accept_new_options=True,
    )
