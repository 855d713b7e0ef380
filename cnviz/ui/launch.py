"""How the server was started."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st

from cnviz.locations import LAUNCH


@dataclass(frozen=True)
class Launch:
    paths: list[str] = field(default_factory=list)
    rules: str | None = None
    words: str | None = None
    settings: str | None = None
    model: str | None = None
    shared: bool = False
    view: dict[str, Any] = field(default_factory=dict)
    """The settings and reading options given on the command line."""


@cache
def launch() -> Launch:
    return Launch(**json.loads(os.environ.get(LAUNCH, "{}")))


def is_shared() -> bool:
    """Whether other computers can reach the app, however it was started."""
    return launch().shared or st.get_option("server.address") not in ("127.0.0.1", "localhost", "::1")
