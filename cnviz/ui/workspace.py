"""This visitor's part of the workspace."""

from __future__ import annotations

import hashlib
import os
import secrets
from dataclasses import replace
from pathlib import Path

import streamlit as st

from cnviz.ui import server
from cnviz.ui.launch import is_shared, launch
from cnviz.workspace import collections
from cnviz.workspace.store import Store, data_folder


def store() -> Store:
    own = Store(data_folder())
    if not is_shared():
        return own
    secret = st.context.cookies.get(server.COOKIE, "")
    if not server.SECRET.fullmatch(secret):
        secret = st.session_state.setdefault("visitor", secrets.token_hex(16))
    return own.visitor(hashlib.sha256(secret.encode()).hexdigest()[:32])


def without_location(message: str) -> str:
    """A visitor is told which file is meant, but not where the server keeps it."""
    if is_shared():
        named = filter(None, (*launch().paths, launch().rules, launch().words, launch().settings, launch().model))
        folders = {store().root, data_folder(), *(Path(path).parent for path in named if os.path.isabs(path))}
        for folder in sorted(folders, reverse=True):  # the deepest first
            if folder.name:
                message = message.replace(f"{folder}{os.sep}", "")
    return message


def first_collection() -> str:
    return "opened" if launch().paths or launch().rules or launch().settings else "sample"


def available() -> dict[str, collections.Collection]:
    """By the name that the address uses."""
    found, given = collections.available(store()), launch()
    if first_collection() == "opened":
        opened = collections.opened(store(), given.paths, given.rules, given.words, given.settings)
        return {"opened": replace(opened, teacher=Store(data_folder()) if is_shared() else None), **found}
    return found
