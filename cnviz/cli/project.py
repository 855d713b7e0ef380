"""What a project gives to every command: its settings and its rules. An option outranks them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from cnviz import settings_file
from cnviz.cli import options
from cnviz.errors import InputError

if TYPE_CHECKING:
    from cnviz.readers.sources import Source
    from cnviz.rules.model import Rules
    from cnviz.settings import Settings

    Found = list[Source | InputError]

_SHAPING = "method", "prune_ratio", "threshold", "favour", "first_pass"
"""The settings that change what a tuning is asked about."""


def adopt(paths: Sequence[str], values: options.Values) -> Found:
    """The files at the paths. What ``--settings`` holds, or else their own settings file, goes into ``values``."""
    from cnviz.readers.sources import find, single

    found, named = find(paths), values.get("settings")
    if named or any(not isinstance(one, InputError) and one.base.lower() == settings_file.NAME for one in found):
        with options.lasting_imports():  # a folder of lattices alone is spared them
            from cnviz.corpus import files

        own = files.settings_files(found)
        if file := single(named) if named else files.nearest_settings(own):
            saved = files.saved_in(file)
            values.update(saved=saved, settings_files=[file, *own])
            values["encoding"] = values.get("encoding") or saved.read_options.encoding
            if not named:
                click.echo(f"Note: using the settings in {file.name}.", err=True)
        return [one for one in found if one not in own]
    return found


def rule_file(found: Found, values: options.Values) -> Source | None:
    """For a command that needs no corpus. With no settings file there is no project, and a folder's rules lie idle."""
    if values["rules"] or "saved" not in values:
        return None
    from cnviz.corpus.files import own_rule_file

    return own_rule_file(found, values["encoding"])


def rules(found: Found, values: options.Values) -> Rules | None:
    if file := rule_file(found, values):
        from cnviz.corpus.files import rules_in

        return rules_in(file)
    return options.rules(values)


def settings(values: options.Values, rules: Rules | None) -> Settings:
    """With a note if their tuning was learnt under other rules or settings."""
    chosen, saved = options.settings(values), options.saved(values).settings
    if chosen.tuning and rules:
        if chosen.tuning.is_outdated(rules):
            _doubt("the tuning is outdated, since the rules have changed")
        elif any(getattr(chosen, name) != getattr(saved, name) for name in _SHAPING):
            _doubt("the tuning was learnt under other settings than those given")
    return chosen


def _doubt(cause: str) -> None:
    click.echo(f"Note: {cause}, so its probabilities may be off. Run cnviz tune again.", err=True)
