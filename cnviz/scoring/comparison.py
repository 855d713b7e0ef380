"""Two runs compared: two versions of the rules, or two recognisers' outputs for the same calls."""

from __future__ import annotations

from itertools import compress
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags
from cnviz.errors import CnvizError
from cnviz.scoring.changes import Change, Pairs, pairs
from cnviz.scoring.evaluation import Evaluation, ier
from cnviz.scoring.outcomes import outcomes
from cnviz.scoring.reshaping import Reshaping, reshapings
from cnviz.scoring.significance import Difference, dialogues, paired_bootstrap
from cnviz.scoring.split import is_aside
from cnviz.settings import Settings
from cnviz.text import count, listing

_ORDER = "broken", "fixed", "changed"
_EXTRA_ERRORS = {"broken": 1, "fixed": -1, "changed": 0}


class Tally(NamedTuple):
    """What happened to some utterances."""

    utterances: int
    scored: int
    """Those whose reference interpretation is known."""
    fixed: int
    broken: int
    changed: int
    ier_before: float | None
    ier_after: float | None
    difference: Difference | None
    dialogues: int = 0
    """Of the scored. An utterance that is of no dialogue is one by itself."""

    @property
    def is_worse(self) -> bool:
        """By more than noise."""
        return (
            self.difference is not None and self.difference.points > 0 and not self.difference.is_noise(self.dialogues)
        )

    @property
    def gain(self) -> int:
        return self.fixed - self.broken

    @property
    def counts(self) -> str:
        if self.utterances and not self.scored:
            return f"{self.changed:,} changed, of {count(self.utterances, 'utterance')} with no reference"
        rest = f" and {self.utterances - self.scored:,} with no reference" if self.utterances > self.scored else ""
        return (
            f"{self.fixed:,} fixed, {self.broken:,} broken, {self.changed:,} changed, of {self.scored:,} scored{rest}"
        )

    @property
    def rates(self) -> str:
        if self.difference is None:
            return ""
        if not self.gain:
            return f"Meaning errors stay at {self.ier_after:.1f}%"
        return f"Meaning errors {self.ier_before:.1f}% → {self.ier_after:.1f}%"

    @property
    def certainty(self) -> str:
        if self.difference is None or self.ier_before is None or self.ier_after is None:
            return ""
        unit = "dialogues" if self.dialogues < self.scored else "utterances"
        judged = self.difference.judged(self.dialogues, self.ier_before, self.ier_after, unit)
        return judged if self.fixed or self.broken else ""


class Comparison(NamedTuple):
    working: Tally
    aside: Tally | None
    changes: list[Change]
    """The broken first. None of them is set aside."""
    reshaped: dict[str, Reshaping]
    """By id, the changes that came of a network built differently."""
    only_before: list[str]
    only_after: list[str]
    both: Tally | None = None
    """The two parts together, if one is set aside."""

    @property
    def whole(self) -> Tally:
        return self.both or self.working

    @property
    def parts(self) -> dict[str, Tally]:
        return {"Worked on": self.working, "Set aside": self.aside} if self.aside else {"Utterances": self.working}

    @property
    def warning(self) -> str:
        """Empty unless the utterances set aside tell against the change."""
        if self.aside is None or not self.aside.scored:
            return ""
        if self.aside.gain > 0:
            slight = 2 * self.aside.gain * self.working.scored < self.working.gain * self.aside.scored
            return "Less than half of the gain carries over to the utterances set aside." if slight else ""
        if self.working.gain <= 0:
            return "It makes the utterances set aside worse." if self.aside.gain else ""
        if self.aside.gain:
            return "The gain does not carry over: the utterances set aside get worse."
        if not (self.aside.fixed or self.aside.changed):
            return "The gain is not confirmed: it touches none of the utterances set aside."
        return "The gain does not carry over: the utterances set aside are no better."

    @property
    def remarks(self) -> list[str]:
        unmatched = {"first": self.only_before, "second": self.only_after}
        return [
            f"{count(len(ids), 'utterance')} of the {side} matched nothing: {listing(ids)}."
            for side, ids in unmatched.items()
            if ids
        ]


def compare(
    before: Evaluation, after: Evaluation, settings: Settings | None = None, set_aside: bool = False
) -> Comparison:
    """What is fixed and broken in going from one to the other. References that name a part to set aside are obeyed."""
    settings = settings or after.settings
    before, after = before.under(settings), after.under(settings)
    matched = pairs(before, after)
    if not matched.after:
        first, second = (listing([record.id for record in one.records]) for one in (before, after))
        raise CnvizError(f"the two have no utterance in common: the first has {first}; the second has {second}")
    judge, places = (after, matched.after) if after.plan.references.rows else (before, matched.before)
    aside = is_aside(judge, set_aside)[places]
    shown = {n: change for n, change in matched.changes.items() if not aside[n]}
    return Comparison(
        _tally(matched, ~aside),
        _tally(matched, aside) if aside.any() else None,
        sorted(shown.values(), key=lambda change: _ORDER.index(change.kind)),
        reshapings(before, after, [(matched.before[n], matched.after[n]) for n in shown]),
        only_before=_others(before, matched.before),
        only_after=_others(after, matched.after),
        both=_tally(matched, aside | True) if aside.any() else None,
    )


def _others(evaluation: Evaluation, places: list[int]) -> list[str]:
    return [evaluation.records[n].id for n in np.delete(np.arange(len(evaluation.records)), places).tolist()]


def _tally(matched: Pairs, chosen: Flags) -> Tally:
    kinds = [change.kind for n, change in matched.changes.items() if chosen[n]]
    extra = np.zeros(len(chosen), np.int64)
    extra[list(matched.changes)] = [_EXTRA_ERRORS[change.kind] for change in matched.changes.values()]
    scored = chosen & np.fromiter(map(bool, matched.wanted), np.bool_)
    counted = scored.tolist()
    known, dialogue = list(compress(matched.wanted, counted)), dialogues(matched.references, scored)
    wrong, extra = int(np.count_nonzero(outcomes(known, compress(matched.was, counted)))), extra[scored]
    in_domain = np.array([bool(one and one.interpretation) for one in known], np.bool_)
    return Tally(
        utterances=int(chosen.sum()),
        scored=len(known),
        fixed=kinds.count("fixed"),
        broken=kinds.count("broken"),
        changed=kinds.count("changed"),
        ier_before=ier(wrong, in_domain),
        ier_after=ier(wrong + extra.sum(), in_domain),
        difference=paired_bootstrap(extra, in_domain, dialogue) if in_domain.any() else None,
        dialogues=int(dialogue.max(initial=-1)) + 1,
    )
