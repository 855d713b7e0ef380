"""From an n-best list to a lattice and its networks."""

import math
import random
from collections import Counter
from itertools import chain

import pytest

from cnviz.lattice.assemble import assemble_batch
from cnviz.lattice.batch import Identity
from cnviz.lattice.nbest import Hypothesis, ListWord, NBest, Segment, to_graphs, to_lattice
from cnviz.lattice.timing import divided
from cnviz.methods import METHODS
from cnviz.pipeline import analyse
from cnviz.read_options import ReadOptions
from cnviz.settings import Settings


def lattice_of(*texts):
    return to_lattice(NBest([Segment([Hypothesis.of(text) for text in texts])]), "u")


def sentences(lattice, spell=str):
    """The probability of each word string, by walking every path."""
    found, waiting = Counter(), [(lattice.first, (), 0.0)]
    while waiting:
        node, words, score = waiting.pop()
        if node == lattice.last:
            found[spell(" ".join(words))] += math.exp(score)
        for arc in (lattice.source == node).nonzero()[0]:
            word = [lattice.vocabulary[lattice.word[arc]]] if lattice.carries_word[arc] else []
            waiting.append((lattice.target[arc], (*words, *word), score + lattice.score[arc]))
    return dict(found)


def classes(lattice, method="pivot"):
    found = analyse(lattice, settings=Settings(method, math.inf)).classes
    return [{word.word: round(word.posterior, 3) for word in one.words} for one in found]


@pytest.mark.parametrize("seed", range(60))
def test_paths_are_the_hypotheses_with_their_probabilities(seed):
    rng = random.Random(seed)
    segments, expected = [], {"": 1.0}
    for place in range(rng.randint(1, 2)):
        texts = [" ".join(rng.choices(["a", "an", "bee", "sea"], k=rng.randint(0, 5))) for _ in range(7)]
        scores = [rng.uniform(-3, 0) for _ in texts]
        hypotheses = [Hypothesis.of(text, 400 + score) for text, score in zip(texts, scores, strict=True)]
        if seed % 2:
            timed = [
                ListWord(word, 9 * place + n, 9 * place + n + rng.choice([0, 0.5, 1, 1.2]))
                for n, word in enumerate(texts[0].split())
            ]
            hypotheses[0] = hypotheses[0]._replace(words=timed)
        segments.append(Segment(hypotheses))
        grown = Counter()
        for before, probability in expected.items():
            for text, score in zip(texts, scores, strict=True):
                grown[f"{before} {text}".strip()] += probability * math.exp(score) / sum(map(math.exp, scores))
        expected = dict(grown)
    lattice = to_lattice(NBest(segments), "u")
    assert sentences(lattice) == pytest.approx(expected)
    assert (lattice.time[lattice.target] >= lattice.time[lattice.source]).all()
    for method in METHODS:
        assert all(sum(one.values()) < 1.01 for one in classes(lattice, method))


def random_list(rng):
    """With the probability of each sentence, in lower case."""
    segments, expected, timed = [], {"": 1.0}, rng.choice([0, 0, 0.5, 1])
    for place in range(rng.choice([0, 1, 1, 1, 3])):
        hypotheses, weights = [], Counter()
        for _ in range(rng.choice([1, 2, 8])):
            texts = rng.choices(["a", "A,", "an", "bee", "a bee", "…"], k=rng.randint(0, 4))
            spans = [(9 * place + n, 9 * place + n + rng.choice([0.5, 1])) for n in range(len(texts))]
            spans = spans if rng.random() < timed else [(None, None)] * len(texts)
            words = [ListWord(text, *span, rng.choice([None, 0.5])) for text, span in zip(texts, spans, strict=True)]
            hypotheses.append(Hypothesis(words, score := rng.choice([-1.0, rng.uniform(-3, 0)])))
            weights[" ".join(texts).lower().replace(",", "").replace("…", "")] += math.exp(score)
        segments.append(Segment(hypotheses, 9 * place, rng.choice([None, 9 * place + 5])))
        grown = Counter()
        for before, probability in expected.items():
            for text, weight in weights.items():
                grown[" ".join(f"{before} {text}".split())] += probability * weight / weights.total()
        expected = dict(grown)
    return NBest(segments), expected


