"""Bytes to text, what a word is, and the spelling under which words compare."""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Iterable, Set
from contextlib import suppress
from functools import lru_cache

from cnviz.errors import CnvizError, InputError

_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_APOSTROPHES = "'’‘ʼ`´′＇׳"
_HYPHENS = "-‐‑"
_BRACKETS = "()[]{}"
_SIGNS = "#%&*/@\\_§‰٪＃％＆＊／＠" + _BRACKETS
"""Unicode files these under punctuation, but they are read aloud, or make a marker such as ``[noise]``."""
_JOINERS = "\u200c\u200d"
_SIGN_AND_POINT = re.compile(r"[-‐‑‒–]?(?:(?<![.,])[.,٫])?\Z")
_ONE_KIND = str.maketrans(dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys(_HYPHENS + "‒–−", "-"))


def decode(data: bytes, file: str, encoding: str | None = None) -> str:
    return decoded(data, file, encoding)[0]


def decoded(data: bytes, file: str, encoding: str | None = None) -> tuple[str, bool]:
    """Read UTF-8, UTF-16 with a byte-order mark, or else ``encoding``. Line ends become line feeds.

    Without an encoding, Windows-1252 is assumed. The second result says whether it had to be.
    """
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for name in ["utf-16"] if is_wide else ["utf-8", encoding or "cp1252"]:
        try:
            text = data.removeprefix(codecs.BOM_UTF8).decode(name)
        except UnicodeError:
            continue
        return text.replace("\r\n", "\n").replace("\r", "\n"), not encoding and name == "cp1252"
    raise InputError(file, None, f"the text is not UTF-8, UTF-16 or {encoding or 'Windows-1252'}; save it as UTF-8")


def check_encoding(encoding: str | None) -> None:
    """Raises ``CnvizError`` unless it names an encoding that extends ASCII."""
    with suppress(LookupError, ValueError):
        if encoding is None or b"Az 09=\n".decode(encoding) == "Az 09=\n":
            return
    raise CnvizError(f"cannot read the encoding {encoding!r}; give one such as iso-8859-2, windows-1250 or mac-roman")


def readable(name: str) -> str:
    """A file's name as text. Python keeps bytes that are not UTF-8 as surrogates; they are shown as Latin-1."""
    return name if name.isascii() else name.translate(_STRAY_BYTES)


@lru_cache(maxsize=1 << 16)
def bare(written: str) -> str:
    """The word in some text between spaces, without invisible marks or the punctuation round it. It may hold none.

    A hyphen or an apostrophe that touches the word is part of it, unless apostrophes quote it. So are a number's sign
    and its leading point.

    >>> [bare(written) for written in "«Oui», l' 'non' fli- -.5 50%! [noise]. करो। —".split()]
    ['Oui', "l'", 'non', 'fli-', '-.5', '50%', '[noise]', 'करो', '']
    """
    if written.isascii() and written.isalnum():
        return written
    text = "".join(letter for letter in written if letter in _JOINERS or unicodedata.category(letter) != "Cf")
    places = [at for at, letter in enumerate(text) if not _is_punctuation(letter)]
    if not places or not text[places[0] : places[-1] + 1].strip(_BRACKETS):
        return ""
    before, word, after = text[: places[0]], text[places[0] : places[-1] + 1], text[places[-1] + 1 :]
    is_quoted = all(any(letter in _APOSTROPHES for letter in side) for side in (before, after))
    touching = _HYPHENS if is_quoted else _HYPHENS + _APOSTROPHES
    start = len(before.rstrip(touching))
    if word[0].isdecimal() and (number := _SIGN_AND_POINT.search(before)):
        start = min(start, number.start())
    if unicodedata.combining(word[-1]):  # after a virama, a joiner chooses the letter's form
        touching += _JOINERS
    return before[start:] + word + after.removesuffix(after.lstrip(touching))


def _is_punctuation(letter: str) -> bool:
    return letter in _APOSTROPHES + _JOINERS or (unicodedata.category(letter)[0] == "P" and letter not in _SIGNS)


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """The ``bare`` word without its case, Unicode normal form, or kind of apostrophe and hyphen. Accents count.

    >>> fold("D’Appel,")
    "d'appel"
    """
    if word.isascii() and word.isalnum():
        return word.lower()
    plain = (bare(word) or word).translate(_ONE_KIND)
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", plain).casefold())


def is_spoken(word: str, uncounted: Set[str] = frozenset()) -> bool:
    """Whether a word counts in an error rate. Lone punctuation does not, nor do the folded words in ``uncounted``."""
    return bool(bare(word)) and not (uncounted and fold(word) in uncounted)


def spoken(words: Iterable[str], uncounted: Set[str] = frozenset()) -> list[str]:
    """Words as they are scored."""
    return [fold(word) for word in words if is_spoken(word, uncounted)]


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun, such as "1 arc" or "1,200 arcs"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quote(text: str, width: int = 60) -> str:
    """Part of a user's file, fit for a one-line message."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:width])
    return f'"{shown}…"' if len(text) > width else f'"{shown}"'


def sentence(text: str) -> str:
    """The text with a full stop, unless it already ends with a mark.

    >>> [sentence(text) for text in ("it is empty", "is it cut off?", "it has no then:", "It went.")]
    ['it is empty.', 'is it cut off?', 'it has no then:', 'It went.']
    """
    return text if text.endswith(tuple(".?!:…")) else f"{text}."


def listing(items: Iterable[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def percent(probability: float, places: int = 0) -> str:
    """Rounded down, so that one just under a level never reads as the level."""
    steps = int(10 ** (places + 2) * probability + 1e-7)
    return f"<{10**-places:g}%" if probability and not steps else f"{steps / 10**places:.{places}f}%"


def rounded(posterior: float, places: int = 2) -> str:
    """A half goes up, as at school, even where the sums that gave it fell a hair short."""
    return f"{posterior + 1e-7:.{places}f}"


def precise(posterior: float) -> str:
    """Three places, and never a zero for what is only unlikely."""
    return "under 0.001" if 0 < posterior < 5e-4 else rounded(posterior, 3)
