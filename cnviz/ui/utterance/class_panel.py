"""One class of the network in full: the chosen one, or else the one on which the meaning hangs."""

from __future__ import annotations

import streamlit as st

from cnviz.explain.deciding_class import deciding_class
from cnviz.figures import doubt, markup
from cnviz.stepper import moments
from cnviz.text import count
from cnviz.ui import state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.view import View


def deciding(view: View) -> int | None:
    return cached(deciding_class)(view.analysis.but(threshold=0.0, confirm_below=0.0, prune_ratio=1.0))


def show(view: View) -> None:
    network, number = view.analysis.network, state.now().word_class
    place = number - 1 if number and 1 <= number <= len(network) else deciding(view)
    if place is None:
        st.html(
            markup.section(
                "Classes", markup.note("No one class puts the meaning in doubt. Click any to see its words.")
            )
        )
        return
    title = f"The meaning hangs on class {place + 1}" if place == deciding(view) else f"Class {place + 1}"
    start, end, best = network.start[place], network.end[place], network.offset[place]
    facts = count(int(network.depth[place]), "word") + (
        f", from {start:.2f} to {end:.2f} s." if view.lattice.timed else "."
    )
    if network.ratio[place] > 1:
        pruned = "" if network.survives(view.settings.prune_ratio)[place] else ", so it is pruned"
        facts += f" ε is {network.ratio[place]:,.1f} times its best word{pruned}."
    st.html(markup.section(title, doubt.class_table(view.analysis, place), markup.note(facts)))
    with st.container(horizontal=True, vertical_alignment="center"):
        if view.lattice.timed:
            widgets.listen(view, min(start, network.word_start[best]), max(end, network.word_end[best]))
        if not moments.obstacle(view.analysis) and st.button("See how it was opened", icon=":material/play_circle:"):
            state.go("build", step=moments.of_class(view.analysis, place))
