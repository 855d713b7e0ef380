"""The methods side by side, on one utterance."""

from __future__ import annotations

from collections.abc import Mapping

from markupsafe import Markup

from cnviz.explain import scatter
from cnviz.figures import lines, markup
from cnviz.figures.lines import Line
from cnviz.figures.markup import span, tag
from cnviz.methods import METHODS, multilevel, pivot
from cnviz.pipeline import Analysis
from cnviz.references.model import Reference
from cnviz.scoring.outcomes import wanted_of
from cnviz.text import quote, rounded

_WORDS = 400


def comparison(own: Analysis, analyses: Mapping[str, Analysis], reference: Reference | None) -> Markup:
    """Each network's consensus, with confidences, against the reference or else the 1-best of ``own``."""
    lattice, rules = own.lattice, own.rules
    wanted = wanted_of(reference, rules)
    against = (wanted or own.one_best_decision).interpretation

    def sense(interpretation: str | None) -> str:
        return markup.meaning(interpretation, against) if rules else ""

    rows = lines.reference_line(reference, sense(wanted.interpretation) if wanted else "")
    under = [rounded(posterior) for posterior in lattice.word_posterior[lattice.pivot]]
    rows.append(lines.first_guess_line(lattice.one_best, under, sense(own.one_best_decision.interpretation)))
    for name, analysis in analyses.items():
        under = [rounded(word.posterior) for word in analysis.kept]
        rows.append(
            Line(
                METHODS[name].title if name in METHODS else name,
                analysis.decision.words,
                under,
                last=sense(analysis.interpretation),
            )
        )
    table = tag(
        "div",
        lines.table(zip((row.name for row in rows), lines.aligned(rows, 0, rules, _WORDS), strict=True)),
        classes="cn-compare cn-scroll",
    )
    plain, levelled = analyses.get(pivot.METHOD.name), analyses.get(multilevel.METHOD.name)
    return table + _scattered(plain, levelled) if plain and levelled else table


def _scattered(plain: Analysis, levelled: Analysis) -> Markup:
    spread = zip(plain.lattice.one_best, scatter.shares(plain), scatter.shares(levelled), strict=True)
    cases = [
        (word, apart, joined) for word, apart, joined in spread if len(apart) > 1 and joined[:1] > [apart[0] + 0.02]
    ]

    def pieces(shares: list[float]) -> Markup:
        return span(markup.join(span(markup.bar(share) + rounded(share)) for share in shares), "cn-pieces")

    rows = [
        [quote(word), pieces(apart) + f" in {len(apart)} classes", pieces(joined) + f" in {len(joined)}"]
        for word, apart, joined in sorted(cases, key=lambda case: case[1][0] - case[2][0])[:6]
    ]
    if not rows:
        return Markup()
    return markup.grid(
        ["Word", f"{pivot.METHOD.title} spreads it over classes", f"{multilevel.METHOD.title} keeps it together"], rows
    )
