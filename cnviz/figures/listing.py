"""Some utterances of a corpus as a list. A click is ``ACTION UTTERANCE``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from cnviz.explain.alignment import mismatched, parted
from cnviz.figures.markup import grid, join, link, meaning, muted, span, tag
from cnviz.scoring.errors import cause_of_each
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.search import Show

_PAGES = {page: page.title() for page in ("lattice", "build", "consensus", "rules")}
_WORDS = 40


def utterances(
    evaluation: Evaluation,
    hypothesis: str,
    keys: Mapping[int, str],
    actions: Mapping[str, str] = _PAGES,
) -> Markup:
    """``keys`` names each, by its place in the evaluation. ``actions`` gives the label of each link."""
    results = evaluation.results(hypothesis)
    causes = cause_of_each(evaluation, hypothesis)
    rows = []
    for n, key in keys.items():
        reference, wanted, decision = evaluation.references[n], evaluation.wanted[n], results.decision(n)
        links = join((link(label, f"{action} {key}") for action, label in actions.items()), " · ")
        meant, given = wanted.interpretation if wanted else None, decision.interpretation
        meanings = tag("div", meaning(meant, given) if wanted else "–") + meaning(given, meant)
        verdict = muted(causes[n]) if n in causes else span("✓ Right", "cn-right") if wanted else ""
        if wanted and wanted.inferred and not meant and evaluation.records[n].said:
            verdict = muted(Show.UNCOVERED)  # only a person can say whether rejecting it is right
        words = _words(reference.words if reference else None, decision.words, evaluation.rules.language)
        rows.append([tag("b", key) + tag("div", links), words, meanings if evaluation.rules else "", verdict])
    return tag("div", grid(["", "Said, and heard", "Wanted, and given", "Cause"], rows), classes="cn-listing")


def _words(said: Sequence[str] | None, heard: Sequence[str], language: str) -> Markup:
    above, below = list(said or ())[:_WORDS], list(heard)[:_WORDS]
    if said is not None:
        for line, wrong in zip(
            (above, below), mismatched(parted(said, language), parted(heard, language)), strict=True
        ):
            line[:] = [span(word, "cn-differs") if at in wrong else word for at, word in enumerate(line)]
    return join(
        tag("div", join(line, " ") or "–", " …" if len(whole) > _WORDS else "")
        for line, whole in ((above, said or ()), (below, heard))
    )
