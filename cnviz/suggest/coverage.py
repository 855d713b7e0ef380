"""How much of a corpus the rules cover."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from cnviz.language import tokens
from cnviz.quantities import per
from cnviz.read_options import Symbols
from cnviz.rules.model import Phrase, Rule
from cnviz.scoring.evaluation import Evaluation
from cnviz.text import fold


class Coverage(NamedTuple):
    """Shares are of non-empty words, in per cent: distinct ones in the lexicon, occurrences elsewhere."""

    lexicon: float | None
    references: float | None
    lattices: float | None
    idle_phrases: list[Phrase]
    """But for those of a concept that stands in braces, where its matches leave no trace."""
    idle_rules: list[Rule]
    absent: list[str]
    """Rule words that no lattice holds."""


def coverage(evaluation: Evaluation, lexicon: Symbols | None = None) -> Coverage:
    """The lexicon is the symbol table if there is one, else every word of the lattices."""
    rules, results = evaluation.rules, evaluation.results()
    arcs: Counter[str] = Counter()
    fired: set[object] = set()
    for n, (record, decision) in enumerate(zip(evaluation.records, results.decisions, strict=True)):
        arcs.update(dict(zip(record.lattice.vocabulary, record.lattice.occurrences.tolist(), strict=True)))
        for reading in decision.reading, evaluation.rules_for(n).read(record.said or ()):
            fired.update(match.phrase.as_written[:4] for match in reading.matches)
            fired.add(id(reading.rule))

    held = {fold(word) for word, times in arcs.items() if times}
    known = {fold(word) for word, number in lexicon.numbers.items() if number} if lexicon else held
    said = [word for record in evaluation.records for word in record.said or ()]
    return Coverage(
        lexicon=per(sum(map(rules.is_non_empty, known)), len(known), 100),
        references=per(sum(map(rules.is_non_empty, said)), len(said), 100),
        lattices=per(sum(times for word, times in arcs.items() if rules.is_non_empty(word)), arcs.total(), 100),
        idle_phrases=[one for one in rules.phrases if one[:4] not in fired and one.concept not in rules.matcher.named],
        idle_rules=[rule for rule in rules.interpretations if id(rule) not in fired],
        absent=sorted(rules.matcher.words.difference(*(tokens(word, rules.language) for word in held))),
    )
