"""How did each arc reach its class, and why there?"""

import streamlit as st

from cnviz.stepper import moments
from cnviz.ui import boards, shell, widgets
from cnviz.ui.utterance import build_panels
from cnviz.ui.view import View, current


def page(view: View) -> None:
    widgets.strip(view, built=False)
    boards.stepper(view.analysis)
    if moments.obstacle(view.analysis):
        return
    build_panels.download(view)
    if trace := view.analysis.trace:
        build_panels.steps(view, trace)
    if view.settings.favour != 1:
        st.caption(f"The board shows the network as it is built. The favour of {view.settings.favour:g}× comes after.")


shell.live(current(), page)
