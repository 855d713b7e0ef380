"""``cnviz draft``."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from cnviz import atomic
from cnviz.cli import corpus, options
from cnviz.errors import CnvizError


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="CORPUS...")
@corpus.references_option
@click.option("--rules", metavar="FILE", help="Start from these rules, and add what they are missing.")
@click.option("--language", default="", metavar="CODE", help="Such as en or fr. It goes into the rules.")
@click.option("--output", "-o", metavar="FILE", help="A new rule file.  [default: the screen]")
@corpus.aside_option
@options.read_flags
def draft(paths: tuple[str, ...], language: str, output: str | None, set_aside: bool, **values: Any) -> None:
    """Write a rule file from the references of a corpus, or from just its table."""
    with options.lasting_imports():
        from cnviz.suggest.drafting.from_files import draft_corpus

    files = corpus.opened(paths, values, own_rules=False)
    drafted = draft_corpus(files, language, set_aside, options.read_options(values), options.rules(values))
    if output in (None, "-"):
        click.echo(drafted.text, nl=False)
    else:
        _write(Path(str(output)), drafted.text)
    for addition in drafted.added:
        click.echo(f"{addition.described} Fixes {len(addition.fixed):,}, breaks {len(addition.broken):,}.", err=True)
    click.echo(drafted.summary, err=True)


def _write(path: Path, text: str) -> None:
    if path.is_file() and path.read_bytes() not in (b"", text.encode()):
        raise CnvizError(f"{path} already exists, and may hold your own work; choose another name, or delete it first")
    atomic.write(path, text.encode())
