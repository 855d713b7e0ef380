"""What differs between two evaluations of the same utterances, such as before and after an edit of the rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from cnviz.corpus.records import Record
from cnviz.references.model import References
from cnviz.rules.interpretation import canonical, differing
from cnviz.rules.model import Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.outcomes import Wanted, wanted_of

Kind = Literal["fixed", "broken", "changed"]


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


class Pair(NamedTuple):
    """One utterance in both runs."""

    id: str
    before: Record
    after: Record
    wanted: Wanted | None
    was: str | None
    change: Change | None
    prompt: str = ""
    """In the later run."""
    dialogue: str = ""


def changes(before: Evaluation, after: Evaluation) -> list[Change]:
    """The utterances whose interpretation differs."""
    return list(filter(None, (pair.change for pair in pairs(before, after))))


def _shared_references(before: Evaluation, after: Evaluation) -> References:
    """One table judges both runs. Where they have two, the later one's rows win."""
    old, new = before.plan.references, after.plan.references
    return new if old is new or not old.rows else old.updated(new)


def pairs(before: Evaluation, after: Evaluation) -> Iterator[Pair]:
    """The utterances that both runs have: those with one row of the references or, failing that, one id."""
    references = _shared_references(before, after)
    old, new = (one.results().interpretations for one in (before, after))

    def places(evaluation: Evaluation) -> dict[str, int]:
        return {(references.find(*one.utterance.names) or one).id: n for n, one in enumerate(evaluation.records)}

    earlier = places(before)
    for id, m in places(after).items():
        if (n := earlier.get(id)) is not None:
            reference, was, now = references.rows.get(id), old[n], new[m]
            wanted = wanted_of(reference, before.rules_for(n)), wanted_of(reference, after.rules_for(m))
            change = None if _same(was, now) else _change(after.records[m], was, now, *wanted)
            context = after.prompts[m], reference.dialogue if reference else ""
            yield Pair(id, before.records[n], after.records[m], _judge(*wanted), was, change, *context)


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
