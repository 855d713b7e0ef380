"""A list of utterances that Previous and Next stay in. It does not change as its members are fixed.

The address names it, and the server remembers it, so it lasts through a reload but not a restart.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import streamlit as st

from cnviz.references.aside import is_named
from cnviz.ui import state
from cnviz.ui.view import View


class Worklist(NamedTuple):
    title: str
    keys: tuple[str, ...]
    scope: object


@st.cache_resource(max_entries=256, show_spinner=False)
def _slot(name: str) -> list[Worklist]:
    return []


def scope(view: View) -> object:
    """A list is of one collection, and ends when some of its members may have been set aside."""
    collection = view.contents.collection
    return collection.id, collection.store.sets_aside(collection.id), is_named(view.contents.corpus.references)


def begin(view: View, title: str, keys: Iterable[str]) -> None:
    name = state.nonce("worklist", renew=True)[:12]
    _slot(name).append(Worklist(title, tuple(keys), scope(view)))
    state.put(among=name)


def current(view: View, key: str) -> Worklist | None:
    """Opening an utterance that is not in the list leaves it."""
    name = state.now().among
    found = next((one for one in _slot(name) if one.scope == scope(view) and key in one.keys), None) if name else None
    if not found:
        state.put(among=None)
    return found
