"""Beam search for the likeliest sentences. Spellings that differ only in case or in tokens are one sentence."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from cnviz.listening.hints import BETWEEN_FIGURES, BONUS, Hints
from cnviz.listening.whisper import Decoder

BEAMS = 10
SENTENCES = 30
_MARGIN = 10.0
"""A sentence whose log probability is this far under the best one's is dropped."""
_SYLLABLE = 15
"""Frames."""
_HEARD, _RECITED = 0.4, 0.25
"""A token that is heard has over 0.4 of its attention on one syllable. One that is made up has about 0.15."""


@dataclass(frozen=True)
class Beam:
    tokens: tuple[int, ...] = ()
    words: tuple[str, ...] = ()
    log_probability: float = 0.0
    bonus: float = 0.0
    attention: tuple[Tensor, ...] = ()
    """Where the model listened for each token, and for the end."""
    parent: int = 0
    recited: float = 0.0
    """How many of its tokens the model gave without listening to any one place. They forfeit their bonus."""

    @property
    def score(self) -> float:
        return self.log_probability + max(0.0, self.bonus - BONUS * self.recited)


def search(decoder: Decoder, logits: Tensor, hints: Hints, width: int = BEAMS) -> list[Beam]:
    """Finished sentences, best first. ``logits`` are those of the first token."""
    whisper, end = decoder.whisper, decoder.whisper.end
    barred = whisper.signs | whisper.digits if hints.spells_numbers else whisper.signs.clone()
    inner = [token for sign in hints.signs.intersection(BETWEEN_FIGURES) for token in whisper.encode(sign)]
    for sign in hints.signs.difference(BETWEEN_FIGURES):
        barred[whisper.encode(sign) + whisper.encode(f" {sign}")] = False
    beams, finished = [Beam()], dict[object, Beam]()
    longest = min(448 - decoder.position, 16 + decoder.frames // 2)
    for step in range(longest):
        scores = logits[:, : end + 1].masked_fill(barred, -torch.inf)
        for number, beam in enumerate(beams):
            if beam.tokens and whisper.digits[beam.tokens[-1]]:
                scores[number, inner] = logits[number, inner]
        scores = scores.log_softmax(-1)
        likeliest = scores[:, :end].topk(width)
        grown: dict[object, Beam] = {}
        floor = max(beam.score + top for beam, top in zip(beams, scores.amax(1).tolist(), strict=True)) - _MARGIN
        recited = _recited(decoder.attention)
        for number, beam in enumerate(beams):
            beam = replace(beam, attention=(*beam.attention, decoder.attention[number]), parent=number)
            if beam.words:
                total = beam.log_probability + float(scores[number, end])
                _add(finished, beam.words, replace(beam, log_probability=total, bonus=hints.bonus(beam.words, True)))
            for score, token in zip(likeliest.values[number].tolist(), likeliest.indices[number].tolist(), strict=True):
                if beam.score + score < floor:
                    break
                tokens = (*beam.tokens, token)
                text = whisper.tokenizer.decode(tokens)
                words = tuple(hints.words(text))
                longer = replace(
                    beam,
                    tokens=tokens,
                    words=words,
                    log_probability=beam.log_probability + score,
                    bonus=hints.bonus(words, False),
                    recited=beam.recited + recited[number],
                )
                _add(grown, tokens if text.endswith("\ufffd") else text.lower().lstrip(), longer)
        floor = max((beam.score for beam in finished.values()), default=-np.inf) - _MARGIN / 2
        beams = [beam for beam in _ranked(grown)[:width] if beam.score > floor]
        if not beams or step + 1 == longest:
            break
        logits = decoder.branch([beam.parent for beam in beams], [beam.tokens[-1] for beam in beams])
    ranked = _ranked(finished)[:SENTENCES]
    return [beam for beam in ranked if beam.score > ranked[0].score - _MARGIN]


def _recited(attention: Tensor) -> list[float]:
    """For each beam's next token, from 0 if it is plainly heard to 1 if the model's attention is adrift."""
    frames = attention.mean(1)
    focus = frames.unfold(1, min(_SYLLABLE, frames.shape[1]), 1).sum(2).amax(1)
    return ((_HEARD - focus) / (_HEARD - _RECITED)).clamp(0, 1).tolist()


def _add(beams: dict[object, Beam], spelling: object, beam: Beam) -> None:
    if rival := beams.get(spelling):
        total = float(np.logaddexp(beam.log_probability, rival.log_probability))
        beam = replace(max(beam, rival, key=lambda one: one.log_probability), log_probability=total)
    beams[spelling] = beam


def _ranked(beams: dict[object, Beam]) -> list[Beam]:
    return sorted(beams.values(), key=lambda beam: -beam.score)
