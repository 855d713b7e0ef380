"""The open corpus, evaluated."""

from __future__ import annotations

from collections.abc import Iterable

from cnviz.corpus.run import plan_for
from cnviz.errors import ChangedError, NeedsWordsError
from cnviz.rules.model import Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.split import Split, split
from cnviz.ui import progress
from cnviz.ui.cache import cached
from cnviz.ui.view import View
from cnviz.workspace.runs import Run, RunInputs, Runs

_RUNS = Runs()
_KEPT = 3
"""Before an edit, after it, and with every method."""


def divided(view: View, rules: Rules, methods: Iterable[str], doing: str) -> Split | None:
    """The utterances that may be looked at, and those set aside. None while they are still being worked out."""
    found = whole(view, rules, methods, doing)
    return cached(split, keep=_KEPT)(found, sets_aside(view)).under(view.settings) if found else None


def sets_aside(view: View) -> bool:
    collection = view.contents.collection
    return collection.store.sets_aside(collection.id)


def whole(view: View, rules: Rules, methods: Iterable[str], doing: str, compared: bool = False) -> Evaluation | None:
    """Runs that are only ``compared`` are held apart, so that they do not push out those of the rules in use."""
    corpus = view.contents.corpus
    inputs = RunInputs(corpus, plan_for(corpus, rules, methods), view.options)
    start, keep = (_start_compared, 2) if compared else (_RUNS.start, _KEPT)
    found = progress.result(start, inputs, total=len(view.contents.utterances), doing=doing, keep=keep)
    if found is None:
        return None
    if fault := next((error for error in found.failures if isinstance(error, NeedsWordsError | ChangedError)), None):
        raise type(fault)(*fault.args)
    return found


def _start_compared(inputs: RunInputs) -> Run:
    return _RUNS.start(inputs)
