"""A corpus: lattice files, and the references, rules and audio that lie with them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cnviz import limits, parallel
from cnviz.corpus.references import Reference, References, has_header, read_references
from cnviz.errors import InputError
from cnviz.formats.batch import Failure, listed
from cnviz.formats.entry import Entry
from cnviz.formats.sources import PathLike, Source, find, is_words, single
from cnviz.rules.loader import parse_rules, rule_text
from cnviz.rules.model import NO_RULES, Rules
from cnviz.settings import NETWORK_FORMATS, ReadOptions
from cnviz.text import listing

_YAML = re.compile(r"\.ya?ml$", re.IGNORECASE)
_REFERENCES = re.compile(
    r"^(utterances\.(tsv|csv|txt)|text(\.txt)?|ref(erences)?\.(txt|tsv|csv))(\.gz)?$", re.IGNORECASE
)
_TABLE = re.compile(r"\.[ct]sv$", re.IGNORECASE)
_WORKBOOK = re.compile(r"^utterances\.(xlsx?|ods)$", re.IGNORECASE)
_AUDIO = re.compile(r"\.wav$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Corpus:
    sources: list[Source | InputError]
    """The files that may be lattices."""
    references: References
    table: Source | None
    """Where the references come from."""
    rule_file: Source | None
    symbol_tables: list[Source]
    audio: dict[str, Source]

    def rules(self) -> Rules:
        return parse_rules(rule_file_text(self.rule_file), self.rule_file.name) if self.rule_file else NO_RULES


def rule_file_text(file: Source | None) -> str:
    return rule_text(file.read(limits.RULE_BYTES), file.name) if file else ""


class Utterance(NamedTuple):
    key: str
    """Its id, with its file's name where the id alone would be ambiguous."""
    entry: Entry | Failure
    """Without its data."""
    reference: Reference | None


def open_corpus(
    paths: Iterable[PathLike], references: PathLike | None = None, root: Path | None = None, own_rules: bool = True
) -> Corpus:
    """Sort the files of folders, zips and lists by their names. Raises ``InputError`` for a bad reference table."""
    return sort_files(find(paths, root), single(references) if references else None, own_rules)


def sort_files(found: list[Source | InputError], table: Source | None = None, own_rules: bool = True) -> Corpus:
    files = [source for source in found if isinstance(source, Source)]

    def named(pattern: re.Pattern[str]) -> list[Source]:
        return [source for source in files if pattern.search(source.base)]

    rule_files, tables, audio = named(_YAML), named(_REFERENCES), named(_AUDIO)
    tables = tables or [source for source in named(_TABLE) if source.named or has_header(source)]
    tables = tables or named(_WORKBOOK)  # refused with advice, rather than passed over
    table = table or _one_of(tables, "reference table", lambda source: source.base.lower().startswith("utterances"))
    rule_file = (
        _one_of(rule_files, "rule file", lambda source: source.base.lower().startswith("rules.")) if own_rules else None
    )
    symbol_tables = list(filter(is_words, files))
    companions = {*rule_files, *tables, *audio, *symbol_tables}
    return Corpus(
        sources=[source for source in found if source not in companions],
        references=read_references(table) if table else References(),
        table=table,
        rule_file=rule_file,
        symbol_tables=symbol_tables,
        audio={source.base[:-4]: source for source in audio},
    )


def _one_of(sources: list[Source], what: str, usual: Callable[[Source], bool]) -> Source | None:
    def rank(source: Source) -> tuple[bool, int]:
        return not usual(source), len(Path(source.name).parts)

    best = [source for source in sources if rank(source) == min(map(rank, sources))]
    if len(best) > 1:
        raise InputError(
            best[0].name, None, f"which is the {what}: this, or {listing(s.name for s in best[1:])}? Keep one"
        )
    return best[0] if best else None


def reference_for(references: References, entry: Entry | Failure) -> Reference | None:
    """By the utterance's id, or by its file's name if it has the file to itself."""
    return references.find(entry.id, *([entry.source.stem] if isinstance(entry, Entry) and entry.alone else []))


def list_utterances(corpus: Corpus, options: ReadOptions) -> dict[str, Utterance]:
    """Everything that a picker can offer, lattices before finished networks."""
    found = [entry for batch in parallel.stream(partial(_headings, options), corpus.sources) for entry in batch]
    utterances: dict[str, Utterance] = {}
    for entry in sorted(found, key=is_network):
        key = entry.id
        if key in utterances:
            key = f"{entry.id} ({entry.source.base if isinstance(entry, Entry) else 'unreadable part'})"
        while key in utterances:
            key += f" #{len(utterances) + 1}"
        utterances[key] = Utterance(key, entry, reference_for(corpus.references, entry))
    return utterances


def is_network(entry: Entry | Failure) -> bool:
    return isinstance(entry, Entry) and entry.format in NETWORK_FORMATS


def _headings(options: ReadOptions, source: Source | InputError) -> list[Entry | Failure]:
    return [replace(entry, data=b"") if isinstance(entry, Entry) else entry for entry in listed(source, options)]
