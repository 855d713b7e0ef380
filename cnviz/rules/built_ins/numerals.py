"""Tokens with their numbers in figures, however they were said or written. text2num reads the words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit, text2num

ORDINAL, UNREAD = "º", "#"
"""The first follows an ordinal's figures. The second stands for a number that cannot be read."""
_LONGEST = 30
"""Tokens in one number, and characters in one figure."""
_FIGURE = re.compile(r"[(+]?(?P<figures>-?[.,]?\d+(?:[.,:/-]\d+)*)\)?(?P<unit>[ap]\.?m|[hpk]|)(?P<after>(?<=h)\d\d|)")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th|er|re|ère|e|ème|º|ª)")


class Counting(NamedTuple):
    """The words that a language puts in and round its numbers."""

    joint: str
    minus: str
    point: str
    one: str
    articles: str = ""
    """Those that mean one before a hundred or a million."""
    unread: str = ""
    """Those that make a number of which the library would read only a piece."""


COUNTING = {
    "da": Counting("og", "minus", "komma", "en", "", "billion billioner dusin"),
    "de": Counting("und", "minus", "komma", "ein", "eine einen", "billion billionen dutzend"),
    "en": Counting("and", "minus|negative", "point", "one", "a", "trillion dozen grand k hundreds thousands millions"),
    "es": Counting("y", "menos", "coma punto", "un", "", "billón billones trillón trillones docena docenas"),
    "fr": Counting("et", "moins", "virgule", "un", "", "billion billions trillion trillions douzaine douzaines"),
    "it": Counting("e", "meno", "virgola", "un", "", "dozzina dozzine"),
    "nl": Counting("en", "min", "komma", "een", "", "biljoen dozijn"),
    "pt": Counting("e", "menos", "vírgula", "um", "", "trilhão trilhões dúzia dúzias"),
}


class Term(NamedTuple):
    """A number in figures or any other word, with the tokens that it came from."""

    text: str
    start: int
    end: int


def is_cardinal(token: str, language: str) -> bool:
    return bool(_figure(token)) or _cardinal(token, language) is not None


def is_numeral(token: str, language: str) -> bool:
    """Whether it is a number of any kind, or a word within one."""
    joint, _, *others = COUNTING[language]
    inner = token == joint or any(token in words.split() for words in others)
    return inner or is_cardinal(token, language) or ordinal(token, language) is not None


@lru_cache(maxsize=1 << 15)
def _cardinal(words: str, language: str) -> int | None:
    if language == "en" and (words.endswith("s") or "o" in words.split()):  # "tens" is no number, nor is a letter
        return None
    try:
        return text2num(words, language)
    except ValueError:
        return None


@lru_cache(maxsize=1 << 15)
def ordinal(words: str, language: str) -> str | None:
    found = _ORDINAL.fullmatch(alpha2digit(words, language, 0))
    return found[1] + ORDINAL if found else None


def terms(tokens: Sequence[str], language: str) -> Iterator[Term]:
    """
    >>> [term.text for term in terms("the twenty first 1.5 million or a hundred and 5 or 8h30".split(), "en")]
    ['the', '21º', '1500000', 'or', '105', 'or', '8', 'h', '30']
    """
    at = 0
    while at < len(tokens):
        texts, end = _next(tokens, at, language)
        yield from (Term(text, at, end) for text in texts)
        at = end


def _next(tokens: Sequence[str], at: int, language: str) -> tuple[list[str], int]:
    token, counting = tokens[at], COUNTING[language]
    number, end = _whole(tokens, at, language)
    for past in range(min(max(end, at + 1) + 2, len(tokens)), max(end, at), -1):
        if rank := ordinal(" ".join(tokens[at:past]), language):
            return [rank], past
    if number is None:
        figure = _figure(token)
        texts = [*_figures(figure["figures"], language), figure["unit"], figure["after"]] if figure else [token]
        return [UNREAD if text in counting.unread.split() else text for text in texts if text], at + 1
    if tokens[end : end + 1] and tokens[end] in counting.point.split() and "." not in number:
        decimals, past = _decimals(tokens, end + 1, language)
        if decimals:
            number, end = f"{number}.{decimals}", past
    return _scaled(number, tokens, end, language)


