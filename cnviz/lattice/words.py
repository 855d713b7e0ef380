"""Telling words from silence, fillers and markers."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from cnviz.lattice.graph import NULL


@lru_cache(maxsize=16)
def word_test(non_words: tuple[str, ...]) -> Callable[[str], bool]:
    """A test that is true of words. Three dots inside a non-word stand for any text, as in ``[...]``."""
    choices = [re.escape(label) for label in (NULL, "", *non_words)]
    pattern = re.compile("|".join(re.sub(r"(?<=.)(\\\.){3}", ".*", choice, count=1) for choice in choices))

    @lru_cache(maxsize=1 << 16)
    def is_word(label: str) -> bool:
        return pattern.fullmatch(label) is None

    return is_word
