"""An evaluation as one JSON object. docs/reference/commands.md lists its keys."""

from __future__ import annotations

from typing import Any

from cnviz import settings_file
from cnviz.report.tables import plain, tables
from cnviz.report.verdict import covered, outdated, remarks, tuned, unmatched, verdict
from cnviz.scoring import service
from cnviz.scoring.choosing import Choice, learnt_from
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST
from cnviz.settings import THRESHOLDS


def _tuning(evaluation: Evaluation) -> dict[str, Any] | None:
    if (tuning := evaluation.settings.tuning) is None:
        return None
    return {
        "summary": f"{tuned(evaluation)} {outdated(evaluation)}".strip(),
        "turns": tuning.turns,
        "source": tuning.source,
        "cross_validated": learnt_from(evaluation),
        "outdated": tuning.is_outdated(evaluation.rules),
    }


def _service(evaluation: Evaluation) -> dict[str, Any]:
    def counts(hypothesis: str) -> dict[str, int]:
        served = service.served(evaluation, hypothesis)
        return {fate.name.lower(): len(found) for fate, found in served.utterances.items()}

    return {
        "summary": service.summary(evaluation),
        ONE_BEST: counts(ONE_BEST),
        "network": counts(evaluation.settings.method),
    }


def choice_as_json(choice: Choice) -> dict[str, Any]:
    return {
        "summary": choice.summary,
        "costs": choice.costs._asdict(),
        "settings": choice.settings and settings_file.plain(choice.settings),
        "cost": choice.cost,
        "one_best_cost": choice.one_best_cost,
        "one_best_confirms": choice.one_best_confirms,
        "price": choice.price._asdict(),
        "one_best_price": choice.one_best_price._asdict(),
        "gain": choice.gain.points,
        "interval": [choice.gain.low, choice.gain.high],
        "rivals": {"summary": choice.rivalry, **choice.rivals._asdict()},
    }


def as_json(evaluation: Evaluation, choice: Choice | None) -> dict[str, Any]:
    def methods(under: Evaluation) -> dict[str, dict[str, Any]]:
        return {name: under.score(name)._asdict() for name in (ONE_BEST, *evaluation.plan.methods)}

    curves = {name: evaluation.curve(name).tolist() for name in evaluation.plan.methods if evaluation.judged.any()}
    without_reference, without_lattice = unmatched(evaluation)
    return {
        "verdict": verdict(evaluation),
        "covered": covered(evaluation),
        "utterances": len(evaluation.records),
        "settings": settings_file.plain(evaluation.settings),
        "tuning": _tuning(evaluation),
        "service": _service(evaluation) if evaluation.rules else None,
        "choice": choice and choice_as_json(choice),
        "read_as": evaluation.read_as,
        "methods": methods(evaluation),
        "methods_without_first_pass": methods(evaluation.but(first_pass=False)),
        "curves": {
            name: {"threshold": THRESHOLDS, **dict(zip(("fa", "sub", "fr"), curve, strict=True))}
            for name, curve in curves.items()
        },
        "tables": {
            table.name: {
                "title": table.title,
                "columns": table.columns,
                "rows": [list(map(plain, row)) for row in table.rows],
            }
            for table in tables(evaluation).values()
        },
        "failures": [{"file": error.file, "line": error.line, "cause": error.cause} for error in evaluation.failures],
        "lattices_without_reference": without_reference,
        "references_without_lattice": without_lattice,
        "remarks": remarks(evaluation),
    }
