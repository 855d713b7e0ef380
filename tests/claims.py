"""Checks each sentence of Why not against the lattice, and follows its advice. It reads the page's text alone."""

import html
import itertools
import re
from collections import Counter

import networkx

from cnviz.rules.editing import add_phrase
from cnviz.rules.interpretation import canonical
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Match, Phrase
from cnviz.rules.templates import fill
from cnviz.text import fold

FIGURE = r"(\d\.\d{3}|under 0\.001)"
DEFEAT = re.compile(
    rf"(?:“([^”]+)” \({FIGURE}\) loses to )?"
    rf"(?:“([^”]+)”|the choice of no word) \({FIGURE}\)(?: gets in its way)? in class (\d+)"
)


def plain(markup):
    return html.unescape(re.sub("<[^>]+>", "", str(markup)))


def wordings(choice):
    for option in choice.options:
        for pieces in itertools.product(*([(item,)] if isinstance(item, str) else wordings(item) for item in option)):
            yield sum(pieces, ())


def is_one(label, phrase):
    return canonical(label) == canonical(phrase.label) or label == phrase.concept


def has(reading, label):
    return any(is_one(label, match.phrase) for match in reading.matches)


def on_a_path(lattice, rules, words, whole=False):
    """Whether a path has these non-empty words one after another; if ``whole``, as its only ones."""
    graph = networkx.DiGraph(zip(lattice.source.tolist(), lattice.target.tolist(), strict=True))
    rank = {node: n for n, node in enumerate(networkx.topological_sort(graph))}
    telling = [
        fold(w) if real and rules.is_non_empty(w) else None
        for w, real in zip(lattice.vocabulary, lattice.is_word, strict=True)
    ]
    arcs = zip(lattice.source.tolist(), lattice.target.tolist(), lattice.word.tolist(), strict=True)
    reached = {node: set() if whole and node != lattice.first else {0} for node in rank}
    for source, target, label in sorted(arcs, key=lambda arc: rank[arc[0]]):
        word = telling[label]
        reached[target] |= {n + 1 for n in reached[source] if words[n : n + 1] == (word,)} if word else reached[source]
    return any(len(words) in reached[node] for node in ([lattice.last] if whole else rank))


def sentences(lattice):
    """Those of every path, by brute force."""
    graph = networkx.MultiDiGraph()
    for source, target, word in zip(
        lattice.source.tolist(), lattice.target.tolist(), lattice.word.tolist(), strict=True
    ):
        graph.add_edge(source, target, word)
    paths = networkx.all_simple_edge_paths(graph, lattice.first, lattice.last)
    return {tuple(lattice.vocabulary[word] for *_, word in path if lattice.is_word[word]) for path in paths}


def in_lattice(lattice, rules, label):
    if rules.matcher.empty:
        return any(has(rules.read(words), label) for words in sentences(lattice))
    spelt = (words for phrase in rules.phrases if is_one(label, phrase) for words in wordings(phrase.pattern))
    return any(on_a_path(lattice, rules, words) for words in spelt)


def proposed(lattice):
    return {fold(lattice.vocabulary[word]) for word in set(lattice.word.tolist())}


def gives(rules, heard, added, removed, wanted, number, moved=False):
    """Whether that rule gives what is wanted, once some concepts have come and gone."""
    matches = [match for match in heard.matches if not any(is_one(label, match.phrase) for label in removed)]
    for label in added:
        concept, _, value = label.partition("=")
        new = Phrase(concept, value or None, "", 0, None)
        matches.append(Match(next((phrase for phrase in rules.phrases if is_one(label, phrase)), new), ()))
    facts, rule = rules.values_after({}, matches), rules.interpretations[number - 1]
    if moved:
        holds = rule.condition.holds({*facts, f"prompt={rules.prompt}"})
        return holds and canonical(fill(rule.template, facts)) == canonical(wanted)
    return canonical(rules.meaning(facts).interpretation) == canonical(wanted)


def is_near(figure, value):
    return value < 0.001 if figure.startswith("under") else abs(float(figure) - value) <= 0.00051


