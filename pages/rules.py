"""Why this meaning, why not the one I wanted, and what does my edit fix or break?"""

from collections.abc import Callable

import streamlit as st

from cnviz.errors import InputError
from cnviz.ui import settings_line, state, widgets
from cnviz.ui.rules import (
    draft_panel,
    error_panel,
    history_panel,
    label_panel,
    rule_editor,
    rule_edits,
    rule_panels,
    suggestion_panel,
)
from cnviz.ui.view import View, current

view = current()
with st.container():  # always there, so that the editor below keeps its place and its focus
    draftable = False
    try:
        usable = bool(view.rules)
        rule_edits.last_change(view, reopened=state.now().tab == "history")
        settings_line.show(view)
        label_panel.guesses(view)
        if draftable := draft_panel.is_due(view):
            draft_panel.offer(view)
    except InputError as error:
        widgets.error(error)
        usable = False
    if not (usable or draftable) and state.now().tab != "label":
        st.info("No rules are in use. Add a rule file in the sidebar, or write one here.")


def needing_rules(panel: Callable[[View], object]) -> Callable[[View], None]:
    """A tab that reads the rules in use."""

    def show(view: View) -> None:
        with st.container():
            rule_editor.reminder(view)
        if usable:
            panel(view)
        else:
            st.button("Write the rules", on_click=rule_edits.open_tab, args=("Edit",))

    return show


if not (usable or draftable or state.now().tab):
    rule_edits.open_tab("Edit")  # and it stays open once the first rules are applied
panels = {
    "Why": needing_rules(rule_panels.why),
    "Suggestions": needing_rules(suggestion_panel.show),
    "Errors": needing_rules(error_panel.show),
    "Label": label_panel.show,
    "Edit": rule_editor.editor,
    "History": history_panel.show,
}
with st.container(key="rule-tab-row"):
    with st.container(key="beside-tabs", width="content"):
        suggestion_panel.aside_switch(view)
    widgets.tabs(rule_edits.TABS, view, panels)
