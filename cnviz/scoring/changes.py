"""What differs between two evaluations of the same utterances, such as before and after an edit of the rules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from cnviz.corpus.records import Record
from cnviz.references.model import Reference, References
from cnviz.rules.interpretation import canonical, differing
from cnviz.rules.model import Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.outcomes import Wanted, wanted_of

Kind = Literal["fixed", "broken", "changed"]
_Item = TypeVar("_Item")


class Change(NamedTuple):
    record: Record
    kind: Kind
    before: str | None
    after: str | None
    worse: bool = False
    """Whether it was wrong already, and is now more so: given in place of a rejection, or with more wrong parts."""

    @property
    def gain(self) -> int:
        return (self.kind == "fixed") - (self.kind == "broken") - self.worse


class Pairs(NamedTuple):
    """The utterances that two runs both have. Each list has an entry for each."""

    before: list[int]
    after: list[int]
    """Their places in the two evaluations."""
    wanted: list[Wanted | None]
    was: list[str | None]
    references: list[Reference | None]
    changes: dict[int, Change]
    """By their places here."""


def _shared_references(before: Evaluation, after: Evaluation) -> References:
    """One table judges both runs. Where they have two, the later one's rows win."""
    old, new = before.plan.references, after.plan.references
    return new if old is new or not old.rows else old.updated(new)


def _judged_by(references: References, evaluation: Evaluation) -> tuple[list[Reference | None], list[Wanted | None]]:
    if references is evaluation.plan.references:
        return evaluation.references, evaluation.wanted
    rows = [references.find(*record.utterance.names) for record in evaluation.records]
    return rows, list(map(wanted_of, rows, evaluation.context.rules))


def pairs(before: Evaluation, after: Evaluation) -> Pairs:
    """Those with one row of the references or, failing that, one id."""
    references = _shared_references(before, after)
    (old_rows, old_wanted), (rows, new_wanted) = (_judged_by(references, one) for one in (before, after))
    earlier, later = (
        {(row or record).id: n for n, (row, record) in enumerate(zip(own, one.records, strict=True))}
        for own, one in ((old_rows, before), (rows, after))
    )
    shared = list(filter(earlier.__contains__, later))
    old, new = _at(earlier, shared), _at(later, shared)
    was, now = _at(before.results().interpretations, old), _at(after.results().interpretations, new)
    wanted, wanted_now = _at(old_wanted, old), _at(new_wanted, new)
    found = {
        n: _change(after.records[new[n]], was[n], now[n], wanted[n], wanted_now[n])
        for n, is_same in enumerate(map(_same, was, now))
        if not is_same
    }
    return Pairs(old, new, list(map(_judge, wanted, wanted_now)), was, _at(rows, new), found)


def _at(items: Mapping[Any, _Item] | Sequence[_Item], places: Iterable[Any]) -> list[_Item]:
    return list(map(items.__getitem__, places))


def change_of(before: Evaluation, n: int, was: str | None, now: str | None, rules_now: Rules) -> Change | None:
    if _same(was, now):
        return None
    wanted_now = wanted_of(before.references[n], rules_now.after(before.prompts[n]))
    return _change(before.records[n], was, now, before.wanted[n], wanted_now)


def _same(was: str | None, now: str | None) -> bool:
    return was == now or canonical(was) == canonical(now)


def _judge(wanted_before: Wanted | None, wanted_now: Wanted | None) -> Wanted | None:
    """An edit cannot be its own judge, so what is inferred from a transcript comes from the rules before it."""
    return wanted_now if wanted_now and not wanted_now.inferred else wanted_before


def _change(
    record: Record, was: str | None, now: str | None, wanted_before: Wanted | None, wanted_now: Wanted | None
) -> Change:
    wanted, change = _judge(wanted_before, wanted_now), Change(record, "changed", was, now)
    if wanted is None:
        return change
    if wanted.inferred and wanted.interpretation is None and wanted_now and now and wanted_now.is_met_by(now):
        return change  # the transcript meant nothing, and now means this: only a person can say if it should
    if wanted.is_met_by(was) or wanted.is_met_by(now):
        return change._replace(kind="broken" if wanted.is_met_by(was) else "fixed")
    return change._replace(worse=_harm(wanted.interpretation, now) > _harm(wanted.interpretation, was))


def _harm(meant: str | None, given: str | None) -> tuple[bool, int]:
    """A rejection does less than any wrong interpretation."""
    return given is not None, len(differing(meant, given)) + len(differing(given, meant))
