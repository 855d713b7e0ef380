"""``cnviz evaluate``."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cnviz.cli import corpus, options
from cnviz.cli.output import Output, format_of
from cnviz.methods import IN_THE_PAPER
from cnviz.settings import Costs
from cnviz.text import listing, readable

if TYPE_CHECKING:
    from cnviz.scoring.evaluation import Evaluation

_ENDINGS = {"text": ".txt", "json": ".json", "html": ".html", "csv": ".csv"}


@click.command()
@corpus.arguments
@options.prompt_option
@options.building
@click.option(
    "--methods", metavar="LIST", help="The methods to compare, with commas between.  [default: the paper's three]"
)
@click.option(
    "--costs",
    type=float,
    nargs=3,
    default=tuple(Costs()),
    metavar="WRONG CONFIRM REPEAT",
    help="What a wrong action, a confirmation and a repeat cost, for choosing settings.  [default: 5 1 2]",
)
@click.option(
    "--format",
    type=click.Choice(list(_ENDINGS), case_sensitive=False),
    help="[default: by the output's name, else text]",
)
@click.option("--output", "-o", metavar="FILE", help="Write here instead of to standard output.")
@options.read_flags
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def evaluate(paths: tuple[str, ...], format: str | None, output: str | None, **values: Any) -> None:
    """How a service would fare on a folder or zip of lattices, and the paper's tables. Ctrl+C cancels."""
    format, costs = format or format_of(output, _ENDINGS, "text"), Costs(*values["costs"]).checked()
    files = corpus.opened(paths, values)
    is_input = options.input_test(files.sources, values, files.rule_file, files.table, *files.audio.values())
    with Output(output, _ENDINGS[format], is_input) as out:
        evaluation = corpus.evaluated(files, values, _methods(values))
        name = listing(readable(Path(path).resolve().name) for path in paths)
        out.write("evaluation", _render(evaluation, costs, format, name).encode())
    corpus.finish(evaluation)


def _methods(values: options.Values) -> list[str]:
    """The verdict is on ``--method``; if that is left to a default that is not listed, on the first listed."""
    listed = (values["methods"] or "").lower().replace(",", " ").split() or list(IN_THE_PAPER)
    defaulted = click.get_current_context().get_parameter_source("method") is click.core.ParameterSource.DEFAULT
    if defaulted and values["method"] not in listed:
        values["method"] = listed[0]
    return [*listed, values["method"]]


def _render(evaluation: Evaluation, costs: Costs, format: str, name: str) -> str:
    from cnviz.report import document, tables
    from cnviz.report.as_json import as_json
    from cnviz.scoring import choosing

    if format == "csv":
        return document.as_csv([tables.utterances(evaluation)])
    choice = choosing.choose(evaluation, costs=costs)
    if format == "json":
        return json.dumps(as_json(evaluation, choice), ensure_ascii=False) + "\n"
    if format == "html":
        return document.as_html(evaluation, choice, name)
    return document.as_text(evaluation, choice)
