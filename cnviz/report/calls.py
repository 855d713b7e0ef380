"""A hundred calls as squares, coloured by how each is served."""

from __future__ import annotations

from markupsafe import Markup

from cnviz.figures import markup
from cnviz.figures.markup import tag
from cnviz.scoring import service
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.results import ONE_BEST
from cnviz.scoring.service import Fate
from cnviz.text import count


def of_100(evaluation: Evaluation, linked: bool = False) -> Markup:
    """If ``linked``, each figure is a link whose click names its cell of the service table."""
    halves = []
    names = {
        ONE_BEST: "Acting on the best guess (1-best)",
        evaluation.settings.method: "Asking when the network is unsure",
    }
    for row, (hypothesis, name) in enumerate(names.items()):
        served = service.served(evaluation, hypothesis)
        total = sum(map(len, served.utterances.values()))
        squares, legend = [], []
        for column, (fate, calls) in enumerate(served.of_100.items(), 1):
            look, real = f"cn-{fate.name.lower()}-call", len(served.utterances[fate])
            squares += [tag("i", classes=look)] * calls
            words = fate.lower() if evaluation.judged.any() or fate is not Fate.SERVED else "acted on at once"
            label = tag("i", classes=look) + tag("b", "<1" if real and not calls else str(calls)) + f" {words}"
            click = f"service {row} {column}" if linked and real else None
            legend.append(markup.span(label, title=f"{real:,} of {count(total, 'utterance')}", click=click))
        picture = tag("div", *squares, classes="cn-squares", aria_hidden="true")
        halves.append(tag("div", tag("h4", name), picture, tag("div", *legend, classes="cn-legend")))
    return markup.lead(service.summary(evaluation)) + tag("div", *halves, classes="cn-calls")
