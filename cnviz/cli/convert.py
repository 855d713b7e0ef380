"""``cnviz convert``."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cnviz.atomic import is_stream
from cnviz.cli import options
from cnviz.cli.output import Output, format_of
from cnviz.cli.results import Written, write_all
from cnviz.errors import CnvizError, InputError

if TYPE_CHECKING:
    from cnviz.exports.converting import Numbering
    from cnviz.lattice.model import Lattice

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
@click.option(
    "--output", "-o", metavar="PATH", help="A file (gzipped if it ends in .gz), or a folder for one file an utterance."
)
@options.read_flags
@options.jobs_option
def convert(paths: tuple[str, ...], format: str | None, output: str | None, **values: Any) -> None:
    """Write lattices as HTK SLF or as a Kaldi archive.

    An archive's words are numbered from --words, or else afresh. Their table goes to OUTPUT.words.txt.
    """
    with options.lasting_imports():
        from cnviz.exports import converting
        from cnviz.lattice.notices import ASSUMED_ENCODING, NOT_ALIGNED
        from cnviz.readers.batch import each_lattice
        from cnviz.readers.sources import find

    usual = "kaldi" if Path(output or "").name.startswith("lat.") else "slf"
    format = format or format_of(output, _ENDINGS, usual)
    read_options = options.read_options(values, numbers_will_do=format != "slf")
    sources, numbering = find(paths), converting.Numbering(read_options.words)
    is_input = options.input_test(sources, values)

    def job(lattice: Lattice) -> Written:
        notes = [] if lattice.assumed.word_aligned else [NOT_ALIGNED]
        notes += [ASSUMED_ENCODING] if lattice.assumed.encoding_assumed else []
        if format == "slf":
            return lattice.id, converting.to_slf(lattice).encode(), notes
        numbers = numbering.of(lattice)
        if numbering.made and not out.path:
            raise CnvizError("an archive holds word numbers: give --words, or --output to get a new table")
        write = converting.to_kaldi if format == "kaldi" else converting.to_kaldi_text
        return lattice.id, write(lattice, numbers, read_options.frame_shift), notes

    jobs = values["jobs"] if format == "slf" or read_options.words else 1  # new numbers are given out in order
    with (
        Output(output, _ENDINGS[format], is_input) as out,
        closing(each_lattice(job, sources, read_options, jobs)) as results,
    ):
        out.holds_back = format != "slf"
        complaints = write_all(results, out, paths)
        if format != "slf" and out.path and out.pending and not is_stream(out.path):
            _publish_with_table(out, out.path, numbering)
    complaints.finish()


def _publish_with_table(out: Output, path: Path, numbering: Numbering) -> None:
    """Wherever this stops, no archive lies beside a table that is not its own.

    Everything is written first. Then the old archives go, then the table changes, and the new archives come last.
    """
    from cnviz.readers.symbols import load_words

    table = path / "words.txt" if out.is_folder else Path(f"{path}.words.txt")
    listed = numbering.table().encode()
    try:
        is_right = load_words(table).numbers == numbering.numbers
    except InputError:
        is_right = not listed and not table.exists()
    # In a folder, a table under an archive's own name would win over words.txt.
    stale = [Path(f"{file.path}.words.txt") for file in out.pending] if out.is_folder else []
    if not is_right:
        stale.append(table)
    stale = [file for file in stale if file.exists()]
    for file in stale:
        out.refuse_input(file)
    if out.is_folder and table in stale:
        replaced = {file.path.name for file in out.pending} | {file.name for file in stale}
        if any(file.name not in replaced and not file.name.startswith(".") for file in path.iterdir()):
            raise CnvizError(f"{table} numbers words differently, and other files may need it; choose another folder")

    with Output(str(table), "", lambda _: False) as words:
        if listed and not is_right:
            words.write("words", listed)
        for pending in (*out.pending, *words.pending):
            pending.close()
        if stale or not is_right:
            for pending in out.pending:
                pending.path.unlink(missing_ok=True)
        for file in stale:
            file.unlink()
    out.publish()
    if listed:
        click.echo(f"Note: The word numbers are in {table}.", err=True)