def contents(lattice):
    columns = "source", "target", "start", "end", "score", "time", "best_path", "confidence"
    arrays = [None if (column := getattr(lattice, name)) is None else column.tolist() for name in columns]
    return lattice.assumed, lattice.answered, lattice.vocabulary, lattice.word.tolist(), arrays


@pytest.mark.parametrize("seed", range(4))
def test_each_list_of_a_batch_is_as_it_is_alone_and_has_its_own_sentences(seed):
    rng = random.Random(seed)
    lists, expected = zip(*(random_list(rng) for _ in range(80)), strict=True)
    graphs = to_graphs(lists)
    assert max(map(len, graphs)) > 1
    batches = [assemble_batch(graph, ReadOptions(), [Identity("u", "")] * len(graph)) for graph in graphs]
    for nbest, wanted, lattice in zip(lists, expected, chain(*batches), strict=True):
        assert contents(lattice) == contents(to_lattice(nbest, "u"))
        assert sentences(lattice, str.lower) == pytest.approx(wanted)


def test_shared_times_are_rounded_as_python_rounds_them():
    for end in (microseconds / 1e6 for microseconds in range(1, 4000, 2)):
        assert divided(["ab", "cdefgh", "abcdefghijkl"], 0, end)[2] == (round(end / 2, 6), end)


def test_hypotheses_that_make_one_path_add_up():
    assert sentences(lattice_of("go on", "go", "go !NULL")) == pytest.approx({"go on": 6 / 11, "go": 5 / 11})


def test_shared_words_are_one_arc():
    assert len(lattice_of("please pay my bill", "please play my bill", "please pray my bill")) == 6


def test_case_and_punctuation_make_no_rival():
    found = sentences(lattice_of("Pay it.", "play it", "pay , it"))
    assert found == pytest.approx({"Pay it": 8 / 11, "play it": 3 / 11})


@pytest.mark.parametrize("method", METHODS)
def test_words_meet_their_counterparts(method):
    lattice = lattice_of("a cheap restaurant", "cheapest restaurant", "a cheap thai restaurant")
    assert classes(lattice, method) == [
        {"a": 0.727},
        {"cheap": 0.727, "cheapest": 0.273},
        {"thai": 0.182},
        {"restaurant": 1.0},
    ]


def test_the_first_of_equal_hypotheses_is_the_best_path():
    tied = [Hypothesis.of(text, -1.0) for text in ("zoo", "ant", "bee")]
    assert to_lattice(NBest([Segment(tied)]), "u").one_best == ["zoo"]


@pytest.mark.parametrize("method", METHODS)
def test_a_lone_hypothesis_keeps_its_confidences_however_low(method):
    words = [ListWord("pay", 0, 1, 0.9), ListWord("my", 1, 2, 0.02), ListWord("bill", 2, 3, 0.0)]
    analysis = analyse(to_lattice(NBest([Segment([Hypothesis(words)])]), "u"), settings=Settings(method))
    assert [(word.word, word.posterior) for word in analysis.kept] == [("pay", 0.9), ("my", 0.02), ("bill", 0.0)]
    assert [word.word for word in analysis.but(threshold=0.5).kept] == ["pay"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("times", [(None, None), (1, 2)])
def test_a_word_put_first_has_a_class_of_its_own(method, times):
    rivals = [Hypothesis([ListWord("bill", *times)]), Hypothesis.of("my bill")]
    assert classes(to_lattice(NBest([Segment(rivals)]), "u"), method) == [{"my": 0.333}, {"bill": 1.0}]
