"""Symbol tables (Kaldi's words.txt), and turning a file's word numbers into words."""

from __future__ import annotations

from functools import lru_cache

from cnviz import limits
from cnviz.errors import InputError, NeedsWordsError
from cnviz.read_options import ReadOptions, Symbols
from cnviz.readers.excerpt import Excerpt
from cnviz.readers.sources import PathLike, Source, single
from cnviz.text import check_encoding, quote

EPSILON = "<eps>"


def load_words(path: PathLike, encoding: str | None = None) -> Symbols:
    """Read a symbol table: a word and its number on each line. Raises ``InputError``."""
    check_encoding(encoding)
    return read_symbols(single(path).in_encoding(encoding))


@lru_cache(maxsize=8)
def read_symbols(source: Source) -> Symbols:
    words: dict[int, str] = {}
    numbers: dict[str, int] = {}
    title = None
    content = source.decode(source.read())
    if content.count("\n") > limits.LINES:
        raise InputError(source.name, None, f"over the limit of {limits.LINES:,} lines for a symbol table")
    for line, text in enumerate(content.split("\n"), 1):
        fields = text.split(maxsplit=2)
        if len(fields) == 2 and _is_number(fields[1]):
            word, number = fields[0], int(fields[1])
            if words.setdefault(number, word) != word:
                raise InputError(source.name, line, f"number {number} is both {quote(words[number])} and {quote(word)}")
            numbers.setdefault(word, number)
        elif fields:
            fault = InputError(source.name, line, f"expected a word, a space and its number, not {quote(text)}")
            if words or title:
                raise title if title and not words else fault
            title = fault
    if not words:
        raise title or InputError(source.name, None, "the file is empty")
    return Symbols(source.name, words, numbers, "encoding" in source.assumed)


def table_for(source: Source, options: ReadOptions) -> Symbols | None:
    return options.words or (read_symbols(source.words) if source.words else None)


def _is_number(label: str) -> bool:
    return label.isascii() and label.isdigit() and len(label) < 19


def spell(labels: list[str], excerpt: Excerpt, options: ReadOptions) -> tuple[list[str], Symbols | None, bool]:
    """Words for the labels, the table used, and whether they are still numbers.

    Labels are numbers only if all of the file's are, because a word may itself be a digit.
    """
    if excerpt.spelled or not all(map(_is_number, labels)):
        return labels, None, False
    numbers = list(map(int, labels))
    if (table := table_for(excerpt.source, options)) is None:
        if any(numbers) and not options.keep_ids:
            cause = "the words are numbers; give the words.txt that goes with this file"
            raise NeedsWordsError(excerpt.source.name, None, cause)
        return [str(number) if number else EPSILON for number in numbers], None, any(numbers)
    known = table.words
    if (unknown := next((number for number in numbers if number and number not in known), None)) is not None:
        raise excerpt.fault(f"word number {unknown} is not in {table.file}; is that this recogniser's table?")
    return [known[number] if number else EPSILON for number in numbers], table, False
