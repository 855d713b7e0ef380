"""How did each arc reach its class, and why there?"""

import streamlit as st

from cnviz.ui import boards, controls, shell, state, widgets
from cnviz.ui.utterance import build_panels
from cnviz.ui.view import View, current


def page(view: View) -> None:
    if not state.now().present:  # the drawing needs their room
        method, said = st.columns([2, 3], vertical_alignment="center")
        with method:
            controls.method(view)
        with said:
            widgets.strip(view, built=False)
    boards.stepper(view.analysis)
    build_panels.steps(view)


shell.live(current(), page)
