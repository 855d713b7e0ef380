"""One class of the network in full: its words and its sound. Until one is chosen, the whole sound."""

from __future__ import annotations

import streamlit as st
from markupsafe import Markup

from cnviz.explain.deciding_class import deciding_class, options
from cnviz.figures import doubt, markup
from cnviz.figures.markup import tag
from cnviz.rules.interpretation import canonical
from cnviz.stepper import moments
from cnviz.text import count, quote
from cnviz.ui import state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.view import View

_REVEAL = """<script data-class="{}">
document.querySelector(".st-key-chosen-class")?.scrollIntoView({{ block: "nearest", behavior: "smooth" }});
</script>"""


def deciding(view: View) -> int | None:
    return cached(deciding_class)(view.analysis.but(threshold=0.0, confirm_below=0.0, prune_ratio=1.0))


def show(view: View) -> None:
    number = state.now().word_class
    if number and 1 <= number <= len(view.analysis.network):
        with st.container(key="chosen-class", gap=None):
            _chosen(view, number - 1)
        # Where a long summary leaves it no room on the screen, the page scrolls as far as it must.
        st.html(_REVEAL.format(number), unsafe_allow_javascript=True)
    else:
        with st.container(key="any-class", gap=None):
            with st.container(horizontal=True, vertical_alignment="center"):
                title = "Word choices" if deciding(view) is None else "Where the doubt lies"
                st.html(markup.section(title), width="content")
                widgets.listen(view)
            st.html(_invitation(view))


def _invitation(view: View) -> Markup:
    place, analysis = deciding(view), view.analysis.but(threshold=0.0)
    if place is None:
        return tag("p", "Click a box to see all the rival words for that place.")
    own = canonical(analysis.reading.interpretation)
    best, *others = options(analysis, place)
    rival = next((one for one in others if canonical(one.meaning.interpretation) != own), others[0])
    choice = " or ".join(quote(one.word) if one.word else "no word" for one in (best, rival))
    return tag("p", "Did the caller say ", tag("b", choice), "? Click the marked box to see what each would mean.")


def _chosen(view: View, place: int) -> None:
    network = view.analysis.network
    title = f"The meaning hangs on class {place + 1}" if place == deciding(view) else f"Class {place + 1}"
    start, end, best = network.start[place], network.end[place], network.offset[place]
    facts = count(int(network.depth[place]), "word") + (
        f", from {start:.2f} to {end:.2f} s." if view.lattice.timed else "."
    )
    if network.ratio[place] > 1:
        pruned = "" if network.survives(view.settings.prune_ratio)[place] else ", so the class is pruned"
        facts += f" No word (ε) is {network.ratio[place]:,.1f} times as likely as the best word{pruned}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.section(title), width="content")
        sound = min(start, network.word_start[best]), max(end, network.word_end[best])
        widgets.listen(view, *sound if view.lattice.timed else ())
        if not moments.obstacle(view.analysis) and st.button(":blue[Watch it being built]", type="tertiary"):
            state.go("build", step=moments.of_class(view.analysis, place))
    st.html(markup.scrolling(markup.note(facts) + doubt.class_table(view.analysis, place), 7))
