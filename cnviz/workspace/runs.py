"""The corpus runs of a server. Tabs that ask for the same run share it, and a new run starts from the last."""

from __future__ import annotations

import threading
from collections import deque
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from cnviz.corpus.files import Corpus
from cnviz.corpus.records import Plan, Record
from cnviz.corpus.run import run
from cnviz.read_options import ReadOptions
from cnviz.references.model import References
from cnviz.scoring.collect import collect
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Settings
from cnviz.workspace import loaded
from cnviz.workspace.jobs import Job

Run = Job[Record, Evaluation]


class RunInputs(NamedTuple):
    corpus: Corpus
    plan: Plan
    options: ReadOptions


class _Key(NamedTuple):
    """Rules count by their text, so that the run after one edit is the run before the next."""

    corpus: Corpus
    references: References
    rules: tuple[str, str]
    methods: tuple[str, ...]
    options: ReadOptions


class Runs:
    """A run goes on while a tab waits for it. The latest results outlast their tabs, so a reload repeats nothing."""

    def __init__(self) -> None:
        self._alive: WeakValueDictionary[_Key, Run] = WeakValueDictionary()
        self._latest: deque[Run] = deque(maxlen=3)
        self._lock = threading.Lock()

    def start(self, inputs: RunInputs) -> Run:
        corpus, plan, options = inputs
        key = _Key(corpus, plan.references, (plan.rules.file, plan.rules.text), plan.methods, options)
        with self._lock:
            job = self._alive.get(key)
            if job is None or (job.future.done() and not job.succeeded):
                # What was built from a file depends on nothing else of its corpus, so any run may lend its records.
                lenders = [
                    other for asked, other in self._alive.items() if asked.options == options and other.succeeded
                ]
                earlier = {record.utterance: record for other in lenders for record in other.items}
                finish = partial(collect, corpus=corpus, plan=plan, settings=Settings())
                records = run(corpus, plan, options, earlier=earlier.values(), loaded=loaded.held(options))
                job = self._alive[key] = Job(records, finish)
                self._latest.append(job)
            return job
