"""Read HTK Standard Lattice Format, as HTK, SRILM, the Sphinxes and Kaldi's convert_slf.pl write it."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from cnviz import limits
from cnviz.compiled import Flags, Floats, Ints
from cnviz.lattice.graph import NULL, Graph
from cnviz.lattice.words import word_test
from cnviz.read_options import NULL_WORDS, ReadOptions
from cnviz.readers import own_notes, slf_joins, slf_scores
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.fields import Fields, Rows, find_nodes, node_numbers, texts
from cnviz.readers.slf_header import BODY, Header, unescape
from cnviz.readers.slf_scores import COLUMNS, ENDS, LINK, NODE, STARTS, TIME, WORD
from cnviz.readers.sphinx import without_variant
from cnviz.text import count, listing, quote

_FIRST_FIELD = re.compile(rb"(?m)^[ \t]*(\w+)=")
_LAST_WORD_SECONDS = 0.1
"""With start times the last word has no end. It gets this length."""


def _cut(data: bytes, at: int) -> int | None:
    """Another lattice begins where the first header field comes again, or at the comments just above that."""
    first = _FIRST_FIELD.search(data, at)
    if first is None or BODY.match(data, first.start()):
        return None
    name = first[1]
    again = data.find(name[:1], first.end() + 1) - 1  # a single byte is found, or ruled out, many times faster
    while again >= 0 and (again := data.find(name if len(name) > 1 else b"\n" + name + b"=", again)) >= 0:
        end = data.rfind(b"\n", 0, again + 1) + 1
        if (field := _FIRST_FIELD.match(data, end)) and field[1] == name:
            while data.startswith(b"#", above := data.rfind(b"\n", 0, end - 1) + 1):
                end = above
            return end
        again = data.find(b"\n", again + 1)
    return None


def _name(excerpt: Excerpt) -> str:
    header = Header(excerpt)
    if excerpt.alone:
        return header.id or excerpt.source.stem
    written = "" if header.sphinx4 else PurePosixPath(header.text("utterance")).stem
    return header.id or written or f"{excerpt.source.stem}-{excerpt.line}"


def _parse(excerpt: Excerpt, options: ReadOptions) -> Graph:
    header = Header(excerpt)
    if max(header.number("nodes", 0, 0), header.number("links", 0, 0)) > limits.ARCS:
        line = header.line("links" if "links" in header else "nodes")
        raise excerpt.fault(f"the header's size is over the limit of {limits.ARCS:,} arcs in one lattice", line)
    table = Fields(excerpt, COLUMNS, escapes=header.escapes)
    is_link = table.has(LINK)
    is_node = table.has(NODE) & ~is_link
    nodes, links = _rows(is_node), _rows(is_link)
    _check(table, header, is_node, is_link)

    names, order = node_numbers(table, nodes, table.integers(NODE, nodes, "the node's I="))
    source, target = table.integers(STARTS, links, "the link's S="), table.integers(ENDS, links, "the link's E=")
    if not len(names):
        names = np.union1d(source, target)
    source, target = find_nodes(table, links, source, names), find_nodes(table, links, target, names)
    time = _times(table, header, nodes)
    fields = slf_scores.LinkScores(table, header, links, nodes, order, source if header.backward else target)
    assumed, acoustic, language = slf_scores.scores(fields)
    assumed = replace(assumed, times="none" if time is None else "links")
    if not len(source):
        return Graph.empty(assumed)

    graph = Graph(assumed, names, 0, 0, source, target, source, [], acoustic, language, line=table.line[links])
    graph.time = None if time is None else time[order]
    firsts = _extremes(graph, header, "start", source, target)
    lasts = _extremes(graph, header, "end", target, source)
    slf_scores.prefer_own_posteriors(graph, table, links, firsts, options)
    graph.first, graph.last = int(firsts[0]), int(lasts[0])

    on_nodes, on_links = table.has(WORD, nodes).any(), table.has(WORD, links).any()
    graph.label, graph.labels = _words(table, header, links) if on_links else (np.zeros_like(source), [NULL])
    if on_nodes:
        word, labels = _words(table, header, nodes)
        if set(labels) - set(NULL_WORDS):
            lasts, firsts = _words_from_nodes(graph, header, word[order], labels, firsts, lasts, options)
    if len(firsts) > 1:
        graph.first = graph.add_node(0.0 if graph.time is None else graph.time[firsts].min())
        graph.add_arcs(graph.first, firsts)
    else:
        graph.first = int(firsts[0])
    graph.end_at(lasts)
    slf_joins.remove(graph, excerpt.data)
    own_notes.restore(graph, excerpt.data)
    return graph


def _rows(marked: Flags) -> Rows:
    rows = np.flatnonzero(marked)
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] + 1 == len(rows) else rows


def _check(table: Fields, header: Header, is_node: Flags, is_link: Flags) -> None:
    """Refuse what is neither a node, a link nor a header, and counts that disagree."""
    excerpt, body = table.excerpt, is_node | is_link
    if "sublat" in header:
        raise excerpt.fault("sub-lattices (SUBLAT=) are not supported; expand them first", header.line("sublat"))
    if (odd := is_node & (table.has(slf_scores.LANGUAGE) | table.has(slf_scores.NGRAM))).any():
        nested = re.search(rb"\sL=", table.text(row := int(odd.argmax())))
        cause = "sub-lattices (L= on a node) are not supported; expand them first"
        raise table.fault(row, cause if nested else "an LM score (l= or n=) belongs on a link, not on a node")
    begins = int(body.argmax()) if body.any() else len(table)
    for row in map(int, begins + np.flatnonzero((table.stray > 0)[begins:] | ~body[begins:])):
        if table.stray[row]:
            field = excerpt.data[table.stray[row] - 1 :][:200].split()[0].decode(errors="replace")
            cause = "binary values (name~) are not supported" if "~" in field else "a field is written name=value"
            cut = "the file is cut off: " if row == len(table) - 1 and not excerpt.data.endswith(b"\n") else ""
            raise table.fault(row, f"{cut}cannot read {quote(field)}; {cause}")
        if table.has(WORD)[row] or (table.has(STARTS)[row] and table.has(slf_scores.ACOUSTIC)[row]):
            raise table.fault(row, "this line has neither the I= of a node nor the J= of a link")
        header.add(table.text(row), int(table.line[row]))
    for name, noun, found in ("nodes", "node", int(is_node.sum())), ("links", "link", int(is_link.sum())):
        promised = int(header.number(name, found, 0))
        if promised != found:
            hint = f"; is it cut off at line {excerpt.last_line}?" if found < promised else ""
            cause = f"the header promises {count(promised, noun)} but the file has {found:,}{hint}"
            raise excerpt.fault(cause, header.line(name))
    if not is_link.any() and "links" not in header:
        raise excerpt.fault("there is no link (J=); is the file cut off?", excerpt.last_line)
    widths = table.width[is_link]
    if len(widths) > 2 and not excerpt.data.endswith(b"\n") and is_link[-1] and widths[-1] < widths[:-1].min():
        raise table.fault(len(table) - 1, "the file is cut off in the middle of this link")


def _times(table: Fields, header: Header, nodes: Rows) -> Floats | None:
    if not table.has(TIME, nodes).any():
        return None
    time = table.numbers(TIME, nodes, "the node's time t=") * header.number("tscale", 1.0, 0)
    if (wrong := ~(np.abs(time) <= limits.SECONDS)).any():
        raise table.fault(table.row(nodes, wrong), f"the time is past the limit of {limits.SECONDS:,.0f} seconds")
    return time if time.min() < time.max() else None


def _extremes(graph: Graph, header: Header, field: str, near: Ints, far: Ints) -> Ints:
    """The start or the end: the header's, else the node that nothing enters or leaves, the outermost in time."""
    if field in header:
        named = np.flatnonzero(graph.node_names == header.number(field, 0))
        if not len(named):
            raise header.excerpt.fault(f"{field}={header.text(field)} is an unknown node", header.line(field))
        return named
    nodes = len(graph.node_names)
    open_ended = np.flatnonzero((np.bincount(near, minlength=nodes) > 0) & (np.bincount(far, minlength=nodes) == 0))
    if len(open_ended) <= 1:
        return open_ended if len(open_ended) else near[:1]  # with none there is a cycle, which is named later
    if graph.time is None:
        names = listing(map(str, graph.node_names[open_ended]))
        raise header.excerpt.fault(f"nodes {names} could each be the {field}; add {field}= to the header")
    time = graph.time[open_ended]
    return open_ended[time == (time.min() if field == "start" else time.max())]


