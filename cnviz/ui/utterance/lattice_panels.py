"""The Lattice page's panels."""

from __future__ import annotations

import numpy as np
import streamlit as st

from cnviz.exports import converting
from cnviz.exports.record import token
from cnviz.figures import markup
from cnviz.lattice.model import POSTERIORS, Lattice
from cnviz.lattice.notices import notices
from cnviz.read_options import INPUT_FORMATS
from cnviz.text import count
from cnviz.ui.cache import cached
from cnviz.ui.view import View

_GRAPH_ARCS = 50
_TABLE_ARCS = 5000


def summary(view: View) -> None:
    st.html(cached(_summary)(view.lattice))


def _summary(lattice: Lattice) -> str:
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
    trimmed = [f"{count(lattice.dropped, 'arc')} of the file led to no end, and went."] if lattice.dropped else []
    return markup.facts(facts) + markup.notes(notices(lattice) + trimmed)


def guide(view: View) -> None:
    st.markdown(
        "A **lattice** holds the sentences that the recogniser considered: each way from left to right is one. The top "
        "row is its best guess, the **1-best**. The number on a word is its **posterior**: how probable it is that the "
        "word was said just there. **Build** gathers rival words into a **confusion network**, whose best words are "
        "the **consensus**."
    )


def arcs(view: View) -> None:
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


def graph(view: View) -> None:
    from cnviz.exports import dot

    if len(view.lattice) > _GRAPH_ARCS:
        st.caption(f"Nodes and arcs are readable up to {_GRAPH_ARCS} arcs, and this lattice has {len(view.lattice):,}.")
    else:
        st.graphviz_chart(dot.lattice(view.lattice), width="content")


def download(view: View) -> None:
    lattice = view.lattice
    st.download_button(
        "The lattice as HTK SLF",
        lambda: converting.to_slf(lattice),
        f"{token(lattice.id)}.slf",
        "text/plain",
        on_click="ignore",
        icon=":material/download:",
    )
