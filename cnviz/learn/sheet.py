"""An exercise sheet, and its key: one HTML file each, made for printing."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from markupsafe import Markup

from cnviz.figures.markup import join, tag
from cnviz.lattice import paths
from cnviz.learn import typed
from cnviz.learn.drawing import drawing, words
from cnviz.learn.lessons import Lesson
from cnviz.learn.prose import prose
from cnviz.network.model import WordClass
from cnviz.pipeline import Analysis
from cnviz.text import fold

_STYLE = Markup(Path(__file__).with_name("sheet.css").read_text("utf-8"))
_BOXES = 6
"""Boxes for classes come in whole rows, so that their number is no clue."""
_PAGE = Markup(
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>{}</title>'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
    "<style>{}</style>{}</html>"
)


def sheet(analysis: Analysis, lesson: Lesson | None = None, *, key: bool = False) -> Markup:
    """The answers are blank, unless this is the ``key``. A lesson's text may state some, so it comes overleaf."""
    lattice, classes = analysis.lattice, analysis.built.classes()

    def blank(answer: str) -> Markup:
        return tag("span", answer if key else "", classes="blank")

    names, ends = words(lattice), lattice.node_names[[lattice.source, lattice.target]].T
    arcs = [
        tag("div", tag("b", names[arc]), "{} → {}".format(*ends[arc]), blank(_figure(lattice.posterior[arc])))
        for arc in np.argsort(lattice.position)
    ]
    boxes = [_entries(group) if key else Markup() for group in classes]
    boxes += [Markup()] * (_BOXES - len(boxes) % _BOXES)
    best = np.exp(lattice.score[lattice.best_path].sum() - _total(analysis))
    weighing = (
        "Add the scores along a path and take the exponential"
        if typed.scores(lattice)[1]
        else "Multiply the scores along a path"
    )
    tasks = [
        (
            "Best path",
            tag("p", f"{weighing}, and divide by the total of all paths. Give the likeliest, and its share."),
            blank(f"{_sentence(lattice.one_best)} ({_figure(best)})"),
        ),
        (
            "Posteriors",
            tag("p", "For each arc, add up the probabilities of the paths through it."),
            tag("div", *arcs, classes="arcs"),
        ),
        (
            "Classes",
            tag(
                "p",
                "Put words that compete for one place in one box, with their posteriors. What its words leave over is "
                f"ε, no word. Some boxes stay unused. This is the {analysis.method.name} method, without pruning.",
            ),
            tag("div", *(tag("div", box) for box in boxes), classes="classes"),
        ),
        (
            "Consensus",
            tag("p", "Take the best of each class. Where ε wins, write nothing."),
            blank(_sentence([word.word for word in analysis.built.consensus])),
        ),
    ]
    overleaf = Markup()
    if lesson:
        marked = [tag("span", tag("i", "✓" if key and one == lesson.answer else ""), one) for one in lesson.choices]
        why = prose(lesson.explanation) if key else Markup()
        question = prose(lesson.introduction), prose(lesson.question), tag("div", *marked, classes="choices"), why
        overleaf = tag("p", f"When you have done these, turn over for question {len(tasks) + 1}.", classes="turn")
        overleaf += tag("section", tag("h2", f"{len(tasks) + 1}. Question"), *question, classes="overleaf")
    title = lesson.title if lesson else "From a lattice to its consensus"
    body = tag(
        "body",
        tag("header", tag("h1", title), tag("span", "Key" if key else "Name: " + "_" * 26)),
        drawing(lattice),
        _known(analysis),
        *(tag("section", tag("h2", f"{n}. {name}"), *parts) for n, (name, *parts) in enumerate(tasks, 1)),
        overleaf,
        classes="key" if key else "",
    )
    return _PAGE.format(f"{title}: key" if key else title, _STYLE, body)


def _total(analysis: Analysis) -> float:
    """The log of the summed weight of all paths."""
    lattice = analysis.lattice
    arcs = np.arange(len(lattice)), lattice.source, lattice.target, lattice.score
    return float(paths.forward(*arcs, lattice.first, len(lattice.time))[lattice.last])


def _known(analysis: Analysis) -> str:
    """What a method that reads the rules knows of the words, which a student needs too."""
    if not (analysis.rules and analysis.method.uses_rules):
        return ""
    known = filter(analysis.rules.is_non_empty, dict.fromkeys(map(fold, analysis.lattice.vocabulary)))
    listed = ", ".join(f"{word} ({phrase.label})" if (phrase := analysis.rules.alone(word)) else word for word in known)
    return tag("p", f"Words that the rules use, with their concepts: {listed or 'none'}. The others are called empty.")


def _entries(group: WordClass) -> Markup:
    entries = [(word.word, word.posterior) for word in group.words]
    if group.epsilon > 1e-6:
        entries.append(("ε", group.epsilon))
    return join(tag("div", f"{word} {_figure(share)}") for word, share in sorted(entries, key=lambda one: -one[1]))


def _sentence(said: list[str]) -> str:
    return " ".join(said) or "no word"


def _figure(share: float) -> str:
    return f"{share:.2f}" if abs(share - round(share, 2)) < 5e-4 < share else f"{share:.3g}"