def _words(table: Fields, header: Header, rows: Rows) -> tuple[Ints, list[str]]:
    word, written = table.words(WORD, rows)
    if header.sphinx:
        return word, [without_variant(label) or NULL for label in texts(written, table.excerpt)]
    if header.escapes:  # SRILM may write backslashes, but never quotes round a word
        written = [unescape(label, not header.srilm) for label in written]
    return word, [label or NULL for label in texts(written, table.excerpt)]


def _words_from_nodes(
    graph: Graph, header: Header, word: Ints, labels: list[str], firsts: Ints, lasts: Ints, options: ReadOptions
) -> tuple[Ints, Ints]:
    """Move each node's word to the links that cover its time. Returns the last and the first nodes after that."""
    is_word = word_test(options.non_words)
    times, guessed = options.node_times, False
    if times is None:
        times, guessed = _time_convention(graph, header, labels[word[graph.first]], is_word(labels[word[graph.first]]))
    if graph.time is not None:
        graph.assumed = replace(graph.assumed, times=times, times_guessed=guessed)
    blank = np.array([label in NULL_WORDS for label in graph.labels])[graph.label]
    from_node = len(graph.labels) + word[graph.source if times == "start" else graph.target]
    graph.label, graph.labels = np.where(blank, from_node, graph.label), graph.labels + labels

    # The word at one end of the lattice has no link of its own.
    outer = (lasts if times == "start" else firsts).copy()
    for i, node in enumerate(outer.tolist()):
        if labels[word[node]] not in NULL_WORDS and (is_word(labels[word[node]]) or len(outer) > 1):
            time = 0.0 if graph.time is None else graph.time[node]
            outer[i] = added = graph.add_node(time + _LAST_WORD_SECONDS if times == "start" else min(time, 0.0))
            ends = (node, added) if times == "start" else (added, node)
            graph.add_arcs(ends[0], ends[1], labels[word[node]])
    return (outer, firsts) if times == "start" else (lasts, outer)


def _time_convention(graph: Graph, header: Header, first_label: str, first_is_word: bool) -> tuple[str, bool]:
    """Whether node times start or end their words, and whether that is a guess."""
    like_pocketsphinx = graph.assumed.posteriors == "p=" and first_label == "!SENT_START"
    if header.backward or header.pocketsphinx or header.sphinx4 or like_pocketsphinx:
        return "start", False
    if graph.time is None or first_label in NULL_WORDS or graph.time[graph.first] > 0:
        return "end", False
    # Links that cover the same word over the same time repeat its acoustic score.
    scored = graph.acoustic != 0
    source, target, acoustic = graph.source[scored], graph.target[scored], graph.acoustic[scored]
    as_start = len(np.unique(np.stack([source, graph.time[target], acoustic]), axis=1).T)
    as_end = len(np.unique(np.stack([target, graph.time[source], acoustic]), axis=1).T)
    return "start" if as_start < as_end or (as_start == as_end and first_is_word) else "end", True


FORMAT = Format(re.compile(rb"(?mi)^[ \t]*(VERSION|UTTERANCE|N|NODES|I|J)=\S").search, _parse, _cut, _name)
