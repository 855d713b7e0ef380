"""``cnviz suggest``."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

from cnviz.cli import corpus, options
from cnviz.errors import CnvizError
from cnviz.text import count, listing

if TYPE_CHECKING:
    from cnviz.suggest.trials import Suggestion


@click.command()
@corpus.arguments
@corpus.aside_option
@options.building
@options.text_or_json
@options.read_flags
@options.jobs_option
def suggest(paths: tuple[str, ...], format: str, set_aside: bool, **values: Any) -> None:
    """Phrases to add or remove, each tried on the corpus, the most promising first."""
    with options.lasting_imports():
        from cnviz.scoring.split import split
        from cnviz.suggest import trials

    files = corpus.opened(paths, values)
    evaluation = corpus.evaluated(files, values, [options.settings(values).method])
    working, aside = split(evaluation, set_aside)
    if not working.judged.any():
        raise CnvizError("suggestions are tried on references and rules; give --references and --rules")
    found = trials.suggest(working, options.read_options(values), values["jobs"])
    for one in found:
        click.echo(json.dumps(_as_json(one), ensure_ascii=False) if format == "json" else _as_text(one))
    scope = count(int(working.judged.sum()), "utterance") + (
        f", with {len(aside.records):,} set aside" if aside else ""
    )
    click.echo(f"{count(len(found), 'suggestion')}, tried on {scope}.", err=True)
    corpus.finish(evaluation)


def _ids(suggestion: Suggestion) -> dict[str, list[str]]:
    kinds = {kind: suggestion.of_kind(kind) for kind in ("fixed", "broken", "changed")} | {"worse": suggestion.worse}
    return {kind: [change.record.id for change in some] for kind, some in kinds.items()}


def _as_text(suggestion: Suggestion) -> str:
    proposal, ids = suggestion.proposal, _ids(suggestion)
    counts = f"{len(ids['fixed']):,} fixed", f"{len(ids['broken']):,} broken", suggestion.also_changed
    lines = [f"{proposal.described()}: {', '.join(filter(None, counts))}. {proposal.reason}."]
    lines += [f"  {kind:<8}{listing(some)}" for kind, some in ids.items() if some]
    return "\n".join(lines)


def _as_json(suggestion: Suggestion) -> dict[str, Any]:
    kind, phrase = suggestion.proposal
    return {
        "kind": kind.value,
        "phrase": phrase.text,
        "concept": phrase.concept,
        "value": phrase.value,
        **_ids(suggestion),
    }
