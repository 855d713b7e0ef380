"""A clip as Whisper needs it: one channel at 16 kHz, in stretches of at most 30 seconds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from cnviz.compiled import Floats
from cnviz.errors import InputError
from cnviz.readers import audio
from cnviz.readers.sources import Source

if TYPE_CHECKING:
    from soundfile import SoundFile

RATE = 16_000
FRAME = 320
"""Samples in one of the encoder's frames."""
LONGEST = 600
"""Seconds in a clip."""
_WINDOW = 1500
"""Frames that Whisper hears at once."""
_MOST_SAMPLES = LONGEST * 48_000 * 2
_HIGHEST_RATE = 768_000


def check_clip(source: Source) -> None:
    """Raises ``InputError`` if its header shows that it cannot be heard."""
    with audio.opened(source) as file:
        _check_size(file, file.frames, source.name)


def _most_frames(file: SoundFile) -> int:
    return int(min(LONGEST * file.samplerate, _MOST_SAMPLES // file.channels))


def _check_size(file: SoundFile, frames: int, name: str) -> None:
    if file.samplerate > _HIGHEST_RATE:
        raise InputError(name, None, f"its sample rate is over the limit of {_HIGHEST_RATE:,} Hz")
    if (most := _most_frames(file)) < frames < audio.UNKNOWN_FRAMES:
        raise InputError(name, None, f"it is longer than the limit of {most // file.samplerate} seconds; cut it up")


def samples_of(source: Source) -> Floats:
    with audio.opened(source) as file:
        _check_size(file, file.frames, source.name)
        rate, channels = file.samplerate, file.read(min(file.frames, _most_frames(file) + 1), "float32", always_2d=True)
        _check_size(file, len(channels), source.name)
    if not np.isfinite(channels).all():
        raise InputError(source.name, None, "the clip is damaged: some of its samples are not numbers")
    samples, length = channels.mean(axis=1), round(len(channels) * RATE / rate)
    if length < FRAME:
        return np.zeros(FRAME, np.float32)
    if rate == RATE:
        return samples
    seconds = len(samples) // rate + 1  # whole seconds make the transforms quick and the ratio exact
    return np.fft.irfft(np.fft.rfft(samples, seconds * rate, norm="forward"), seconds * RATE, norm="forward")[:length]


def loudness(samples: Floats) -> Floats:
    """Of each frame, in decibels below full scale."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    return 10 * np.log10(frames.var(axis=1) + 1e-10)


def stretches(samples: Floats) -> Iterator[tuple[float, Floats]]:
    """Each with its start in seconds. A cut falls in the quietest 0.3 seconds of a window's second half."""
    levels, first = loudness(samples), 0
    while len(samples) - first * FRAME > _WINDOW * FRAME:
        half = first + _WINDOW // 2
        cut = half + 7 + int(np.convolve(levels[half : first + _WINDOW - 25], np.ones(15), "valid").argmin())
        yield first * FRAME / RATE, samples[first * FRAME : cut * FRAME]
        first = cut
    yield first * FRAME / RATE, samples[first * FRAME :]
