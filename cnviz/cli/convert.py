"""``cnviz convert``."""

from __future__ import annotations

from contextlib import closing
from typing import Any

import click

from cnviz.cli import options
from cnviz.cli.output import Output, format_of
from cnviz.errors import CnvizError, InputError

_ENDINGS = {"slf": ".slf", "kaldi": ".ark", "kaldi-text": ".txt"}


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--format",
    "--to",
    "format",
    type=click.Choice(list(_ENDINGS), case_sensitive=False),
    help="[default: by the output's name, else slf]",
)
@click.option("--output", "-o", metavar="PATH", help="A file (gzipped if it ends in .gz), or for SLF a folder.")
@options.reading
@options.jobs_option
def convert(paths: tuple[str, ...], format: str | None, output: str | None, **values: Any) -> None:
    """Write lattices as HTK SLF or as a Kaldi archive.

    An archive's words are numbered from --words. Without it they get new numbers, listed in OUTPUT.words.txt.
    """
    with options.lasting_imports():
        from cnviz.formats import converting
        from cnviz.formats.batch import Failure, each_lattice
        from cnviz.formats.sources import find
        from cnviz.lattice.notices import NOT_ALIGNED

    format = format or format_of(
        output, _ENDINGS, "kaldi" if click.format_filename(output or "", True).startswith("lat.") else "slf"
    )
    reading = options.read_options(values, numbers_will_do=format != "slf")
    sources, complaints = find(paths), options.Complaints()
    is_input, numbering = options.input_test(sources, values), converting.Numbering(reading.words)
    unaligned = []
    with (
        Output(output, _ENDINGS[format], is_input) as out,
        closing(each_lattice(lambda lattice, _: lattice, sources, reading, values["jobs"])) as lattices,
    ):
        for lattice in lattices:
            try:
                if isinstance(lattice, Failure):
                    raise lattice.error
                if format == "slf":
                    data = converting.to_slf(lattice).encode()
                else:
                    numbers = numbering.of(lattice)
                    if numbering.made and not out.path:
                        raise CnvizError("an archive holds word numbers: give --words, or --output to get a new table")
                    write = converting.to_kaldi if format == "kaldi" else converting.to_kaldi_text
                    data = write(lattice, numbers, reading.frame_shift)
            except InputError as error:
                complaints.add(error)
                continue
            out.write(lattice.id, data)
            unaligned += [] if lattice.assumed.word_aligned else [lattice.id]
        if numbering.made and out.path:
            table = str(out.path / "words.txt") if out.is_folder else f"{out.path}.words.txt"
            with Output(table, "", is_input) as words:
                words.write("words", numbering.table().encode())
            click.echo(f"Note: The word numbers are in {table}.", err=True)
    options.tell({NOT_ALIGNED: unaligned} if unaligned else {}, out.written)
    complaints.finish()
    if not out.written:
        raise CnvizError(f"found no lattice in {', '.join(paths)}")
