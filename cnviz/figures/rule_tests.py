"""How the rules fare on the tests in their file."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from cnviz.figures.markup import meaning, muted, span, tag
from cnviz.rules.model import Rules
from cnviz.rules.testing import Failure, failures, named, newly_failing
from cnviz.text import count

_LISTED = 5


def results(rules: Rules) -> Markup:
    """Nothing for a file with no tests."""
    failed, total = failures(rules), len(rules.tests)
    if failed:
        return _alarm(f"✗ {len(failed):,} of {count(total, 'test')} {'fails' if len(failed) == 1 else 'fail'}.", failed)
    if not total:
        return Markup()
    return span("✓ The test passes." if total == 1 else f"✓ All {total:,} tests pass.", "cn-right")


def forecast(old: Rules, new: Rules) -> Markup:
    """The tests that an edit would break, if there are any."""
    failed = newly_failing(old, new)
    return _alarm(f"✗ The edit above would break {count(len(failed), 'test')}.", failed) if failed else Markup()


def _alarm(heading: str, failed: Sequence[Failure]) -> Markup:
    lines = [
        tag(
            "div",
            f"{named(test)} → ",
            meaning(given, against=test.wanted),
            ", wanted ",
            meaning(test.wanted, against=given),
            " ",
            muted(f"line\xa0{test.line}"),
        )
        for test, given in failed[:_LISTED]
    ]
    if len(failed) > _LISTED:
        lines.append(muted(f"…and {len(failed) - _LISTED:,} more."))
    return tag("div", span(heading, "cn-wrong"), *lines, classes="cn-notice cn-alarm", role="alert")
