import random
import shutil
from collections import Counter

import pytest

import cnviz
from cnviz import Settings, parse_rules
from cnviz.explain.causes import CAUSES, WhyNot
from cnviz.explain.nearest import nearest_rules
from cnviz.explain.why import Need
from cnviz.figures.diagnosis import why, why_not
from cnviz.rules.editing import add_phrase
from cnviz.scoring.errors import causes
from cnviz.scoring.outcomes import Wanted
from tests import claims
from tests.helpers import COFFEE, ROOT, RULES, SAMPLE, SHARED, analysed, needs_shared, random_lattice

ORDERS = parse_rules("""\
concepts:
  Drink: {latte: [latte], mocha: [mocha], iced_mocha: [iced mocha]}
  Size: {medium: [medium]}
  Roast: {medium: [medium roast]}
  Sugar: {brown: [brown sugar], sugar: [sugar]}
  Phone: [phone]
  Stop: [stop]
interpretations:
  - {when: Stop and not Phone, then: Stop}
  - {when: Drink or Size, then: "Order({Phone}, drink={Drink}, size={Size}, roast={Roast}, sugar={Sugar})"}
  - {when: Sugar=brown and (Phone or Roast), then: Brown}
  - {when: Phone, then: "Order({Phone})"}
""")


def page_of(analysis, wanted, said):
    found = WhyNot.of(analysis.decision, analysis.network, analysis.lattice, wanted, said)
    return why_not(found, analysis, found.cause(analysis.decision, Wanted(wanted).is_met_by))


def told(slots, wanted, said, rules=ORDERS, **settings):
    """For a row of slots, each a word or some rivals."""
    slots = [{slot: 1} if isinstance(slot, str) else slot for slot in slots]
    arcs = [(n, n + 1, word, p) for n, slot in enumerate(slots) for word, p in slot.items()]
    analysis = analysed(list(range(len(slots) + 1)), arcs, rules=rules, **settings)
    return claims.plain(page_of(analysis, wanted, said and said.split()))


@pytest.mark.parametrize(
    ("sentence", "wanted", "missing", "unwanted"),
    [
        ("bill", "Pay(Bill)", ["Pay"], []),
        ("cancel pay bill", "Pay( Bill )", [], ["Stop"]),
        ("pay bill", "Info(Bill)", [], ["Pay"]),
    ],
)
def test_the_fewest_changes(sentence, wanted, missing, unwanted):
    (near,) = nearest_rules(RULES, RULES.read(sentence), wanted)
    assert ([need.label for need in near.missing], [need.label for need in near.unwanted]) == (missing, unwanted)


def test_a_rule_whose_condition_spoils_its_result_is_not_offered():
    (near,) = nearest_rules(ORDERS, ORDERS.read(""), "Order(Phone)")
    assert (near.rule.number, near.missing) == (4, (Need("Phone"),))


def test_a_rule_that_never_comes_first_must_move():
    rules = parse_rules("concepts: {A: [a], B: [b]}\ninterpretations: [{when: A, then: X}, {when: A and B, then: Y}]")
    assert "Rule 2 would have to stand above rule 1" in told(["a", "b"], "Y", "a b", rules)


SWEET = "Order(drink=latte, sugar=sugar)", "latte sugar"


