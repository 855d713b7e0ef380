"""Options that several commands share, and the library objects that they make."""

from __future__ import annotations

import atexit
import gc
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cnviz
from cnviz.errors import InputError
from cnviz.methods import METHODS
from cnviz.read_options import INPUT_FORMATS, ReadOptions
from cnviz.settings import Costs, Settings
from cnviz.settings_file import Saved
from cnviz.text import listing, quote

if TYPE_CHECKING:
    from cnviz.readers.sources import Source
    from cnviz.rules.model import Rules

_Command = Callable[..., Any]
Values = dict[str, Any]


def together(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def apply(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


rules_option = click.option("--rules", metavar="FILE", help="A rule file.")
prompt_option = click.option(
    "--prompt", metavar="NAME", help="What the service had just asked. It replaces any prompt that the files give."
)
jobs_option = click.option("--jobs", "-j", type=click.IntRange(1), help="Lattices at once.  [default: every core]")
text_or_json = click.option(
    "--format", type=click.Choice(["text", "json"], case_sensitive=False), default="text", show_default=True
)
costs_option = click.option(
    "--costs",
    type=float,
    nargs=3,
    metavar="WRONG CONFIRM REPEAT",
    help="What a wrong action, a confirmation and a repeat cost, for tuning.  [default: 5 1 2]",
)
settings_option = click.option("--settings", metavar="FILE", help="As cnviz tune writes.  [default: the project's]")
shaping = together(
    settings_option,
    click.option(
        "--method", type=click.Choice(list(METHODS), case_sensitive=False), default="multilevel", show_default=True
    ),
    click.option(
        "--prune-ratio",
        type=float,
        default=10.0,
        help="Drop a class whose epsilon exceeds this many times its best word.  [default: 10]",
    ),
    click.option("--no-prune", is_flag=True, help="Keep every class."),
    click.option(
        "--threshold", type=float, default=0.0, help="Drop consensus words less sure than this.  [default: 0]"
    ),
    click.option(
        "--favour", type=float, default=Settings.favour, help="Multiply non-empty words' posteriors.  [default: 1]"
    ),
    click.option("--no-first-pass", is_flag=True, help="Interpret even what the first pass rejects."),
)
building = together(
    shaping,
    click.option(
        "--confirm-below",
        type=float,
        default=Settings.confirm_below,
        help="Ask first if the interpretation is less probable than this.  [default: 0.8]",
    ),
    click.option(
        "--reject-below",
        type=float,
        default=Settings.reject_below,
        help="Reject an interpretation less probable than this.  [default: 0]",
    ),
)
read_flags = together(
    click.option("--words", metavar="FILE", help="A Kaldi words.txt.  [default: the one beside the archive]"),
    click.option("--keep-ids", is_flag=True, help="Leave word numbers as they are when there is no words.txt."),
    click.option("--acoustic-scale", type=float, help="Weight of the acoustic score.  [default: 1/lmscale; Kaldi 0.1]"),
    click.option("--lm-scale", type=float, help="Weight of the language-model score.  [default: 1]"),
    click.option("--word-penalty", type=float, help="Replaces the file's wdpenalty."),
    click.option(
        "--frame-shift", type=float, default=0.01, help="Seconds a frame; 0.03 for chain models.  [default: 0.01]"
    ),
    click.option(
        "--node-times",
        type=click.Choice(["start", "end"], case_sensitive=False),
        help="Whether an SLF node's time starts or ends its word.",
    ),
    click.option(
        "--non-words",
        metavar="LIST",
        help="Labels that enter no class, with spaces or commas between; replaces the usual list.",
    ),
    click.option(
        "--encoding", metavar="NAME", help="Of text that is not UTF-8, such as iso-8859-2.  [default: windows-1252]"
    ),
    click.option(
        "--input-format",
        type=click.Choice(list(INPUT_FORMATS), case_sensitive=False),
        metavar="NAME",
        help=f"One of {', '.join(INPUT_FORMATS)}.  [default: by content]",
    ),
)


def saved(values: Values) -> Saved:
    """What holds where no option is given. ``project.adopt`` finds it."""
    return values.get("saved") or Saved()


def given(values: Values, *names: str) -> Values:
    """Those that the user typed, even with their usual values."""
    source = click.get_current_context().get_parameter_source
    return {name: values[name] for name in names if source(name) is click.core.ParameterSource.COMMANDLINE}


def given_settings(values: Values) -> Values:
    named = given(values, "method", "prune_ratio", "threshold", "favour", "confirm_below", "reject_below")
    if values["no_prune"]:
        named["prune_ratio"] = math.inf
    if values["no_first_pass"]:
        named["first_pass"] = False
    return named


def given_read_options(values: Values) -> Values:
    """All but the symbol table."""
    named = given(
        values, "keep_ids", "acoustic_scale", "lm_scale", "word_penalty", "frame_shift", "node_times", "encoding"
    )
    if values["non_words"] is not None:
        named["non_words"] = tuple(values["non_words"].replace(",", " ").split())
    if values["input_format"]:
        named["format"] = values["input_format"]
    return named


def settings(values: Values) -> Settings:
    return replace(saved(values).settings, **given_settings(values))


def costs(values: Values) -> Costs:
    return Costs(*values["costs"]).checked() if values["costs"] else saved(values).costs


def read_options(values: Values, numbers_will_do: bool = False) -> ReadOptions:
    chosen = replace(saved(values).read_options, **given_read_options(values))
    words = cnviz.load_words(values["words"], chosen.encoding) if values["words"] else None
    return replace(chosen, words=words, keep_ids=chosen.keep_ids or numbers_will_do)


def rules(values: Values) -> Rules | None:
    return cnviz.load_rules(values["rules"], values.get("encoding")) if values["rules"] else None


def prompt(values: Values, rules: Rules | None) -> str | None:
    """A slip in its name would change nothing, so the user is told of one that no rule has."""
    given: str | None = values.get("prompt")
    if given and not (rules and rules.after(given).prompt):
        known = f"; they name {listing(sorted(rules.prompts), 12)}" if rules and rules.prompts else ""
        click.echo(f"Note: the rules do not name the prompt {quote(given)}, so it changes nothing{known}.", err=True)
    return given


def input_test(sources: Iterable[Source | InputError], values: Values, *more: Source | None) -> Callable[[Path], bool]:
    """Whether a command reads a file, and so must not write it. Of a folder's files it reads only the lattices."""
    from cnviz.readers.formats import excerpts

    files = [source for source in sources if not isinstance(source, InputError)]
    read = [file.path for file in (*more, *values.get("settings_files", ()), *(file.words for file in files)) if file]
    read += [name for option in ("rules", "words", "references") if (name := values.get(option))]
    certain, possible = set(map(os.path.realpath, read)), {os.path.realpath(file.path): file for file in files}

    def is_input(path: Path) -> bool:
        file = possible.get(real := os.path.realpath(path))
        return real in certain or bool(file and (file.member or next(excerpts(file, ReadOptions()), None)))

    return is_input


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Modules last as long as the command, so the garbage collector need never look through them.

    Numba imports more at its first call, so collections are also made rare, and the one at exit is skipped.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(100_000)
        gc.enable()
        atexit.register(gc.freeze)
