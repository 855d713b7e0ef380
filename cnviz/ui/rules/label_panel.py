"""The Label tab: saying by keyboard what each turn said and meant. Also the way into it, and the references' download.

The browser is sent the next turns ahead of time, and sends each label until it is told that it was dealt with. So
typing never waits for the server. The other half is ``browser/labeller.js``.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import streamlit as st
from streamlit import runtime

from cnviz.errors import CnvizError, InputError
from cnviz.readers import audio
from cnviz.readers.utterance import Utterance
from cnviz.references.aside import set_aside
from cnviz.references.cells import NOTHING
from cnviz.references.model import as_table
from cnviz.report.verdict import accepted_guesses
from cnviz.rules.model import NO_RULES, Rules
from cnviz.ui import components, runs, state, widgets, workspace
from cnviz.ui.address import slug
from cnviz.ui.cache import cached
from cnviz.ui.view import View
from cnviz.workspace import corrections, labelling
from cnviz.workspace.collections import Contents
from cnviz.workspace.labelling import Labelling
from cnviz.workspace.uploads import still_kept

_AHEAD, _SOUNDS, _MEANINGS = 60, 4, 2000
"""How many turns, sounds and meanings the browser is sent."""
_clip = cached(audio.clip, keep=_SOUNDS + 1)
_labelling = cached(Labelling)


@dataclass
class _Place:
    """Where a tab is among a collection's turns."""

    at: str = ""
    opened: str = ""
    """Changes whenever the browser is to leave its own turn for that one."""
    back_to: str = ""
    heard: dict[str, Sequence[str]] = field(default_factory=dict)
    """The first guesses, similar ones together."""
    heard_of: object = None
    answered: dict[str, str] = field(default_factory=dict)
    """By the id of each label in the last message, why it was refused; empty if it was kept."""
    slips: str = ""


def _place(view: View) -> _Place:
    return st.session_state.setdefault("labelling", {}).setdefault(view.contents.collection.id, _Place())


def button(view: View) -> None:
    label = "Edit its reference" if view.reference else "Give it a reference"
    if st.button(label, type="tertiary", icon=":material/edit:"):
        edit(view, view.key)


def edit(view: View, key: str, back_to: str = "") -> None:
    """``back_to`` is the tab to open once that turn is labelled."""
    place = _place(view)
    place.at, place.opened, place.back_to = key, state.nonce("labelling", renew=True), back_to
    state.go("rules", tab="label")


def _rules(view: View) -> Rules:
    with suppress(InputError):  # the page names the fault
        return view.rules
    return NO_RULES


def show(view: View) -> None:
    place, every = _place(view), view.contents.utterances
    with st.container():  # always there, so that the boxes below keep their focus
        _listen(view, place)
    if place.heard_of is None:
        return
    work = _labelling(view.contents, _rules(view), runs.sets_aside(view))
    order = list(filter(every.__contains__, place.heard))
    start = order.index(place.at) if place.at in order else 0
    left = list(filter(work.unlabelled.__contains__, order[start:] + order[:start]))
    keys = list(dict.fromkeys([place.at] * (place.at in every) + left[:_AHEAD]))
    sounds = {key: _sound(view, every[key], n) for n, key in enumerate(keys[:_SOUNDS])}
    data = {
        "cards": [work.card(key, place.heard.get(key, ()))._asdict() for key in keys],
        "sounds": sounds,
        "left": len(left),
        "total": len(order),
        "at": place.at,
        "opened": place.opened,
        "answered": place.answered,
        "slips": place.slips,
        "meanings": [*work.meanings[:_MEANINGS], NOTHING],
        "names": work.names,
        "nothing": NOTHING,
    }
    name = f"labeller-{view.contents.collection.id}"
    components.labeller(data, name, lambda: _receive(view, work, st.session_state[name].get("message")))
    if not left:
        download(view)


def _listen(view: View, place: _Place) -> None:
    """The lattices are read once, however many labels follow."""
    wanted = list(view.contents.utterances.values()), view.options
    if place.heard_of != wanted and (found := runs.whole(view, _rules(view), [view.settings.method], "Reading turns")):
        heard = {view.key_of(record.utterance): record.lattice.one_best for record in found.records}
        place.heard, place.heard_of = {key: heard[key] for key in labelling.similar_together(heard)}, wanted


def _sound(view: View, utterance: Utterance, slot: int) -> str | None:
    """Its address, as ``st.audio`` would serve it."""
    with suppress(CnvizError):
        if (name := view.contents.clip_name(utterance)) and runtime.exists():
            sound = _clip(view.contents.corpus.audio[name])
            return runtime.get_instance().media_file_mgr.add(sound, "audio/wav", f"labeller-{slot}")  # undocumented
    return None


def _receive(view: View, work: Labelling, message: dict[str, Any] | None) -> None:
    if not message:
        return
    place, known = _place(view), []
    before, place.answered = place.answered, {}
    now = cache(partial(still_kept, view.contents))  # one look at the files serves the whole message
    changed: set[str] = set()
    with suppress(CnvizError):  # each label will be refused for it
        if message["labels"]:  # ``work`` may be labels behind
            known = list(_labelling(now(), work.rules, work.sets_aside).names)
    for label in message["labels"]:
        if label["id"] in before:
            place.answered[label["id"]] = before[label["id"]]
            continue
        if label["key"] in changed:
            now.cache_clear()
        changed.add(label["key"])
        place.answered[label["id"]] = fault = _keep(now, label)
        meant = "" if fault or label["meant"] == NOTHING or "meaning" in label["guessed"] else label["meant"]
        new = labelling.near_misses(meant, known)
        known += new
        place.slips = ", ".join(f"{name} (did you mean {near}?)" if near else name for name, near in new.items())
        if place.back_to and not fault:
            widgets.toast(f"Saved the reference of {label['key']}. Undo is under More, in the sidebar.")
            if place.slips:
                widgets.toast(f"Never seen before: {place.slips}")
            state.put(tab=slug(place.back_to))
            place.back_to = ""
    if message["opened"] == place.opened:
        if message["at"] != place.at and not message["labels"]:
            place.back_to = ""
        place.at = message["at"]
    if changed:
        with suppress(CnvizError):  # the page will say what is wrong
            still_kept(view.contents)  # so that this run sees the labels, however many files there are


def _keep(now: Callable[[], Contents], label: dict[str, Any]) -> str:
    """Returns why it could not be kept, if so."""
    meant = "" if label["meant"] == NOTHING else label["meant"] or None
    key, said, guessed = label["key"], label["said"], frozenset(label["guessed"])
    return workspace.without_location(widgets.fault_of(lambda: corrections.correct(now(), key, said, meant, guessed)))


def guesses(view: View) -> None:
    """A line above the page's scores, where some references only repeat what was offered."""
    references = view.contents.corpus.references
    if state.now().tab == "label" or not (note := accepted_guesses(references.rows.values())):
        return
    if aside := set_aside(references, runs.sets_aside(view)):
        meanings = sum("meaning" in (references.rows[id].guessed or ()) for id in aside)
        note += f" Of the {len(aside):,} set aside, {meanings or 'none'} had the meaning guessed."
    st.caption(note)


def download(view: View) -> None:
    references, collection = view.contents.corpus.references, view.contents.collection
    if references.rows:
        switched_on = collection.store.sets_aside(collection.id)
        st.download_button(
            "References",
            lambda: as_table(references.rows.values(), set_aside(references, switched_on)),
            "utterances.csv",
            "text/csv",
            help="All of them, with your labels and corrections, and who is set aside. cnviz reads this table back.",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
