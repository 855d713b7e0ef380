"""The Edit tab: the rules as text, beside its faults, its tests, its conflicts and the unapplied texts that wait."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from cnviz.errors import InputError
from cnviz.figures import markup, rule_tests
from cnviz.rules import lint
from cnviz.rules.model import Rules
from cnviz.text import count
from cnviz.ui import components, state, widgets
from cnviz.ui.cache import cached
from cnviz.ui.rules.rule_edits import history, open_tab, show_difference
from cnviz.ui.view import View
from cnviz.workspace import collections
from cnviz.workspace.editor import Editor, Offer
from cnviz.workspace.merge import Conflict
from cnviz.workspace.snapshots import Snapshot, Snapshots, starting_text

_MOST = 5
"""Faults or snapshots shown at a time."""
_MOST_CONFLICTS, _MOST_FINDINGS = 50, 300
_warnings = cached(lint.warnings)


def _editor(view: View) -> Editor:
    return st.session_state.setdefault("editors", {}).setdefault(view.contents.collection.id, Editor())


def _waiting(view: View) -> dict[str, Snapshot | InputError]:
    """The snapshots that would change the rules."""
    return {
        id: snapshot
        for id, snapshot in Snapshots(history(view)).waiting().items()
        if isinstance(snapshot, InputError) or snapshot.merged(view.version).text != starting_text(view.version)
    }


def reminder(view: View) -> None:
    """For the other tabs, which show the rules without the snapshot."""
    if any(isinstance(snapshot, Snapshot) for snapshot in _waiting(view).values()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(":orange[:material/edit_note: Text typed in the editor has not been applied.]", width="content")
            st.button("Go to the text", on_click=open_tab, args=("Edit",))


def editor(view: View) -> None:
    version, tab = view.version, _editor(view)
    faults, conflicts = tab.faults(version), tab.conflicts(version)
    key = f"editor-{view.contents.collection.id}"
    data = {
        "collection": view.contents.collection.id,
        "session": state.nonce("tab"),
        **tab.rules_to_send(version),
        "name": version.name,
        "number": version.number,
        "state": "These rules are in use." if version.text and not faults else "Not applied.",
        "kept": tab.snapshot and tab.snapshot.id,
        "answered": tab.answered and tab.answered.id,
        "applied": tab.applied and tab.applied.id,
        "offer": tab.offer and {**tab.offer.snapshot._asdict(), "over": tab.offer.over},
        "marked": [problem.line for problem in faults or conflicts],
        "conflict": bool(conflicts),
    }
    left, right = st.columns([3, 2], gap="medium")
    with left:
        components.editor(data, key, lambda: _receive(view, st.session_state[key].get("message")))
    with right:
        for fault in faults[:_MOST]:
            widgets.error(f"Line {fault.line or 1}: {fault.cause}")
        if faults and tab.unapplied and version.text:
            st.caption("Nothing was applied. The rules are as they were.")
        if conflicts:
            _show_conflicts(conflicts)
        elif tab.unapplied:
            show_difference("What Apply will change", starting_text(version), tab.unapplied.merged(version).text)
        elif version.text and not faults:
            _show_findings(view.rules)
        _show_snapshots(view, tab)
        with st.expander("How to write a rule", expanded=True):
            st.markdown(_GUIDE)


_GUIDE = """Under **concepts**, give a name and the phrases that express it, or its values and theirs. `(a|b)` is a
choice, and `[a]` is optional.
```text
Order: [order, "(want|like) [a]"]
Stop: [cancel, never mind]
Drink:
  tea: [tea, earl grey]
  latte: [latte]
```
Under **interpretations**, say what it means, spelt as in your references. The first rule that holds wins.
```text
- when: Order and not Stop
  then: Order(drink={Drink})
```
`when: Drink=latte` tests a value. In **then**, `{Drink}` is the first value said, `{Drink:last}` the last and
`{Drink:all}` all of them. Under **tests**, list sentences that must keep their meaning:
```text
I want tea: Order(drink=tea)
```"""


def _show_findings(rules: Rules) -> None:
    found = _warnings(rules)
    size = f"{count(len(rules.concepts), 'concept')}, {count(len(rules.phrases), 'phrase')}"
    size += f" and {count(len(rules.interpretations), 'rule')}"
    notes = markup.notes(f"Line {finding.line}: {finding.message}" for finding in found[:_MOST_FINDINGS])
    summary = markup.note(f"{count(len(found), 'finding') if found else 'No fault found'} in {size}.")
    tests = rule_tests.results(rules) or markup.note("No tests yet. Pin a sentence under Why.")
    st.html(tests + summary + markup.scrolling(notes, 15))


def _receive(view: View, message: dict[str, Any] | None) -> None:
    def read() -> None:
        if message:
            _editor(view).read(Snapshots(history(view)), collections.rule_version(view.contents), message)

    widgets.attempt(read)


def _show_conflicts(conflicts: Sequence[Conflict]) -> None:
    st.warning(
        f"Your text and the rules in use conflict in {count(len(conflicts), 'place')}. "
        "Choose which to keep there. Any other changes are merged."
    )
    for conflict in conflicts[:_MOST_CONFLICTS]:
        st.caption(f"Line {conflict.line}, mine and then the other")
        for lines in conflict.mine, conflict.theirs:
            st.code("\n".join(lines) if lines else "(nothing)", None, wrap_lines=True)
    if len(conflicts) > _MOST_CONFLICTS:
        st.caption("The rest are marked in the editor.")


def _show_snapshots(view: View, tab: Editor) -> None:
    text, snapshots = starting_text(view.version), Snapshots(history(view))

    def open_snapshot(snapshot: Snapshot) -> None:
        tab.offer = Offer(snapshot, over=text)

    others = [(id, snapshot) for id, snapshot in _waiting(view).items() if not (tab.snapshot and id == tab.snapshot.id)]
    for id, snapshot in others[:_MOST]:
        with st.container(border=True):
            if isinstance(snapshot, InputError):
                widgets.error(snapshot)
            else:
                show_difference("Typed earlier, not applied", text, snapshot.merged(view.version).text)
            row = st.container(horizontal=True)
            if isinstance(snapshot, Snapshot):
                busy = "Apply or discard what you have typed first." if tab.unapplied else None
                row.button("Open it", f"open-{id}", busy, open_snapshot, (snapshot,), disabled=bool(busy))
            with row.popover("Delete it"):
                st.button(
                    "Delete the text", f"delete-{id}", on_click=widgets.attempt, args=(partial(snapshots.drop, id),)
                )
