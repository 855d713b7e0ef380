"""The button that downloads the open collection as a project."""

from __future__ import annotations

from typing import Literal

import streamlit as st

from cnviz.ui import state
from cnviz.ui.view import View
from cnviz.workspace import project, uploads

_HINT = "One zip with the utterances, sound, references, rules, history and settings. Upload it to open it elsewhere."


def button(view: View, key: str, type: Literal["secondary", "tertiary"] = "secondary") -> None:
    """The zip is made on the click, of the files as they are then."""
    saved, obstacle = state.in_use()._replace(read_options=view.options), project.obstacle(view.contents)
    st.download_button(
        "Download project",
        lambda: project.zipped(uploads.still_kept(view.contents), saved),
        project.file_name(view.contents),
        "application/zip",
        key=key,
        help=obstacle or _HINT,
        on_click="ignore",
        type=type,
        icon=":material/download:",
        disabled=bool(obstacle),
    )
