"""An evaluation as tables. The page, the command and the report all show these."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from cnviz.compiled import Flags
from cnviz.quantities import per
from cnviz.ragged import coded
from cnviz.scoring import errors, service
from cnviz.scoring.concepts import MISTAKES, by_concept
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.outcomes import ERRORS, Outcome
from cnviz.scoring.results import ONE_BEST

_TOP = 10


class Count(NamedTuple):
    """A number of utterances that can be opened, by their places in the evaluation."""

    utterances: tuple[int, ...]
    hypothesis: str | None = None
    """Whose results put them there, if not the chosen method's."""
    first_pass: bool | None = None
    """Whether they were counted with first-pass rejection, if not as the settings say."""


class InterpretationCell(str):
    """Text in which a page marks what differs from another interpretation."""

    against: str | None

    @classmethod
    def of(cls, text: str, against: str | None) -> InterpretationCell:
        made = cls(text)
        made.against = against
        return made


Cell = str | int | float | Count | None


class Table(NamedTuple):
    name: str
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""


def shown(cell: Cell) -> str:
    if isinstance(cell, Count):
        return f"{len(cell.utterances):,}"
    if isinstance(cell, float):
        return f"{cell:,.1f}" if cell >= 10 else f"{cell:.2f}"
    return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def plain(cell: Cell) -> str | int | float | None:
    return len(cell.utterances) if isinstance(cell, Count) else round(cell, 4) if isinstance(cell, float) else cell


def title(hypothesis: str) -> str:
    return "1-best" if hypothesis == ONE_BEST else hypothesis


def _count(which: Flags | Iterable[int]) -> Count:
    return Count(tuple(np.flatnonzero(which).tolist() if isinstance(which, np.ndarray) else which))


def _categories(evaluation: Evaluation) -> dict[str, Flags]:
    names, number = coded((reference and reference.category) or "(none)" for reference in evaluation.references)
    return {} if names == ["(none)"] else {name: number == n for name, n in sorted(zip(names, count()))}


def tables(evaluation: Evaluation) -> dict[str, Table]:
    """Those that the references allow, by name."""
    return {name: make(evaluation) for name, make in _makers(evaluation).items()}


def table(evaluation: Evaluation, name: str) -> Table | None:
    make = _makers(evaluation).get(name)
    return make(evaluation) if make else None


def opened(table: Table, click: str) -> tuple[str, Count] | None:
    """The count that a click on ``table_html`` names, with a title for its utterances."""
    row, column = map(int, click.split()[1:])
    if row >= len(table.rows) or not isinstance(cell := table.rows[row][column], Count):
        return None
    labels = " → ".join(label for label in table.rows[row] if isinstance(label, str)) or table.title
    heading = table.columns[column]
    return labels if heading in ("Utterances", "Times") else f"{labels}: {heading}", cell


def _makers(evaluation: Evaluation) -> dict[str, Callable[[Evaluation], Table]]:
    judged, transcribed = evaluation.judged.any(), evaluation.reference_words.any()
    makers: dict[str, tuple[object, Callable[[Evaluation], Table]]] = {
        "service": (evaluation.rules, _service),
        "calibration": (judged, _calibration),
        "results": (judged, _results),
        "corpus": (True, _corpus),
        "wer_without_first_pass": (transcribed, partial(_wer, first_pass=False)),
        "sizes": (True, _sizes),
        "wer": (transcribed, partial(_wer, first_pass=True)),
        "first_pass": (True, _first_pass),
        "causes": (judged, _causes),
        "concepts": (judged, _concepts),
        "confused_concepts": (judged, _confused_concepts),
        "confused_interpretations": (judged, _confused_interpretations),
        "confused_words": (transcribed, _confused_words),
        "disagreements": (True, _disagreements),
    }
    return {name: make for name, (possible, make) in makers.items() if possible}


def _service(evaluation: Evaluation) -> Table:
    both = {name: service.served(evaluation, name) for name in (ONE_BEST, evaluation.chosen)}
    rows: list[list[Cell]] = [
        [title(name), *(Count(found, name) for found in served.utterances.values())] for name, served in both.items()
    ]
    return Table("service", "What the service does", ["", *both[ONE_BEST].utterances], rows)


