"""The Lattice page's panels."""

from __future__ import annotations

import numpy as np
import streamlit as st

from cnviz.exports import converting
from cnviz.exports.record import as_field
from cnviz.figures import markup
from cnviz.lattice.model import POSTERIORS, Lattice
from cnviz.lattice.notices import notices
from cnviz.read_options import INPUT_FORMATS
from cnviz.stepper import moments
from cnviz.text import count
from cnviz.ui import state, widgets
from cnviz.ui.address import slug
from cnviz.ui.cache import cached
from cnviz.ui.utterance import read_options_panel
from cnviz.ui.view import View

_GRAPH_ARCS = 50
_TABLE_ARCS = 5000


def introduction(view: View) -> None:
    """How to read the drawing, and what to know before trusting it."""
    st.html(cached(_introduction)(view.lattice))


def _introduction(lattice: Lattice) -> str:
    said = "This ", markup.term("lattice"), " is all that the recogniser considered: each way across is a sentence."
    key = markup.tag("p", *said, classes="cn-guide")
    trimmed = [f"{count(lattice.dropped, 'arc')} of the file led to no end, and went."] if lattice.dropped else []
    return markup.join([key if len(lattice) else "", markup.notes(notices(lattice) + trimmed)])


def onward(view: View) -> None:
    """The sound, and the way to the next page."""
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.listen(view)
        built = not moments.obstacle(view.analysis)
        label = "Sort these words, step by step" if built else "See the word choices"
        if len(view.lattice) and st.button(label, type="primary", icon=":material/arrow_forward:"):
            state.go("build" if built else "consensus")


def details(view: View) -> None:
    """Unfolded while the address names one of its tabs."""
    panels = {"How it was read": read_options_panel.show, "Arcs": _arcs, "Graph": _graph, "Download": _download}
    is_open, first = state.now().tab is not None, slug(next(iter(panels)))
    with st.expander("Details", **state.bound("tab", is_open, lambda opened: first if opened else None, key="details")):
        if is_open:
            st.html(cached(_facts)(view.lattice))
            widgets.tabs("lattice-tabs", view, panels)


def _facts(lattice: Lattice) -> str:
    assumed = lattice.assumed
    nodes = int(np.count_nonzero(np.bincount(lattice.source))) + 1
    facts = [
        ("Arcs", f"{len(lattice):,}"),
        ("Nodes", f"{nodes:,}"),
        ("Words", f"{len(set(lattice.same_word[lattice.occurrences > 0])):,}"),
    ]
    facts += [
        ("Duration", f"{lattice.duration:,.2f} s" if lattice.timed else "unknown"),
        ("Format", INPUT_FORMATS[assumed.format]),
    ]
    facts.append(("Posteriors from", POSTERIORS[assumed.posteriors]))
    return markup.facts(facts)


def _arcs(view: View) -> None:
    lattice = view.lattice
    search = st.text_input(
        "Word", placeholder="Show only this word", label_visibility="collapsed", icon=":material/search:"
    )
    wanted = np.array([search.strip().casefold() in label.casefold() for label in lattice.vocabulary], np.bool_)
    found = np.flatnonzero(wanted[lattice.word])
    chosen = found[np.argsort(-lattice.word_posterior[found], kind="stable")[:_TABLE_ARCS]]
    table = {
        "Arc": lattice.position[chosen],
        "Word": lattice.labels(chosen),
        "Posterior": lattice.word_posterior[chosen],
        "Best path": np.isin(chosen, lattice.best_path),
        "Start": lattice.start[chosen],
        "End": lattice.end[chosen],
        "From": lattice.node_names[lattice.source[chosen]],
        "To": lattice.node_names[lattice.target[chosen]],
        "Acoustic log score": lattice.acoustic[chosen],
        "LM log score": lattice.language[chosen],
    }
    formats = {
        name: st.column_config.NumberColumn(format="%.2f")
        for name in ("Start", "End", "Acoustic log score", "LM log score")
    }
    formats["Posterior"] = st.column_config.ProgressColumn(format="%.4f", min_value=0, max_value=1)
    st.dataframe(table, hide_index=True, column_config=formats)
    if len(chosen) < len(found):
        st.caption(f"The likeliest {len(chosen):,} of {len(found):,} arcs. Search to reach the others.")


def _graph(view: View) -> None:
    from cnviz.exports import dot

    if len(view.lattice) > _GRAPH_ARCS:
        st.caption(f"Nodes and arcs are readable up to {_GRAPH_ARCS} arcs, and this lattice has {len(view.lattice):,}.")
    else:
        st.graphviz_chart(dot.lattice(view.lattice), width="content")


def _download(view: View) -> None:
    lattice = view.lattice
    st.download_button(
        "The lattice as HTK SLF",
        lambda: converting.to_slf(lattice),
        f"{as_field(lattice.id)}.slf",
        "text/plain",
        on_click="ignore",
        icon=":material/download:",
    )
