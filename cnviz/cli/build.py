"""``cnviz build``."""

from __future__ import annotations

from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from cnviz.cli import corpus, options, project
from cnviz.cli.output import Output, format_of
from cnviz.cli.results import Written, write_all
from cnviz.errors import CnvizError
from cnviz.settings import OUTPUT_FORMATS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from cnviz.lattice.batch import Lattices
    from cnviz.readers.utterance import Utterance

_ENDINGS = {name: ending for name, (_, ending) in OUTPUT_FORMATS.items()}


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.rules_option
@options.prompt_option
@corpus.references_option
@options.building
@click.option(
    "--format",
    type=click.Choice(list(OUTPUT_FORMATS), case_sensitive=False),
    help="[default: by the output's name, else text]",
)
@click.option("--output", "-o", metavar="PATH", help="A file, or a folder for one file an utterance.")
@click.option("--trace", is_flag=True, help="Add each word's arcs and the builder's decisions to the JSON.")
@options.read_flags
@options.jobs_option
def build(paths: tuple[str, ...], format: str | None, output: str | None, trace: bool, **values: Any) -> None:
    """Build confusion networks from lattice files, folders or zips."""
    format = format or format_of(output, _ENDINGS, "json" if trace else "text")
    if trace and format != "json":
        raise CnvizError("--trace needs --format json")
    with options.lasting_imports():
        from cnviz import writing
        from cnviz.exports import record
        from cnviz.exports.networks import sausages
        from cnviz.lattice.notices import notices_of_each
        from cnviz.pipeline import Analyses
        from cnviz.readers.batch import each_batch

    sources = project.adopt(paths, values)
    rules = project.rules(sources, values)
    settings = project.settings(values, rules)
    read_options = options.read_options(values, numbers_will_do=format == "sau" and not rules)
    prompt_of, table = corpus.prompts(sources, values, rules)

    def job(utterances: Sequence[Utterance], lattices: Lattices) -> list[Written]:
        analyses, notes, shared = Analyses(lattices, rules, settings), notices_of_each(lattices), []
        if format == "sau":  # the format has no room for the record, or for words
            texts = sausages(lattices, analyses.networks, settings.prune_ratio, read_options.words)
            shared.append(record.one_line(record.record(lattices, settings)))
            if record.word_numbers(lattices, read_options.words) is None:
                shared.append("The words are written in place; Kaldi needs their numbers, from --words.")
        else:
            each = analyses.each(list(map(prompt_of, utterances)))
            texts = [writing.body(analysis, format, read_options.words, trace) for analysis in each]
        return [(one.id, text.encode(), own + shared) for one, text, own in zip(utterances, texts, notes, strict=True)]

    is_input = options.input_test(sources, values, table, project.rule_file(sources, values))
    with (
        Output(output, _ENDINGS[format], is_input, writing.opening(format).encode()) as out,
        closing(each_batch(job, sources, read_options, values["jobs"], bulky=format == "html")) as results,
    ):
        complaints = write_all(results, out, paths)
    complaints.finish()
