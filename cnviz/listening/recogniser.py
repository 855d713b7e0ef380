"""From up to 30 seconds of sound to timed sentences."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

import torch
from torch import Tensor

from cnviz.compiled import Floats
from cnviz.errors import CnvizError
from cnviz.lattice.nbest import Hypothesis, ListWord
from cnviz.listening import sound
from cnviz.listening.hints import BETWEEN_FIGURES, Hints
from cnviz.listening.search import BEAMS, Beam, search
from cnviz.listening.times import word_times
from cnviz.listening.whisper import Decoder, Whisper

_SILENT = -70
"""Decibels below full scale."""
_NO_SPEECH = 0.6
_UNSURE = -1.0
"""Whisper's own levels for its probability that nobody spoke, and for the mean log probability of a token."""


def recognise(whisper: Whisper, samples: Floats, hints: Hints, language: str | None, offset: float) -> list[Hypothesis]:
    """Best first; none if nobody spoke. The samples begin ``offset`` seconds into the clip."""
    if sound.loudness(samples).max() < _SILENT:
        return []
    beams = _sentences(whisper, samples, hints, language)
    return [Hypothesis(_timed(whisper, beam, samples, offset), beam.score) for beam in beams]


def _sentences(whisper: Whisper, samples: Floats, hints: Hints, language: str | None) -> list[Beam]:
    heard = whisper.hear(samples)

    def begin(primer: list[int]) -> tuple[Decoder, Tensor]:
        decoder = Decoder(whisper, heard, len(samples))
        before = [whisper.special("startofprev"), *primer] if primer else []
        return decoder, decoder.read([*before, whisper.start])[0]

    def sentences(primer: list[int], width: int = BEAMS) -> list[Beam]:
        decoder, logits = begin(primer)
        task = [_language_token(whisper, language, logits), whisper.special("transcribe")] if whisper.languages else []
        return search(decoder, decoder.read([*task, whisper.special("notimestamps")]), hints, width)

    # A model that hears nothing clearly recites its primer. So it has none when asked whether anyone spoke, and
    # none for a second try if it was unsure with one.
    no_speech = float(begin([])[1].softmax(0)[whisper.no_speech])
    if no_speech > _NO_SPEECH:
        return []
    first = [] if hints.primer.all_fit else sentences([], width=3)
    primer = hints.primer.tokens([word for beam in first[:3] for word in beam.words])
    beams = sentences(primer)
    if primer and _is_unsure(beams):
        beams = sentences([])
    return [] if _is_unsure(beams) and no_speech > _NO_SPEECH / 2 else beams


def _is_unsure(beams: list[Beam]) -> bool:
    return not beams or beams[0].log_probability < _UNSURE * (len(beams[0].tokens) + 1)


def check_language(whisper: Whisper, language: str | None) -> None:
    if language and language not in (known := sorted(whisper.languages) or ["en"]):
        raise CnvizError(f"the model does not know the language {language!r}; its codes are {', '.join(known)}")


def _language_token(whisper: Whisper, language: str | None, logits: Tensor) -> int:
    tokens = list(whisper.languages.values())
    return whisper.languages[language] if language else tokens[int(logits[tokens].argmax())]


def _timed(whisper: Whisper, beam: Beam, samples: Floats, offset: float) -> list[ListWord]:
    """A word begins with the token that brings its first letter."""
    texts = whisper.tokenizer.decode_batch([beam.tokens[:size] for size in range(1, len(beam.tokens) + 1)])
    letters = list(accumulate((_letters(text) for text in texts), max))
    before = accumulate(map(_letters, beam.words[:-1]), initial=0)
    firsts = [bisect_right(letters, count) for count in before]
    times = word_times(torch.stack(beam.attention).numpy(), firsts, sound.loudness(samples))
    return [
        ListWord(word, round(offset + start, 2), round(offset + end, 2))
        for word, (start, end) in zip(beam.words, times, strict=True)
    ]


def _letters(text: str) -> int:
    return sum(letter not in " '-" + BETWEEN_FIGURES for letter in text.lower())
