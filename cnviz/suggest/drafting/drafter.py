"""From examples to an outline: first the arguments' phrases, then the rules for the heads."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from cnviz import language as languages
from cnviz.errors import CnvizError
from cnviz.rules.built_ins import KINDS
from cnviz.rules.built_ins.forms import languages as languages_of
from cnviz.rules.function_words import FUNCTION_WORDS
from cnviz.rules.matcher import Phrase
from cnviz.suggest.drafting.arguments import Lexicon, is_writable
from cnviz.suggest.drafting.examples import Example
from cnviz.suggest.drafting.head_concepts import HeadConcepts
from cnviz.suggest.drafting.heads import Cue, head_rules, stems
from cnviz.suggest.drafting.labels import Scheme, can_be_given
from cnviz.suggest.drafting.outline import Listed, Outline
from cnviz.text import fold, is_spoken, quote

_LONGEST = 200
"""Tokens of a sentence that are learnt from."""


def outline(examples: Sequence[Example], language: str = "") -> Outline:
    """With no language, English and French are tried where the meanings hold numbers."""
    if language.strip() and not languages.code(language):
        raise CnvizError(f"the language is a code such as en, fr or en-GB, not {quote(language)}")
    language = languages.code(language) or ""
    usable = set(filter(can_be_given, {one.interpretation for one in examples}))
    examples = [one for one in examples if one.interpretation in usable]
    scheme = Scheme([one.interpretation for one in examples])
    has_numbers = any(_is_numeric(values) for values in scheme.values.values())
    lexicons = [
        _lexicon(examples, scheme, code) for code in (["", "en", "fr"] if has_numbers and not language else [language])
    ]
    lexicon, built_in = max(((one, _built_ins(one)) for one in lexicons), key=lambda pair: len(pair[1]))

    framed = {concept for concepts in built_in.values() for concept in concepts}
    shared = list(_sharing_values(scheme, framed))
    for concepts in shared:
        _learn_part(lexicon, concepts)
    for braces, concepts in built_in.items():
        lexicon.frame(concepts, braces)
    framed = framed.union(*shared)
    lexicon.learn((name, value) for name, values in scheme.values.items() if name not in framed for value in values)

    found = _with_heads(lexicon, examples)
    if not found.rules:
        raise CnvizError("no rule can be drafted: it takes a few references that give both the words and a meaning")
    return found


def _lexicon(examples: Sequence[Example], scheme: Scheme, language: str) -> Lexicon:
    sentences = [
        tuple(token for word in one.words if is_spoken(word) for token in languages.tokens(word, language))[:_LONGEST]
        for one in examples
    ]
    return Lexicon(sentences, scheme, [one.labels for one in scheme.parsed], language)


def _is_numeric(values: Counter[str | None]) -> bool:
    numbers = (times for value, times in values.items() if value and not value.strip("0123456789.:-"))
    return len(values) > 1 and 2 * sum(numbers) > values.total()


def _built_ins(lexicon: Lexicon) -> dict[str, list[str]]:
    """For each built-in, in braces, the concepts whose values it finds and no earlier one does."""
    numeric = [name for name, values in lexicon.scheme.values.items() if _is_numeric(values)]
    kinds = [kind for kind in KINDS if numeric and languages.main(lexicon.language) in languages_of(kind)]
    found = {kind: [{phrase.value for phrase, _ in some} for some in lexicon.found(f"{{{kind}}}")] for kind in kinds}
    chosen: defaultdict[str, list[str]] = defaultdict(list)
    for name in numeric:
        wanted = {(n, value) for n, labels in enumerate(lexicon.wanted) for concept, value in labels if concept == name}
        left, lengths = set(wanted), {len(value or "") for _, value in wanted}
        for kind in sorted(kinds, key=("date", "time", "money", "number", "digits").index):
            given = {(n, value) for n, value in left if value in found[kind][n]}
            if 5 * len(given) >= len(wanted):
                size = f" {min(lengths)}" if kind == "digits" and len(lengths) == 1 else ""
                chosen[f"{{{kind}{size}}}"].append(name)
                left -= given
    return chosen


def _sharing_values(scheme: Scheme, others: set[str]) -> Iterator[list[str]]:
    """Groups of concepts, such as from and to, that take the same values."""
    group = {name: [name] for name in scheme.values if name in scheme.main - others}
    for one, other in combinations(group, 2):
        ours, theirs = scheme.values[one].keys(), scheme.values[other].keys()
        common = len(ours & theirs)
        if common > 1 and 2 * common >= min(len(ours), len(theirs)) and group[one] is not group[other]:
            joined = group[one] + group[other]
            group |= dict.fromkeys(joined, joined)
    return (names for name, names in group.items() if len(names) > 1 and name == names[0])


def _learn_part(lexicon: Lexicon, concepts: list[str]) -> None:
    """Their values are listed once, in a part."""
    commonest = max(concepts, key=lambda one: (fold(one) not in FUNCTION_WORDS, lexicon.scheme.values[one].total()))
    name = lexicon.scheme.names.new(f"{commonest} name")
    wanted = [frozenset((concepts[0], value) for one, value in some if one in concepts) for some in lexicon.wanted]
    pooled = lexicon.wanting(wanted)
    pooled.learn(sorted(set().union(*wanted), key=str))
    if pooled.phrases:
        lexicon.parts[name] = [phrase._replace(concept=name) for phrase in pooled.phrases]
        lexicon.frame(concepts, f"{{{name}}}")


def _with_heads(lexicon: Lexicon, examples: Sequence[Example]) -> Outline:
    scheme, loose = lexicon.scheme, []
    for sentence, matches in zip(lexicon.sentences, lexicon.matches, strict=True):
        covered = {at for match in matches for at in match.positions}
        loose.append([token for at, token in enumerate(sentence) if at not in covered and is_writable(token)])
    spoken = {token for phrase in lexicon.phrases if " " not in phrase.text for token in phrase.pattern.leaves()}
    seen = Counter(token for tokens in loose for token in set(tokens) if token not in spoken)
    stem = stems(seen)

    cues, heads = [], []
    meant = [one for one in scheme.parsed if one.head]
    only_arguments = len({one.head for one in meant}) == 1 and all(one.labels for one in meant)
    for example, parsed, tokens, matches in zip(examples, scheme.parsed, loose, lexicon.matches, strict=True):
        if parsed.labels and not matches:  # no rule could get it right, nor would one make it worse
            continue
        prompt = fold(example.prompt.strip())
        own = [Cue("concept", phrase.concept) for phrase, _ in matches]
        own += [Cue("prompt", prompt)] * prompt.replace("_", "").replace("-", "").isalnum()
        if only_arguments:
            own, tokens = [cue for cue in own if cue.kind == "concept"], []
        cues.append(list(dict.fromkeys([*own, *(Cue("word", stem[token]) for token in tokens if token in stem)])))
        heads.append(parsed.head)
    learnt = head_rules(cues, heads)

    concepts, uses = _listed(lexicon.phrases, scheme.values), lexicon.uses()
    support = {(phrase.concept, phrase.text): len(places) for phrase, places in uses.items()}
    for name, phrases in lexicon.parts.items():
        lines = list(map(" ".join, lexicon.sentences))
        support |= {(name, one.text): sum(one.text in line for line in lines) for one in phrases}
    named = HeadConcepts(scheme, lexicon.misleading(), learnt, stem, seen)
    rules = [
        one
        for rule in learnt
        for one in named.rules(rule, set(concepts), sum(heads[n] == rule.head for n in rule.decided))
    ]
    used = {name for name in concepts if any(name in scheme.concepts(rule.head) for rule in learnt)}
    used |= {cue.name for rule in learnt for test in rule.tests for cue in test if cue.kind == "concept"}
    concepts = {name: values for name, values in concepts.items() if name in used}
    texts = " ".join(text for values in concepts.values() for some in values.values() for text in some)
    parts = [phrase for name, phrases in lexicon.parts.items() if f"{{{name}}}" in texts for phrase in phrases]
    return Outline(
        len(examples),
        lexicon.language,
        _listed(parts, lexicon.parts),
        concepts | named.concepts,
        rules,
        support | named.support,
    )


def _listed(phrases: Iterable[Phrase], order: Iterable[str]) -> Listed:
    found: Listed = {name: {} for name in order}
    for phrase in sorted(phrases, key=lambda phrase: fold(phrase.value or "")):
        found[phrase.concept].setdefault(phrase.value, []).append(phrase.text)
    return {name: values for name, values in found.items() if values}