def check(page, analysis, wanted, said):
    """Counts of (kind of claim, whether it is true). A reason of no known kind is false."""
    rules, heard, text = analysis.rules, analysis.reading, plain(page)
    said = None if said is None else rules.read(said)
    claims, added, removed, is_passed_over = [], [], [], False
    for item in map(plain, re.findall("<li>(.*?)</li>", str(page))):
        before = len(claims)
        for label, words, remark in re.findall(r"(\S+) \(from “([^”]+)”([^)]*)\)", item):
            removed.append(label)
            own = [[heard.words[i] for i in one.positions] for one in heard.matches if is_one(label, one.phrase)]
            claims.append(("found", words.split() in own))
            if remark:
                absent = not set(map(fold, words.split())) <= set(map(fold, said.words))
                claims.append(("not said", not has(said, label) and absent == ("is not in the" in remark)))
        label = item.split()[0]
        if " is missing" in item:
            added.append(label)
            claims += [("missing", not has(heard, label)), *_losses(item, label, analysis, said)]
        elif " was found, but" in item:
            is_passed_over = True
            claims.append(("passed over", has(heard, label)))
        elif above := re.search(r"stand above rule (\d+)", item):
            claims.append(("order", int(above[1]) < int(item.split()[1])))
        elif after := re.search(r"Rule (\d+) holds after the prompt “([^”]+)”", item):
            is_passed_over = True  # no change of words is advised
            named = f"prompt={after[2]}" in rules.interpretations[int(after[1]) - 1].when
            claims.append(("another prompt", named and after[2] != rules.prompt))
        elif barred := re.search(r"Rule (\d+) cannot give it after the prompt “([^”]+)”", item):
            is_passed_over = True
            named = f"not prompt={barred[2]}" in rules.interpretations[int(barred[1]) - 1].when
            claims.append(("another prompt", named and barred[2] == rules.prompt))
        claims += [(item, False)] * (len(claims) == before)
    if (nearest := re.search(r"Nearest: Rule (\d+)", text)) and not is_passed_over:
        moved = "stand above" in text
        claims.append(("advice gives it", gives(rules, heard, added, removed, wanted, int(nearest[1]), moved)))
    if "No rule can give" in text:
        claims.append(("no rule", not said or canonical(said.interpretation) != canonical(wanted)))
    if cause := re.search(r"Cause: ([^.]+)", text):
        claims.append((f"cause: {cause[1]}", _is_cause(cause[1], analysis, wanted, said)))
    return Counter(claims)


def _losses(item, label, analysis, said):
    rules, lattice = analysis.rules, analysis.lattice
    classes = analysis.network.classes()
    if "reference either" in item or "No phrase of it is here" in item:
        yield "uncovered", not has(said or analysis.reading, label)
        concept, _, value = label.partition("=")
        for word in re.findall("“([^”]+)”", item.partition("click to add it")[2]):
            edited = parse_rules(add_phrase(rules.text, word, concept, value or None)).after(rules.prompt)
            yield "a new phrase gives it", has(edited.read(analysis.reading.words), label)
    elif under := re.search(rf"“([^”]+)” has {FIGURE}, which is under the threshold. See class (\d+)", item):
        best = classes[int(under[3]) - 1].words[0]
        is_under = best.posterior < analysis.settings.threshold
        yield "threshold", best.word == under[1] and is_near(under[2], best.posterior) and is_under
        yield "a lower threshold gives it", has(analysis.but(threshold=best.posterior).reading, label)
    elif defeats := DEFEAT.findall(item):
        row = {word.place: word.word for word in analysis.network.consensus}
        for loser, low, winner, high, number in defeats:
            group = classes[int(number) - 1]
            shares = {"": group.epsilon} | {word.word: word.posterior for word in group.words}
            is_true = row.get(group.place, "") == winner and is_near(high, shares[winner])
            yield (
                "beaten",
                is_true and (not loser or (is_near(low, shares[loser]) and fold(loser) in proposed(lattice))),
            )
            row[group.place] = loser
        yield "the other choices give it", has(rules.read([row[at] for at in sorted(row) if row[at]]), label)
    elif "No sentence among the word choices" in item:
        yield "absent", not in_lattice(lattice, rules, label)
        for word in re.findall("“([^”]+)”", item.partition("never proposed")[2]):
            yield "never proposed", fold(word) not in proposed(lattice)
    elif "left out of the word choices" in item:
        held = {fold(word.word) for group in classes for word in group.words}
        yield "left out", set(re.findall("“([^”]+)”", item.partition("The lattice has")[2])) <= proposed(lattice) - held
    elif "only at the cost" in item:
        if rules.matcher.empty:
            rows = itertools.product(*([None, *(word.word for word in group.words)] for group in classes))
            yield "only instead", any(has(rules.read(list(filter(None, row))), label) for row in rows)
            return
        words = {fold(word.word) for group in classes for word in group.words}
        spelt = (one for phrase in rules.phrases if is_one(label, phrase) for one in wordings(phrase.pattern))
        yield "only instead", any(words >= set(one) for one in spelt)
    else:
        yield (
            "not in the consensus",
            "The likeliest words do not" in item and not has(analysis.but(threshold=0).reading, label),
        )


def _is_cause(cause, analysis, wanted, said):
    def is_right(given):
        return canonical(given) == canonical(wanted)

    if said and not is_right(said.interpretation):
        return cause.startswith("The rules")
    if cause.startswith("The words") and analysis.rules.matcher.empty:
        return not any(is_right(analysis.rules.read(words).interpretation) for words in sentences(analysis.lattice))
    if cause.startswith("The words"):
        meaningful = tuple(fold(said.words[i]) for i in said.non_empty)
        return not on_a_path(analysis.lattice, analysis.rules, meaningful, whole=True)
    return {
        "First-pass rejection": analysis.rejected,
        "Right, but rejected as too unsure": is_right(analysis.but(reject_below=0).interpretation),
        "The threshold": is_right(analysis.but(threshold=0, reject_below=0).interpretation),
        "The wrong words were chosen": not is_right(analysis.but(threshold=0).reading.interpretation),
    }.get(cause) not in (None, False)
