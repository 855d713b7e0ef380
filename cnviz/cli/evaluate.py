"""``cnviz evaluate``."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from cnviz.cli import corpus, options, project
from cnviz.cli.output import Output, format_of
from cnviz.methods import IN_THE_PAPER
from cnviz.settings import Costs

if TYPE_CHECKING:
    from cnviz.corpus.files import Corpus
    from cnviz.scoring.evaluation import Evaluation

_ENDINGS = {"text": ".txt", "json": ".json", "html": ".html", "csv": ".csv"}


@click.command()
@corpus.arguments
@options.prompt_option
@options.building
@click.option(
    "--methods", metavar="LIST", help="The methods to compare, with commas between.  [default: the paper's three]"
)
@options.costs_option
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
    format, files = format or format_of(output, _ENDINGS, "text"), corpus.opened(paths, values)
    costs = options.costs(values)
    is_input = options.input_test(files.sources, values, files.rule_file, files.table, *files.audio.values())
    with Output(output, _ENDINGS[format], is_input) as out:
        evaluation = _evaluated(files, values)
        out.write("evaluation", _render(evaluation, costs, format, corpus.title(paths)).encode())
    corpus.finish(evaluation)


def _evaluated(files: Corpus, values: options.Values) -> Evaluation:
    """The verdict is on ``--method``; if that is not given and ``--methods`` leaves the usual one out, on the first."""
    listed, rules = (values["methods"] or "").lower().replace(",", " ").split(), options.rules(values) or files.rules()
    settings = project.settings(values, rules)
    if listed and settings.method not in listed and not options.given(values, "method"):
        settings = replace(settings, method=listed[0])
    return corpus.evaluated(files, values, [*(listed or IN_THE_PAPER), settings.method], rules=rules, settings=settings)


def _render(evaluation: Evaluation, costs: Costs, format: str, name: str) -> str:
    from cnviz.report import document, tables
    from cnviz.report.as_json import as_json
    from cnviz.scoring.choosing import choose

    if format == "csv":
        return document.as_csv([tables.utterances(evaluation)])
    choice = choose(evaluation, costs=costs)
    if format == "html":
        return document.as_html(evaluation, choice, name)
    if format == "json":
        return json.dumps(as_json(evaluation, choice), ensure_ascii=False) + "\n"
    return document.as_text(evaluation, choice)
