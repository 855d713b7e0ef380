"""What do the sliders do to the classes, the words, the meaning and the decision?"""

import streamlit as st

from cnviz.ui import boards, keeping, shell, widgets
from cnviz.ui.utterance import class_panel
from cnviz.ui.utterance import consensus_panels as panels
from cnviz.ui.view import View, current

TABS = {"Methods side by side": panels.methods, "Every class": panels.classes, "Download": panels.downloads}


def page(view: View) -> None:
    keeping.outdated_notice(view)
    panels.strip_and_sliders(view)
    if len(view.analysis.network):
        boards.network(view.analysis, class_panel.deciding(view))
        words, meanings = st.columns([5, 3], gap="medium")
        with words:
            class_panel.show(view)
        if view.rules:
            with meanings:
                panels.alternatives(view)
    else:
        st.info("There are no word choices: the lattice holds no word.")
        widgets.listen(view)
    widgets.tabs("consensus-tabs", view, TABS)


shell.live(current(), page)
