"""The chosen utterance under the chosen rules and settings, worked out once and kept for the next rerun."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import streamlit as st

from cnviz.corpus.files import Utterance
from cnviz.corpus.references import Reference
from cnviz.errors import CnvizError, InputError
from cnviz.formats.batch import Failure
from cnviz.formats.entry import Entry
from cnviz.formats.reading import fetch
from cnviz.formats.sources import Source
from cnviz.lattice.model import Lattice
from cnviz.pipeline import Analysis, analyse
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import NO_RULES, Rules
from cnviz.settings import ReadOptions, Settings
from cnviz.storage.history import Version
from cnviz.ui import collections, state
from cnviz.ui.collections import Contents

_Value = TypeVar("_Value")
_SHOWCASE = "fr-c3-26"
"""The sample opens where the consensus repairs the 1-best."""


def memo(name: str, key: object, compute: Callable[[], _Value]) -> _Value:
    """One value under each name for each tab, so memory does not grow with use."""
    kept = st.session_state.setdefault("memo", {})
    if name not in kept or kept[name][0] != key:
        kept[name] = key, compute()
    return kept[name][1]


def rules_of(version: Version) -> Rules:
    return parse_rules(version.text, version.name) if version.text.strip() else NO_RULES


@dataclass(frozen=True, eq=False)
class View:
    contents: Contents
    options: ReadOptions
    settings: Settings

    @cached_property
    def version(self) -> Version:
        return collections.rule_version(self.contents)

    @cached_property
    def rules(self) -> Rules:
        return memo("rules", (self.version.text, self.version.name), lambda: rules_of(self.version))

    @cached_property
    def utterance(self) -> Utterance:
        every = self.contents.utterances
        if not every:
            raise CnvizError(f"There is no lattice in {self.contents.collection.title}.")
        readable = (one for one in every.values() if isinstance(one.entry, Entry))
        return every.get(state.get("utterance") or _SHOWCASE) or next(readable, next(iter(every.values())))

    @property
    def reference(self) -> Reference | None:
        return self.utterance.reference

    @property
    def audio(self) -> Source | None:
        names = self.utterance.entry.id, self.reference and self.reference.id
        return next(
            (self.contents.corpus.audio[name] for name in names if name and name in self.contents.corpus.audio), None
        )

    @property
    def lattice(self) -> Lattice:
        entry = self.utterance.entry
        if isinstance(entry, Failure):
            raise InputError(entry.error.file, entry.error.line, entry.error.cause)
        return memo("lattice", (entry, self.options), lambda: fetch(entry, self.options))

    def built(self, method: str) -> Analysis:
        """The ratio and the threshold are put in afterwards, so moving them builds nothing."""
        lattice, rules = self.lattice, self.rules
        built = memo(method, (lattice, rules), lambda: analyse(lattice, rules, Settings(method)))
        return replace(built, settings=replace(self.settings, method=method))

    @cached_property
    def analysis(self) -> Analysis:
        return self.built(self.settings.method)

    def key_of(self, entry: Entry | None, id: str = "") -> str:
        """An utterance's name in the picker."""
        keys = memo(
            "keys",
            self.contents,
            lambda: {
                (e.source, e.offset): key for key, e, _ in self.contents.utterances.values() if isinstance(e, Entry)
            },
        )
        return keys.get((entry.source, entry.offset), entry.id) if entry else id


def make(collection: collections.Collection) -> View:
    contents = collections.contents(collection, state.get("format"))
    return View(
        contents,
        ReadOptions(words=contents.words, **{name: state.get(name) for name in state.READING}),
        state.settings(),
    )


def current() -> View:
    return st.session_state.view