@pytest.mark.parametrize(
    ("slots", "case", "settings", "shows"),
    [
        (
            ["latte", "uh"],
            SWEET,
            {},
            "No sentence among the word choices gives it. The recogniser never proposed “sugar”.",
        ),
        (["latte", "uh"], (SWEET[0], None), {}, "Cause: The words are not in the lattice"),
        (["latte", {"uh": 0.7, "sugar": 0.3}], SWEET, {}, "“sugar” (0.300) loses to “uh” (0.700) in class 2"),
        (["latte", {"!NULL": 0.95, "sugar": 0.05}], SWEET, {}, "(0.050) loses to the choice of no word (0.950)"),
        (["latte", {"brown": 0.6, "uh": 0.4}, "sugar"], SWEET, {}, "“brown” (0.600) gets in its way in class 2"),
        (["latte", {"sugar": 0.6, "uh": 0.4}], SWEET, {"threshold": 0.7}, "“sugar” has 0.600, which is under the"),
        (["latte", {"sugar": 0.6, "uh": 0.4}], SWEET, {"reject_below": 0.7}, "60% is under the reject level of 70%"),
        ([{"latte": 0.9, "sugar": 0.1}], SWEET, {}, "only at the cost of another phrase that is wanted"),
        (["latte", "as", "sweet"], (SWEET[0], "latte was sweet"), {}, "click to add it: “sweet”."),
        (["stop", "latte"], ("Order(Phone, drink=latte)", "stop phone latte"), {}, "Phone is missing."),
        (["stop"], (None, "top"), {}, "Wanted: rejectedStop (from “stop”, which is not in the reference) was found."),
        (
            ["latte", "medium"],
            ("Order(drink=latte, roast=medium)", "latte medium roast"),
            {},
            "part of Roast=medium",
        ),
        (["phone"], ("Brown", "brown sugar medium roast"), {}, "Sugar=brown is missing"),
        (["latte"], ("Tea", None), {}, "No rule can give this meaning"),
    ],
)
def test_reasons_worked_by_hand(slots, case, settings, shows):
    assert shows in told(slots, *case, **settings)


def test_the_branch_that_was_said_is_the_one_explained():
    rules = parse_rules("concepts: {Lock: [lock], Lost: [lost]}\ninterpretations: [{when: Lock or Lost, then: L}]")
    assert "Lost is missing. “lost” (0.200) loses" in told([{"last": 0.8, "lost": 0.2}], "L", "lost", rules)


BANK = parse_rules("""\
language: en
parts:
  Account: {savings: [savings], current: [current]}
concepts:
  To: ["to [my] {Account}"]
  Amount: ["{number}"]
  Pay: [pay, settle up]
  Light: [开灯]
interpretations:
  - {when: prompt=ask and Amount, then: "Answer({Amount})"}
  - {when: To or Amount, then: "Move(amount={Amount}, to={To})"}
  - {when: Pay and not prompt=ask, then: Pay}
  - {when: Light, then: Light}
""")
BANKING = "to savings,to current,twenty,five,twenty-five,pay,settle up,开 灯,开灯"


@pytest.mark.parametrize(
    ("slots", "wanted", "said", "prompt", "shows"),
    [
        (
            ["to", {"the": 0.6, "!NULL": 0.4}, "savings"],
            "Move(to=savings)",
            None,
            None,
            "“the” (0.600) gets in its way",
        ),
        (
            ["to", "uh", {"shavings": 0.7, "savings": 0.3}],
            "Move(to=savings)",
            None,
            None,
            "savings”, but “savings” (0.3",
        ),
        ([{"fifty": 0.7, "fifteen": 0.3}], "Move(amount=15)", None, None, "“fifteen” (0.300) loses to “fifty” (0.700)"),
        (["twenty", {"five": 0.6, "!NULL": 0.4}], "Move(amount=20)", None, None, "“five” (0.600) gets in its way"),
        (["soon", "to", "nest"], "Move(to=savings)", "soon to nest", None, "click to add it: “nest”."),
        (["five"], "Answer(5)", None, None, "Rule 1 holds after the prompt “ask”, but this does not answer it."),
        (["pay"], "Pay", None, "ask", "Rule 3 cannot give it after the prompt “ask”."),
        ([{"hive": 0.8, "five": 0.2}], "Answer(5)", "five", "ask", "Amount=5 is missing. “five” (0.200) loses"),
        ([{"关灯": 0.8, "请开灯": 0.2}], "Light", None, None, "“请开灯” (0.200) loses"),
    ],
)
def test_reasons_with_braces_tokens_and_prompts(slots, wanted, said, prompt, shows):
    assert shows in told(slots, wanted, said, BANK.after(prompt))


def test_no_word_is_offered_for_the_value_of_a_built_in():
    assert told(["fiver"], "Move(amount=5)", "fiver", BANK).endswith("in the reference either.")


def test_why_shows_what_a_phrase_jumped_and_what_its_braces_gave():
    page = why(BANK.read("settle right up twenty five"), BANK)
    assert "The phrase “settle up” jumped “right”." in claims.plain(page)
    assert "whose braces gave 25" in page


