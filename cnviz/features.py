"""The facts about a decision from which tuning tells how likely it is to be right.

Stored weights go by these names, so a feature must keep its meaning.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from cnviz.network.model import Word
from cnviz.rules.alternatives import Alternatives
from cnviz.rules.interpretation import canonical, interpreted
from cnviz.rules.model import Reading, Rules
from cnviz.text import fold
from cnviz.tuning import START

VIEWS = (1.0, 10.0), (5.0, 100.0)
"""The favours and pruning ratios under which it looks at a network, whatever the settings are."""
_SUREST = 0.995
_COMMON = 40
"""Words, and concepts, that are looked at."""


class Context(NamedTuple):
    """What is known of an utterance besides its network."""

    one_best: Sequence[str] = ()
    prompt: str = ""
    id: str = ""
    """Only in a corpus, whose figures must not rest on having learnt from it."""

    @property
    def key(self) -> str:
        """Another corpus may use the same ids, but hardly with the same words."""
        return f"{zlib.crc32(' '.join([self.id, *self.one_best]).encode(errors='replace')):08x}" if self.id else ""


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return math.log(bounded / (1 - bounded))


def features(
    rules: Rules,
    context: Context,
    consensus: Sequence[Word],
    views: Sequence[Alternatives],
    kept: Sequence[Word],
    reading: Reading,
) -> dict[str, float]:
    """A name with a colon is one of many of its kind. ``views`` is empty for a sentence with no network."""
    given, prompt = reading.interpretation, fold(context.prompt.strip())
    own, favoured = [view.probability(given) for view in views] or (1.0, 1.0)
    sure = [word.posterior for word in consensus] or [1.0]
    telling = [kept[at].posterior for match in reading.matches for at in match.positions] or [1.0]
    empty = [fold(word.word) for word in consensus if not rules.is_non_empty(word.word)]
    found = {
        START: _log_odds(own),
        "constant": 1.0,
        "probability": own,
        "probability with favour": favoured,
        "log odds with favour": _log_odds(favoured),
        "log odds against": min(_log_odds(own), 0.0),
        "log odds against, with favour": min(_log_odds(favoured), 0.0),
        "the 1-best differs": float(canonical(rules.read(context.one_best).interpretation) != canonical(given)),
        "mean confidence": sum(sure) / len(sure),
        "least confidence": min(sure),
        "least confidence in a phrase": min(telling),
        "words": math.log1p(len(consensus)),
        "empty words": math.log1p(len(empty)),
        "concepts": math.log1p(len(reading.matches)),
        f"head: {fold(interpreted(given).head)}": 1.0,
        f"prompt: {prompt}": 1.0,
    }
    for phrase, _ in reading.matches[:_COMMON]:
        found[f"concept: {phrase.concept}"] = found[f"after a prompt: {prompt} {phrase.concept}"] = 1.0
        if phrase.value is not None and rules.borrowed.get(phrase.concept, ()) is not None:
            found[f"value: {phrase.label}"] = 1.0
    return found | {f"word: {word}": 1.0 for word in empty[:_COMMON] if not any(map(str.isdigit, word))}
