"""The History tab: each version with its score, and its comparison with another or with another recogniser."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import streamlit as st

from cnviz.errors import CnvizError
from cnviz.figures import changes
from cnviz.scoring.comparison import compare
from cnviz.scoring.evaluation import Evaluation
from cnviz.ui import progress, runs, state, widgets, workspace
from cnviz.ui.cache import cached
from cnviz.ui.rules import rule_effect
from cnviz.ui.rules.rule_edits import history, show_difference
from cnviz.ui.view import View, rules_of
from cnviz.workspace import collections
from cnviz.workspace.collections import Collection
from cnviz.workspace.history import Version
from cnviz.workspace.jobs import Job
from cnviz.workspace.scores import Scores


def show(view: View) -> None:
    past, latest = history(view), view.version
    every = {version.number: version for version in past.versions()} or {latest.number: latest}
    heading_the_page = past.faults(since=latest.number)
    for fault in past.faults():
        if fault not in heading_the_page:
            widgets.warning(fault)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        chosen = _versions(view, every)
        if len(every) < 2:
            st.caption("Each edit adds a version here. Later, any version can be restored, or compared with another.")
    with right:
        if len(every) > 1:
            with st.container(horizontal=True):
                st.button(
                    f"Restore version {chosen.number}",
                    type="primary",
                    on_click=widgets.attempt,
                    args=(partial(past.restore, latest, chosen.number),),
                    disabled=chosen.text == latest.text,
                )
                st.download_button("Download it", chosen.text, chosen.name, "text/yaml", on_click="ignore")
        _against(view, chosen, every)


def _title(version: Version) -> str:
    return f"{version.number or 1}. {version.note or ('The first rules' if version.number <= 1 else 'No note')}"


def _versions(view: View, every: dict[int, Version]) -> Version:
    scores = cached(Scores)(view.contents.corpus, view.options, view.settings, runs.sets_aside(view))
    listed = st.container(height=400 if len(every) > 5 else "content", border=False)
    if view.contents.corpus.references.rows:
        with st.container():
            _score(view, scores, tuple(version.text for version in reversed(every.values())))
    if judge := scores.judge:
        first = min((number for number, version in every.items() if version.text == judge.rules.text), default=1)
        st.caption(
            f"Where the references give no meaning, this list judges every version by what version {first or 1} makes "
            "of the transcript. A comparison judges by the older of its two."
        )

    def caption(version: Version) -> str:
        rates = zip(("Meaning errors {:.1f}%", "set aside {:.1f}%"), scores.rates.get(version.text, ()), strict=False)
        facts = [
            ", ".join(form.format(rate) for form, rate in rates if rate is not None),
            f"{version.saved:%d %b %Y, %H:%M}" if version.saved else "",
            "in use" if version == view.version else "",
        ]
        return " · ".join(filter(None, facts))

    number = listed.radio(
        "Version",
        list(every),
        format_func=lambda number: widgets.plain(_title(every[number])),
        captions=[caption(version) for version in every.values()],
        key=f"version-{view.contents.collection.id}-{view.version.number}",
        label_visibility="collapsed",
    )
    return every[number]


def _score(view: View, scores: Scores, texts: tuple[str, ...]) -> None:
    try:
        if now := runs.whole(view, view.rules, [view.settings.method], "Reading the corpus"):
            progress.result(_start, scores, texts, now, total=len(texts), doing="Scoring versions", stepwise=True)
    except CnvizError:
        st.caption("Scores need rules and lattices that can be read.")


def _start(scores: Scores, texts: tuple[str, ...], now: Evaluation) -> Job[str, int]:
    return Job(scores.work_out(texts, now.records), len)


def _against(view: View, chosen: Version, every: dict[int, Version]) -> None:
    """At first, an old version is set against the one in use, and that one against the first that has any rules."""
    own = view.contents.collection
    versions = {f"Version {_title(one)}": one for one in every.values() if one.number != chosen.number}
    others = {name: one for name, one in workspace.available().items() if one.id != own.id}
    if not (versions or others):
        return
    oldest = max((n for n, one in enumerate(versions.values()) if one.text.strip()), default=0)
    picked = st.selectbox(
        f"Compare version {chosen.number or 1} with",
        [*versions, *others],
        (oldest if chosen == view.version else 0) if versions else None,
        lambda name: f"The same utterances in {others[name].title}" if name in others else name,
        key=f"against-{own.id}-{view.version.number}-{chosen.number}",
        placeholder="Another recogniser's output for the same utterances",
        help="To compare recognisers, upload the other one's output as new files. These rules then read both.",
    )
    if picked in versions:
        old, new = sorted((versions[picked], chosen), key=lambda version: version.number)
        st.markdown(f"**From version {old.number} to version {new.number}**")
        _compared(view, old, view, new)
        show_difference("What changed in the rules", old.text, new.text)
    elif picked in others:
        st.markdown(f"**From {widgets.plain(others[picked].title)} to {widgets.plain(own.title)}**")
        _compared(_view_of(picked, others[picked], view), chosen, view, chosen)


def _view_of(files: str, collection: Collection, view: View) -> View:
    """Its files are read with its own read options."""
    read_options = state.read_options_of(files)
    contents = collections.contents(collection, read_options.format, encoding=read_options.encoding)
    return View(contents, replace(read_options, words=contents.words), view.settings)


def _compared(first: View, old: Version, view: View, new: Version) -> None:
    methods = [view.settings.method]
    with st.container():
        try:
            before = runs.whole(first, rules_of(old), methods, "Reading the first", compared=True)
            after = before and runs.whole(view, rules_of(new), methods, "Reading the second", compared=True)
            if before and after:
                aside = runs.sets_aside(view) or runs.sets_aside(first)
                found = cached(compare, keep=2)(before, after, view.settings, aside)
                rule_effect.linked(changes.full(found, view.key_of), "compared")
        except CnvizError as error:
            widgets.warning(error)
