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
from cnviz.references.columns import Chosen
from cnviz.references.model import Reference, References
from cnviz.references.sheets import MANIFEST, TABLE, Row, read_sheet, starts_as_manifest
from cnviz.text import listing

_USUAL = [
    re.compile(rf"({names})(\.gz)?", re.IGNORECASE)
    for names in (r"utterances\.(tsv|csv|txt)", r"text(\.txt)?|ref(erences)?\.(txt|tsv|csv)")
]
_TEXT = re.compile(r"([^.]*|text\..*|.*\.(txt|text|tab|refs?|trans|stm|trn|mlf))(\.gz)?", re.IGNORECASE)
_TELLING = re.compile(r"r[eé]f[eé]rence|(?<![a-z])refs?(?![a-z])|transcri|utterances|manifest", re.IGNORECASE)
_NEVER = re.compile(r"^~\$|read.?me|licen[cs]e|changelog|^(utt|spk|reco)2|^segments$", re.IGNORECASE)
_RESULTS = re.compile(
    r"hyp|decod|predict|result|output|best|consensus|(?<![a-z])(asr|mbr|out|rec(out)?)(?![a-z])", re.IGNORECASE
)
_RULE_SECTION = re.compile(r"""^[ \t{]*["']?(concepts|interpretations)["']?\s*:""", re.IGNORECASE | re.MULTILINE)
_MANY = 100
"""More files than this with one ending are a file an utterance. Of those, only a telling name is looked into."""
_HEADED, _KALDI_TEXT, _PERHAPS_RESULTS, PROMPTS, _UNMATCHED, _UNFIT, UNCLEAR = range(7)
"""The last three are taken only if there is no other, so that the user is told: a table whose ids match nothing, one
that is meant as references and cannot be read, and one that may hold them under headings that cnviz does not know."""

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


def reference_tables(files: list[Source], chosen: Chosen = ()) -> Ranks:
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

    def matches(ids: list[str], headed: bool) -> bool:
        table = References(rows={id: Reference(id, "", None, None) for id in ids})

        def enough(names: Collection[str]) -> bool:
            """One row under a header. Else half of the lines; or half of the lattices, if the file is no prose."""
            whole = min(len(ids), len(names)) if _look_like_ids(ids) else len(ids)
            return sum(bool(table.find(name)) for name in names) >= (1 if headed else max(1, whole / 2))

        return enough(stems()) or enough(known())

    @cache
    def alone() -> bool:
        return not any(map(_holds_lattices, files))

    read = _worth_reading(files, chosen)
    ranks = {file: _rank(file, chosen, matches, alone, len(read) > 1) for file in read}
    for doubtful in PROMPTS, _UNMATCHED, _UNFIT, UNCLEAR:
        if len(several := [file for file, rank in ranks.items() if rank == doubtful]) > 1:
            ranks.update(dict.fromkeys(several))  # such as a transcript of its own for each call
    return {file: rank for file, rank in ranks.items() if rank is not None}


def _worth_reading(files: list[Source], chosen: Chosen) -> list[Source]:
    endings = TABLE.search, MANIFEST.search, _TEXT.fullmatch
    kinds = {
        file: (PurePath(base).suffix.lower(), bool(_TELLING.search(base)))
        for file in files
        if not _NEVER.search(base := file.base) and (any(has(base) for has in endings) or _is_reference_ctm(file))
    }
    counts = Counter(kinds.values())
    few = [file for file, kind in kinds.items() if counts[kind] <= _MANY]
    few = [file for file in few if not MANIFEST.search(file.base) or _may_be_manifest(file, chosen)]
    return [file for file in few if not _holds_lattices(file)]


def _may_be_manifest(file: Source, chosen: Chosen) -> bool:
    """One that is called references is read whatever its keys, so that the user is asked about them."""
    return "reference" in file.base.lower() or starts_as_manifest(file, chosen)


def _is_reference_ctm(file: Source) -> bool:
    return file.base.lower().endswith((".ctm", ".ctm.gz")) and is_reference(file)


def _rank(
    file: Source, chosen: Chosen, matches: Callable[[list[str], bool], bool], alone: Callable[[], bool], rivals: bool
) -> int | None:
    """``alone`` tells whether there is no lattice to match ids with, as when references are uploaded later."""
    is_stm, is_manifest = file.base.lower().endswith((".stm", ".stm.gz")), bool(MANIFEST.search(file.base))
    telling = bool(_TELLING.search(file.base)) or _is_reference_ctm(file) or is_stm
    meant = telling or (file.named and bool(TABLE.search(file.base)))
    try:
        header, rows = read_sheet(file, chosen)
        if (header is None or is_manifest) and _RESULTS.search(file.base):
            return None
        if header is None:
            found = transcripts.read(file, rows := list(rows))
            if any(cells[:2] == [";;", "cnviz"] for _, cells in rows):
                return None
            ids = _kaldi_ids(rows, any_words=telling) if found is None else [id for _, id, _ in found]
            fits = ids and ((telling or found or _look_like_ids(ids)) if alone() else matches(ids, False))
            return (_PERHAPS_RESULTS if found and not telling else _KALDI_TEXT) if fits else None
        if header.gives_results and not alone():
            return None
        if header.gives_references or header.gives_prompts:
            cells = [cell.strip() for _, row in rows for n in header.candidates["id"] for cell in row[n : n + 1]]
            rank = _HEADED if header.gives_references else PROMPTS
            return rank if meant or not rivals or alone() or matches(cells, True) else _UNMATCHED
        if not meant and TABLE.search(file.base) and header.unknown([cells for _, cells in rows]):
            return UNCLEAR
    except InputError:
        meant = meant or is_manifest or bool(TABLE.search(file.base) and _starts_as_table(file, chosen))
    return _UNFIT if meant else None


def _starts_as_table(file: Source, chosen: Chosen) -> bool:
    """Whether its header gives references, whatever is wrong below."""
    try:
        header = read_sheet(file, chosen).header
    except InputError:
        return False
    return bool(header and header.gives_references)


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
