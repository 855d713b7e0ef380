"""One model for the whole process, which listens to one clip at a time."""

from __future__ import annotations

import os
import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cnviz.errors import CnvizError
from cnviz.exports.converting import to_slf
from cnviz.lattice.nbest import NBest, Segment, to_lattice
from cnviz.listening import models, sound
from cnviz.listening.hints import Hints
from cnviz.readers import audio
from cnviz.readers.sources import PathLike, Source, single
from cnviz.rules.model import NO_RULES, Rules

if TYPE_CHECKING:
    from cnviz.listening.whisper import Whisper

_TURN = threading.Lock()


def listen(
    path: PathLike,
    rules: Rules | None = None,
    language: str | None = None,
    model: str = models.DEFAULT_MODEL,
    download: bool = False,
) -> str:
    """A clip's lattice as SLF text. A model that is not on disk is fetched only with ``download``."""
    source = single(path)
    if download:
        models.download(model)
    return listen_to(source, rules, language, model)


def listen_to(
    source: Source, rules: Rules | None = None, language: str | None = None, model: str = models.DEFAULT_MODEL
) -> str:
    """A clip's lattice as SLF text, named after its file. Callers on other threads wait their turn.

    Raises ``InputError`` for a fault of this clip, and ``CnvizError`` for one that any clip would meet.
    """
    models.require_extra()
    if (folder := models.folder_of(model)) is None:
        raise CnvizError(f"the model {model} has not been downloaded")
    with _TURN:
        samples = sound.samples_of(source)
        whisper, language = _loaded(folder), language and language.lower()
        from cnviz.listening import recogniser

        recogniser.check_language(whisper, language)
        hints = _hints(rules or NO_RULES, whisper)
        segments = [
            Segment(recogniser.recognise(whisper, stretch, hints, language, offset))
            for offset, stretch in sound.stretches(samples)
        ]
    lattice = to_lattice(NBest(segments), audio.ENDING.sub("", source.base), source.name)
    # Whisper's one score holds its knowledge of the language too, so it is not written as an acoustic score.
    # A beam that kept one sentence did weigh the others.
    assumed = replace(lattice.assumed, posteriors="log scores", from_text=True)
    return to_slf(replace(lattice, assumed=assumed, acoustic=np.zeros(len(lattice))))


def prepare(model: str = models.DEFAULT_MODEL) -> None:
    """Load a model that is on disk, which takes far longer than hearing a clip."""
    if folder := models.folder_of(model):
        with _TURN:
            _loaded(folder)


@lru_cache(maxsize=1)
def _loaded(folder: Path) -> Whisper:
    # PyTorch reads this on import. Otherwise its threads spin as they wait, and hold one another up on a busy computer.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from cnviz.listening.whisper import Whisper

    return Whisper(folder)


@lru_cache(maxsize=8)
def _hints(rules: Rules, whisper: Whisper) -> Hints:
    return Hints(rules, whisper.encode)
