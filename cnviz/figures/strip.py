"""The summary of an utterance that heads its pages: the words, and what the service does with them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from markupsafe import Markup, escape

from cnviz.decision import Action, Decision
from cnviz.figures import lines, markup
from cnviz.figures.lines import Line
from cnviz.figures.markup import Frame, muted, span, tag
from cnviz.pipeline import Analysis
from cnviz.quantities import TOLERANCE, finite
from cnviz.references.model import Reference
from cnviz.scoring.outcomes import Wanted, wanted_of
from cnviz.text import count, listing, percent, quote
from cnviz.tuning import Tuning

_WORDS, _STEPS = 60, 3000
_BRIEF = 24
"""Words above the stepper, which needs the room."""
_SAID, _SENSE = ".cn-said", ".cn-sense"
OUTDATED = "The rules have changed since the probability was tuned."


def strip(analysis: Analysis, reference: Reference | None) -> Markup:
    said, sense = _words([analysis], reference)[0], _sense(analysis, reference)
    return tag("div", tag("div", said, classes="cn-said"), tag("div", sense, classes="cn-sense"), classes="cn-strip")


def _prompt(analysis: Analysis) -> list[tuple[str, Markup]]:
    """The table's first row, if the prompt is known."""
    shown = span(muted(quote(analysis.prompt, 80)[1:-1]), "cn-cell", analysis.prompt)
    return [(markup.term("prompt", "Prompt"), shown)] if analysis.prompt else []


def before_building(analysis: Analysis, reference: Reference | None) -> Markup:
    """Only what is known before the network is, so as not to give away how it ends."""
    every = [lines.first_guess_line(analysis.lattice.one_best), *lines.reference_line(reference)]
    rows = lines.aligned(every, len(every) - 1, analysis.rules, _BRIEF)
    return tag(
        "div",
        lines.table([*_prompt(analysis), *lines.merged(every, rows, analysis.rules.language)]),
        classes="cn-strip cn-plain",
    )


def has_frames(analysis: Analysis) -> bool:
    """Whether every position of the sliders can be worked out ahead. Too many words or meanings prevent that."""
    unpruned = analysis.but(prune_ratio=math.inf)
    return len(analysis.built.consensus) <= _WORDS and unpruned.decision.alternatives.steps <= _STEPS


def threshold_frames(analysis: Analysis, reference: Reference | None) -> list[Frame]:
    points = sorted({min(word.posterior, 1.0) for word in analysis.network.consensus} | {1.0})
    each = [analysis.but(threshold=point) for point in points]
    return [
        Frame(point + TOLERANCE, {_SAID: table, _SENSE: _sense(one, reference)})
        for point, one, table in zip(points, each, _words(each, reference), strict=True)
    ]


def favour_frames(analysis: Analysis, reference: Reference | None, favours: Sequence[float]) -> list[Frame]:
    each = {favour: analysis.but(favour=favour) for favour in favours}
    return [Frame(at, {_SAID: _words([one], reference)[0], _SENSE: _sense(one, reference)}) for at, one in each.items()]


def ratio_frames(analysis: Analysis, reference: Reference | None, ratios: Sequence[float]) -> list[Frame]:
    return [Frame(finite(ratio), {_SENSE: _sense(analysis.but(prune_ratio=ratio), reference)}) for ratio in ratios]


def level_frames(analysis: Analysis, reference: Reference | None, level: str) -> list[Frame]:
    """For ``confirm_below`` or ``reject_below``, which act once they pass the probability."""
    under, over = (_sense(analysis.but(**{level: at}), reference) for at in (0.0, 1.0))
    return [Frame(analysis.decision.reading_probability + TOLERANCE, {_SENSE: under}), Frame(None, {_SENSE: over})]


