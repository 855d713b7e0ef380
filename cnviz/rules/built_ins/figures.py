"""Words with their numbers in figures, so that two ways of writing the same thing compare equal."""

from __future__ import annotations

from collections.abc import Iterable

from cnviz.language import main, tokens_of


def in_figures(words: Iterable[str], language: str) -> list[str]:
    """Rules that name no language are taken to count in English.

    >>> in_figures(["Twenty-five", "pounds"], "en")
    ['25', 'pounds']
    """
    from cnviz.rules.built_ins import numerals

    some, counting = tokens_of(words, language or "en"), main(language or "en")
    return [term.text for term in numerals.terms(some, counting)] if counting in numerals.COUNTING else some
