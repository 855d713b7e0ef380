"""A collection as one zip of plain files, which opens elsewhere with the same figures."""

from __future__ import annotations

import re
import shutil
import time
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from pathlib import Path, PurePosixPath

from cnviz import settings_file
from cnviz.corpus.files import HISTORY
from cnviz.errors import CnvizError
from cnviz.read_options import Symbols
from cnviz.readers.sources import Source, name_order
from cnviz.references.aside import set_aside
from cnviz.references.model import as_table
from cnviz.settings_file import Saved
from cnviz.workspace import collections
from cnviz.workspace.collections import Contents
from cnviz.workspace.history import history_text
from cnviz.workspace.store import safe_name

_UTTERANCES = "utterances"


def obstacle(contents: Contents) -> str:
    """Why its project would show other figures, if it would."""
    if any(layout.question and not layout.is_chosen for layout in contents.corpus.references.layouts):
        return "Choose the columns of the references first."
    if contents.format == "kaldi-nbest":
        return "A Kaldi n-best list cannot be read from a zip. Make lattices of it first, with cnviz convert."
    return ""


def file_name(contents: Contents) -> str:
    title = re.sub(r"(-project)?\.zip.*", "", contents.collection.title)
    return "-".join([*re.findall(r"\w+", title.lower())[:6], "project.zip"])


def zipped(contents: Contents, saved: Saved) -> bytes:
    """Raises ``CnvizError`` if there is an obstacle, or a file can no longer be read."""
    if reason := obstacle(contents):
        raise CnvizError(reason)
    with zipfile.ZipFile(stream := BytesIO(), "w") as archive:
        for name, content in _files(contents, saved):
            member = zipfile.ZipInfo(name, time.localtime()[:6])
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            if isinstance(content, str):
                archive.writestr(member, content)
            else:
                with content.open(gunzip=False) as file, archive.open(member, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(file, copy)
    return stream.getvalue()


def _files(contents: Contents, saved: Saved) -> Iterator[tuple[str, str | Source]]:
    collection, references = contents.collection, contents.corpus.references
    yield settings_file.NAME, settings_file.text(saved)
    if (rules := collections.rule_version(contents).text).strip():
        yield "rules.yaml", rules
    if versions := list(collections.history(collection).versions()):
        yield HISTORY, history_text(versions[::-1])
    if references.rows:
        aside = set_aside(references, collection.store.sets_aside(collection.id))
        yield "utterances.csv", as_table(references.rows.values(), aside)
    names = _names(contents)
    yield from ((name, source) for source, name in names.items())
    yield from _symbol_tables(contents, names).items()
    for name, clip in contents.corpus.audio.items():
        yield "/".join(["sound", *map(safe_name, name.split("/"))]) + PurePosixPath(clip.base).suffix, clip


def _names(contents: Contents) -> dict[Source, str]:
    """A name in the zip for each file that holds utterances. Whatever else lies among them stays behind.

    A file keeps its own folder, which a reference may name. Where the names alone would clash or change the files'
    order, which says which of two namesakes counts, they go into numbered folders.
    """
    used = {(one.source.path, one.source.member) for one in contents.utterances.values() if one.source}
    files = [one for one in contents.corpus.sources if isinstance(one, Source) and (one.path, one.member) in used]
    paths = [_path(file, contents) for file in files]
    while all(len(one) > 2 for one in paths) and len({one[0] for one in paths}) == 1:
        paths = [one[1:] for one in paths]
    if all(len(one) > 1 and one[0] == _UTTERANCES for one in paths):
        paths = [one[1:] for one in paths]
    names, runs = ["/".join(one) for one in paths], [1]
    for before, name in pairwise(names):
        runs.append(runs[-1] + (name_order(name) <= name_order(before)))
    return {
        file: f"{_UTTERANCES}/{run}/{name}" if runs[-1] > 1 else f"{_UTTERANCES}/{name}"
        for file, name, run in zip(files, names, runs, strict=False)
    }


def _path(file: Source, contents: Contents) -> list[str]:
    """Its name, from no higher up than the file or folder that the user gave."""
    *folders, base = re.split(r"[/\\]", file.name)
    if given := next((path for path in contents.collection.paths if Path(file.path).is_relative_to(path)), None):
        depth = len(Path(file.path).relative_to(given).parts) + len(PurePosixPath(file.member or "").parts)
        folders = folders[-max(depth, 1) :]
    if contents.format and file.named and not file.has_lattice_ending:
        base += ".lat"  # or nothing would say that it is to be read
    return [*(safe_name(folder.removesuffix(".zip")) for folder in folders), safe_name(base)]


def _symbol_tables(contents: Contents, names: dict[Source, str]) -> dict[str, str | Source]:
    """Each under a name by which its lattices find it."""
    if contents.words:
        return {f"{_UTTERANCES}/words.txt": _symbols_text(contents.words)}
    tables: dict[str, str | Source] = {}
    for file, name in names.items():
        if file.words and tables.setdefault(f"{PurePosixPath(name).parent}/words.txt", file.words) != file.words:
            tables[f"{name}.words.txt"] = file.words
    distinct = list(set(tables.values()))
    return {f"{_UTTERANCES}/words.txt": distinct[0]} if len(distinct) == 1 else tables


def _symbols_text(table: Symbols) -> str:
    return "".join(f"{word} {number}\n" for number, word in table.words.items())
