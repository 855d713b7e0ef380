"""An edit that plainly does harm is given up early, and no other is."""

import random

import pytest

from cnviz.suggest.sampling import is_hopeless


def _judged(gains):
    """Whether it is given up, and on how many utterances it was tried."""
    tried = set()

    def gains_of(some):
        tried.update(some)
        return [gains[n] for n in some]

    return is_hopeless(range(len(gains)), gains_of), len(tried)


def test_an_edit_that_breaks_everything_is_given_up_on_the_first_sample():
    assert _judged([-1] * 50_000) == (True, 80)


def test_one_that_breaks_a_few_needs_a_larger_sample():
    """It takes 26 losses. A sample of 400 holds about 13, and one of 2,000 about 67."""
    assert _judged(([-1] + [0] * 29) * 2000) == (True, 2000)


def test_a_small_corpus_is_never_sampled():
    assert _judged([-1] * 159) == (False, 0)


@pytest.mark.parametrize("seed", range(20))
def test_one_that_only_just_gains_is_kept_wherever_its_losses_lie(seed):
    rng = random.Random(seed)
    gains = [-1] * (losses := rng.randint(100, 3000)) + [1] * (losses + 1) + [0] * rng.randint(0, 3000)
    assert not _judged(gains)[0]
    rng.shuffle(gains)
    assert not _judged(gains)[0]
