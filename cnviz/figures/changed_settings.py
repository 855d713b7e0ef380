"""The words for settings that are not as usual."""

from __future__ import annotations

import math

from cnviz.methods import METHODS
from cnviz.settings import Settings
from cnviz.text import percent


def changed_settings(now: Settings, finished: bool, *others: Settings) -> dict[str, tuple[str, str]]:
    """By name, the glossary's term and the value of each setting that some of the others have differently.

    The method does not bear on ``finished`` networks.
    """
    worded = {
        "method": ("method", METHODS[now.method].title),
        "prune_ratio": ("pruning ratio", "off" if math.isinf(now.prune_ratio) else f"{now.prune_ratio:g}"),
        "threshold": ("threshold", f"{now.threshold:g}"),
        "favour": ("favour", f"{now.favour:g}×"),
        "confirm_below": ("confirm", f"below {percent(now.confirm_below)}"),
        "reject_below": ("reject", f"below {percent(now.reject_below)}"),
        "first_pass": ("first pass", "on" if now.first_pass else "off"),
    }
    if finished:
        del worded["method"]
    return {
        name: words for name, words in worded.items() if any(getattr(one, name) != getattr(now, name) for one in others)
    }
