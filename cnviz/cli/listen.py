"""``cnviz listen``."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
import sys
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import click

from cnviz import atomic
from cnviz.cli import corpus, options, project
from cnviz.cli.results import Complaints
from cnviz.errors import CnvizError, InputError
from cnviz.text import count

if TYPE_CHECKING:
    from cnviz.readers.sources import Source

_MARK = "# cnviz listen "
"""Starts a lattice's last line, which holds a digest of the clip and of how it was heard."""


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.rules_option
@options.prompt_option
@corpus.references_option
@click.option("--model", metavar="NAME_OR_FOLDER", help="A Whisper model.  [default: openai/whisper-base]")
@click.option("--language", metavar="CODE", help="Such as en or fr.  [default: found for each clip]")
@click.option("--output", "-o", required=True, metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def listen(paths: tuple[str, ...], model: str | None, language: str | None, output: Path, **values: Any) -> None:
    """Make a lattice from each sound clip, as DIR/ID.slf.

    Run it again to carry on where it stopped. The model is downloaded the first time; the sound never leaves this
    computer.
    """
    from cnviz import listening
    from cnviz.readers import audio
    from cnviz.readers.utterance import Utterance

    listening.require_extra()
    sources = project.adopt(paths, values)
    model, rules, complaints = model or listening.DEFAULT_MODEL, project.rules(sources, values), Complaints()
    clips = []
    for found in sources:
        if isinstance(found, InputError):
            complaints.add(found)
        elif found.named or audio.ENDING.search(found.base):
            clips.append(found)
    if not clips:
        complaints.finish()
        raise CnvizError(f"found no {audio.FORMATS} clip in {', '.join(paths)}")
    prompt_of, _ = corpus.prompts(sources, values, rules)
    _fetch(model)

    files, how, made, kept = _files(clips), repr((model, language, rules and rules.text)).encode(), 0, 0
    for number, (clip, file) in enumerate(files.items(), 1):
        try:
            asked = rules and rules.after(prompt_of(Utterance.of_clip(clip)))
            prompt = (asked.prompt or "") if asked else ""
            mark = f"{_MARK}{hashlib.sha256(how + prompt.encode() + clip.read()).hexdigest()[:16]}\n"
            if _is_done(output / file, mark):
                kept += 1
                continue
            click.echo(f"[{number}/{len(files)}] {clip.name}", err=True)
            _write(output / file, listening.listen_to(clip, asked, language, model) + mark)
            made += 1
        except InputError as error:
            complaints.add(error)
    click.echo(f"Made {count(made, 'lattice')} in {output}" + (f"; {kept:,} done before." if kept else "."), err=True)
    complaints.finish()


def _fetch(model: str) -> None:
    from cnviz import listening

    if not listening.is_downloaded(model):
        size = f"{listening.download_bytes(model) / 1e6:,.0f} MB"
        if sys.stdin.isatty():
            click.confirm(f"Download {model} ({size}) from Hugging Face?", default=True, abort=True, err=True)
        click.echo(f"Downloading {model} ({size}), once.", err=True)
        listening.download(model)


def _files(clips: list[Source]) -> dict[Source, PurePosixPath]:
    """``ID.slf``. Clips of one name keep the folders that tell them apart, or else their endings."""
    namesakes: defaultdict[str, dict[PurePosixPath, Source]] = defaultdict(dict)
    for clip in clips:
        parts = [*Path(os.path.abspath(clip.path)).parts[1:], *re.split(r"[/\\:]", clip.member or "")]
        place = PurePosixPath(*(part for part in parts if part != ".."))
        namesakes[place.stem.casefold()][place] = clip
    files: dict[Source, PurePosixPath] = {}
    for places in namesakes.values():
        shared = posixpath.commonpath([place.parent for place in places])
        names = [place.relative_to(shared) for place in places]
        clash = len({str(name.with_suffix("")).casefold() for name in names}) < len(names)
        for clip, name in zip(places.values(), names, strict=True):
            files[clip] = name.with_name(f"{name.name if clash else name.stem}.slf")
    return files


def _is_done(file: Path, mark: str) -> bool:
    if not file.exists():
        return False
    last = file.read_bytes().rstrip().rpartition(b"\n")[2]
    if not last.startswith(_MARK.encode()):
        raise InputError(str(file), None, "it was not made by cnviz listen, so it is kept; choose another --output")
    return last == mark.rstrip().encode()


def _write(file: Path, text: str) -> None:
    atomic.remove_abandoned(file.parent)
    atomic.write(file, text.encode())
