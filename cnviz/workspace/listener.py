"""A server's listening. What was asked for is on disk, so the work outlasts its tab and resumes after a restart."""

from __future__ import annotations

import threading
from collections.abc import Generator, Iterable
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from cnviz import listening
from cnviz.errors import ChangedError, CnvizError, InputError
from cnviz.readers.utterance import Utterance
from cnviz.rules.model import Rules
from cnviz.workspace import collections
from cnviz.workspace.clips import ClipLattices, ListenRequest
from cnviz.workspace.collections import Contents
from cnviz.workspace.jobs import Job


class Activity(Enum):
    IDLE = auto()
    NO_EXTRA = auto()
    NO_MODEL = auto()
    DOWNLOADING = auto()
    LOADING = auto()
    LISTENING = auto()
    CANCELLED = auto()
    FAILED = auto()


class Status(NamedTuple):
    activity: Activity
    job: Job[str, int] | None = None
    """The work under way. Its items are the names of the clips that it has finished."""
    left: int = 0
    """Clips still to be heard, or those that the job began with."""
    fault: str = ""


class _Work(NamedTuple):
    job: Job[str, int]
    total: int
    stopped: threading.Event
    """Once it is set, not even the clip in hand is kept: it may have been asked for anew in another way."""


class Listener:
    def __init__(self, model: str | None = None) -> None:
        self.model = model or listening.DEFAULT_MODEL
        self._jobs: dict[Path, _Work] = {}
        self._download: Job[str, int] | None = None
        self._preparing: Job[str, int] | None = None
        self._lock = threading.RLock()

    def attend(self, contents: Contents) -> Status:
        """Start or carry on what was asked for these files, and say how it stands."""
        lattices, left = contents.collection.clip_lattices, len(contents.waiting_clips)
        with self._lock:
            work = self._jobs.get(lattices.folder)
            if work and not work.job.future.done():
                return Status(Activity.LISTENING, work.job, work.total)
            request = wanted(contents)
            if not (left and request):
                self._jobs.pop(lattices.folder, None)
                return Status(Activity.IDLE)
            if request.cancelled:
                return Status(Activity.CANCELLED, left=left)
            try:
                _raise_fault(work.job if work else None)
                if lacking := self.lacking():
                    return lacking._replace(left=left)
                rules = _rules(contents)
            except CnvizError as error:
                return Status(Activity.FAILED, left=left, fault=str(error))
            stopped = threading.Event()
            job = Job(self._listen(contents, rules, request.language, stopped), len)
            self._jobs[lattices.folder] = _Work(job, left, stopped)
            return Status(Activity.LISTENING, job, left)

    def prepare(self) -> Status:
        """Load the model before anyone speaks, or say what is lacking. A fault in loading shows with the first clip."""

        def load() -> Generator[str, None, None]:
            listening.prepare(self.model)
            yield self.model

        with self._lock:
            if lacking := self.lacking():
                return lacking
            self._preparing = self._preparing or Job(load(), len)
            return Status(Activity.IDLE) if self._preparing.future.done() else Status(Activity.LOADING, self._preparing)

    def lacking(self) -> Status | None:
        """What must be installed or downloaded first."""
        if not listening.is_installed():
            return Status(Activity.NO_EXTRA)
        if self._download and not self._download.future.done():
            return Status(Activity.DOWNLOADING, self._download)
        try:
            if listening.is_downloaded(self.model):
                return None
            _raise_fault(self._download)
        except CnvizError as error:
            return Status(Activity.NO_MODEL, fault=str(error))
        return Status(Activity.NO_MODEL)

    def download(self) -> None:
        def fetch() -> Generator[str, None, None]:
            listening.download(self.model)
            yield self.model

        with self._lock:
            if not self._download or self._download.future.done():
                self._download = Job(fetch(), len)

    def ask(self, contents: Contents, language: str | None, again: Iterable[str] = ()) -> None:
        """Have the clips with no lattice heard, and those named in ``again`` heard anew."""
        lattices = contents.collection.clip_lattices
        with self._lock:
            self._stop(lattices)
            for name in again:
                lattices.mark_again(contents.corpus.audio[name])
            lattices.ask(ListenRequest(language))

    def cancel(self, contents: Contents) -> None:
        lattices = contents.collection.clip_lattices
        with self._lock:
            self._stop(lattices)
            lattices.ask((lattices.request() or ListenRequest())._replace(cancelled=True))

    def _stop(self, lattices: ClipLattices) -> None:
        if work := self._jobs.pop(lattices.folder, None):
            work.stopped.set()
            work.job.cancel()

    def _listen(
        self, contents: Contents, rules: Rules, language: str | None, stopped: threading.Event
    ) -> Generator[str, None, None]:
        lattices = contents.collection.clip_lattices
        for name, clip in contents.waiting_clips.items():
            if not lattices.is_done(clip):
                result: str | InputError
                try:
                    prompt = contents.corpus.references.prompt_of(Utterance.of_clip(clip))
                    result = listening.listen_to(clip, rules.after(prompt), language, self.model)
                except ChangedError:
                    return
                except InputError as error:
                    result = error
                with self._lock:
                    if stopped.is_set() or not lattices.folder.is_dir():  # or deleted
                        return
                    lattices.keep(clip, result)
            yield name


def wanted(contents: Contents) -> ListenRequest | None:
    """To name nothing but clips on the command line is to ask."""
    lattices = contents.collection.clip_lattices
    if not lattices.request() and contents.waiting_clips and not contents.utterances:
        with suppress(OSError):
            lattices.ask(ListenRequest())
    return lattices.request()


def _rules(contents: Contents) -> Rules:
    """Lattices that a whole class shares owe nothing to one visitor's edits."""
    if contents.collection.teacher:
        return contents.corpus.rules()
    return collections.rule_version(contents).rules()


def _raise_fault(job: Job[str, int] | None) -> None:
    """A full disk, a damaged model or a lack of memory must leave the user a way to try again."""
    if job and (error := job.future.exception()):
        raise CnvizError(str(error) if isinstance(error, CnvizError) else f"listening stopped: {error}")
