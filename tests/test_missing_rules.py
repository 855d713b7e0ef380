from cnviz.references.model import Reference, References
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import NO_RULES
from cnviz.suggest.missing_rules import missing_rules

RULES = """concepts:
  Book: [book]
  People: {2: [two]}
interpretations:
  - when: Book
    then: Book(people={People})
"""
MEANT = {"a": "Menu", "b": "Book", "c": "Book(people=4)", "d": "Cancel", "e": "cancel()", "f": "", "g": "Agent"}
TABLE = References("t.csv", {id: Reference(id, "", None, meaning, id == "g") for id, meaning in MEANT.items()})


def ids(rules):
    return ["".join(row.id for row in rows) for rows in missing_rules(TABLE, rules, False)]


def test_the_commonest_come_first_and_those_set_aside_never():
    assert ids(NO_RULES) == ["de", "a", "b", "c"]


def test_a_rule_covers_its_meaning_with_any_value_or_none():
    assert ids(parse_rules(RULES, "rules.yaml")) == ["de", "a"]
