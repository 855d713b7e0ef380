"""Why this interpretation, why not the one I wanted, and what does my edit fix or break?"""

import streamlit as st

from cnviz.errors import InputError
from cnviz.ui import rule_editor, rule_edits, rule_panels, widgets
from cnviz.ui.view import current

view = current()
try:
    usable = bool(view.rules)
    with st.container():
        rule_edits.last_change(view)
except InputError as error:
    widgets.error(error)
    usable = False
if usable:
    panels = {
        "Why": rule_panels.why,
        "Coverage": rule_panels.covered,
        "Edit": rule_editor.editor,
        "Lint": rule_panels.faults,
    }
    widgets.tabs("rule-tabs", view, panels)
else:
    st.info("No rules are in use. Upload a rule file in the sidebar, or write one here.")
    rule_editor.editor(view)
