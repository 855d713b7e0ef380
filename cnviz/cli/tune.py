"""``cnviz tune``."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from cnviz import settings_file
from cnviz.cli import corpus, options
from cnviz.cli.output import Output
from cnviz.errors import CnvizError


@click.command()
@corpus.arguments
@options.prompt_option
@options.shaping
@options.costs_option
@click.option("--output", "-o", metavar="FILE", help="Such as CORPUS/settings.json.  [default: nothing is saved]")
@options.read_flags
@options.jobs_option
def tune(paths: tuple[str, ...], output: str | None, **values: Any) -> None:
    """Learn from the references how often an interpretation is right, and set the levels from the costs."""
    with options.lasting_imports():
        from cnviz.scoring import choosing

    files = corpus.opened(paths, values)
    settings, costs = replace(options.settings(values), tuning=None), options.costs(values)
    if output and (output.endswith("/") or Path(output).is_dir()):
        output = str(Path(output, settings_file.NAME))
    elif output and output != "-" and Path(output).suffix.lower() != ".json":
        raise CnvizError(f"--output must be a folder that exists or end in .json, which {output} does not")
    with Output(output, ".json", _refuse_other_files) as out:
        evaluation = corpus.evaluated(files, values, [settings.method], settings=settings)
        choice = choosing.choose(evaluation, costs=costs, source=corpus.title(paths))
        if choice is None:
            raise CnvizError(f"tuning needs rules, and references for {choosing.lack(evaluation)}")
        if output:
            read_options = replace(options.read_options(values), words=None)
            out.write("settings", settings_file.text(settings_file.Saved(choice.tuned, costs, read_options)).encode())
    click.echo(f"{choice.summary}\n{choice.rivalry}", err=output == "-")
    if output != "-":
        click.echo(f"Saved in {output}." if output else "Nothing was saved; for that, give --output.", err=True)
    corpus.finish(evaluation)


def _refuse_other_files(path: Path) -> bool:
    """Earlier settings are there to be replaced, even those that were read."""
    from cnviz.corpus.files import holds_settings
    from cnviz.readers.sources import single

    if path.is_file() and path.stat().st_size and not holds_settings(single(path)):
        raise CnvizError(f"{path} already exists, and holds no settings of cnviz; choose another --output")
    return False
