"""The Rules page's explanations, as marked-up text.

A click is ``phrase TEXT`` to add a phrase, perhaps with a tab and the concept that it is for; ``class N`` to see a
class; or ``PAGE UTTERANCE`` to open an utterance.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from cnviz.explain.causes import CAUSES, WhyNot
from cnviz.explain.losses import Absent, Beaten, Defeat, LeftOut, Uncovered, UnderThreshold
from cnviz.explain.nearest import NearRule
from cnviz.explain.why import Need, jumped, outranked, passed_over, roles, unused
from cnviz.figures import markup
from cnviz.figures.markup import join, link, meaning, muted, section, span, tag, term
from cnviz.pipeline import Analysis
from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Phrase, Reading, Rule, Rules
from cnviz.text import count, fold, percent, precise

_WORDS, _OFFERED, _UNUSED = 200, 12, 5
_KINDS = {"empty": "", "unmatched": "no whole phrase"}


def _rule(rule: Rule) -> Markup:
    parts = tag("b", f"Rule {rule.number}"), muted(f"line {rule.line}"), tag("code", rule.when), f"→ {rule.then}"
    return join(parts, " ")


def _source(phrase: Phrase) -> str:
    return f"Phrase “{phrase.text}”, line {phrase.line}" + f", whose braces gave {phrase.value}" * phrase.from_braces


def why(reading: Reading, rules: Rules, wanted: str | None = None, is_wrong: bool = False) -> Markup:
    """``is_wrong`` says that the reference asks for another result."""
    words = []
    shown = [match for match in reading.matches if match.positions[0] < _WORDS]
    jumps = [(match.phrase, places) for match in shown if (places := jumped(reading, match))]
    for at, role in enumerate(roles(reading)[:_WORDS]):
        own = [match.phrase for match in shown if at in match.positions]  # several, in a word of several tokens
        title = "; ".join(map(_source, own)) or "Click to add it to a concept"
        button = markup.word(role, rules, title=title, click=f"phrase {role.word}")
        kind = "jumped" if any(at in places for _, places in jumps) else _KINDS.get(role.kind, "")
        words.append(tag("span", button, tag("small", ", ".join(phrase.label for phrase in own) or kind)))
    if len(reading.words) > _WORDS:
        words.append(muted(f"… {count(len(reading.words), 'word')} in all"))
    parts = [tag("div", join(words) or muted("No word is left to interpret."), classes="cn-sentence")]
    if words:
        key = ["A coloured word gives a ", term("concept"), ", and a grey one is ", term("empty word", "empty")]
        parts.append(markup.note(join([*key, ". Click a word to add it to a concept."])))
    for phrase, places in jumps[:_UNUSED]:
        passed = " ".join(reading.words[at] for at in places[:_OFFERED]) + " …" * (len(places) > _OFFERED)
        parts.append(markup.note(f"The phrase “{phrase.text}” jumped “{passed}”."))
    if reading.rule:
        losers = outranked(rules, reading)
        parts.append(tag("p", "Wins: ", _rule(reading.rule)))
        parts += [tag("p", "Also fits, but comes later: ", _rule(rule), classes="cn-muted") for rule in losers[:5]]
        if len(losers) > 5:
            parts.append(tag("p", f"…and {count(len(losers) - 5, 'more rule')}.", classes="cn-muted"))
        for phrase, reason in unused(rules, reading)[:_UNUSED]:
            parts.append(tag("p", markup.concept(phrase, rules), f" was found but not used: {reason}"))
    else:
        cause = "No rule holds for these concepts" if reading.matches else "There is no concept"
        parts.append(tag("p", f"{cause}, so it is rejected."))
    verdict = span("✗ Wrong", "cn-wrong") if is_wrong else ""
    outcome = tag("p", "→ ", meaning(reading.interpretation, against=wanted), " ", verdict, classes="cn-outcome")
    return section("", *parts, outcome)


def right(analysis: Analysis) -> Markup:
    """For an utterance that gets what its reference asks for."""
    done = "That is what the reference asks for." if analysis.interpretation else "It is rejected, as it should be."
    return tag("p", span("✓", "cn-right"), " ", done)


def why_not(found: WhyNot, analysis: Analysis | None = None, cause: str | None = None) -> Markup:
    """``analysis`` is where the words came from, unless they were typed. ``cause`` is a key of ``CAUSES``."""
    heard, said = found.heard, found.said
    parts = [tag("p", tag("b", f"Cause: {CAUSES[cause]}."))] if cause else []
    if said:
        parts.append(markup.note(f"Reference: {' '.join(said.words[:_WORDS]) or 'nothing was said'}"))
    if canonical(found.wanted) == canonical(heard.interpretation):
        return section("", *parts, tag("p", _given(analysis)))
    if heard.interpretation:
        parts.append(tag("p", "Wanted: ", meaning(found.wanted, against=heard.interpretation)))
    if found.wanted is None:
        given = dict.fromkeys(Need(match.phrase.concept, match.phrase.value) for match in heard.matches)
        reasons: list[str] = [_present(need, found) + " was found." for need in list(given)[:_UNUSED]]
    elif found.nearest:
        near = found.nearest[0]
        is_winner = near.rule is heard.rule  # and so is spelt out above
        parts.append(tag("p", "Nearest: ", tag("b", f"Rule {near.rule.number}") if is_winner else _rule(near.rule)))
        reasons = list(_obstacles(near, found))
    else:
        return section("", *parts, tag("p", "No rule can give this meaning."))
    return section("", *parts, tag("ul", *(tag("li", reason) for reason in reasons)))


def _given(analysis: Analysis | None) -> str:
    """For words that give what is wanted."""
    if analysis and analysis.reading.interpretation and not analysis.interpretation:
        if analysis.rejected:
            return "These words give it, but the first pass rejects the utterance before they are read."
        sure, level = percent(analysis.decision.reading_probability), percent(analysis.settings.reject_below)
        return f"These words give it, but its probability of {sure} is under the reject level of {level}."
    return span("✓", "cn-right") + " That is what these words give."


def _obstacles(near: NearRule, found: WhyNot) -> Iterator[str]:
    rules, stops = found.rules, {need: rule for rule, need in near.earlier}
    if near.after:
        now = f"this answers “{rules.prompt}”" if rules.prompt else "this does not answer it"
        yield f"Rule {near.rule.number} holds after the prompt “{near.after}”, but {now}."
    elif near.after is not None:
        yield f"Rule {near.rule.number} cannot give it after the prompt “{rules.prompt}”."
    for need in near.missing:
        chip = markup.concept(need, rules)
        if match := need.found_in(found.heard):
            yield chip + f" was found, but {passed_over(rules, found.heard, near.rule, match.phrase)}"
            continue
        effect = f", so {_named(stops[need])} comes first" if need in stops else ""
        rivals = join((_present(rival, found) for rival in _rivals(need, near, found.heard)), " and ")
        instead = ", and the words give " + rivals if rivals else ""
        yield join([chip, " is missing", effect, instead, ". ", _loss(need, found)])
    for need in near.unwanted:
        yield _present(need, found) + (
            f" lets {_named(stops[need])} come first." if need in stops else " is in the way."
        )
    for rule, change in near.earlier:
        if change is None:
            yield f"Rule {near.rule.number} would have to stand above {_named(rule)}, which holds too."


def _named(rule: Rule) -> str:
    return f"rule {rule.number} (line {rule.line})"


def _rivals(need: Need, near: NearRule, heard: Reading) -> list[Need]:
    """Other values of the concept, which a placeholder could take in its place."""
    values = dict.fromkeys(Need(one.phrase.concept, one.phrase.value) for one in heard.matches)
    accounted = (*near.needed, *near.unwanted)
    same = (one for one in values if need in near.needed and one.concept == need.concept)
    return [one for one in same if not any(other.covers(one) for other in accounted)]


def _loss(need: Need, found: WhyNot) -> str:
    match found.losses[need]:
        case Uncovered(loose):
            opening = "The rules do not find it in the reference either." if found.said else "No phrase of it is here."
            offers = join((link(f"“{word}”", f"phrase {word}\t{need.label}") for word in loose[:_OFFERED]), ", ")
            return opening + (" If one of these words means it, click to add it: " + offers + "." if offers else "")
        case UnderThreshold(word):
            return f"“{word.word}” has {precise(word.posterior)}, which is under the threshold. " + _see(word.place)
        case Beaten(phrase, defeats) if defeats:
            spelt = " ".join(word.word for word in phrase)
            is_plain = len(phrase) == 1 and [defeat.wanted for defeat in defeats] == [*phrase]
            return (
                ("" if is_plain else f"The word choices hold “{spelt}”, but ")
                + join(map(_defeat, defeats), ", and ")
                + "."
            )
        case Absent(only_instead=True):
            return "The word choices hold it only at the cost of another phrase that is wanted."
        case Absent(never_proposed=words):
            unheard = f" The recogniser never proposed {_either(words)}." if words else ""
            return "No sentence among the word choices gives it." + unheard
        case LeftOut(words):
            return f"The lattice has {_either(words)}, which this method left out of the word choices."
    return "The likeliest words do not give it."


def _either(words: Sequence[str]) -> str:
    return " or ".join(f"“{word}”" for word in words)


def _defeat(defeat: Defeat) -> Markup:
    place, wanted, winner, lead = defeat
    leader = (f"“{winner.word}”" if winner else "the choice of no word") + f" ({precise(lead)})"
    loss = f"“{wanted.word}” ({precise(wanted.posterior)}) loses to {leader}" if wanted else f"{leader} gets in its way"
    return f"{loss} in " + _see(place, "class")


def _see(place: int, label: str = "See class") -> Markup:
    return link(f"{label} {place + 1}", f"class {place + 1}")


def _present(need: Need, found: WhyNot) -> Markup:
    match, said = need.found_in(found.heard), found.said
    words = [found.heard.words[i] for i in match.positions] if match else []
    remark = _against_reference(words, said) if said and not need.found_in(said) else ""
    return markup.concept(need, found.rules) + f" (from “{' '.join(words)}”{remark})"


def _against_reference(words: Sequence[str], said: Reading) -> str:
    """For words that gave a concept which the reference lacks."""
    own = [role for role in roles(said) if fold(role.word) in map(fold, words)]
    if {fold(role.word) for role in own} != set(map(fold, words)):
        return ", which is not in the reference"
    if len(words) == 1 and own[0].phrase:
        return f", which in the reference is part of {own[0].phrase.label}"
    return ", which the reference does not have as a phrase"
