"""A corpus: lattice files, and the references, rules and audio that lie with them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from cnviz import limits, parallel, settings_file
from cnviz.errors import InputError
from cnviz.read_options import ReadOptions
from cnviz.readers import audio
from cnviz.readers.sources import PathLike, Source, find, is_words
from cnviz.readers.utterance import Utterance, utterances
from cnviz.references import finding
from cnviz.references.columns import Chosen, ColumnError
from cnviz.references.model import References, read_references
from cnviz.rules.loader import parse_rules, rule_text
from cnviz.rules.model import NO_RULES, Rules
from cnviz.text import check_encoding

HISTORY = "rule-history.json"
"""The name under which a project holds the versions of its rules."""
_YAML = re.compile(r"\.ya?ml$", re.IGNORECASE)
_OUR_KEY = re.compile(rf'"({settings_file.MARK}|confirm_below)"'.encode())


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
    """By the file's name without its ending. Namesakes also have their folders, as in ``speaker1/001``."""
    settings_file: Source | None = None
    """A project's ``settings.json``."""
    history_file: Source | None = None

    def __post_init__(self) -> None:
        files = (source.name for source in self.sources if isinstance(source, Source))
        object.__setattr__(self, "references", self.references.among(files))

    def rules(self) -> Rules:
        return rules_in(self.rule_file)


def rules_in(file: Source | None) -> Rules:
    return parse_rules(rule_file_text(file), file.name) if file else NO_RULES


def rule_file_text(file: Source | None) -> str:
    return rule_text(file.read(limits.RULE_BYTES), file.name, file.encoding) if file else ""


def own_rule_file(found: Iterable[Source | InputError], encoding: str | None = None) -> Source | None:
    yaml = [one for one in found if isinstance(one, Source) and _YAML.search(one.base) and not one.is_pipe]
    file = finding.choose(finding.rule_files(yaml), "rule file")
    return file and file.in_encoding(encoding)


def settings_files(found: Iterable[Source | InputError]) -> list[Source]:
    named = (one for one in found if isinstance(one, Source) and one.base.lower() == settings_file.NAME)
    return [one for one in named if not one.is_pipe and holds_settings(one, if_unreadable=True)]


def nearest_settings(files: list[Source]) -> Source | None:
    return finding.choose(dict.fromkeys(files, 0), "settings file")


def saved_in(file: Source | None) -> settings_file.Saved:
    return settings_file.read(file.read(), file.name) if file else settings_file.Saved()


def holds_settings(source: Source, if_unreadable: bool = False) -> bool:
    """Other programs have a settings.json too, so ours is told by a key. A damaged one counts, so that it is named."""
    try:
        with source.open() as stream:
            return bool(_OUR_KEY.search(stream.read(limits.RULE_BYTES).replace(b"\0", b"")))
    except InputError:
        return if_unreadable


def open_corpus(
    paths: Iterable[PathLike],
    root: Path | None = None,
    own_rules: bool = True,
    encoding: str | None = None,
    chosen: Chosen = (),
    can_ask: bool = False,
) -> Corpus:
    """Sort the files of folders, zips and lists by what they are. Raises ``InputError`` for a bad reference table.

    With ``can_ask``, a table whose columns are unclear gives no rows instead, and its layout has the question.
    """
    check_encoding(encoding)
    return sort_files(find(paths, root), None, own_rules, encoding, chosen, can_ask)


def sort_files(
    found: list[Source | InputError],
    table: Source | None = None,
    own_rules: bool = True,
    encoding: str | None = None,
    chosen: Chosen = (),
    can_ask: bool = False,
) -> Corpus:
    files = [source for source in found if isinstance(source, Source) and not source.is_pipe]

    def named(pattern: re.Pattern[str]) -> list[Source]:
        return [source for source in files if pattern.search(source.base)]

    yaml, clips, symbol_tables = named(_YAML), named(audio.ENDING), list(filter(is_words, files))
    settings = settings_files(files)
    histories = [source for source in files if source.base == HISTORY]
    companions = {*yaml, *clips, *symbol_tables, *settings, *histories}
    others = {source.in_encoding(encoding): source for source in files if source not in companions}
    tables = finding.reference_tables(list(others), chosen)
    companions.update(others[source] for source in tables)
    if table:  # a CTM of references would pass for a recogniser's
        companions.update(one for one in files if one.base == table.base and os.path.samefile(one.path, table.path))
    if table is None and (table := finding.choose(tables, "reference table")):
        can_ask = can_ask or tables[table] == finding.UNCLEAR  # it may be no table of references at all
    rule_file = own_rule_file(yaml, encoding) if own_rules else None
    return Corpus(
        sources=[source for source in found if source not in companions],
        references=_references(table.in_encoding(encoding), chosen, can_ask) if table else References(),
        table=table,
        rule_file=rule_file,
        symbol_tables=symbol_tables,
        audio=_by_name(clips),
        settings_file=nearest_settings(settings),
        history_file=finding.choose(dict.fromkeys(histories, 0), "history of the rules"),
    )


def _references(table: Source, chosen: Chosen, can_ask: bool) -> References:
    try:
        return read_references(table, chosen)
    except ColumnError as error:
        if not can_ask:
            raise
        return References(table.name, layouts=(error.layout,))


def list_utterances(corpus: Corpus, options: ReadOptions) -> dict[str, Utterance]:
    """Everything that a picker can offer, lattices before finished networks.

    A key is the id. Where that is ambiguous it also has the folder, as in ``speaker1/001``, or else the file's name.
    """
    found = [one for some in parallel.stream(partial(_listed, options), corpus.sources) for one in some]
    found.sort(key=lambda utterance: utterance.finished)
    folders = _telling_folders(found)
    keyed: dict[str, Utterance] = {}
    for utterance in found:
        key = "/".join((*folders.get(utterance, ()), utterance.id))
        if key in keyed:
            key += f" ({utterance.source.base if utterance.source else 'unreadable part'})"
        while key in keyed:
            key += f" #{len(keyed) + 1}"
        keyed[key] = utterance
    return keyed


def _telling_folders(found: list[Utterance]) -> dict[Utterance, tuple[str, ...]]:
    """For lattices that share an id, their folders from the first that differs."""
    namesakes = defaultdict(list)
    for utterance in found:
        if not utterance.finished:
            namesakes[utterance.id].append(utterance)
    telling = {}
    for group in namesakes.values():
        if len(group) > 1:
            folders = _from_first_difference([one.source for one in group if one.source])
            telling.update({one: folders[one.source] for one in group if one.source})
    return telling


def _from_first_difference(files: list[Source]) -> dict[Source, tuple[str, ...]]:
    folders = {file: Path(file.name).parent.parts for file in files}
    levels = zip(*folders.values(), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {file: parts[shared:] for file, parts in folders.items()}


def _by_name(clips: list[Source]) -> dict[str, Source]:
    """Files that differ only in their endings are one clip, and the last stands for it."""
    stems, namesakes = {clip: audio.ENDING.sub("", clip.base) for clip in clips}, defaultdict(list)
    for clip, stem in stems.items():
        namesakes[stem].append(clip)
    folders = {clip: parts for group in namesakes.values() for clip, parts in _from_first_difference(group).items()}
    return {"/".join((*folders[clip], stem)): clip for clip, stem in stems.items()}


def _listed(options: ReadOptions, source: Source | InputError) -> list[Utterance]:
    return [utterance.without_data() for utterance in utterances(source, options)]
