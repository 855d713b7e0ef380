"""References with no header: a Kaldi text file, NIST's STM, trn and CTM, and HTK's MLF."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PureWindowsPath

from cnviz.errors import InputError
from cnviz.readers.slf_header import unescape
from cnviz.readers.sources import Source
from cnviz.references import alternations
from cnviz.references.alternations import Alternations
from cnviz.text import quote

ENDING = re.compile(r"\.(stm|trn|mlf|ctm)(\.gz)?$", re.IGNORECASE)
_TIME = r"\d*[.,]?\d+(?:e[-+]?\d+)?"
_STM = re.compile(rf"(\S+) (\S+) \S+ ({_TIME}) {_TIME}(?: <\S*>(?!\S))?( .*|)", re.IGNORECASE)
_CTM = re.compile(rf"(\S+) (\S+) ({_TIME}|\*) (?:{_TIME}|\*) (\S+)(?: \S+){{0,3}}", re.IGNORECASE)
_TRN = re.compile(r"(.*)\( ?([^()\s]+)(?: -?\d+)? ?\)")
"""Sphinx writes a score after the id."""
_ALTERNATIVES = {"<ALT_BEGIN>": "{", "<ALT>": "/", "<ALT_END>": "}"}
_TOP = 200
"""Lines in which a format must show itself."""
_UNSCORED = "ignore_time_segment_in_scoring"

Lines = Sequence[tuple[int, str]]
Transcript = tuple[int, str, Alternations]
"""A line's number, an id, and what was said."""


def read(source: Source, rows: Sequence[tuple[int, list[str]]]) -> list[Transcript] | None:
    """None unless the file's ending or its lines show one of NIST's or HTK's formats. Raises ``InputError``."""
    lines = [(line, " ".join(cells)) for line, cells in rows if not cells[0].startswith(";;")]
    ending = ENDING.search(source.base)
    format = by_content([text for _, text in lines[:_TOP]]) if not ending else ending[1].lower()
    return list(_READERS[format](lines, source)) if format else None


def by_content(texts: list[str]) -> str | None:
    """A Kaldi text file may have numbers and parentheses too, but not on every line in these places."""
    if not texts:
        return None
    if texts[0] == "#!MLF!#":
        return "mlf"
    for format, pattern, times in ("stm", _STM, slice(3, 5)), ("ctm", _CTM, slice(2, 4)):
        timed = [text for text in texts if pattern.fullmatch(text) and "." in "".join(text.split()[times])]
        is_other = format == "stm" and not any("." in text.split()[4] for text in timed) and _CTM.fullmatch(texts[0])
        if 2 * len(timed) > len(texts) and not is_other:
            return format
    ids = {found[2] for found in map(_TRN.fullmatch, texts) if found}
    return "trn" if 2 * len(ids) > len(texts) and (len(ids) > 2 or re.search(r"[\d_-]", "".join(ids))) else None


def _matched(pattern: re.Pattern[str], expected: str, lines: Lines, file: str) -> Iterator[tuple[int, re.Match[str]]]:
    for line, text in lines:
        if not (found := pattern.fullmatch(text)):
            raise InputError(file, line, f"expected {expected}, not {quote(text)}")
        yield line, found


def _parsed(text: str, file: str, line: int) -> Alternations:
    try:
        return alternations.parse(text)
    except ValueError as error:
        raise InputError(file, line, str(error)) from None


def _trn(lines: Lines, source: Source) -> Iterator[Transcript]:
    for line, found in _matched(_TRN, "words and then an id in parentheses", lines, source.name):
        yield line, found[2], _parsed(found[1], source.name, line)