def _whole(tokens: Sequence[str], at: int, language: str) -> tuple[str | None, int]:
    """One plain figure, or the longest run of words that make a number."""
    counting = COUNTING[language]
    if figure := _plain_figure(tokens[at], language):
        end = at + 1
        while language != "en" and re.fullmatch(r"\d{1,3}", tokens[at]) and "." not in figure and end < len(tokens):
            if not re.fullmatch(r"\d{3}(,\d+)?", tokens[end]):  # thousands are parted by spaces
                break
            figure, end = figure + tokens[end].replace(",", "."), end + 1
        return figure, end
    words = list(tokens[at : at + _LONGEST])
    if words[0] in counting.articles.split() and len(words) > 1 and _is_scale(words[1], language):
        words[0] = counting.one
    if (first := _cardinal(words[0], language)) is None:
        return None, at
    size, value = 1, first
    for longer in range(len(words), 1, -1) if first else ():  # a leading zero is a digit of its own
        if (found := _cardinal(" ".join(words[:longer]), language)) is not None:
            size, value = longer, found
            break
    end = at + size
    # What the library leaves of a round number, as in "two hundred and 50".
    joined = end + (counting.joint in tokens[end : end + 1])
    if value and joined < len(tokens) and (joined > end or (value % 100 == 0 and tokens[joined].isdecimal())):
        rest, past = _whole(tokens[: at + _LONGEST], joined, language) if joined < at + _LONGEST else (None, at)
        if rest and rest.isdecimal() and str(value).endswith("0" * len(rest)):
            return str(value + int(rest)), past
    return str(value), end


def _decimals(tokens: Sequence[str], at: int, language: str) -> tuple[str, int]:
    """They stop before a word such as million."""
    end = at
    while end < min(len(tokens), at + _LONGEST) and not _is_scale(tokens[end], language, least=1000):
        end += 1
    decimals = ""
    while at < end:
        digits, past = (
            ("0", at + 1) if language == "en" and tokens[at] in ("oh", "o") else _whole(tokens[:end], at, language)
        )
        if not (digits and digits.isdecimal()):
            break
        decimals, at = decimals + digits, past
    return decimals, at


def _scaled(number: str, tokens: Sequence[str], at: int, language: str) -> tuple[list[str], int]:
    """A figure or a decimal before words that start with a scale, as in "2 hundred and fifty"."""
    is_in_words = "." not in number and not tokens[at - 1][-1].isdecimal()
    if is_in_words or at == len(tokens) or not _is_scale(tokens[at], language):
        return [number], at
    scale, end = _whole(tokens, at, language)
    unit = 10 ** (len(scale or "") - 1)
    return [written((Decimal(number) - 1) * unit + int(scale or 0))], end


def _is_scale(token: str, language: str, least: int = 100) -> bool:
    value = _cardinal(token, language) or 0
    return value >= least and str(value).rstrip("0") == "1"


def _figure(token: str) -> re.Match[str] | None:
    return _FIGURE.fullmatch(token) if len(token) <= _LONGEST else None


def _plain_figure(token: str, language: str) -> str | None:
    figure = _figure(token)
    texts = _figures(figure["figures"], language) if figure and not figure["unit"] else []
    return texts[0] if len(texts) == 1 and re.fullmatch(r"-?\d+(\.\d+)?", texts[0]) else None


def _figures(text: str, language: str) -> list[str]:
    """Without the marks between thousands, and with a point before decimals. Other marks part it into several."""
    text = "".join(str(int(sign)) if sign.isdecimal() else sign for sign in text)
    thousands, point = (",", r"\.") if language == "en" else (r"\.", "[.,]")
    if found := re.fullmatch(rf"(-?[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+|-?\d*)(?:(?:{point})(\d+))?", text):
        whole = re.sub(thousands, "", found[1])
        return [whole + "0" * (not whole.strip("-")) + (f".{found[2]}" if found[2] else "")]
    return [text] if re.search("[:/-]", text) else re.findall(r"\d+", text)


def written(number: Decimal) -> str:
    """With no exponent, and no zeros that say nothing."""
    return f"{number.normalize() + 0:f}"
