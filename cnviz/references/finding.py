"""Which of a corpus's files hold its references and its rules."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache
from pathlib import PurePath

from cnviz import limits
from cnviz.errors import InputError
from cnviz.read_options import ReadOptions
from cnviz.readers.ctm import is_reference
from cnviz.readers.sources import Source
from cnviz.readers.utterance import utterances
from cnviz.references import transcripts
from cnviz.references.model import TABLE, Reference, References
from cnviz.references.sheets import Row, read_sheet
from cnviz.text import listing

_USUAL = [
    re.compile(rf"({names})(\.gz)?", re.IGNORECASE)
    for names in (r"utterances\.(tsv|csv|txt)", r"text(\.txt)?|ref(erences)?\.(txt|tsv|csv)")
]
_TEXT = re.compile(r"([^.]*|text\..*|.*\.(txt|text|tab|refs?|trans|stm|trn|mlf))(\.gz)?", re.IGNORECASE)
_TELLING = re.compile(r"r[eé]f[eé]rence|(?<![a-z])refs?(?![a-z])|transcri|utterances", re.IGNORECASE)
_NEVER = re.compile(r"^~\$|read.?me|licen[cs]e|changelog|^(utt|spk|reco)2|^segments$", re.IGNORECASE)
_RESULTS = re.compile(
    r"hyp|decod|predict|result|output|best|consensus|(?<![a-z])(asr|mbr|out|rec(out)?)(?![a-z])", re.IGNORECASE
)
_RULE_SECTION = re.compile(r"""^[ \t{]*["']?(concepts|interpretations)["']?\s*:""", re.IGNORECASE | re.MULTILINE)
_MANY = 100
"""More files than this with one ending are a file an utterance. Of those, only a telling name is looked into."""
_HEADED, _KALDI_TEXT, _PERHAPS_RESULTS, _UNFIT = range(4)
"""An unfit file is meant as references. It is taken if there is no other, so that reading it says what is wrong."""

Ranks = dict[Source, int]
"""The files that could serve. The lowest rank is taken."""


def choose(ranks: Ranks, what: str) -> Source | None:
    """Of equals, the one nearest the top. Raises ``InputError`` if that leaves several."""
    places = {source: (rank, len(PurePath(source.name).parts)) for source, rank in ranks.items()}
    first = min(places.values(), default=None)
    best = [source for source, place in places.items() if place == first]
    if len(best) > 1:
        others = listing(source.name for source in best[1:])
        raise InputError(best[0].name, None, f"which is the {what}: this, or {others}? Keep one")
    return best[0] if best else None


def rule_files(yaml: list[Source]) -> Ranks:
    """A file that the user named is taken even with no section of rules, so that its fault is told."""
    usual = [source for source in yaml if source.base.lower().startswith("rules.")]
    found = usual or list(filter(_has_rule_section, yaml)) or [source for source in yaml if source.named]
    return dict.fromkeys(found, 0)


def _has_rule_section(source: Source) -> bool:
    try:
        data = source.read(limits.RULE_BYTES)
        plain = data.replace(b"\0", b"").lower()
        mentions = b"concepts" in plain or b"interpretations" in plain  # far quicker than decoding
        return mentions and bool(_RULE_SECTION.search(source.decode(data)))
    except InputError:
        return False


def reference_tables(files: list[Source]) -> Ranks:
    """Files with the usual names; failing those, tables by their header and Kaldi text files by their ids."""
    usual = {file: rank for rank, name in enumerate(_USUAL) for file in files if name.fullmatch(file.base)}
    usual = {file: rank for file, rank in usual.items() if not _is_export(file)}
    if usual:
        return usual

    @cache
    def stems() -> set[str]:
        return {file.stem for file in files if file.has_lattice_ending}

    @cache
    def known() -> set[str]:
        """The ids inside the files. Of many files a sample will do."""
        return {name for file in files[:: 1 + len(files) // _MANY] for name in _names(file)}

    def matches(ids: list[str]) -> bool:
        table = References(rows={id: Reference(id, "", None, None) for id in ids})

        def enough(names: Collection[str]) -> bool:
            """Half of the table; or, as it may cover a larger corpus, half of the lattices if it is no prose."""
            whole = min(len(ids), len(names)) if _look_like_ids(ids) else len(ids)
            return sum(bool(table.find(name)) for name in names) >= max(1, whole / 2)

        return enough(stems()) or enough(known())

    @cache
    def alone() -> bool:
        return not any(map(_holds_lattices, files))

    ranks = {file: _rank(file, matches, alone) for file in _worth_reading(files)}
    unfit = [file for file, rank in ranks.items() if rank == _UNFIT]
    if len(unfit) > 1:  # such as a transcript of its own for each call
        ranks.update(dict.fromkeys(unfit))
    return {file: rank for file, rank in ranks.items() if rank is not None}


def _worth_reading(files: list[Source]) -> list[Source]:
    kinds = {
        file: (PurePath(base).suffix.lower(), bool(_TELLING.search(base)))
        for file in files
        if (TABLE.search(base := file.base) or _TEXT.fullmatch(base) or _is_reference_ctm(file))
        and not _NEVER.search(base)
    }
    counts = Counter(kinds.values())
    return [file for file, kind in kinds.items() if counts[kind] <= _MANY and not _holds_lattices(file)]


def _is_reference_ctm(file: Source) -> bool:
    return file.base.lower().endswith((".ctm", ".ctm.gz")) and is_reference(file)


def _rank(file: Source, matches: Callable[[list[str]], bool], alone: Callable[[], bool]) -> int | None:
    """``alone`` tells whether there is no lattice to match ids with, as when references are uploaded later."""
    telling, tabular = bool(_TELLING.search(file.base)), bool(TABLE.search(file.base))
    telling = telling or _is_reference_ctm(file) or file.base.lower().endswith((".stm", ".stm.gz"))
    meant = telling or (tabular and file.named)
    try:
        header, rows, has_columns = read_sheet(file)
        found = None if header else transcripts.read(file, rows := list(rows))
        if found is not None or (header is None and not (tabular or has_columns)):
            if _RESULTS.search(file.base) or any(cells[:2] == [";;", "cnviz"] for _, cells in rows):
                return None
            ids = _kaldi_ids(rows, any_words=telling) if found is None else [id for _, id, _ in found]
            fits = ids and ((telling or found or _look_like_ids(ids)) if alone() else matches(ids))
            return (_PERHAPS_RESULTS if found and not telling else _KALDI_TEXT) if fits else None
        if header and header.gives_results and not alone():
            return None
        if header and header.gives_references:
            places = header.candidates["id"]
            cells = (cell.strip() for _, row in rows for n in places for cell in row[n : n + 1])
            sure = meant or (tabular and "id" in header.names)
            return _HEADED if sure or alone() or matches(list(cells)) else None
    except InputError:
        pass
    return _UNFIT if meant else None


def _kaldi_ids(rows: Iterable[Row], any_words: bool) -> list[str]:
    """The first word of each line, if these differ and words follow them, rather than numbers or paths."""
    lines = list(dict.fromkeys(tuple(cells) for _, cells in rows))
    ids, words = [cells[0] for cells in lines], [word for cells in lines for word in cells[1:]]
    wordy = any_words or 2 * sum(not re.search(r"[\d/\\=]", word) for word in words) > len(words)
    return ids if wordy and len(set(ids)) > 0.9 * len(ids) else []


def _look_like_ids(ids: list[str]) -> bool:
    return all(re.search(r"[\d_]|\w-\w", id) for id in ids)


def _is_export(file: Source) -> bool:
    """The Corpus page saves its results as utterances.csv."""
    try:
        header = read_sheet(file).header if file.base.lower().endswith(".csv") else None
    except InputError:
        return False
    return bool(header and header.gives_results)


def _holds_lattices(file: Source) -> bool:
    return next(utterances(replace(file, named=False), ReadOptions()), None) is not None


def _names(file: Source) -> list[str]:
    return [name for one in utterances(replace(file, named=False), ReadOptions()) for name in one.names]
