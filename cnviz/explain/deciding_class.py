"""What the utterance would mean with another word in one class, and the class where that matters most."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cnviz.pipeline import Analysis
from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Meaning

_NOTICEABLE = 0.02
_ENTRIES = 40
_TRIED = 20
"""Classes, those with most doubt first. This bounds the time on a long recording."""


class Option(NamedTuple):
    word: str | None
    """None for epsilon."""
    posterior: float
    meaning: Meaning


def options(analysis: Analysis, place: int, least: float = 0.0) -> list[Option]:
    """A class's entries, likeliest first, each among the kept words of the other classes."""
    network, rules = analysis.network, analysis.rules
    entries = network.entries(np.arange(network.offset[place], network.offset[place + 1])[:_ENTRIES])
    choices = [*((entry.word, entry.posterior) for entry in entries), (None, float(network.epsilon[place]))]
    before = [word.word for word in analysis.kept if word.place < place]
    after = [word.word for word in analysis.kept if word.place > place]
    meanings: dict[tuple[str, ...], Meaning] = {}  # by what the matcher sees, since most rivals are empty words
    found = []
    for word, posterior in sorted(choices, key=lambda choice: -choice[1]):
        if posterior < least:
            break
        if (seen := rules.matcher.seen(word) if word else ()) not in meanings:
            meanings[seen] = rules.meaning_of([*before, *filter(None, [word]), *after])
        found.append(Option(word, posterior, meanings[seen]))
    return found


def deciding_class(analysis: Analysis) -> int | None:
    """The class whose rivals are likeliest to change the interpretation. The threshold does not move it."""
    if not analysis.rules or analysis.rejected:
        return None
    analysis = analysis.but(threshold=0.0)
    network, own = analysis.network, canonical(analysis.reading.interpretation)
    bearing = np.array(list(map(analysis.rules.bears, network.vocabulary)), np.bool_)[network.word]
    mass, best = np.zeros((2, len(network)))
    np.add.at(mass, network.entry_class, network.posterior * bearing)
    np.maximum.at(best, network.entry_class, network.posterior * bearing)
    doubt = 1 - np.maximum(best, 1 - mass)

    def at_stake(place: int) -> float:
        rivals = options(analysis, place, _NOTICEABLE / 10)
        return sum(one.posterior for one in rivals if canonical(one.meaning.interpretation) != own)

    doubtful = [place for place in np.argsort(-doubt, kind="stable")[:_TRIED].tolist() if doubt[place] >= _NOTICEABLE]
    stakes = {place: at_stake(place) for place in doubtful}
    return max((place for place in stakes if stakes[place] >= _NOTICEABLE), key=stakes.__getitem__, default=None)
