"""Input far larger than usual gets the right answer in little memory, or is refused."""

import tracemalloc

import pytest

import cnviz
from cnviz.rules.lint import check
from tests.helpers import lattice_oracle, read


def chain(words, long_arcs=0):
    """One path, and an arc to the end from each of its first nodes."""
    last = len(words)
    arcs = [(n, n + 1, word, 0) for n, word in enumerate(words)] + [(n, last, "x", -20) for n in range(long_arcs)]
    lines = [f"N={last + 1} L={len(arcs)}", *(f"I={n} t={n / 4}" for n in range(last + 1))]
    lines += [f"J={n} S={a} E={b} W={word} a=0 l={score}" for n, (a, b, word, score) in enumerate(arcs)]
    return read("\n".join(lines) + "\n")


def test_the_oracle_counts_past_sixteen_bits():
    assert lattice_oracle(chain(["a"] * 40_000), ["b", "a"]) == 39_999
    assert lattice_oracle(chain(["a", "b"]), ["a"] * 40_000) == 39_999


def test_a_path_with_an_arc_from_each_node_to_the_end_is_refused_past_the_limit():
    words = [f"w{n}" for n in range(21_000)]
    assert len(cnviz.analyse(chain(words, 100)).kept) == 21_000
    with pytest.raises(cnviz.InputError, match=r"too many long arcs.*220,531,500 times"):
        cnviz.analyse(chain(words, 21_000))  # 21,000 from the path, and 21,000 + 20,999 + ... + 1


def peak(concepts, when):
    text = "concepts:\n" + "".join(f'  C{n}: ["{phrase}"]\n' for n, phrase in enumerate(concepts))
    text += f"interpretations:\n  - when: {when}\n    then: X\n"
    tracemalloc.start()
    findings = check(text)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not findings
    return most / 1e6


def test_checking_long_phrases_and_conditions_takes_little_memory():
    optional = " ".join(f"[w{n}]" for n in range(3000))
    assert peak([f"go {optional} a", f"go {optional} b"], "C0 or C1") < 60
    assert peak([f"w{n}" for n in range(3000)], " or ".join(f"C{n}" for n in range(3000))) < 60
