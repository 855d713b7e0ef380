"""The summary of an utterance that heads its pages: the words, and what the service does with them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from markupsafe import Markup

from cnviz.decision import Action, Decision
from cnviz.figures import lines, markup
from cnviz.figures.lines import Line
from cnviz.figures.markup import Frame, muted, span, tag
from cnviz.pipeline import Analysis
from cnviz.quantities import TOLERANCE, finite
from cnviz.references.model import Reference
from cnviz.scoring.outcomes import wanted_of
from cnviz.text import percent

_WORDS, _CONCEPTS, _STEPS = 60, 12, 3000
_SAID, _SENSE = ".cn-said", ".cn-sense"


def strip(analysis: Analysis, reference: Reference | None) -> Markup:
    said, sense = _words([analysis], reference)[0], _sense(analysis, reference)
    return tag("div", tag("div", said, classes="cn-said"), tag("div", sense, classes="cn-sense"), classes="cn-strip")


def before_building(analysis: Analysis, reference: Reference | None) -> Markup:
    """Only what is known before the network is, so as not to give away how it ends."""
    every = [Line("1-best", analysis.lattice.one_best), *lines.reference_line(reference)]
    rows = lines.aligned(every, len(every) - 1, analysis.rules, _WORDS)
    return tag("div", lines.table(lines.merged(every, rows)), classes="cn-strip cn-plain")


def has_frames(analysis: Analysis) -> bool:
    """Whether every position of the sliders can be worked out ahead. Too many words or meanings prevent that."""
    unpruned = analysis.but(prune_ratio=math.inf)
    return len(analysis.built.consensus) <= _WORDS and unpruned.evidence.alternatives.steps <= _STEPS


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


def confirm_frames(analysis: Analysis, reference: Reference | None) -> list[Frame]:
    acting, asking = (_sense(analysis.but(confirm_below=level), reference) for level in (0.0, 1.0))
    return [Frame((analysis.probability or 0) + TOLERANCE, {_SENSE: acting}), Frame(None, {_SENSE: asking})]


def _words(each: Sequence[Analysis], reference: Reference | None) -> list[Markup]:
    """The table of one network at each of several thresholds."""
    consensus, said = each[0].network.consensus, lines.reference_line(reference)
    words, best = [word.word for word in consensus], Line("1-best", each[0].lattice.one_best)
    kept = [set(one.kept) for one in each]
    own = [
        Line("Consensus", words, struck=frozenset(i for i, word in enumerate(consensus) if word not in some))
        for some in kept
    ]
    first, *rows = lines.aligned([best, *own, *said], len(own) + len(said), each[0].rules, _WORDS)
    return [
        lines.table(lines.merged([best, line, *said], [first, row, *rows[len(own) :]]))
        for line, row in zip(own, rows, strict=False)
    ]


def action(decision: Decision, measures_doubt: bool) -> Markup:
    """What the service does, in words that anyone follows."""
    if decision.probability is None:
        verb, words = "Rejects", "It asks the caller to repeat."
    elif decision.action is Action.CONFIRM:
        verb, words = f"Asks · {percent(decision.probability)} sure", f"“{decision.question}”"
    else:
        sure = f"{percent(decision.probability)} sure" if measures_doubt else "no measure of doubt"
        verb, words = f"Acts · {sure}", decision.reading.meaning.wording or ""
    badge = span(verb, f"cn-badge cn-{decision.action}")
    return tag("div", badge, " ", words, classes="cn-action cn-long" if len(words) > 60 else "cn-action", title=words)


def _sense(analysis: Analysis, reference: Reference | None) -> Markup:
    rules, reading = analysis.rules, analysis.reading
    if not rules:
        return muted("No rule file, so every word counts as non-empty and nothing is interpreted. Add one under Rules.")
    chips = [markup.concept(match.phrase, rules) for match in reading.matches[:_CONCEPTS]]
    if len(reading.matches) > _CONCEPTS:
        chips.append(muted(f"+{len(reading.matches) - _CONCEPTS:,}"))
    wanted, check = wanted_of(reference, rules), Markup()
    if wanted and wanted.is_met_by(analysis.interpretation):
        check = span("✓ as the reference", "cn-right")
    elif wanted:
        check = span("✗ should be ", "cn-wrong") + markup.meaning(wanted.interpretation, analysis.interpretation)
    given = markup.meaning(analysis.interpretation, against=wanted.interpretation if wanted else None)
    outcome = span("→ " + given, "cn-outcome")
    return (
        action(analysis.decision, analysis.lattice.measures_doubt)
        + tag("div", outcome, " ", check, classes="cn-why")
        + tag("div", markup.join([*chips, muted(_reason(analysis.decision))], " "), classes="cn-chips")
    )


def _reason(decision: Decision) -> str:
    reading = decision.reading
    if decision.rejected:
        instead = f"; the network gives {reading.interpretation}" if reading.interpretation else ""
        return f"First pass: {decision.rejected}{instead}."
    if reading.interpretation and not decision.interpretation:
        return f"Too unsure: {reading.interpretation} has {percent(decision.reading_probability)}."
    if reading.rule:
        return f"Rule {reading.rule.number}, line {reading.rule.line}."
    return "No rule holds." if reading.matches else "No concept."
