"""Large inputs, made from the coffee orders or generated from a seed."""

import gzip
import json
import random
import shutil
from functools import cache
from itertools import cycle, islice

import numpy as np

import cnviz
from cnviz.exports.converting import to_slf
from cnviz.lattice.assemble import assemble
from cnviz.lattice.graph import NULL, Graph
from tests.helpers import COFFEE

LARGEST = COFFEE / "lattices" / "order-5e5fc9c6.slf.gz"
RULES = COFFEE / "rules.yaml"
CALLS = COFFEE.with_name("restaurant-calls")


@cache
def coffee():
    return list(cnviz.read_lattices(COFFEE / "lattices"))


def of_size(arcs):
    """The nearest that the service would ask about, so that every slider changes something."""
    rules, nearest = cnviz.load_rules(RULES), sorted(coffee(), key=lambda lattice: abs(len(lattice) - arcs))
    return next(lattice for lattice in nearest if cnviz.analyse(lattice, rules).action == "confirm")


def joined(lattices, in_a_row):
    """As SLF: one after another, or side by side with their times and scores disturbed so that they differ."""
    rng, parts, labels, links = np.random.default_rng(0), [], [NULL], []
    nodes, clock, previous = 2, 0.0, 0
    for one in lattices:
        time = clock + one.time if in_a_row else (one.time * rng.uniform(0.97, 1)).round(2)
        noise = 0 if in_a_row else rng.normal(0, 2, len(one))
        parts.append(
            (one.source + nodes, one.target + nodes, one.word + len(labels), one.acoustic + noise, one.language, time)
        )
        links += [(previous, one.first + nodes)] + ([] if in_a_row else [(one.last + nodes, 1)])
        previous, clock = (one.last + nodes, time.max()) if in_a_row else (0, 0.0)
        nodes += len(time)
        labels += one.vocabulary
    source, target, label, acoustic, language, time = map(np.concatenate, zip(*parts, strict=True))
    graph = Graph(lattices[0].assumed, np.arange(nodes), 0, 1, source, target, label, labels, acoustic, language)
    graph.time = np.append([0, time.max()], time).round(2)
    graph.add_arcs(*np.array(links + [(previous, 1)] * in_a_row).T)
    return to_slf(assemble(graph, cnviz.ReadOptions(), "joined", "joined"))


def dense(folder, arcs):
    path = folder / f"dense-{arcs}.slf"
    if not path.exists():
        path.write_text(joined([cnviz.read_lattice(LARGEST)] * (arcs // 50_000), in_a_row=False))
    return path


def in_a_row(arcs):
    """Orders to be heard one after another: about a minute for each 50,000 arcs."""
    short = [one for one in coffee() if 500 < len(one) / one.duration < 1200 and len(one.one_best) > 4]
    chosen = []
    while sum(map(len, chosen)) < arcs - 2000:
        chosen.append(short[len(chosen) % len(short)])
    return chosen


def recording(folder, arcs):
    path = folder / f"recording-{arcs}.slf"
    if not path.exists():
        path.write_text(joined(in_a_row(arcs), in_a_row=True))
    return path


def lists(folder, count):
    """A corpus of the restaurant calls' 10-best lists, repeated under new ids and in new dialogues.

    In each repeat, a word drawn from the transcripts is put before every sentence, so that no cache gains by it.
    """
    if (corpus := folder / f"lists-{count}").exists():
        return corpus
    corpus.mkdir()
    shutil.copyfile(CALLS / "rules.yaml", corpus / "rules.yaml")
    text = gzip.decompress((CALLS.parent.with_name("recognisers") / "plain" / "restaurant-calls.jsonl.gz").read_bytes())
    calls = list(map(json.loads, text.splitlines()))
    header, *table = (line.split("\t") for line in (CALLS / "utterances.tsv").read_text("utf-8").splitlines())
    rows = {row[0]: dict(zip(header, row, strict=True)) for row in table}
    rng, words = random.Random(0), [word for row in rows.values() for word in row["reference"].split()]
    lines, table = [], [header]
    for n, call in enumerate(islice(cycle(calls), count)):
        row, first = rows[call["id"]], f"{rng.choice(words)} " if n >= len(calls) else ""
        lines.append(
            json.dumps({"id": f"u{n}", "hypotheses": [{"text": first + one["text"]} for one in call["hypotheses"]]})
        )
        own = {"id": f"u{n}", "reference": first + row["reference"], "dialogue": f"{row['dialogue']}-{n // len(calls)}"}
        table.append((row | own).values())
    (corpus / "lists.jsonl").write_text("\n".join(lines), "utf-8")
    (corpus / "utterances.tsv").write_text("\n".join(map("\t".join, table)), "utf-8")
    return corpus


def paper_sized_rules():
    """400 concepts, 1,200 phrases and 3,200 rules over the coffee orders' words, and 6,501 sentences."""
    rng = random.Random(0)
    words = sorted({word for one in coffee() for word in one.vocabulary if word.isalpha()})
    used = rng.sample(words, len(words) // 2)
    shapes = "{}", "{}", "{} {}", "{} [{}] {}", "({}|{}) {} [{}]"
    lines = ["concepts:"]
    for concept in range(400):
        phrases = (rng.choice(shapes).format(*rng.sample(used, 4)) for _ in range(3))
        lines.append(f"  C{concept}: [" + ", ".join(f'"{phrase}"' for phrase in phrases) + "]")
    lines.append("interpretations:")
    conditions = "C{} and C{}", "C{} and C{} and not C{}", "C{} and (C{} or C{})", "C{} and not (C{} or C{})"
    for _ in range(3200):
        names = rng.sample(range(400), 3)
        lines += [f"  - when: {rng.choice(conditions).format(*names)}", f"    then: Gest(A{names[0]},B{names[1] % 7})"]
    return "\n".join(lines) + "\n", [" ".join(rng.choices(words, k=rng.randint(1, 15))) for _ in range(6501)]
