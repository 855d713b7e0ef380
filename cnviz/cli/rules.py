"""``cnviz interpret`` and ``cnviz check``."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import cnviz
from cnviz import limits
from cnviz.cli import options, project
from cnviz.errors import InputError
from cnviz.text import count, decode

if TYPE_CHECKING:
    from cnviz.rules.model import Reading, Rules


@click.command()
@click.argument("sentence", nargs=-1)
@click.option("--rules", "path", metavar="FILE", required=True, help="A rule file, or a project's folder or zip.")
@options.prompt_option
@options.text_or_json
def interpret(sentence: tuple[str, ...], path: str, format: str, **values: Any) -> None:
    """Interpret a sentence, or each line of standard input."""
    rules = _rules(path, values)
    rules = rules.after(options.prompt(values, rules))
    for line in [" ".join(sentence)] if sentence else _lines():
        reading = rules.read(line)
        shown = json.dumps(_as_json(reading), ensure_ascii=False) if format == "json" else _as_text(reading)
        print(shown, flush=True)


def _rules(path: str, values: options.Values) -> Rules:
    if not (os.path.isdir(path) or path.lower().endswith(".zip")):
        return cnviz.load_rules(path)
    from cnviz.corpus.files import own_rule_file, rules_in

    if file := own_rule_file(project.adopt([path], values), values.get("encoding")):
        return rules_in(file)
    raise InputError(path, None, "it holds no rule file")


def _lines() -> Iterator[str]:
    """As they come from a terminal or a pipe. A redirected file is decoded whole, like any other."""
    stream = sys.stdin.buffer
    while part := (stream.read if stream.seekable() else stream.readline)(limits.TEXT_BYTES + 1):
        if len(part) > limits.TEXT_BYTES:
            raise InputError("standard input", None, f"over the limit of {limits.TEXT_BYTES >> 20} MB")
        yield from decode(part, "standard input").removesuffix("\n").split("\n")


def _as_text(reading: Reading) -> str:
    rule = f"rule {reading.rule.number}, line {reading.rule.line}" if reading.rule else ""
    return "\t".join([reading.interpretation or "(rejected)", " ".join(reading.concepts), rule]).rstrip()


def _as_json(reading: Reading) -> dict[str, Any]:
    rule = reading.rule
    return {
        "sentence": " ".join(reading.words),
        "concepts": reading.concepts,
        "interpretation": reading.interpretation,
        "rule": rule and {"number": rule.number, "line": rule.line, "when": rule.when, "then": rule.then},
        "matches": [
            {
                "concept": phrase.concept,
                "value": phrase.value,
                "words": [reading.words[i] for i in at],
                "line": phrase.line,
            }
            for phrase, at in reading.matches
        ],
    }


@click.command()
@click.argument("path", metavar="RULES")
@options.text_or_json
def check(path: str, format: str) -> None:
    """Look for faults in a rule file, and run its tests. The exit status is 1 if anything is wrong."""
    from cnviz.rules import lint
    from cnviz.rules.loader import read_rule_text

    findings = lint.check(read_rule_text(path), path)
    for finding in findings:
        if format == "json":
            click.echo(json.dumps({"file": path, **finding._asdict()}, ensure_ascii=False))
        else:
            click.echo(f"{path}, line {finding.line}: {finding.severity}: {finding.message}")
    click.echo(f"{path}: {count(len(findings), 'finding') if findings else 'no fault found'}", err=True)
    if findings:
        raise SystemExit(1)
