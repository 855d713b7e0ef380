"""What do pruning and the threshold do to the classes, the words and the meaning?"""

import streamlit as st

from cnviz.ui import boards, shell, widgets
from cnviz.ui import consensus_panels as panels
from cnviz.ui.view import View, current

TABS = {"Methods side by side": panels.methods, "Every class": panels.classes, "Download": panels.downloads}


def page(view: View) -> None:
    panels.strip(view)
    left, right = st.columns([2, 3], gap="large")
    with left:
        panels.pruning(view)
    with right:
        panels.threshold(view)
    if len(view.analysis.network):
        boards.network(view.analysis)
    else:
        st.info("The network has no class: the lattice holds no word.")
    with st.container():
        panels.chosen_class(view)
    widgets.listen(view)
    widgets.tabs("consensus-tabs", view, TABS)


shell.live(current(), page)
