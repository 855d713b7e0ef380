"""The Rules page's explanations, as marked-up text.

A click is ``phrase TEXT`` to add a phrase, ``class N`` to see a class, or ``PAGE UTTERANCE`` to open an utterance.
"""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from cnviz.explain.losses import Loss, where_lost
from cnviz.explain.nearest import nearest_rules
from cnviz.explain.why import Need, outranked, passed_over, roles, unused
from cnviz.figures import markup
from cnviz.figures.markup import join, link, meaning, muted, section, span, tag
from cnviz.pipeline import Analysis
from cnviz.rules.meaning import canonical
from cnviz.rules.model import Reading, Rule, Rules
from cnviz.text import count, fold

_WORDS, _RULES, _UNUSED = 200, 3, 5
_KINDS = {"empty": "empty", "unmatched": "non-empty, unmatched"}


def _rule(rule: Rule) -> Markup:
    parts = tag("b", f"Rule {rule.number}"), muted(f"line {rule.line}"), tag("code", rule.when), f"→ {rule.then}"
    return join(parts, " ")


def why(reading: Reading, rules: Rules, wanted: str | None = None) -> Markup:
    words = []
    for role in roles(reading)[:_WORDS]:
        title = (
            f"Phrase “{role.phrase.text}”, line {role.phrase.line}" if role.phrase else "Click to add it to a concept"
        )
        button = markup.word(role, rules, title=title, click=f"phrase {role.word}")
        words.append(tag("span", button, tag("small", role.phrase.label if role.phrase else _KINDS[role.kind])))
    if len(reading.words) > _WORDS:
        words.append(muted(f"… {count(len(reading.words), 'word')} in all"))
    parts = [tag("div", join(words) or muted("No word is left to interpret."), classes="cn-sentence")]
    if reading.rule:
        losers = outranked(rules, reading)
        parts.append(tag("p", "Wins: ", _rule(reading.rule)))
        parts += [tag("p", "Outranks: ", _rule(rule), classes="cn-muted") for rule in losers[:5]]
        if len(losers) > 5:
            parts.append(tag("p", f"…and {count(len(losers) - 5, 'more rule')}.", classes="cn-muted"))
        for phrase, reason in unused(rules, reading)[:_UNUSED]:
            parts.append(tag("p", markup.concept(phrase, rules), f" was found but not used: {reason}"))
    else:
        cause = "No rule holds for these concepts" if reading.matches else "There is no concept"
        parts.append(tag("p", f"{cause}, so it is rejected."))
    outcome = tag("p", "→ ", meaning(reading.interpretation, against=wanted), classes="cn-outcome")
    return section("", *parts, outcome)


def why_not(
    reading: Reading, rules: Rules, wanted: str, analysis: Analysis | None, transcript: Sequence[str] | None
) -> Markup:
    """``analysis`` is where the words came from, unless they were typed. ``transcript`` should give what is wanted."""
    if canonical(wanted) == canonical(reading.interpretation):
        if analysis and analysis.rejected:
            return tag("p", "These words give it, but the first pass rejects the utterance before they are read.")
        return tag("p", span("✓", "cn-right"), " That is what these words give.")
    said = None if transcript is None else rules.read(transcript)

    def missing(need: Need, rule: Rule) -> Markup:
        if (match := need.found_in(reading)) and (reason := passed_over(rules, reading, rule, match.phrase)):
            return markup.concept(need, rules) + f" was found, but {reason}"
        loss = (
            where_lost(analysis, need, transcript)
            if analysis
            else Loss("uncovered", "No phrase of it covers these words.")
        )
        see = "" if loss.place is None else link(f"See class {loss.place + 1}", f"class {loss.place + 1}")
        return markup.concept(need, rules) + f" is missing. {loss.message} " + see

    def present(name: str) -> Markup:
        match = (need := Need.of(name)).found_in(reading)
        words = [reading.words[i] for i in match.positions] if match else []
        remark = _against_reference(words, said) if said and not need.found_in(said) else ""
        return markup.concept(need, rules) + (f" (from “{' '.join(words)}”{remark})" if words else "")

    parts = [markup.note(f"Reference: {' '.join(said.words[:_WORDS])}")] if said else []
    if reading.interpretation:
        parts.append(tag("p", "Wanted: ", meaning(wanted, against=reading.interpretation)))
    nearest = nearest_rules(rules, reading, wanted)[:_RULES]
    for near in nearest:
        reasons: list[str] = [
            *(missing(need, near.rule) for need in near.missing),
            *(present(name) + " forbids it." for name in near.forbidding),
        ]
        if not reasons and (winner := reading.rule):
            extra = sorted((winner.condition.names() - near.rule.condition.names()) & set(reading.facts))
            because = ", because of " + join(map(present, extra), " and ") if extra else ""
            reasons.append(join([f"It holds, but rule {winner.number} (line {winner.line}) comes first", because, "."]))
        parts += [tag("p", _rule(near.rule)), tag("ul", *(tag("li", reason) for reason in reasons))]
    return section("", *parts, "" if nearest else tag("p", "No rule can give this interpretation."))


def _against_reference(words: Sequence[str], said: Reading) -> str:
    """For words that gave a concept which the reference lacks."""
    phrases = {fold(role.word): role.phrase for role in roles(said)}
    if any(fold(word) not in phrases for word in words):
        return ", which is not in the reference"
    taken = next(filter(None, (phrases[fold(word)] for word in words)), None)
    return (
        f", which in the reference is part of {taken.label}" if taken else ", which other words part in the reference"
    )