def _words(each: Sequence[Analysis], reference: Reference | None) -> list[Markup]:
    """The table of one network at each of several thresholds."""
    consensus, said = each[0].network.consensus, lines.reference_line(reference)
    words, best = [word.word for word in consensus], lines.first_guess_line(each[0].lattice.one_best)
    kept = [set(one.kept) for one in each]
    own = [
        Line("Consensus", words, struck=frozenset(i for i, word in enumerate(consensus) if word not in some))
        for some in kept
    ]
    first, *rows = lines.aligned([best, *own, *said], len(own) + len(said), each[0].rules, _WORDS)
    return [
        lines.table(
            [
                *_prompt(each[0]),
                *lines.merged([best, line, *said], [first, row, *rows[len(own) :]], each[0].rules.language),
            ]
        )
        for line, row in zip(own, rows, strict=False)
    ]


def tuned_on(tuning: Tuning | None) -> str:
    """Where the probability comes from."""
    if tuning is None:
        return "The probability is the recogniser's own, and is not tuned."
    source = f" of “{tuning.source}”" if tuning.source else ""
    return f"The probability is tuned on {count(tuning.turns, 'turn')}{source}."


def action(decision: Decision, measures_doubt: bool, wanted: str | None = None) -> Markup:
    """What the service does, in plain words. A meaning that has none is marked where it is not as ``wanted``."""
    if decision.probability is None:
        verb, words = "Rejects", escape("It asks the caller to repeat.")
    else:
        wording = decision.reading.meaning.wording or ""
        own = markup.meaning(wording, wanted) if wording == decision.interpretation else escape(wording)
        words = span(own, "cn-outcome", decision.interpretation or "")
        sure = (
            f"{percent(decision.probability)} sure"
            if measures_doubt or decision.settings.tuning
            else "no measure of doubt"
        )
        verb = f"Acts · {sure}"
        if decision.action is Action.CONFIRM:
            verb, words = (
                f"Asks · {sure}",
                escape(f"“{decision.question}”").replace(f"mean {wording}", "mean " + words, 1),
            )
    origin = "" if decision.probability is None else tuned_on(decision.settings.tuning)
    badge = span(verb, f"cn-badge cn-{decision.action}", origin)
    return tag("div", badge, " ", words, classes="cn-action cn-long" if len(words.striptags()) > 60 else "cn-action")


def _sense(analysis: Analysis, reference: Reference | None) -> Markup:
    if not analysis.rules:
        return muted("These words have no meaning yet, as there are no rules. Add some under Rules.")
    decision, wanted = analysis.decision, wanted_of(reference, analysis.rules)
    parts = [action(decision, analysis.lattice.measures_doubt, wanted.interpretation if wanted else None)]
    if decision.interpretation is None:
        reason = span(markup.meaning(None), "cn-outcome") + " because " + _reason(decision)
        parts.append(tag("div", reason, classes="cn-why"))
    if wanted:
        parts.append(tag("div", _check(decision, wanted), classes="cn-why"))
    if analysis.settings.tuning and decision.reading.interpretation:
        parts.append(tag("div", muted(tuned_on(analysis.settings.tuning)), classes="cn-why"))
    return markup.join(parts)


def _check(decision: Decision, wanted: Wanted) -> Markup:
    given, meant = decision.interpretation, wanted.interpretation
    if wanted.is_met_by(given):
        return span("✓ That is what the caller meant." if given else "✓ It is right to reject this.", "cn-right")
    # What is wanted has no plain wording, so a meaning that has is spelt out beside it.
    spelt = markup.meaning(given, meant) + " " if given and given != decision.reading.meaning.wording else ""
    return span("✗ ", "cn-wrong") + spelt + span("should be ", "cn-wrong") + markup.meaning(meant, given)


def _reason(decision: Decision) -> str:
    reading = decision.reading
    if decision.rejected:
        instead = f" The word choices would give {reading.meaning.wording}." if reading.interpretation else ""
        return f"{decision.rejected.replace('the 1-best', 'the first guess', 1)}.{instead}"
    if reading.interpretation:
        sure, level = percent(decision.reading_probability), percent(decision.settings.reject_below)
        return f"it is only {sure} sure of {reading.meaning.wording}, and rejects below {level}."
    if found := dict.fromkeys(match.phrase.label for match in reading.matches):
        return f"no rule gives a meaning to {listing(found)}."
    return "the rules know no phrase among these words."
