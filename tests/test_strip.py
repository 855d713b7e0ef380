from cnviz import parse_rules
from cnviz.figures import sliders
from cnviz.figures.strip import before_building, strip
from cnviz.references.model import Reference
from tests.helpers import analysed

SAID = Reference("u", "", ("pay", "bill"), None)
SAME = [0, 1, 2], [(0, 1, "pay", 0.6), (0, 1, "say", 0.4), (1, 2, "bill", 1)]


def test_rows_that_read_the_same_are_one():
    assert strip(analysed(*SAME), SAID).striptags().startswith("1-best, consensus, referencepaybill")
    assert (
        strip(analysed(*SAME, threshold=0.7), SAID).striptags().startswith("1-best, referencepaybillConsensuspaybill")
    )


def test_build_does_not_give_away_its_end():
    arcs = [(0, 1, "bell", 0.4), (0, 1, "bill", 0.3), (0, 1, "bill", 0.3)]
    assert before_building(analysed([0, 1], arcs), None).striptags() == "1-bestbell"


def test_a_band_that_only_loses_a_part_names_it():
    rules = parse_rules("concepts: {P: [pay], B: [bill]}\ninterpretations: [{when: B, then: 'Do(a={P}, b={B})'}]")
    assert sliders.ribbon(analysed(*SAME, rules=rules))[0].striptags() == "Do(a=P, b=B)without a=Pfrom 0.61"
