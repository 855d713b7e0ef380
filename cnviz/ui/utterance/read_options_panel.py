"""How the open lattices are read. What is set here is kept with their collection."""

from __future__ import annotations

from functools import partial

import streamlit as st

from cnviz.figures import markup
from cnviz.lattice.model import TIMES
from cnviz.read_options import INPUT_FORMATS
from cnviz.ui import state
from cnviz.ui.number_box import number_box
from cnviz.ui.sidebar import uploads
from cnviz.ui.view import View

_ENCODINGS = {
    "": "Western European",
    "iso-8859-15": "Western European",
    "mac-roman": "Western European",
    "iso-8859-2": "Central European",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "koi8-r": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "gb18030": "Chinese",
    "euc-jp": "Japanese",
    "euc-kr": "Korean",
}


def show(view: View) -> None:
    """What was assumed. Each can be changed."""
    assumed = view.lattice.assumed
    # An acoustic scale replaces the decoder's own posteriors.
    used = ("acoustic_scale",) if assumed.posteriors == "p=" else (*assumed.scales, "frame_shift")
    numbers = {
        "acoustic_scale": ("Acoustic scale", 0, 1000, "Lower spreads the doubt. Usually 1/lmscale; 0.1 for Kaldi."),
        "lm_scale": ("LM scale", 0, 1000, "The weight of the language-model score."),
        "word_penalty": ("Word penalty", -1e6, 1e6, "A log score for each word, in the units of the file's wdpenalty."),
        "frame_shift": ("Frame shift (s)", 0.0001, 1, "0.01 usually; 0.03 for Kaldi chain models."),
    }
    if assumed.one_score:
        numbers["acoustic_scale"] = ("Score scale", 0, 1000, "Lower evens the hypotheses out.")
    for column, (name, (label, low, high, hint)) in zip(st.columns(4), numbers.items(), strict=True):
        value = getattr(assumed, name)
        unused = value is None or name not in used
        shown = getattr(view.options, name) if value is None else value
        with column:
            number_box(label, shown, low, high, partial(_put, name), f"{name}-box", help=hint, disabled=unused)
    format_column, times_column, encoding_column = st.columns(3)
    format_column.selectbox(
        "Format",
        ["", *INPUT_FORMATS],
        format_func=lambda name: INPUT_FORMATS.get(name, "Recognised by content"),
        **state.bound("format", view.options.format or "", lambda name: name or None),
    )
    on_nodes = assumed.format == "slf" and assumed.times in ("start", "end")
    choices = ["end", "start"] if on_nodes else [assumed.times]
    times_column.selectbox(
        "Times",
        choices,
        format_func=lambda name: TIMES[name].capitalize(),
        disabled=not on_nodes,
        **state.bound("node_times", assumed.times),
    )
    chosen = view.options.encoding or ""
    encoding_column.selectbox(
        "Text that is not UTF-8",
        list(dict.fromkeys([*_ENCODINGS, chosen])),
        format_func=lambda name: f"{_ENCODINGS.get(name, 'Other')} ({name or 'windows-1252'})",
        help="Choose another if accented letters look wrong. It holds for the references and the rule file too.",
        **state.bound("encoding", chosen, lambda name: name or None),
    )
    if (references := view.contents.corpus.references).encoding_assumed:
        st.html(markup.muted(f"{references.file} is not UTF-8, so it was read as Western European."))
    st.text_input(
        "Non-words",
        help="Labels that enter no class and never count as words. Three dots inside one stand for any text.",
        **state.bound("non_words", " ".join(assumed.non_words), lambda text: tuple(text.split())),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if assumed.words or assumed.word_numbers:
            with st.popover("Symbol table"):
                uploads.words_uploader("Read these lattices with another words.txt", view)
        st.button("Back to the defaults", on_click=state.reset_read_options, disabled=not state.changed_read_options())
        st.html(
            markup.muted(view.lattice.file + (f", with {assumed.words.file}" if assumed.words else "")), width="stretch"
        )


def _put(name: str, value: float) -> None:
    state.put(**{name: value})
