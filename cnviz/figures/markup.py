"""Small pieces of HTML, styled by markup.css. A ``str`` is always text, and is escaped; ``Markup`` is HTML.

A ``click`` is what the app receives for a click on the piece.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup, escape

from cnviz.explain.why import Need, WordRole
from cnviz.figures.colours import concept_colours
from cnviz.glossary import TERMS
from cnviz.rules.interpretation import differing
from cnviz.rules.model import Phrase, Rules

STYLE = Markup(Path(__file__).with_name("markup.css").read_text("utf-8"))


class Frame(NamedTuple):
    """How a piece of HTML reads while a slider is at or below ``up_to``, and above the frame before."""

    up_to: float | None
    """None for no bound."""
    contents: dict[str, Markup]
    """Those of some of its elements, by CSS selector."""


def join(parts: Iterable[str], between: str = "") -> Markup:
    return escape(between).join(parts)


def tag(name: str, *content: str, classes: str = "", **attributes: str | None) -> Markup:
    """An element. An attribute is left out if it is empty, and its underscores become hyphens."""
    named = {"class": classes.strip(), **attributes}.items()
    opening = "".join([f' {key.replace("_", "-")}="{escape(value)}"' for key, value in named if value])
    return Markup(f"<{name}{opening}>{''.join(map(escape, content))}</{name}>")


def span(text: str, classes: str = "", title: str = "", colour: str = "", click: str | None = None) -> Markup:
    name, kind = ("span", None) if click is None else ("button", "button")
    return tag(name, text, classes=classes, type=kind, title=title, style=colour and f"--c:{colour}", data_click=click)


def link(text: str, click: str, title: str = "") -> Markup:
    return span(text, "cn-link", title, click=click)


def term(name: str, shown: str = "") -> Markup:
    """A word of the glossary, or another wording of it. Pointing at it, or a tap, explains it."""
    return tag("span", shown or name, classes="cn-term", tabindex="0", data_meaning=TERMS[name])


def muted(text: str) -> Markup:
    return span(text, "cn-muted")


def concept(what: Phrase | Need, rules: Rules) -> Markup:
    return span(what.label, "cn-concept", colour=concept_colours(rules).get(what.concept, ""))


def word(role: WordRole, rules: Rules, classes: str = "", title: str = "", click: str | None = None) -> Markup:
    colour = concept_colours(rules)[role.phrase.concept] if role.phrase else ""
    return span(role.word, f"cn-word cn-is-{role.kind if rules else 'plain'} {classes}", title, colour, click)


def meaning(interpretation: str | None, against: str | None = None) -> Markup:
    """The parts that differ from ``against`` are marked. If parts are only lacking, a gap is marked at the end."""
    if not interpretation:
        return span("rejected", "cn-meaning cn-rejected")
    pieces, at = [], 0
    for part in differing(interpretation, against) if against else ():
        pieces += [interpretation[at : part.start], tag("mark", part.text)]
        at = part.start + len(part.text)
    if not pieces and (lacking := differing(against, interpretation)):
        at = len(interpretation.removesuffix(")"))
        title = "Lacks " + ", ".join(part.text for part in lacking)
        pieces = [interpretation[:at], tag("mark", classes="cn-lacking", title=title)]
    return span(join([*pieces, interpretation[at:]]), "cn-meaning")


def bar(share: float, colour: str = "", classes: str = "") -> Markup:
    style = f"width:{100 * share:.1f}%" + (f";--c:{colour}" if colour else "")
    return span(tag("i", classes=classes, style=style), "cn-bar")


def section(title: str, *parts: str) -> Markup:
    return tag("section", tag("h4", title) if title else "", *parts, classes="cn-section")


def scrolling(content: str, rem: int) -> Markup:
    return tag("div", content, style=f"max-height:{rem}rem;overflow:auto;padding-right:.5rem")


def lead(text: str) -> Markup:
    return tag("p", text, classes="cn-lead")


def note(text: str) -> Markup:
    return tag("p", text, classes="cn-note") if text else Markup()


def grid(columns: Sequence[str], rows: Iterable[Sequence[str]], numeric: Iterable[int] = ()) -> Markup:
    right = set(numeric)

    def line(cells: Iterable[str], name: str) -> Markup:
        return tag("tr", *(tag(name, cell, classes="cn-number" if i in right else "") for i, cell in enumerate(cells)))

    head = tag("thead", line(columns, "th")) if any(columns) else ""
    body = tag("tbody", *(line(row, "td") for row in rows))
    return tag("div", tag("table", head, body, classes="cn-table"), classes="cn-scroll")


def facts(items: Iterable[tuple[str, str]]) -> Markup:
    return tag("div", *(tag("div", tag("small", name), tag("b", value)) for name, value in items), classes="cn-facts")


def notes(sentences: Iterable[str]) -> Markup:
    return join(tag("p", sentence, classes="cn-notice") for sentence in sentences)


def diff(text: str) -> Markup:
    kinds = {"+": "cn-added", "-": "cn-removed", "@": "cn-muted"}
    return tag("pre", *(span(line + "\n", kinds.get(line[:1], "")) for line in text.splitlines()), classes="cn-diff")
