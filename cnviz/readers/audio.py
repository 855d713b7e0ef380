"""Sound files: which they are, and a stretch of one."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cnviz import limits
from cnviz.errors import InputError
from cnviz.readers.sources import Source

if TYPE_CHECKING:
    from soundfile import SoundFile

FORMATS = "WAV, FLAC, MP3, Ogg or Opus"
ENDING = re.compile(r"\.(wav|flac|mp3|ogg|oga|opus)$", re.IGNORECASE)
_OTHER_ENDING = re.compile(r"\.(m4a|mp4|mov|aac|3gp|amr|wma|webm)$", re.IGNORECASE)
_SHORT_WAV = re.compile(r"^data : (\d+) \(should be (\d+)\)", re.MULTILINE)
"""How libsndfile logs the bytes of sound that a header promises, and those that are there."""
_MP3_BYTES = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", re.DOTALL)
"""An MP3's first frame may give the numbers of its frames and bytes."""
_UNKNOWN_BYTES = 10**9
"""A program that writes to a pipe cannot know the length, and promises two or four gigabytes."""
UNKNOWN_FRAMES = 2**63 - 1
"""What libsndfile gives for a file that does not state its length."""


def unsupported(source: Source) -> InputError | None:
    """The fault of a sound file, such as a telephone's voice memo, whose kind cannot be decoded."""
    if found := _OTHER_ENDING.search(source.base):
        return InputError(source.name, None, f"cnviz cannot open {found[1].upper()} sound; convert it to {FORMATS}")
    return None


@contextmanager
def opened(source: Source, whole: bool = True) -> Iterator[SoundFile]:
    """Raises ``InputError`` if there is no sound in it, if it is damaged, or if it must be whole and is cut off."""
    import soundfile  # here, so that work without sound does not wait for it

    data = source.read()
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as sound:
            if whole and sound.format == "OGG" and _ends_within_a_page(data):
                raise InputError(source.name, None, "it is cut off: the end of its sound is missing")
            if not sound.frames:
                raise InputError(source.name, None, "it holds no sound")
            if whole:
                _check_length(sound, data, source.name)
            yield sound
    except soundfile.SoundFileError:
        damaged = InputError(source.name, None, f"it is damaged, or is not {FORMATS} audio")
        raise unsupported(source) or damaged from None


def _check_length(sound: SoundFile, data: bytes, name: str) -> None:
    """A header that was worked out in advance may be a few samples off."""
    promised = there = 0
    if found := _SHORT_WAV.search(sound.extra_info):
        promised, there = map(int, found.groups())
    elif sound.format == "MP3":
        start = 10 + sum(byte << 7 * n for n, byte in enumerate(data[9:5:-1])) if data.startswith(b"ID3") else 0
        if stated := _MP3_BYTES.search(data, start, start + 64):
            promised, there = int.from_bytes(stated[1], "big"), len(data)
    elif sound.format == "FLAC" and sound.frames < UNKNOWN_FRAMES:
        sound.seek(sound.frames - 1)  # which fails if the end is missing
        sound.seek(0)
    if promised < _UNKNOWN_BYTES and there < 0.99 * promised:
        raise InputError(name, None, f"it is cut off: only {there / promised:.0%} of its sound is there")


def _ends_within_a_page(ogg: bytes) -> bool:
    """Ogg states no length, and some recorders do not mark the last page. But each page gives its own size."""
    end = 0
    while ogg.startswith(b"OggS", end):
        sizes = end + 27
        body = sizes + sum(ogg[sizes - 1 : sizes])
        end = body + sum(ogg[sizes:body])
    return end > len(ogg)


def clip(source: Source, start: float = 0.0, end: float = math.inf) -> bytes:
    """As 16-bit WAV, which every browser plays."""
    import soundfile

    out = io.BytesIO()
    with opened(source, whole=False) as sound:
        first, last = (int(min(max(time, 0) * sound.samplerate, sound.frames)) for time in (start, end))
        if 2 * sound.channels * (last - first) > limits.TEXT_BYTES:
            raise InputError(source.name, None, f"to play it would take over {limits.TEXT_BYTES >> 20} MB")
        sound.seek(first)
        soundfile.write(out, sound.read(last - first, "float32"), sound.samplerate, "PCM_16", format="WAV")
    return out.getvalue()
