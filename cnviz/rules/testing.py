"""The sentences under ``tests:``, and which of them the rules get wrong."""

from __future__ import annotations

from typing import NamedTuple

from cnviz.rules.interpretation import canonical
from cnviz.rules.model import PROMPT, Rules, SentenceTest
from cnviz.text import fold, quote


class Failure(NamedTuple):
    test: SentenceTest
    given: str | None

    @property
    def message(self) -> str:
        given = f"gives {self.given}" if self.given else "is rejected"
        wanted = f"give {self.test.wanted}" if self.test.wanted else "be rejected"
        return f"test fails: {named(self.test)} {given}, but should {wanted}"


def named(test: SentenceTest) -> str:
    return quote(test.sentence, 120) + (f" after {test.prompt}" if test.prompt else "")


def prompt_heading(key: str) -> str | None:
    """The prompt of the tests that stand under ``prompt=name:``."""
    word, _, name = key.partition("=")
    return (fold(name.strip()) or None) if word.strip().lower() == PROMPT else None


def failures(rules: Rules) -> list[Failure]:
    results = ((test, rules.after(test.prompt).read(test.sentence).interpretation) for test in rules.tests)
    return [Failure(test, given) for test, given in results if canonical(given) != canonical(test.wanted)]


def newly_failing(old: Rules, new: Rules) -> list[Failure]:
    failed = {(test.sentence, test.prompt) for test, _ in failures(old)}
    return [failure for failure in failures(new) if (failure.test.sentence, failure.test.prompt) not in failed]


def pinned(rules: Rules, sentence: str) -> SentenceTest | None:
    """The test of these words after the rules' prompt, whatever their case and punctuation."""
    words = list(map(fold, sentence.split()))
    tests = (test for test in rules.tests if test.prompt == rules.prompt)
    return next((test for test in tests if list(map(fold, test.sentence.split())) == words), None)
