"""SRILM's word mesh, read and written."""

from __future__ import annotations

import re

from cnviz.formats import slots
from cnviz.formats.entry import Entry, Format
from cnviz.formats.pfsg import cut_at_name, name_line
from cnviz.formats.record import comment, token
from cnviz.formats.slots import Slot, number
from cnviz.lattice.graph import Graph
from cnviz.pipeline import Analysis
from cnviz.settings import ReadOptions
from cnviz.text import count, decode, quote

_DELETE = "*DELETE*"
_IGNORED = ("name", "time", "reference", "hyps", "transposterior")


def _parse(entry: Entry, options: ReadOptions) -> Graph:
    found: dict[float, Slot] = {}
    total, promised = 1.0, None
    for line, text in enumerate(decode(entry.data, entry.source.name).split("\n"), entry.line or 1):
        keyword, *fields = text.split() or ["#"]
        keyword = keyword.lower()
        if keyword == "numaligns" and fields:
            promised = int(number(fields[0], "numaligns", entry, line)), line
        elif keyword == "posterior" and fields:
            if (total := number(fields[0], "the posterior", entry, line)) <= 0:
                raise entry.fault("the total posterior must be above 0", line)
        elif keyword == "align":
            if len(fields) % 2 == 0:
                raise entry.fault("an align line has a slot's number, then pairs of a word and its posterior", line)
            if (place := number(fields[0], "the slot", entry, line)) in found:
                raise entry.fault(f"slot {fields[0]} is defined twice", line)
            found[place] = Slot(line)
            for word, posterior in zip(fields[1::2], fields[2::2], strict=True):
                found[place].add(word, number(posterior, "the posterior", entry, line) / total)
        elif keyword == "info" and len(fields) >= 4:
            slot = found.get(number(fields[0], "the slot", entry, line))
            start, length = (number(field, "the time", entry, line) for field in fields[2:4])
            if slot is not None and start >= 0:
                slot.times[fields[1]] = start, start + length
        elif not (keyword in _IGNORED or keyword.startswith("#")) and (found or promised):
            raise entry.fault(f"cannot read {quote(text)}", line)
    if promised and promised[0] != len(found):
        raise entry.fault(
            f"this line promises {count(promised[0], 'slot')} but the file has {len(found):,}", promised[1]
        )
    return slots.to_graph([found[place] for place in sorted(found)], entry, options)


def write(analysis: Analysis) -> str:
    lattice = analysis.lattice
    lines = [
        f"name {token(lattice.id)}",
        f"numaligns {len(analysis.classes)}",
        "posterior 1",
        f"## {comment(analysis)}",
    ]
    for place, group in enumerate(analysis.classes):
        entries = [(token(word.word), word.posterior) for word in group.words]
        entries += [(_DELETE, group.epsilon)] if group.epsilon else []
        entries.sort(key=lambda entry: -entry[1])
        lines.append(f"align {place} " + " ".join(f"{word} {posterior:.9g}" for word, posterior in entries))
        if lattice.timed:
            lines += [f"info {place} {token(w.word)} {w.start:.3f} {w.end - w.start:.3f} 0 0 : :" for w in group.words]
    return "\n".join(lines) + "\n"


FORMAT = Format(re.compile(rb"(?mi)^[ \t]*(numaligns|align)[ \t]+\d").search, _parse, cut_at_name, name_line)
