"""How a language spells its words, and parts them into tokens. Rules, scores and suggestions all ask here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set
from functools import lru_cache

from cnviz.text import bare, fold, is_spoken

_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")
"""A language is named as in ``en`` or ``en-gb``. The empty name is that of rules that give none."""

_CHARACTER = "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
_CHARACTERS = re.compile(f"([{_CHARACTER}])")
_BETWEEN_CHARACTERS = re.compile(f"(?<=[{_CHARACTER}])(?=[{_CHARACTER}])")
_PARTING = re.compile(r"(?<=[^-])-+|([%$£€¥])")
_ELISION = re.compile(r"(?<=[^\W\d]')(?=\w)")
_ELIDING = "fr", "it", "ca"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TURKISH_I = str.maketrans("Iİ", "ıi")
_HESITATIONS = {
    "": "uh uhh um umm er erm ah hm hmm mm euh heu hum",
    "de": "äh ähm öh hm hmm",
    "es": "eh em mmm",
    "fr": "euh heu hum hm ben bah",
    "it": "ehm eh mmm",
    "nl": "eh ehm uh uhm",
    "pt": "hã ahn hum hmm",
}


def code(typed: str) -> str | None:
    """A language's name as it is used here, or None if it is no such name."""
    name = typed.strip().lower().replace("_", "-")
    return name if _CODE.fullmatch(name) else None


def main(language: str) -> str:
    """Without its region."""
    return language.partition("-")[0]


def spelt(word: str, language: str) -> str:
    """As ``fold``, but Turkish and Azerbaijani keep their two kinds of I apart."""
    return fold(word.translate(_TURKISH_I) if main(language) in ("tr", "az") else word)


@lru_cache(maxsize=1 << 15)
def tokens(word: str, language: str = "") -> tuple[str, ...]:
    """At least one. Each Chinese or Japanese character is one; in a named language, hyphens and signs part them too.

    >>> tokens("5-Minute", "en"), tokens("l'entrée", "fr"), tokens("£2.50", "en"), tokens("开灯。"), tokens("5-minute")
    (('5', 'minute'), ("l'", 'entrée'), ('£', '2.50'), ('开', '灯'), ('5-minute',))
    """
    whole = spelt(word, language)
    if whole.isascii() and whole.isalnum():
        return (whole,)
    pieces = _CHARACTERS.split(whole)
    if len(pieces) > 1:  # such text has punctuation inside, where other scripts have a space
        pieces = [bare(piece) for piece in pieces]
    if language and not _ISO_DATE.fullmatch(whole):
        pieces = [part for piece in pieces for part in _PARTING.split(piece) if part]
    if main(language) in _ELIDING:
        pieces = [part for piece in pieces for part in _ELISION.split(piece)]
    return tuple(filter(None, pieces)) or (whole,)


def scored(words: Iterable[str], language: str = "", uncounted: Set[str] = frozenset()) -> list[str]:
    """The tokens that count in an error rate."""
    return [token for word in words if is_spoken(word, uncounted) for token in tokens(word, language)]


def is_character(token: str) -> bool:
    """Whether it is of Chinese or Japanese."""
    return _CHARACTERS.match(token) is not None


def tokens_of(words: Iterable[str], language: str) -> list[str]:
    return [token for word in words for token in tokens(word, language)]


def spaced(words: Iterable[str]) -> list[str]:
    """As written, but parted between any two Chinese or Japanese characters. The tokens stay the same."""
    return [piece for word in words for piece in _BETWEEN_CHARACTERS.split(word)]


def written(some: Iterable[str]) -> str:
    """Tokens as text, with no space where their script has none."""
    return re.sub(f"(?<=[{_CHARACTER}]) (?=[{_CHARACTER}])", "", " ".join(some))


def hesitations(language: str) -> frozenset[str]:
    """The sounds of a caller who is thinking."""
    return frozenset(_HESITATIONS.get(main(language), _HESITATIONS[""]).split())
