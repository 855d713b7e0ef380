"""What is a confusion network, in ten minutes?"""

import streamlit as st

from cnviz.ui.learn import learn_panels, typed_panel

offered = learn_panels.titles()
bar = st.container(horizontal=True, gap="small")
with bar:
    name = learn_panels.choose(offered)
if name == learn_panels.OWN:
    typed_panel.show(bar)
else:
    lesson, names = learn_panels.find(name), list(offered)
    with bar:
        learn_panels.actions(lesson, following=names[names.index(name) + 1])
    learn_panels.lesson(lesson)
