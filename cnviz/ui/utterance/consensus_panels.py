"""The Consensus page's panels."""

from __future__ import annotations

from functools import partial

import numpy as np
import streamlit as st

from cnviz.errors import CnvizError
from cnviz.exports.record import as_field, word_numbers
from cnviz.figures import doubt, sliders, strip
from cnviz.figures.comparison import comparison
from cnviz.methods import METHODS
from cnviz.network.model import Network
from cnviz.pipeline import Analysis, analyse
from cnviz.read_options import INPUT_FORMATS, ReadOptions
from cnviz.readers.utterance import Utterance
from cnviz.rules.model import Rules
from cnviz.settings import OUTPUT_FORMATS, RATIOS, THRESHOLDS
from cnviz.text import precise, rounded
from cnviz.ui import components, controls, state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.view import View
from cnviz.writing import export

_LEVELS = "confirm_below", "reject_below"
_QUICK_ARCS, _QUICK_WORDS = 200_000, 1000
"""Past either, the other methods are built only on request."""


def strip_and_sliders(view: View) -> None:
    top, analysis = st.container(), view.analysis
    method, pruning, threshold = st.columns([3, 2.4, 4.6], gap="medium")
    with method, st.container(gap="xsmall"):
        controls.method(view)
        unfolded = _more_toggle(view)
    with pruning, st.container(gap=None):
        ratios = controls.ratio()
        note, frames = cached(sliders.pruning_note)(analysis.but(threshold=0.0, prune_ratio=1.0), ratios)
        components.following(note, "pruning-note", prune_ratio=frames)
    with threshold, st.container(gap=None):
        controls.threshold()
        _ribbon(view)
    favours = _more_settings(view) if unfolded else []
    with top:
        _strip(view, favours, ratios)


def _more_toggle(view: View) -> bool:
    """It stays on while any of the settings behind it departs from the kept one."""
    names = ("favour", *_LEVELS, "first_pass") if view.rules else ("favour",)
    changed = any(getattr(view.settings, name) != getattr(state.kept().settings, name) for name in names)
    if changed:
        st.session_state["more-settings"] = True
    return bool(view.rules or changed) and st.toggle("More settings", key="more-settings", disabled=changed)


def _more_settings(view: View) -> list[float]:
    """Returns the favours that it offers."""
    others = [controls.confirm_below, controls.reject_below] if view.rules else []
    if view.rules and not view.settings.first_pass:
        others.append(controls.first_pass)
    first, *columns = st.columns(max(3, 1 + len(others)), gap="medium")
    for column, control in zip(columns, others, strict=False):
        with column:
            control()
    with first:
        return controls.favour()


def _strip(view: View, favours: list[float], ratios: list[float]) -> None:
    """Each slider's frames do not depend on where that slider stands, so moving it does not work them out again."""
    analysis, reference = view.analysis, view.reference
    if not strip.has_frames(analysis):
        widgets.strip(view)
        return
    axes = {"threshold": cached(strip.threshold_frames)(analysis.but(threshold=0.0), reference)}
    if view.rules:
        axes["prune_ratio"] = cached(strip.ratio_frames)(analysis.but(prune_ratio=1.0), reference, ratios)
    if view.rules and favours:
        axes["favour"] = cached(strip.favour_frames)(analysis.but(favour=1.0), reference, favours)
        axes |= {level: strip.level_frames(analysis, reference, level) for level in _LEVELS}
    components.following(strip.strip(analysis, reference), "strip", **axes)


def _ribbon(view: View) -> None:
    if not view.rules:
        return
    threshold = 0.0 if view.settings.threshold in THRESHOLDS else view.settings.threshold
    ribbon, frames = cached(sliders.ribbon)(view.analysis.but(threshold=threshold, confirm_below=0.0))
    if clicked := components.following(ribbon, "ribbon", threshold=frames):
        state.put(threshold=float(clicked))
        st.rerun()


def alternatives(view: View) -> None:
    analysis = view.analysis.but(threshold=0.0, confirm_below=0.0)
    ratios = sorted({*RATIOS, view.settings.prune_ratio}) if strip.has_frames(analysis) else [view.settings.prune_ratio]
    frames = cached(doubt.alternative_frames)(analysis.but(prune_ratio=1.0), ratios)
    components.following(doubt.alternatives(analysis), "alternatives", prune_ratio=frames)


def methods(view: View) -> None:
    analyses, shown = {}, [] if view.lattice.finished else list(METHODS)
    is_slow = len(view.lattice) > _QUICK_ARCS or len(view.lattice.pivot) > _QUICK_WORDS
    hint = "On a lattice this large, building the other networks takes some seconds."
    if shown and is_slow and not st.toggle("Compare every method", key=f"every-method-{view.key}", help=hint):
        shown = [view.settings.method]
    for method in shown:
        try:
            analyses[method] = view.built(method)
        except CnvizError as error:
            widgets.warning(error)
    for utterance in view.contents.utterances.values():  # other tools' networks for the same utterance
        if utterance.id == view.utterance.id and utterance.finished and utterance.source:
            name = INPUT_FORMATS[str(utterance.format)]
            try:
                finished = cached(_finished, keep=4)(utterance, view.options, view.rules, view.prompt).under(
                    view.settings
                )
                analyses[utterance.source.base if name in analyses else name] = finished
            except CnvizError as error:
                widgets.error(error)
    st.html(cached(comparison)(view.analysis, analyses, view.reference))


def _finished(utterance: Utterance, options: ReadOptions, rules: Rules, prompt: str) -> Analysis:
    return analyse(utterance.load(options), rules, prompt=prompt)


@cached
def _class_columns(network: Network) -> dict[str, object]:
    return {
        "Class": np.arange(len(network)) + 1,
        "Start": network.start,
        "End": network.end,
        "ε": [float(rounded(epsilon)) for epsilon in network.epsilon],
        "ε ÷ best": network.ratio,
        "Words": [" · ".join(f"{w.word} {precise(w.posterior)}" for w in group.words) for group in network.classes()],
    }


def classes(view: View) -> None:
    network = view.analysis.network
    table = {**_class_columns(network), "Pruned": ~network.survives(view.settings.prune_ratio)}
    formats = {name: st.column_config.NumberColumn(format="%.2f") for name in ("Start", "End", "ε", "ε ÷ best")}
    order = ["Class", "Start", "End", "ε", "ε ÷ best", "Pruned", "Words"]
    st.dataframe(table, hide_index=True, column_config=formats, column_order=order)


def downloads(view: View) -> None:
    analysis, words = view.analysis, view.options.words
    numbers = word_numbers(view.lattice, words)
    unnumbered = numbers is not None and not all(
        word in numbers for word, real in zip(view.lattice.vocabulary, view.lattice.is_word, strict=True) if real
    )
    with st.container(horizontal=True):
        for name, (title, ending) in OUTPUT_FORMATS.items():
            file, unfit = as_field(view.lattice.id) + ending, name == "sau" and unnumbered
            hint = "The symbol table lacks some of these words." if unfit else None
            st.download_button(
                title,
                partial(export, analysis, name, words),
                file,
                "text/plain",
                help=hint,
                on_click="ignore",
                icon=":material/download:",
                disabled=unfit,
            )
    st.caption(
        "The confusion network after pruning, or for CTM the kept words. "
        "Each file but the sausages records the settings and scales."
    )
