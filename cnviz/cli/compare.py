"""``cnviz compare``."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from cnviz.cli import corpus, options, project
from cnviz.errors import CnvizError
from cnviz.text import rounded

if TYPE_CHECKING:
    from cnviz.rules.model import Rules
    from cnviz.scoring.comparison import Comparison, Tally
    from cnviz.scoring.reshaping import Reshaping


@click.command()
@click.argument("first")
@click.argument("second", required=False)
@click.option("--rules", "files", metavar="FILE", multiple=True, help="Twice for old and new.  [default: the corpus's]")
@corpus.references_option
@corpus.aside_option
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if it is worse by more than noise, or breaks a test.")
@options.building
@options.text_or_json
@options.read_flags
@options.jobs_option
def compare(
    first: str, second: str | None, files: tuple[str, ...], format: str, set_aside: bool, **values: Any
) -> None:
    """What is fixed and broken from one rule file to another, or from one recogniser's output to another's.

    With one corpus and one --rules, the corpus's own rules are the old ones. Two corpora are read by the same rules,
    unless --rules is given twice.
    """
    if len(files) > 2 or not (second or files):
        raise click.UsageError("give two corpora, or one corpus with --rules OLD --rules NEW")
    with options.lasting_imports():
        from cnviz.scoring import comparison

    new = {**values, "rules": files[-1] if files else None}
    old = {**values, "rules": files[0] if len(files) == 2 or (files and second) else None}
    earlier = corpus.opened([first], old)
    new = new if second else {**old, "rules": new["rules"]}
    later = corpus.opened([second], new) if second else earlier
    old_rules = options.rules(old) or earlier.rules() or (later.rules() if second else None)
    if not old_rules:
        raise CnvizError("interpretations are compared, so both sides need rules; give --rules")
    new_rules = options.rules(new) or old_rules
    settings = project.settings(old if "saved" in old else new, new_rules)
    before = corpus.evaluated(earlier, old, [settings.method], (), old_rules, settings)
    after = corpus.evaluated(later, new, [settings.method], before.records, new_rules, settings)
    found = comparison.compare(before, after, set_aside=set_aside)
    click.echo(json.dumps(_as_json(found), ensure_ascii=False) if format == "json" else "\n".join(_as_text(found)))
    is_worse = values["fail_if_worse"] and _tell_if_worse(found, old_rules, new_rules)
    corpus.finish(*([before, after] if second else [after]))
    if is_worse:
        raise SystemExit(1)


def _tell_if_worse(found: Comparison, old: Rules, new: Rules) -> bool:
    from cnviz.rules.testing import newly_failing

    tallies = {**found.parts, "All": found.whole} if found.aside else found.parts
    causes = [f"{name}: {one.rates}, {one.certainty}" for name, one in tallies.items() if one.is_worse]
    causes += [f"line {failure.test.line}: {failure.message}" for failure in newly_failing(old, new)]
    for cause in causes:
        click.echo(f"Failed: {cause}.", err=True)
    if found.whole.difference is None:
        click.echo("Note: no reference gives a meaning, so only the rules' tests were checked.", err=True)
    return bool(causes)


def _as_text(found: Comparison) -> Iterator[str]:
    for name, tally in found.parts.items():
        rates = ", ".join(filter(None, (tally.rates, tally.certainty)))
        yield f"{name}: {tally.counts}." + (f" {rates}." if rates else "")
    yield from filter(None, [found.warning, *found.remarks])
    for record, kind, before, after, _ in found.changes:
        yield f"{kind:<8}{record.id}  {before or 'rejected'} → {after or 'rejected'}"
        if one := found.reshaped.get(record.id):
            yield f'        The edit reshaped the network. The class of "{one.word}":'
            for name, side in ("before", one.before), ("after", one.after):
                entries = (f"{word} {rounded(posterior)}" for word, posterior in one.entries(side))
                yield f"          {name:<8}{', '.join(entries)}"


def _as_json(found: Comparison) -> dict[str, Any]:
    return {
        "working": _tally(found.working),
        "aside": found.aside and _tally(found.aside),
        "warning": found.warning or None,
        "changes": [
            {
                "id": record.id,
                "kind": kind,
                "before": before,
                "after": after,
                "reshaped": _reshaped(found.reshaped.get(record.id)),
            }
            for record, kind, before, after, _ in found.changes
        ],
        "only_before": found.only_before,
        "only_after": found.only_after,
    }


def _tally(tally: Tally) -> dict[str, Any]:
    return {**tally._asdict(), "difference": tally.difference and tally.difference._asdict()}


def _reshaped(one: Reshaping | None) -> dict[str, Any] | None:
    if one is None:
        return None
    return {"word": one.word, "before": dict(one.entries(one.before)), "after": dict(one.entries(one.after))}
