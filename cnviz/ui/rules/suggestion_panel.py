"""The Suggestions tab: the next useful edit, and how much of the corpus the rules cover."""

from __future__ import annotations

from functools import partial

import streamlit as st
from markupsafe import Markup

from cnviz.figures import markup
from cnviz.figures.suggestions import suggestions
from cnviz.read_options import ReadOptions
from cnviz.readers.symbols import table_for
from cnviz.references import aside
from cnviz.scoring.evaluation import Evaluation, ier
from cnviz.scoring.results import ONE_BEST
from cnviz.scoring.split import Split
from cnviz.suggest.coverage import coverage
from cnviz.suggest.drafting.examples import examples_of
from cnviz.suggest.drafting.missing import additions
from cnviz.suggest.together import Offered, offered, together
from cnviz.suggest.trials import Tried, ranked, trials
from cnviz.text import count
from cnviz.ui import components, progress, runs, state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.rules.rule_edits import history
from cnviz.ui.rules.rule_panels import follow
from cnviz.ui.view import View
from cnviz.workspace.collections import Collection
from cnviz.workspace.jobs import Job

_LISTED = 300


def show(view: View) -> None:
    if (split := runs.divided(view, view.rules, [view.settings.method], "Reading the corpus")) is None:
        return
    if split.working.judged.any():
        _scores(view, split)
        _suggestions(view, split.working)
    else:
        st.info("Suggestions are tried on references. Upload a table of what each caller said and meant.")
    with st.expander("How much do the rules cover?", key="coverage", on_change="rerun"):
        if st.session_state.get("coverage"):
            _coverage(view, split.working)


def _switched(collection: Collection, key: str, was: bool) -> None:
    """Streamlit also calls back with an unchanged value, when a message follows a change of page."""
    if (on := st.session_state.get(key)) not in (None, was):
        widgets.attempt(partial(collection.store.set_aside, collection.id, collection.title, on))


def aside_switch(view: View) -> None:
    """It stands beside the tabs, to be seen before any error is."""
    collection, references = view.contents.collection, view.contents.corpus.references
    if not references.rows and state.now().tab != "label":
        return
    named = aside.is_named(references)
    on = named or runs.sets_aside(view)
    key = f"aside-{collection.id}-{on}"
    label = "Set aside as the references say" if named else "Set some aside to check your edits"
    st.toggle(label, on, key, on_change=_switched, args=(collection, key, on), disabled=named)


def _scores(view: View, split: Split) -> None:
    names = ("Worked on", markup.term("set aside", "Set aside")) if split.aside else ("All utterances",)
    facts = [(name, _errors(part)) for name, part in zip(names, split, strict=False) if part]
    st.html(markup.facts(facts))
    if not split.aside and (runs.sets_aside(view) or aside.is_named(view.contents.corpus.references)):
        st.caption("None could be set aside: the references are too few, or were marked to be worked on.")
    elif split.aside and view.contents.collection.is_sample:
        st.caption("A gap in this sample's rules often shows in just one utterance. Set none aside to find them all.")


def _errors(part: Evaluation) -> Markup:
    wrong, total = int(part.results().wrong.sum()), int(part.judged.sum())
    meant = int(part.in_domain.sum())
    rate = [" · ", markup.term("IER", "meaning errors"), f" {part.ier:.1f}%"] if meant else []
    if 0 < meant < total:
        rate.append(f" of the {meant:,} with a meaning")
    if (rival := ier(part.results(ONE_BEST).wrong.sum(), part.in_domain)) is not None:
        rate.append(markup.tag("small", "On the ", markup.term("1-best", "first guess"), f" alone: {rival:.1f}%"))
    return markup.join([f"{wrong:,} of {total:,} wrong", *rate])


def _start(working: Evaluation, options: ReadOptions, sets_aside: bool) -> Job[Tried, list[Offered]]:
    def finish(tried: list[Tried]) -> list[Offered]:
        learnt, _ = examples_of(working.plan.references, sets_aside, working)
        return offered(ranked(tried), additions(working.rules, learnt))

    return Job(trials(working, options), finish)


def _suggestions(view: View, working: Evaluation) -> None:
    total = len(working.records)
    found = progress.result(
        _start, working, view.options, runs.sets_aside(view), total=total, doing="Trying suggestions"
    )
    if found == []:
        st.caption("No addition or removal is borne out by these turns. Errors shows what is still wrong.")
    if not found:
        return
    # Keyed by the version, so that a second click cannot reach the next list.
    click = components.clicks(suggestions(found, working, view.key_of), f"suggestions-{view.version.number}")
    st.caption("Each was tried alone on the utterances that you work on. Click one to see them.")
    kind, _, numbers = (click or "").partition(" ")
    if kind == "apply" and numbers:
        widgets.attempt(partial(_apply, view, [found[int(n)] for n in numbers.split()]))
        st.rerun()
    follow(click, view, lambda _: None)


def _apply(view: View, chosen: list[Offered]) -> None:
    history(view).save(view.version, *together(view.rules, chosen))


def _coverage(view: View, working: Evaluation) -> None:
    source = working.records[0].utterance.source
    found = cached(coverage)(working, table_for(source, view.options) if source else None)
    shares = {
        "the recogniser's vocabulary": found.lexicon,
        "the words said": found.references,
        "the words proposed": found.lattices,
    }
    known = [f"{share:.0f}% of {name}" for name, share in shares.items() if share is not None]
    st.markdown(f"The rules know {', '.join(known)}.")
    if unread := len(working.failures):
        st.html(markup.notes([f"{count(unread, 'lattice')} could not be read; the Corpus page lists them."]))
    lists = {
        "Phrases never found": [(phrase.line, f"{phrase.text}  ({phrase.label})") for phrase in found.idle_phrases],
        "Rules that never win": [(rule.line, f"{rule.when} → {rule.then}") for rule in found.idle_rules],
        "Rule words that no lattice holds": [(0, word) for word in found.absent],
    }
    for column, (title, items) in zip(st.columns(3, gap="medium"), lists.items(), strict=True):
        rows = [[text, markup.muted(f"line {line}" if line else "")] for line, text in items[:_LISTED]]
        if len(items) > _LISTED:
            rows.append([markup.muted(f"and {len(items) - _LISTED:,} more"), ""])
        column.html(markup.section(f"{title} ({len(items):,})", markup.scrolling(markup.grid([], rows, [1]), 15)))