@pytest.mark.parametrize(
    ("rules", "phrases"),
    [
        (RULES, None),
        (ORDERS, None),
        (parse_rules(ORDERS.text + "adjacent: true"), None),
        (BANK, BANKING),
        (BANK.after("ask"), BANKING),
    ],
    ids=["bills", "orders", "adjacent", "bank", "prompted"],
)
def test_every_claim_on_random_lattices(rules, phrases):
    phrases = phrases and [one.split() for one in phrases.split(",")]
    phrases = phrases or [words for phrase in rules.phrases for words in claims.wordings(phrase.pattern)]
    words, total = [*sorted({word for phrase in phrases for word in phrase}), "uh", "sweet", "!NULL"], Counter()
    for seed in range(400):
        rng = random.Random(seed)
        settings = {"threshold": rng.choice([0, 0, 0.6]), "reject_below": rng.choice([0, 0, 0.5])}
        analysis = analysed(*random_lattice(seed, words), rules=rules, **settings)
        said, other = ([word for one in rng.sample(phrases, rng.randint(1, 3)) for word in one] for _ in range(2))
        wanted = (rules.after(None).read(other) if seed % 4 == 0 else rules.read(said)).interpretation
        if not Wanted(wanted).is_met_by(analysis.interpretation):
            page = page_of(analysis, wanted, [*said, "sweet"])
            total += (found := claims.check(page, analysis, wanted, [*said, "sweet"]))
            assert all(is_true for _, is_true in found), (seed, found, claims.plain(page))
    kinds = ["advice gives it", "absent", "beaten", "a lower threshold gives it"]
    kinds.append("another prompt" if rules.prompt else "a new phrase gives it")
    assert all(total[kind, True] for kind in kinds), total


def test_the_word_offered_for_a_gap_mends_the_call():
    rules = cnviz.load_rules(ROOT / "sample_english" / "rules.yaml")
    lattice = cnviz.read_lattice(next((ROOT / "sample_english" / "lattices").glob("call-06*")))
    said = ["my", "credit", "card", "was", "stolen", "last", "night"]
    found = WhyNot.of(
        (analysis := cnviz.analyse(lattice, rules)).decision,
        analysis.network,
        analysis.lattice,
        "Lock(card=credit)",
        said,
    )
    assert "stolen" in found.losses[found.gap].words
    edited = parse_rules(add_phrase(rules.text, "stolen", found.gap.concept))
    assert cnviz.analyse(lattice, edited).interpretation == "Lock(card=credit)"


def checked(folder, settings, most=None):
    """The claims about a corpus's errors. Each error's cause must be the one that the lists give."""
    evaluation, total = cnviz.evaluate(folder, settings=settings, methods=[], jobs=1), Counter()
    errors = sorted((n, name) for name, some in causes(evaluation).items() for n in some)
    for n, name in errors[:most]:
        rules = evaluation.rules.after(evaluation.references[n].prompt)
        analysis = cnviz.analyse(evaluation.records[n].utterance.load(cnviz.ReadOptions()), rules, settings)
        wanted, said = evaluation.wanted[n].interpretation, evaluation.references[n].words
        page = page_of(analysis, wanted, said)
        assert f"Cause: {CAUSES[name]}." in page, analysis.lattice.id
        total += (found := claims.check(page, analysis, wanted, said))
        assert all(is_true for _, is_true in found), (analysis.lattice.id, found, claims.plain(page))
    assert total["advice gives it", True]
    return total


@pytest.mark.parametrize("folder", [SAMPLE, ROOT / "sample_english"], ids=["french", "english"])
@pytest.mark.parametrize(
    "settings", [Settings(), Settings(threshold=0.6, favour=3, reject_below=0.5), Settings("mbr", threshold=0.5)]
)
def test_every_claim_on_the_samples(folder, settings):
    checked(folder, settings)


@needs_shared
def test_every_claim_on_restaurant_calls():
    checked(SHARED / "corpora" / "restaurant-calls", Settings(), 100)


@needs_shared
def test_every_claim_on_coffee_orders(tmp_path):
    for file in [COFFEE / "rules.yaml", COFFEE / "utterances.tsv", *sorted((COFFEE / "lattices").iterdir())[::5]]:
        shutil.copy(file, tmp_path)
    checked(tmp_path, Settings())
