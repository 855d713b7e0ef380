"""An evaluation as a document: plain text, CSV, or one HTML file that needs no network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from cnviz.exports import spreadsheet
from cnviz.figures import markup
from cnviz.figures.markup import tag
from cnviz.report import tables, turns
from cnviz.report.table_markup import table_html
from cnviz.report.tables import Table
from cnviz.report.verdict import covered, in_use, outdated, remarks, tuned, verdict
from cnviz.scoring import service
from cnviz.scoring.choosing import Choice
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import THRESHOLDS, Costs

_PAGE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1d2433; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; }
.cn-section { margin: 1.8rem 0; }
.cn-lead { margin-top: 0.8rem; }
summary { cursor: pointer; font-weight: 600; }
"""


def _to_use(choice: Choice) -> str:
    if choice.settings is None:
        return ""
    costs = "" if choice.costs == Costs() else " with --costs " + " ".join(f"{cost:.10g}" for cost in choice.costs)
    return f"To use this tuning, run cnviz tune on the same files{costs}, or press Choose for me on the Corpus page."


def _settings(evaluation: Evaluation) -> str:
    settings = evaluation.settings
    first_pass = "with" if settings.first_pass else "without"
    chosen = f"{settings.method}, pruning ratio {settings.prune_ratio:g}, threshold {settings.threshold:g}"
    chosen += f", favour {settings.favour:g}, confirm below {settings.confirm_below:g}"
    chosen += f", reject below {settings.reject_below:g}"
    chosen += f", {first_pass} first-pass rejection"
    return f"Settings: {chosen}. Read as: {'; '.join(evaluation.read_as[:3]) or 'nothing'}."


def as_csv(some: Iterable[Table]) -> str:
    """One table is plain columns. Several each get their title above, and a blank row between."""
    every = list(some)
    parts: list[list[Sequence[object]]] = [
        [[table.title], table.columns, *(list(map(tables.plain, row)) for row in table.rows)] for table in every
    ]
    if len(parts) == 1:
        del parts[0][0]
    return spreadsheet.BOM + "\n".join(map(spreadsheet.rows, parts))


def _curve(evaluation: Evaluation) -> Table:
    curves = [evaluation.curve(method) for method in evaluation.hypotheses[1:]]
    rows: list[list[tables.Cell]] = [
        [f"{THRESHOLDS[i]:.1f}", *(" / ".join(map(str, curve[:, i])) for curve in curves)]
        for i in range(0, len(THRESHOLDS), 10)
    ]
    return Table(
        "curve", "FA / Sub / FR as the threshold moves (figure 1)", ["Threshold", *evaluation.hypotheses[1:]], rows
    )


def as_text(evaluation: Evaluation, choice: Choice | None) -> str:
    lines = [verdict(evaluation)]
    if evaluation.rules:
        lines += [service.summary(evaluation), in_use(evaluation), tuned(evaluation), outdated(evaluation)]
    if choice:
        lines += [choice.summary, choice.rivalry, _to_use(choice)]
    lines = [*filter(None, lines), covered(evaluation), *remarks(evaluation), _settings(evaluation)]
    curve = [_curve(evaluation)] if evaluation.judged.any() else []
    for table in [*tables.tables(evaluation).values(), *curve]:
        cells = [table.columns, *([tables.shown(cell) for cell in row] for row in table.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        left = [all(isinstance(row[i], str) for row in table.rows) for i in range(len(widths))]
        lines += ["", table.title]
        for row in cells if table.rows else [["None."]]:
            lines.append(
                "  "
                + "  ".join(
                    c.ljust(w) if flush else c.rjust(w) for c, w, flush in zip(row, widths, left, strict=False)
                ).rstrip()
            )
    return "\n".join(lines) + "\n"


def as_html(evaluation: Evaluation, choice: Choice | None, name: str) -> str:
    from cnviz.report import charts

    figures, every = charts.overviews(evaluation), tables.tables(evaluation)
    if evaluation.judged.any():
        figures = {
            "Wrong actions against questions": charts.trade_off(evaluation),
            "False rejections against false acceptances (figure 1)": charts.operating_curve(evaluation),
            **figures,
        }
    pictures = [
        markup.section(title, Markup(figure.to_html(full_html=False, include_plotlyjs=n == 0, config=charts.CONFIG)))
        for n, (title, figure) in enumerate(figures.items())
    ]
    opening = []
    if evaluation.rules:
        said = " ".join(filter(None, [in_use(evaluation), tuned(evaluation), outdated(evaluation)]))
        opening += [turns.of_100(evaluation), markup.note(said)]
    if choice:
        notes = map(markup.note, (choice.whole_price, choice.rivalry, _to_use(choice)))
        opening.append(markup.section("The cheapest settings", tag("p", choice.advice), *notes))
    opening.append(markup.notes([*remarks(evaluation), *map(str, evaluation.failures)]))
    if evaluation.judged.any():
        opening += [pictures.pop(0), table_html(every.pop("calibration"))]
    body = tag(
        "body",
        tag("h1", f"cnviz evaluation: {name}"),
        markup.note(covered(evaluation)),
        *opening,
        tag("h2", "Research: the paper's figures"),
        tag("p", verdict(evaluation)),
        pictures[0],
        *(table_html(table) for table in every.values() if table.name != "service"),
        *pictures[1:],
        tag("details", tag("summary", "Every utterance"), table_html(tables.utterances(evaluation))),
        table_html(tables.PAPER),
        markup.note(_settings(evaluation)),
    )
    meta = Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    head = tag("head", meta, tag("title", f"cnviz: {name}"), tag("style", markup.STYLE, Markup(_PAGE)))
    return f"<!doctype html>{tag('html', head, body, lang='en')}\n"
