"""The ``cnviz`` command. Each subcommand imports what it needs when it runs, so that the others start at once."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

import click

from cnviz.cli import build, compare, convert, draft, evaluate, files, listen, rules, serve, suggest, tune
from cnviz.cli.allocator import reuse_freed_memory
from cnviz.errors import CnvizError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # cnviz has its own threads, and no linear algebra
        reuse_freed_memory()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except CnvizError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(f"{error.filename or 'output'}: {error.strerror}") from None


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cnviz")
@click.pass_context
def main(context: click.Context) -> None:
    """Inspect word lattices, their confusion networks and what they mean.

    With no command, opens the app on its sample.
    """
    if context.invoked_subcommand is None:
        with serve.app.make_context("app", [], context) as defaults:
            serve.app.invoke(defaults)


for _command in (
    serve.app,
    build.build,
    rules.interpret,
    rules.check,
    evaluate.evaluate,
    tune.tune,
    draft.draft,
    suggest.suggest,
    compare.compare,
    convert.convert,
    files.files,
    listen.listen,
):
    main.add_command(_command)
