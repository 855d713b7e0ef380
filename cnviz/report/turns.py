"""A hundred turns as squares, coloured by how each is served."""

from __future__ import annotations

import re
from collections.abc import Container

from markupsafe import Markup

from cnviz.figures import markup
from cnviz.figures.markup import tag
from cnviz.scoring import service
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST
from cnviz.scoring.service import Fate
from cnviz.text import count

_TERMS = {"turns": "turn", "first guess": "1-best", "Asking first": "confirm"}


def of_100(evaluation: Evaluation, linked: Container[Fate] = ()) -> Markup:
    """The service's counts of the ``linked`` fates are links, whose click is the fate's name."""
    halves = (
        _picture(evaluation, ONE_BEST, "Trusting the first guess", ()),
        _picture(evaluation, evaluation.settings.method, "Asking first when unsure", linked),
    )
    pieces = re.split(f"({'|'.join(_TERMS)})", service.summary(evaluation))
    sentence = markup.join(markup.term(_TERMS[piece], piece) if piece in _TERMS else piece for piece in pieces)
    return markup.lead(sentence) + tag("div", *halves, classes="cn-calls")


def _picture(evaluation: Evaluation, hypothesis: str, title: str, linked: Container[Fate]) -> Markup:
    served = service.served(evaluation, hypothesis)
    total = count(sum(map(len, served.utterances.values())), "turn")
    squares, legend = [], []
    for fate, turns in served.of_100.items():
        square, real = tag("i", classes=f"cn-{fate.name.lower()}-call"), len(served.utterances[fate])
        squares += [square] * turns
        words = fate.lower()
        if fate is Fate.WRONG:
            words = "wrong action" if real and turns <= 1 else "wrong actions"
        elif fate is Fate.SERVED and not evaluation.judged.any():
            words = "acted on at once"
        click = fate.name if real and fate in linked else None
        label = square + tag("b", "<1" if served.is_rare(fate) else str(turns)) + " " + tag("span", words)
        legend.append(markup.span(label, title=f"{real:,} of {total}", click=click))
    picture = tag("div", *squares, classes="cn-squares", aria_hidden="true")
    return tag("div", tag("h4", title), picture, tag("div", *legend, classes="cn-legend"))