def _calibration(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = [
        [level.name, _count(level.utterances), level.claimed, level.right] for level in service.calibration(evaluation)
    ]
    if evaluation.settings.tuning:
        note = "The probability is tuned, so the last two columns should be close."
    else:
        note = "The probability is the recogniser's own doubt. It knows nothing of words that were never proposed, or "
        note += "of gaps in the rules, and favour inflates it. So set the levels by how often it is right."
    columns = ["Probability", "Utterances", "Mean probability %", "Right %"]
    return Table("calibration", "How often each level of probability is right", columns, rows, note)


def _causes(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = [
        [errors.CAUSES[name], _count(found)]
        for name, found in errors.causes(evaluation).items()
        if found or name not in ("file", "unsure")
    ]
    method = "the network" if evaluation.finished else evaluation.settings.method
    return Table("causes", f"Why {method} goes wrong", ["Cause", "Utterances"], rows)


def _concepts(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = [
        [
            *(one.name, _count(one.wrong), _count(one.outcomes)),
            *(_count(one.having(outcome)) for outcome in MISTAKES),
            *(one.precision, one.recall),
        ]
        for one in by_concept(evaluation)
    ]
    columns = ["Concept", "Wrong", "Utterances", *MISTAKES.values(), "Precision %", "Recall %"]
    note = "A concept's utterances are those that want it or are given it. Mistaken: given with another value. "
    note += "Precision: how often it is right when given. Recall: how often it is given rightly when wanted."
    return Table("concepts", "Errors by concept", columns, rows, note)


def _confused_concepts(evaluation: Evaluation) -> Table:
    groups: errors.Groups = {pair: found for one in by_concept(evaluation) for pair, found in one.confusions.items()}
    return _confusions("concepts", ["Wanted", "Given"], errors.largest_first(groups))


def _confused_interpretations(evaluation: Evaluation) -> Table:
    groups = errors.meaning_confusions(evaluation)
    marked: errors.Groups = {
        pair if errors.REJECTED in pair else (InterpretationCell.of(*pair), InterpretationCell.of(*pair[::-1])): found
        for pair, found in groups.items()
    }
    return _confusions("interpretations", ["Reference", "Given"], marked)


def _confused_words(evaluation: Evaluation) -> Table:
    return _confusions("words", ["Said", "Heard"], errors.word_confusions(evaluation), f"{evaluation.unit}s")


def _disagreements(evaluation: Evaluation) -> Table:
    text = f"The first guess and the methods differ in their {'meaning' if evaluation.rules else 'words'}"
    row: list[Cell] = [text, _count(errors.disagreements(evaluation))]
    return Table("disagreements", "Where the methods disagree", ["", "Utterances"], [row])


def _rate(evaluation: Evaluation) -> str:
    return f"{evaluation.rate_name} %"


def _results(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = []
    for name in evaluation.hypotheses:
        score, found = evaluation.score(name), evaluation.results(name).outcomes
        counts = (_count(found == kind)._replace(hypothesis=name) for kind in ERRORS)
        rows.append([title(name), score.wer, score.ier, *counts])
    note = (
        "FA: accepted, but should be rejected. Sub: the wrong interpretation. FR: rejected, but should be understood."
    )
    heading = f"Errors at threshold {evaluation.settings.threshold:g}"
    return Table("results", heading, ["", _rate(evaluation), "IER %", *(kind.label for kind in ERRORS)], rows, note)


def _corpus(evaluation: Evaluation) -> Table:
    arcs = np.array([record.lattice.arcs for record in evaluation.records])
    oracle = np.array([record.lattice.oracle for record in evaluation.records])
    rows: list[list[Cell]] = [
        [
            *(name, _count(chosen), int(evaluation.reference_words[chosen].sum()), int(arcs[chosen].sum())),
            *(round(float(arcs[chosen].mean())), per(oracle[chosen].sum(), evaluation.reference_words.sum(), 100)),
        ]
        for name, chosen in {**_categories(evaluation), "All": arcs >= 0}.items()
    ]
    columns = [
        "Category",
        "Utterances",
        f"{evaluation.unit.title()}s",
        "Arcs",
        "Arcs each",
        f"Lattice oracle {_rate(evaluation)}",
    ]
    return Table("corpus", "The corpus (table 1)", columns, rows)


def _wer(evaluation: Evaluation, first_pass: bool) -> Table:
    evaluation = evaluation.but(first_pass=first_pass)
    categories, unit = _categories(evaluation), evaluation.unit
    rows: list[list[Cell]] = []
    for name in evaluation.hypotheses:
        results = evaluation.results(name)
        wrong, total = results.word_errors, results.reference_words.sum()
        rows.append(
            [title(name), *(per(wrong[chosen].sum(), total, 100) for chosen in (wrong >= 0, *categories.values()))]
        )
    note = f"A category's share is its errors over all reference {unit}s, so the shares add up." if categories else ""
    name, how, number = ("wer", "with", 4) if first_pass else ("wer_without_first_pass", "without", 2)
    heading = f"{unit.title()} error rate {how} first-pass rejection (table {number})"
    return Table(name, heading, ["", _rate(evaluation), *categories], rows, note)


def _sizes(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = []
    for method in evaluation.hypotheses[1:]:
        before, after = evaluation.sizes(method, (math.inf, evaluation.settings.prune_ratio))
        rows.append([method, *(cell for pair in zip(before, after, strict=True) for cell in pair)])
    columns = ["", "Width", "pruned", "Depth", "pruned", f"Oracle {_rate(evaluation)}", "pruned"]
    if not evaluation.finished:
        columns.append("Build, ms each")
        for row, method in zip(rows, evaluation.plan.methods, strict=True):
            row.append(1000 * float(evaluation.summaries(method).seconds.mean()))
    base = f"reference {evaluation.unit}" if evaluation.reference_words.any() else "word of the 1-best"
    note = f"Width: classes per {base}. Depth: words per class. Pruned at ratio {evaluation.settings.prune_ratio:g}."
    if evaluation.results(ONE_BEST).rejected.any():
        note += " Utterances that the first pass rejects have no network, so their words count against the oracle."
    return Table("sizes", "Network size before and after pruning (table 3)", columns, rows, note)


def _first_pass(evaluation: Evaluation) -> Table:
    rejected = np.array([verdict is not None for verdict in evaluation.first_pass])
    known = evaluation.judged if evaluation.judged.any() else evaluation.transcribed
    rightly = rejected & known & ~(evaluation.in_domain if evaluation.judged.any() else evaluation.reference_words > 0)
    row: list[Cell] = [_count(rejected)._replace(first_pass=True), per(rejected.sum(), len(rejected), 100)]
    row += [
        _count(rightly)._replace(first_pass=True) if known.any() else None,
        per(rightly.sum(), (rejected & known).sum(), 100),
    ]
    return Table(
        "first_pass", "First-pass rejection", ["Rejected", "Networks saved %", "Rightly", "Precision %"], [row]
    )


def _confusions(what: str, columns: list[str], groups: errors.Groups, called: str = "") -> Table:
    rows: list[list[Cell]] = [[*pair, _count(found)] for pair, found in list(groups.items())[:_TOP]]
    return Table(f"confused_{what}", f"Top confusions of {called or what}", [*columns, "Times"], rows)


def utterances(evaluation: Evaluation) -> Table:
    """A row for each utterance, under the chosen method."""
    cause = errors.cause_of_each(evaluation)
    results = evaluation.results()
    rows: list[list[Cell]] = []
    for n, (record, reference, wanted, decision) in enumerate(
        zip(evaluation.records, evaluation.references, evaluation.wanted, results.decisions, strict=True)
    ):
        meant, given = (wanted and wanted.interpretation) or "", decision.interpretation or ""
        rows.append([
            record.id,
            reference.category if reference else "",
            (reference and reference.written) or "",
            " ".join(record.lattice.one_best),
            " ".join(decision.words),
            meant and InterpretationCell.of(meant, given),
            given and InterpretationCell.of(given, meant),
            Outcome(results.outcomes[n]).label if wanted else "",
            cause.get(n, ""),
            int(results.word_errors[n]) if evaluation.transcribed[n] else None,
            record.lattice.arcs,
            str(decision.action) if evaluation.rules else "",
            decision.probability if record.lattice.measures_doubt else None,
        ])  # fmt: skip
    columns = [
        "Id",
        "Category",
        "Reference",
        "1-best",
        "Consensus",
        "Wanted",
        "Given",
        "Outcome",
        "Cause",
        f"{evaluation.unit.title()} errors",
        "Arcs",
        "Decision",
        "Probability",
    ]
    return Table("utterances", "Utterances", columns, rows)


PAPER = Table(
    "paper",
    "The paper's own figures, on its own corpus",
    ["", "WER %", "C1", "C2", "C3", "Width", "Depth"],
    [
        ["1-best", "42.0", "6.8", "10.9", "24.3", None, None],
        ["pivot", "44.3", "6.6", "10.8", "26.9", "2.7", "13"],
        ["multilevel", "42.3", "6.3", "10.2", "25.8", "2.6", "9.2"],
        ["multilevel-no-empty", "38.6", "5.3", "8.7", "24.6", "1.8", "7.5"],
    ],
    "Minescu and Damnati, tables 3 and 4: 6,501 real calls to a French telephone service, with first-pass rejection. "
    "cnviz did not measure these.",
)
