"""The sentences under ``tests:``, and which of them the rules get wrong."""

from __future__ import annotations

from typing import NamedTuple

from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Rules, SentenceTest
from cnviz.text import fold, quote


class Failure(NamedTuple):
    test: SentenceTest
    given: str | None

    @property
    def message(self) -> str:
        given = f"gives {self.given}" if self.given else "is rejected"
        wanted = f"give {self.test.wanted}" if self.test.wanted else "be rejected"
        return f"test fails: {quote(self.test.sentence, 120)} {given}, but should {wanted}"


def failures(rules: Rules) -> list[Failure]:
    results = ((test, rules.read(test.sentence).interpretation) for test in rules.tests)
    return [Failure(test, given) for test, given in results if canonical(given) != canonical(test.wanted)]


def newly_failing(old: Rules, new: Rules) -> list[Failure]:
    failed = {failure.test.sentence for failure in failures(old)}
    return [failure for failure in failures(new) if failure.test.sentence not in failed]


def pinned(rules: Rules, sentence: str) -> SentenceTest | None:
    """The test of these words, whatever their case and punctuation."""
    words = list(map(fold, sentence.split()))
    return next((test for test in rules.tests if list(map(fold, test.sentence.split())) == words), None)
