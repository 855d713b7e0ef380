"""A project at work in a live service: a reply comes in, and a decision goes out."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from cnviz import settings_file
from cnviz.corpus.files import nearest_settings, own_rule_file, rules_in, saved_in
from cnviz.decision import Action
from cnviz.errors import InputError
from cnviz.pipeline import analyse
from cnviz.read_options import ReadOptions
from cnviz.readers.formats import parse
from cnviz.readers.replies.reading import excerpts_of
from cnviz.readers.sources import PathLike, find
from cnviz.rules.model import Rules
from cnviz.settings import Settings

_REPLY = "reply"
"""What errors call it."""
_WATSON_CLASS = {"start_time": 0, "end_time": 1, "alternatives": [{"word": "uh", "confidence": 0.9}]}


@dataclass(frozen=True)
class Turn:
    """A decision as plain values, which ``dataclasses.asdict`` makes fit for JSON."""

    action: Action
    intent: str | None
    slots: dict[str, str]
    probability: float | None
    question: str | None
    """What to ask, if the action is to confirm."""
    interpretation: str | None


@dataclass(frozen=True, eq=False)
class Service:
    """Get one from ``load_service``. Any number of threads may share it."""

    rules: Rules
    settings: Settings
    options: ReadOptions

    def decide(self, reply: object, prompt: str | None = None) -> Turn:
        """Given a recogniser's JSON, parsed or not, or sentences, best first. Raises ``InputError`` for a bad reply."""
        found = list(islice(excerpts_of(reply, _REPLY), 2))
        for one in found:
            if isinstance(one, InputError):
                raise one
            lattice = parse(one, self.options)
        if len(found) > 1:
            cause = "it holds several utterances, such as two channels or two recordings; give one at a time"
            raise InputError(_REPLY, None, cause)
        decision = analyse(lattice, self.rules, self.settings, prompt).decision
        action = decision.action
        question = decision.question if action is Action.CONFIRM else None
        return Turn(action, decision.intent, decision.slots, decision.probability, question, decision.interpretation)


def load_service(path: PathLike) -> Service:
    """From a project's folder or zip. Only its rules and its settings, if it has any, are read."""
    files = []
    for one in find([path]):
        if isinstance(one, InputError):
            raise one  # it may be the settings, and deciding without them would go unnoticed
        files.append(one)
    # Its name is enough here, so that a settings file which is empty or cut off is refused and not passed over.
    saved = saved_in(nearest_settings([one for one in files if one.base.lower() == settings_file.NAME]))
    if not (rules := rules_in(own_rule_file(files, saved.read_options.encoding))):
        raise InputError(str(path), None, "it holds no rules; a project needs a rules.yaml")
    service = Service(rules, saved.settings, saved.read_options)
    _warm_up(service)
    return service


def _warm_up(service: Service) -> None:
    """Load the compiled code and fill the rules' indexes now, so that no caller waits for it."""
    rules = service.rules
    said = " ".join([*sorted(rules.matcher.words)[:8], "12"])
    timed = [{"word": word, "start": at, "end": at + 1, "confidence": 0.9} for at, word in enumerate(said.split())]
    for reply in [], [said], {"hypotheses": [{"words": timed}, {"words": timed[1:]}]}:
        service.decide(reply)
    service.decide({"results": [{"alternatives": [], "word_alternatives": [_WATSON_CLASS]}]})
    rivals = [said, *(said.replace(word, "uh um") for word in said.split())]
    for prompt in None, *rules.prompts:
        service.decide(rivals, prompt)
        list(rules.after(prompt).holding(set(rules.concepts)))
