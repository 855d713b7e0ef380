import pytest

from cnviz import parse_rules
from cnviz.figures import sliders
from cnviz.figures.strip import before_building, level_frames, strip
from cnviz.references.model import Reference
from cnviz.text import precise, rounded
from tests.helpers import analysed

SAID = Reference("u", "", ("pay", "bill"), None)
SAME = [0, 1, 2], [(0, 1, "pay", 0.6), (0, 1, "say", 0.4), (1, 2, "bill", 1)]


def test_rows_that_read_the_same_are_one():
    assert strip(analysed(*SAME), SAID).striptags().startswith("First guess, consensus, really saidpaybill")
    assert (
        strip(analysed(*SAME, threshold=0.7), SAID)
        .striptags()
        .startswith("First guess, really saidpaybillConsensuspaybill")
    )


def test_build_does_not_give_away_its_end():
    arcs = [(0, 1, "bell", 0.4), (0, 1, "bill", 0.3), (0, 1, "bill", 0.3)]
    assert before_building(analysed([0, 1], arcs), None).striptags() == "First guessbell"


def test_a_band_that_only_loses_a_part_names_it():
    rules = parse_rules("concepts: {P: [pay], B: [bill]}\ninterpretations: [{when: B, then: 'Do(a={P}, b={B})'}]")
    assert sliders.ribbon(analysed(*SAME, rules=rules))[0].striptags() == "Do(a=P, b=B)without a=Pfrom 0.61"


RULES = "concepts: {P: [pay], B: [bill], L: [line]}\ninterpretations: [{when: P and B, then: Pay(Bill), say: pay it}]"


def summary(meant=None, rules=RULES, **settings):
    reference = meant and Reference("u", "", None, meant)
    return strip(analysed(*SAME, rules=parse_rules(rules), **settings), reference).striptags()


def test_the_meaning_is_written_once():
    assert summary("Pay(Bill)").endswith("billAsks · 60% sure “Did you mean pay it?”✓ That is what the caller meant.")
    assert summary(rules=RULES.replace(", say: pay it", ""), confirm_below=0).endswith("billActs · 60% sure Pay(Bill)")


def test_a_wrong_meaning_stands_beside_the_wanted_one():
    assert summary("Pay(Line)").endswith("✗ Pay(Bill) should be Pay(Line)")


def test_a_rejection_gives_its_reason():
    assert summary(reject_below=0.7).endswith("rejected because it is only 60% sure of pay it, and rejects below 70%.")
    assert summary(threshold=0.7).endswith("rejected because no rule gives a meaning to B.")


def test_the_reject_level_acts_once_it_passes_the_probability():
    under, over = level_frames(analysed(*SAME, rules=parse_rules(RULES), reject_below=0.9), None, "reject_below")
    assert under.up_to == pytest.approx(0.6)
    assert "Asks" in under.contents[".cn-sense"]
    assert "Rejects" in over.contents[".cn-sense"]


@pytest.mark.parametrize("place", [0, 70, 199])
def test_the_first_error_of_a_long_utterance_is_shown(place):
    words = [f"w{n}" for n in range(200)]
    analysis = analysed(list(range(201)), [(n, n + 1, word, 1) for n, word in enumerate(words)])
    shown = strip(analysis, Reference("u", "", (*words[:place], "other", *words[place + 1 :]), None))
    assert f'cn-differs">w{place}<' in shown
    assert ">other<" in shown


def test_halves_go_up_and_small_posteriors_have_no_exponent():
    assert [rounded(p) for p in (0.625, 0.375 - 1e-12, 0.6249)] == ["0.63", "0.38", "0.62"]
    assert [precise(p) for p in (5e-5, 0, 0.0625)] == ["under 0.001", "0.000", "0.063"]
