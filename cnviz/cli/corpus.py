"""What the commands that run over a corpus share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cnviz.cli import options, project
from cnviz.cli.results import Complaints
from cnviz.text import check_encoding, listing, quote, readable

if TYPE_CHECKING:
    from cnviz.corpus.files import Corpus
    from cnviz.corpus.records import Record
    from cnviz.readers.sources import Source
    from cnviz.readers.utterance import Utterance
    from cnviz.rules.model import Rules
    from cnviz.scoring.evaluation import Evaluation
    from cnviz.settings import Settings

    PromptOf = Callable[[Utterance], str]

references_option = options.together(
    click.option(
        "--references",
        metavar="FILE",
        help="A table, JSON Lines, Kaldi text, STM, trn, MLF or CTM.  [default: the corpus's]",
    ),
    click.option(
        "--column",
        "columns",
        metavar="ROLE=HEADING",
        multiple=True,
        help="The table's column for id, reference, interpretation, category, split, prompt or dialogue; "
        "none for no column.",
    ),
)
arguments = options.together(
    click.argument("paths", nargs=-1, required=True, metavar="CORPUS..."),
    click.option("--rules", metavar="FILE", help="A rule file.  [default: the corpus's rules.yaml]"),
    references_option,
)
aside_option = click.option("--set-aside", is_flag=True, help="Hold out the utterances that the app's switch does.")


def title(paths: Sequence[str]) -> str:
    return listing(readable(Path(path).resolve().name) for path in paths)


def opened(paths: Sequence[str], values: options.Values, own_rules: bool = True) -> Corpus:
    return _sorted(project.adopt(paths, values), values, own_rules)


def _sorted(found: project.Found, values: options.Values, own_rules: bool) -> Corpus:
    with options.lasting_imports():
        from cnviz.corpus.files import sort_files
        from cnviz.readers.sources import single
        from cnviz.references.columns import for_any_table

    if wrong := [given for given in values["columns"] if "=" not in given]:
        raise click.UsageError(f"--column takes ROLE=HEADING, as in interpretation=Goal, not {quote(wrong[0])}")
    chosen = for_any_table(dict(given.split("=", 1) for given in values["columns"]))
    own_rules = own_rules and not values["rules"]
    check_encoding(encoding := values.get("encoding"))
    table = single(values["references"]) if values["references"] else None
    corpus = sort_files(found, table, own_rules, encoding, chosen)
    for note in filter(None, (layout.note for layout in corpus.references.layouts)):
        click.echo(f"Note: {note}", err=True)
    return corpus


def prompts(found: project.Found, values: options.Values, rules: Rules | None) -> tuple[PromptOf, Source | None]:
    """For a command that needs nothing else of the references: each utterance's prompt, and the table if one is read.

    A table is looked for only where a prompt could change a result.
    """
    from cnviz.references.model import References

    given = options.prompt(values, rules)
    matters = given is None and (values["references"] or (rules and rules.prompts))
    files = _sorted(found, values, own_rules=False) if matters else None
    return partial((files.references if files else References()).prompt_of, given=given), files.table if files else None


def evaluated(
    corpus: Corpus,
    values: options.Values,
    methods: Iterable[str],
    earlier: Iterable[Record] | None = None,
    rules: Rules | None = None,
    settings: Settings | None = None,
) -> Evaluation:
    """With its progress on show in a terminal."""
    with options.lasting_imports():
        from cnviz.corpus.run import plan_for, run
        from cnviz.scoring.collect import collect

    rules = rules or options.rules(values) or corpus.rules()
    settings = settings or project.settings(values, rules)
    plan = plan_for(corpus, rules, methods, options.prompt(values, rules))
    records = run(
        corpus,
        plan,
        options.read_options(values),
        earlier=earlier,
        jobs=values["jobs"],
        scheduler=values.get("scheduler"),
    )
    hidden = not sys.stderr.isatty()
    with (
        closing(records),
        click.progressbar(records, label="Lattices", show_pos=True, file=sys.stderr, hidden=hidden) as bar,
    ):
        return collect(bar, corpus, plan, settings)


def finish(*evaluations: Evaluation) -> None:
    """Name the lattices that could not be read, and fail if there are any."""
    from cnviz.lattice.notices import ASSUMED_ENCODING

    complaints, unsure = Complaints(), []
    for evaluation in evaluations:
        unsure += [evaluation.plan.references.file] if evaluation.plan.references.encoding_assumed else []
        unsure += [record.id for record in evaluation.records if record.lattice.encoding_assumed]
        for error in evaluation.failures:
            complaints.add(error)
    if unsure:
        click.echo(f"Note: {ASSUMED_ENCODING} ({listing(dict.fromkeys(unsure), 3)})", err=True)
    complaints.finish()