def _stm(lines: Lines, source: Source) -> Iterator[Transcript]:
    segments = defaultdict(list)
    for line, found in _matched(_STM, "a recording, channel, speaker, start, end and words", lines, source.name):
        _parsed(found[4], source.name, line)
        segments[found[1], found[2]].append((_seconds(found[3]), line, found[4]))
    for id, timed in _recordings(segments):
        unscored = [line for _, line, text in timed if _UNSCORED in text.lower()]
        if not unscored:
            yield _in_order(id, timed, source.name)
        elif len(unscored) < len(timed):
            cause = f"cnviz scores all of {quote(id)} or none, and cannot ignore a part"
            raise InputError(source.name, unscored[0], f"{cause}; without such lines, words heard there are insertions")


def _ctm(lines: Lines, source: Source) -> Iterator[Transcript]:
    words: defaultdict[tuple[str, str], list[tuple[float, int, str]]] = defaultdict(list)
    for line, found in _matched(_CTM, "a recording, channel, start, duration and word", lines, source.name):
        words[found[1], found[2]].append((_seconds(found[3]), line, _ALTERNATIVES.get(found[4].upper(), found[4])))
    for id, timed in _recordings(words):
        if any(text == "{" for _, _, text in timed):  # alternatives share their times, so the file's order holds
            timed = [(0.0, line, text) for _, line, text in timed]
        yield _in_order(id, timed, source.name)


_Timed = list[tuple[float, int, str]]
"""Each has its start, its line and its text."""


def _seconds(text: str) -> float:
    return 0.0 if text == "*" else float(text.replace(",", "."))


def _recordings(channels: dict[tuple[str, str], _Timed]) -> Iterator[tuple[str, _Timed]]:
    """They are named as in a recogniser's CTM."""
    counts = Counter(recording for recording, _ in channels)
    for (recording, channel), timed in channels.items():
        yield f"{recording}-{channel}" if counts[recording] > 1 else recording, timed


def _in_order(id: str, timed: _Timed, file: str) -> Transcript:
    line = timed[0][1]
    return line, id, _parsed(" ".join(text for _, _, text in sorted(timed)), file, line)


def _mlf(lines: Lines, source: Source) -> Iterator[Transcript]:
    rest = iter(lines)
    for line, pattern in rest:
        if pattern == "#!MLF!#":
            continue
        if not re.fullmatch(r'"[^"]+"|[^"\s]+', pattern):
            cause = f"expected a label file's name in quotes, with its labels below, not {quote(pattern)}"
            raise InputError(source.name, line, cause)
        rivals: list[list[list[str]]] = [[]]
        for at, text in rest:
            if text == ".":
                break
            if text == "///":
                rivals.append([])
            elif re.fullmatch(r'".*\.(lab|rec)"', text):
                raise InputError(source.name, at, "the labels above this name do not end with a full stop")
            else:
                rivals[-1].append(_levels(text))
        path = PureWindowsPath(pattern.strip('"'))
        id = "/".join(part for part in (path.parent.name, path.stem) if part not in ("", "*"))
        yield line, id, Alternations((tuple(_top_level(labels, source) for labels in rivals),))


def _levels(text: str) -> list[str]:
    """The labels of ``[start [end]] label [score] {label [score]}``."""
    fields = re.findall(r'"(?:\\.|[^"\\])*"(?!\S)|\S+', text)
    for _ in range(2):
        if len(fields) > 1 and fields[0].isdigit():
            del fields[0]
    return [fields[0], *(field for field in fields[1:] if not re.fullmatch(rf"[-+]?{_TIME}", field))]


def _top_level(labels: list[list[str]], source: Source) -> tuple[str, ...]:
    """In an alignment of phones, the words are the last level."""
    depth = max(map(len, labels), default=0)
    words = (levels[-1] for levels in labels if len(levels) == depth)
    return tuple(
        source.decode(unescape(word.encode())) if "\\" in word else unescape(word.encode()).decode() for word in words
    )


_READERS: dict[str, Callable[[Lines, Source], Iterator[Transcript]]] = {
    "stm": _stm,
    "trn": _trn,
    "ctm": _ctm,
    "mlf": _mlf,
}
