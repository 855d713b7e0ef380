"""Read SRILM's word meshes."""

from __future__ import annotations

import re
from dataclasses import replace

from cnviz.lattice.graph import Graph
from cnviz.read_options import ReadOptions
from cnviz.readers import own_notes, slots
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.pfsg import cut_at_name, name_line
from cnviz.readers.slots import Slot, number
from cnviz.text import count, quote

_IGNORED = ("name", "time", "reference", "hyps", "transposterior")


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    found: dict[float, Slot] = {}
    total, promised = 1.0, None
    for line, text in enumerate(excerpt.source.decode(excerpt.data).split("\n"), excerpt.line or 1):
        keyword, *fields = text.split() or ["#"]
        keyword = keyword.lower()
        if keyword == "numaligns" and fields:
            promised = int(number(fields[0], "numaligns", excerpt, line)), line
        elif keyword == "posterior" and len(fields) == 2:
            continue  # the sum of one slot's posteriors, which its align line gives too
        elif keyword == "posterior" and len(fields) == 1:
            if (total := number(fields[0], "the posterior", excerpt, line)) <= 0:
                raise excerpt.fault("the total posterior must be above 0", line)
        elif keyword == "align":
            if len(fields) % 2 == 0:
                raise excerpt.fault("an align line has a slot's number, then pairs of a word and its posterior", line)
            if (place := number(fields[0], "the slot", excerpt, line)) in found:
                raise excerpt.fault(f"slot {fields[0]} is defined twice", line)
            found[place] = Slot(line)
            for word, posterior in zip(fields[1::2], fields[2::2], strict=True):
                found[place].add(word, number(posterior, "the posterior", excerpt, line))
        elif keyword == "info" and len(fields) >= 4:
            slot = found.get(number(fields[0], "the slot", excerpt, line))
            start, length = (number(field, "the time", excerpt, line) for field in fields[2:4])
            if slot is not None and start >= 0:
                slot.times[fields[1]] = start, start + length
        elif not (keyword in _IGNORED or keyword.startswith("#")) and (found or promised):
            raise excerpt.fault(f"cannot read {quote(text)}", line)
    if promised and promised[0] != len(found):
        raise excerpt.fault(
            f"this line promises {count(promised[0], 'slot')} but the file has {len(found):,}", promised[1]
        )
    for each in found.values():
        each.posteriors = {word: posterior / total for word, posterior in each.posteriors.items()}
    graph = slots.to_graph([found[place] for place in sorted(found)], excerpt, options)
    graph.assumed = replace(graph.assumed, from_text=own_notes.is_from_text(excerpt.data))
    return graph


FORMAT = Format(re.compile(rb"(?mi)^[ \t]*(numaligns|align)[ \t]+\d").search, _parse, cut_at_name, name_line)
