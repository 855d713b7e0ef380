"""Read CTM: a word a line, with its recording, channel, start, duration and perhaps confidence."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cnviz.errors import InputError
from cnviz.lattice.graph import Graph
from cnviz.lattice.nbest import Hypothesis, ListWord, NBest, Segment, check_words, to_graph
from cnviz.read_options import ReadOptions
from cnviz.readers import own_notes
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.replies.adapter import ROUNDING, number
from cnviz.readers.sources import Source
from cnviz.readers.symbols import spell
from cnviz.text import quote

_TIME = r"(?:-?\d*[.,]?\d+(?:e[-+]?\d+)?|\*)"
_LINE = re.compile(rf"\s*\S+\s+\S+\s+{_TIME}\s+{_TIME}\s+\S+(\s+({_TIME}|NA)(\s+\S+){{0,2}})?\s*".encode(), re.I)
_NO_ARC = re.compile(rb"\s*(\S*[^\d\s]|\S+\s+\S*[^\d\s]|(\S+\s+){2,3}\d*\.\d)")
"""An OpenFst arc has five fields too, but the first four are whole numbers."""
_REFERENCE = re.compile(r"r[eé]f[eé]rence|(?<![a-z])(refs?|gold|(ground.?)?truth)(?![a-z])", re.IGNORECASE)
_NO_SCALE = "The scores in the file are neither probabilities nor their logs, so they are not used."
_ADVICE = "A CTM holds no alternatives: export the recogniser's lattices or n-best lists."


def is_reference(source: Source) -> bool:
    """Whether a CTM's name says that it holds what was said, rather than what was recognised."""
    return bool(_REFERENCE.search(source.base))


def _recognises(head: bytes) -> bool:
    lines = [line for line in head.splitlines()[:50] if line.strip() and not line.lstrip().startswith(b";;")]
    fitting = sum(bool(_LINE.fullmatch(line) and _NO_ARC.match(line)) for line in lines)
    return fitting > 0 and 2 * fitting >= len(lines)


def _gather(whole: Excerpt, chosen: bool) -> Iterator[Excerpt | InputError]:
    """An utterance for each recording and channel. Its data is a heading, then its lines, each behind its number.

    The heading has the file's kind of confidence, and cnviz's record if it wrote the file.
    """
    source = whole.source
    if is_reference(source) and source.named and not chosen:
        cause = "its name says that it is a reference. To read it as a recogniser's words, rename it"
        raise InputError(source.name, None, f"{cause} or choose the format ctm")
    if not source.named and (is_reference(source) or whole.data.startswith(b";; cnviz ")):
        return
    groups: dict[tuple[str, str], list[str]] = {}
    spelled, titled, scores = False, False, set[str]()
    for line, text in enumerate(source.decode(whole.data).split("\n"), 1):
        fields = text.split()
        if not fields or fields[0].startswith(";;"):
            continue
        if not (groups or titled or (len(fields) > 4 and re.search(r"[\d*]", fields[2] + fields[3]))):
            titled = True
        elif len(fields) < 5:
            raise whole.fault(f"expected a recording, channel, start, duration and word, not {quote(text)}", line)
        else:
            groups.setdefault((fields[0], fields[1]), []).append(f"{line} {' '.join(fields[2:6])}")
            scores.update(fields[5:6])
            spelled = spelled or not (fields[4].isdigit() or fields[2] == "*")
    heading = f"{_kind_of(scores)} ".encode() + own_notes.record(whole.data) + b"\n"
    channels = Counter(recording for recording, _ in groups)
    for (recording, channel), lines in groups.items():
        id = f"{recording}-{channel}" if channels[recording] > 1 else recording
        yield replace(
            whole, id=id, line=int(lines[0].split()[0]), spelled=spelled, data=heading + "\n".join(lines).encode()
        )


def _kind_of(scores: set[str]) -> str:
    """The format lets a confidence be any number. Only a probability, or its log, says how sure a word is."""
    values = [float(score) for score in scores if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", score, re.I)]
    if all(0 <= value <= 1 + ROUNDING for value in values):
        return "probabilities"
    return "logs" if max(values) <= 0 else "unknown"


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    heading, _, body = excerpt.data.partition(b"\n")
    kind = heading.split()[0].decode()
    try:
        check_words(body.count(b"\n") + 1)
    except ValueError as error:
        raise excerpt.fault(str(error)) from None
    rows = [row.split() for row in body.decode().split("\n")]
    written = list({row[3] for row in rows if row[3] != "@" and not row[3].upper().startswith("<ALT")})
    labels, table, numbered = spell(sorted(written), excerpt, options)
    spelling = dict(zip(sorted(written), labels, strict=True))
    stretches: list[list[list[ListWord]]] = [[[]]]
    for line, start, length, word, *rest in rows:
        if word.upper() in ("<ALT_BEGIN>", "<ALT_END>"):
            stretches.append([[]])
        elif word.upper() == "<ALT>":
            stretches[-1].append([])
        elif word in spelling:
            try:
                stretches[-1][-1].append(_word(spelling[word], start, length, rest, kind))
            except ValueError as error:
                raise excerpt.fault(str(error), int(line)) from None
    segments = [Segment([Hypothesis(_in_order(words)) for words in rivals]) for rivals in stretches]
    graph = to_graph(NBest(segments, advice=f"{_NO_SCALE} {_ADVICE}" if kind == "unknown" else _ADVICE), "ctm")
    graph.assumed = replace(graph.assumed, words=table, word_numbers=numbered)
    own_notes.restore(graph, heading)
    return graph


def _word(text: str, start: str, length: str, rest: list[str], kind: str) -> ListWord:
    score = number(rest[0], "the confidence") if rest and rest[0].upper() != "NA" else None
    sure = None if score is None or kind == "unknown" else math.exp(score) if kind == "logs" else min(score, 1.0)
    if "*" in (start, length):
        return ListWord(text, confidence=sure)
    begins = number(start, "the start")
    return ListWord(text, begins, round(begins + number(length, "the duration"), 6), sure)


def _in_order(words: list[ListWord]) -> list[ListWord]:
    return words if any(word.start is None for word in words) else sorted(words, key=lambda word: word.start or 0.0)


FORMAT = Format(_recognises, _parse, gather=_gather, numbered=True)
