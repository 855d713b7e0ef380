"""Correcting an utterance's reference, or giving it one, and downloading them all."""

from __future__ import annotations

from contextlib import suppress

import streamlit as st

from cnviz.errors import CnvizError
from cnviz.figures import markup
from cnviz.pipeline import analyse
from cnviz.readers import audio
from cnviz.references.aside import set_aside
from cnviz.references.model import Reference, as_table
from cnviz.ui import progress, widgets
from cnviz.ui.view import View
from cnviz.workspace import corrections


def button(view: View) -> None:
    label = "Edit its reference" if view.reference else "Give it a reference"
    if st.button(label, type="tertiary", icon=":material/edit:"):
        edit(view, view.key)


def edit(view: View, key: str) -> None:
    heard = Reference(key, "", (), None)
    with suppress(CnvizError):  # an unreadable lattice may have a reference too
        utterance = view.contents.utterances[key]
        prompt = view.contents.corpus.references.prompt_of(utterance)
        analysis = analyse(utterance.load(view.options), view.rules, view.settings, prompt)
        heard = Reference(key, "", tuple(analysis.decision.words), analysis.interpretation)
    _dialog(view, key, heard)


@progress.dialog("Reference", width="medium")
def _dialog(view: View, key: str, heard: Reference) -> None:
    utterance = view.contents.utterances[key]
    known = view.contents.reference(utterance)  # a row may give only the prompt
    start = known if known and (known.words, known.interpretation) != (None, None) else heard
    result = markup.join([" ".join(heard.words or ()) or "nothing", " → ", markup.meaning(heard.interpretation)])
    st.html(markup.tag("b", key) + markup.note("Heard: " + result))
    if clip := view.contents.clip_name(utterance):
        with suppress(CnvizError):
            st.audio(audio.clip(view.contents.corpus.audio[clip], 0.0, float("inf")), "audio/wav")
    with st.form(f"reference-{key}", border=False):
        said = st.text_input("What was said", " ".join(start.words or ()))
        unknown = "Leave it empty to take what the rules make of the words" if start.interpretation is None else None
        meant = st.text_input("What was meant", start.interpretation or "", placeholder=unknown).strip()
        was_rejected = start.interpretation == ""
        rejected = st.checkbox("Nothing: it should be rejected", was_rejected)
        saved = st.form_submit_button("Save", type="primary")
    if saved:
        rejected = rejected and not (was_rejected and meant)  # typing a meaning outranks a tick that was already there
        try:
            note = corrections.correct(view.contents, key, said, "" if rejected else meant or None)
        except CnvizError as error:
            widgets.error(error)
        except OSError as error:
            widgets.error(f"Cannot write to the data folder: {error.strerror}.")
        else:
            if note:
                widgets.toast(f"{note}. Undo is under More, in the sidebar.")
            st.rerun()


def download(view: View) -> None:
    references, collection = view.contents.corpus.references, view.contents.collection
    if references.rows:
        switched_on = collection.store.sets_aside(collection.id)
        st.download_button(
            "References",
            lambda: as_table(references.rows.values(), set_aside(references, switched_on)),
            "utterances.csv",
            "text/csv",
            help="All of them, with your corrections and who is set aside. cnviz reads this table back.",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
