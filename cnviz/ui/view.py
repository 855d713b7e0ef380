"""The chosen utterance under the chosen rules and settings, worked out once and kept for the next rerun."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import streamlit as st

from cnviz.errors import CnvizError
from cnviz.lattice.model import Lattice
from cnviz.methods import METHODS
from cnviz.pipeline import Analysis, analyse
from cnviz.read_options import ReadOptions
from cnviz.readers.sources import Source
from cnviz.readers.utterance import Utterance
from cnviz.references.model import Reference
from cnviz.rules.model import Rules
from cnviz.settings import Settings
from cnviz.ui import state
from cnviz.ui.cache import cached
from cnviz.workspace import collections, loaded
from cnviz.workspace.collections import Contents
from cnviz.workspace.history import Version

_loaded = cached(loaded.load)
rules_of = cached(Version.rules, keep=4)
"""Those in use, those before the last edit, and two that are compared."""
_built = cached(analyse, keep=len(METHODS))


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
        return rules_of(self.version)

    @cached_property
    def awaited(self) -> str | None:
        """The chosen clip, if it has no lattice yet. Pages have nothing to show until it does."""
        every, chosen = self.contents.utterances, state.now().utterance
        shown = any(one.source for one in every.values()) or (every and not self.contents.coming)
        if chosen in every or (shown and not chosen):
            return None
        waiting = self.contents.waiting_clips
        return chosen if chosen in waiting else None if shown else next(iter(waiting), None)

    @cached_property
    def key(self) -> str:
        """The chosen utterance's name in the picker and in links."""
        every = self.contents.utterances
        if not every:
            raise CnvizError(f"There is no lattice in {self.contents.collection.title}.")
        if (wanted := state.now().utterance or self.contents.collection.opens_on or "") in every:
            return wanted
        return next((key for key, one in every.items() if one.source), next(iter(every)))

    @property
    def utterance(self) -> Utterance:
        return self.contents.utterances[self.key]

    @property
    def reference(self) -> Reference | None:
        return self.contents.reference(self.utterance)

    @property
    def prompt(self) -> str:
        return self.contents.corpus.references.prompt_of(self.utterance)

    @property
    def audio(self) -> Source | None:
        name = self.awaited or self.contents.clip_name(self.utterance)
        return self.contents.corpus.audio[name] if name else None

    @property
    def lattice(self) -> Lattice:
        return _loaded(self.utterance, self.options)

    def built(self, method: str) -> Analysis:
        """The ratio and the threshold are put in afterwards, so moving them builds nothing."""
        built = _built(self.lattice, self.rules, Settings(method), self.prompt)
        return built.under(replace(self.settings, method=method))

    @cached_property
    def analysis(self) -> Analysis:
        return self.built(self.settings.method)

    def key_of(self, utterance: Utterance) -> str:
        """An utterance's name in the picker."""
        return self.contents.keys.get(utterance, utterance.id)


def make(collection: collections.Collection, fresh: bool = False) -> View:
    read_options = state.now().read_options
    contents = collections.contents(collection, read_options.format, fresh, read_options.encoding)
    return View(contents, replace(read_options, words=contents.words), state.now().settings)


def current() -> View:
    return st.session_state.view
