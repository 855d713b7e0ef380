"""The sentences that users quote, against figures worked out by hand."""

import json

import pytest

import cnviz
from cnviz import Costs, ReadOptions, Settings
from cnviz.corpus.files import open_corpus
from cnviz.figures import doubt, strip
from cnviz.report.verdict import covered, in_use, verdict
from cnviz.scoring import service
from cnviz.workspace.scores import Scores
from tests.helpers import RULES, RULES_TEXT
from tests.test_service import INFO, MIXED, PAY, corpus
from tests.test_suggestions import STOP
from tests.test_suggestions import corpus as heard

SURE = [(0.995, PAY)]
WITHOUT_SETTLE = RULES_TEXT.replace("[pay, settle]", "[pay]")


def judged(folder, calls):
    """A threshold of 0.8 drops each doubtful "pay", which turns paying into asking about the bill."""
    return verdict(corpus(folder, calls).but(threshold=0.8))


def test_the_headline_counts_repeats_on_both_sides(tmp_path):
    calls = [("pay bill", "pay bill", PAY)] * 6 + [("pay bill", "bill", PAY)] + [("pay bill", "hello", PAY)] * 3
    assert service.summary(cnviz.evaluate(heard(tmp_path, *calls))).endswith(
        "takes 10 wrong actions. Asking first when unsure leaves that at 10. "
        "It costs 0 confirmations, and requests to repeat stay at 30."
    )


def test_the_headline_does_not_round_a_rare_fault_away(tmp_path):
    said = service.summary(corpus(tmp_path, SURE * 299 + [(0.7, INFO)]))
    assert "takes under 1 wrong action. Asking first when unsure cuts that to 0. It costs under 1 confirmation," in said


def test_the_settings_in_use_are_named(tmp_path):
    evaluation = corpus(tmp_path, SURE)
    assert in_use(evaluation) == "The service is set to confirm when under 80% sure."
    assert in_use(evaluation.but(reject_below=0.9, favour=5, threshold=0.3, prune_ratio=2, first_pass=False)) == (
        "The service is set to skip confirming, ask for a repeat when under 90% sure, favour known words 5× and drop "
        "words that are under 30% sure. Other settings: pruning ratio 2, first pass off."
    )


def test_the_headline_gives_the_price_of_rejecting(tmp_path):
    # Of 40 calls, 12 are misheard. The 18 at 0.7 are rejected, and the 2 at 0.95 confirmed.
    assert service.summary(corpus(tmp_path, MIXED).but(reject_below=0.75, confirm_below=0.96)) == (
        "In 100 turns, a service that trusts the recogniser's first guess takes 30 wrong actions. "
        "Asking first when unsure cuts that to 0. It costs 5 confirmations, and requests to repeat rise from 0 to 45."
    )


def test_a_right_rejection_is_a_question_and_a_false_acceptance_is_not(tmp_path):
    calls = [("pay bill", "pay bill", PAY)] * 5 + [("hello", "hello", "")] * 2
    calls += [("hello", "bill", ""), ("pay bill", "hello", PAY), ("pay bill", "bill", PAY)]
    assert service.by_threshold(cnviz.evaluate(heard(tmp_path, *calls)))[0] == pytest.approx((30, 20))


@pytest.mark.parametrize(
    ("meant", "said"),
    [
        (INFO, "0.0% against 25.0% for the first guess. That is better by more than noise (−25.0 points"),
        (PAY, "25.0% against 0.0% for the first guess. That is worse by more than noise (+25.0 points"),
    ],
)
def test_the_verdict_says_which_way(tmp_path, meant, said):
    assert f"On 40 utterances, the confusion network has a meaning error rate of {said}" in judged(
        tmp_path, SURE * 30 + [(0.7, meant)] * 10
    )


@pytest.mark.parametrize(("calls", "said"), [(9, "within noise, on so few utterances"), (10, "better by more")])
def test_it_takes_ten_utterances_to_beat_noise(tmp_path, calls, said):
    assert said in judged(tmp_path, [(0.7, INFO)] * calls)


def test_six_fixed_against_five_broken_is_noise(tmp_path):
    assert "within noise (−2.5 points" in judged(tmp_path, SURE * 29 + [(0.7, INFO)] * 6 + [(0.7, PAY)] * 5)


def test_the_points_are_the_gap_between_the_printed_rates(tmp_path):
    said = judged(tmp_path, SURE * 28 + [(0.7, INFO), (0.995, INFO)])
    assert "3.3% against 6.7% for the first guess. That is within noise (−3.4 points" in said


def test_utterances_with_no_reference_are_no_evidence(tmp_path):
    corpus(tmp_path, [(0.7, INFO)] * 40)
    (tmp_path / "utterances.tsv").write_text("id\tinterpretation\n" + "".join(f"u{n}\t{INFO}\n" for n in range(3)))
    evaluation = cnviz.evaluate(tmp_path, settings=Settings(threshold=0.8))
    assert verdict(evaluation).startswith("On the 3 scored of 40 utterances,")
    assert "within noise" in verdict(evaluation)
    assert "40 utterances. Turns and meanings are scored on the 3 with" in covered(evaluation)


@pytest.mark.parametrize("format", ["text", "json", "html"])
def test_the_command_says_what_it_covers(tmp_path, cli, format):
    heard(tmp_path, ("bill", "bill", INFO, "dev"), ("bill", "bill", INFO, "test"))
    assert "cover the whole corpus of 2 utterances" in cli("evaluate", tmp_path, "--format", format).stdout


def test_a_comparison_says_which_way(tmp_path):
    heard(tmp_path, *[("pay bill", "pay bill", PAY), ("settle bill", "settle bill", PAY)] * 10)
    whole, lacking = (cnviz.evaluate(tmp_path, cnviz.parse_rules(text)) for text in (RULES_TEXT, WITHOUT_SETTLE))
    assert cnviz.compare(lacking, whole).working.certainty.startswith("better by more than noise (−50.0 points")
    assert cnviz.compare(whole, lacking).working.certainty.startswith("worse by more than noise (+50.0 points")


def test_a_choice_states_its_whole_price(tmp_path, cli):
    # Confirming all 40 costs 40 + 5 × 4 = 60; confirming the 20 doubtful ones costs 20 + 5 × 4 = 40.
    evaluation = corpus(tmp_path, SURE * 20 + [(0.7, PAY)] * 15 + [(0.7, INFO)] * 5)
    said = cnviz.choose(evaluation, costs=Costs(50, 1, 4)).summary
    assert "100 turns cost 100, against 150 for confirming every first guess" in said
    assert "That saves 50 on turns not used in choosing." in said
    assert "so this is unlikely to be chance." in said
    assert (
        "Over all 40 scored turns, wrong actions go from 0 to 0, confirmations from 40 to 20 and repeats from 5 to 5, "
        "counting each “no” to a confirmation. A wrong action costs 50, a confirmation 1 and a repeat 4."
    ) in said
    found = json.loads(cli("evaluate", tmp_path, "--format=json", "--costs", 50, 1, 4).stdout)["choice"]
    assert found["price"] == {"wrong": 0, "confirm": 20, "repeat": 5}


def test_a_saving_on_three_calls_may_be_chance(tmp_path):
    # Each is repeated, at 2, in place of a wrong action at 4. A resample lacks all three (37 / 40) ** 40 = 4% of the
    # time, so the interval starts at 0.
    choice = cnviz.choose(corpus(tmp_path, SURE * 37 + [(0.51, INFO)] * 3), costs=Costs(4, 1, 2))
    assert "saves 15 on turns not used in choosing. The true saving probably lies between 0 and" in choice.summary
    assert "so this may be chance." in choice.summary
    assert "wrong actions go from 3 to 0" in choice.summary
    for ours, theirs, saved in (163.4, 181.6, "19"), (0.164, 0.316, "0.16"):
        assert f"That saves {saved} on" in choice._replace(cost=ours, one_best_cost=theirs).summary


def rates(folder, *texts):
    scores = Scores(open_corpus([folder]), ReadOptions(), Settings(), set_aside=False)
    return [scores.rates[text] for text in scores.work_out(texts, [])]


def test_a_versions_rate_is_over_the_utterances_with_a_meaning(tmp_path):
    heard(tmp_path, ("bill", "bill", INFO), ("bill", "bill", INFO), ("hello", "bill", ""), ("hello", "hello", ""))
    assert rates(tmp_path, RULES_TEXT) == [[50]]


def test_no_version_is_its_own_judge(tmp_path):
    calls = [("settle bill", "settle bill", "")] * 2 + [("settle bill", "bill", ""), ("cancel line", "cancel line", "")]
    (heard(tmp_path, *calls) / "utterances.tsv").unlink()
    (tmp_path / "text").write_text("".join(f"u{n} {said}\n" for n, (said, *_) in enumerate(calls)))
    # By its own reading of the transcripts, the version without "settle" would make no error.
    assert rates(tmp_path, RULES_TEXT, WITHOUT_SETTLE) == [[25], [75]]


@pytest.mark.parametrize(
    ("fixed", "said"), [(1, ""), (2, 'Add "halt" to Stop: 2 fixed, 0 broken, 1 changed (1 for the worse).')]
)
def test_a_rejection_that_becomes_a_wrong_action_counts_against_a_suggestion(tmp_path, cli, fixed, said):
    heard(tmp_path, *[("halt line", "halt line", STOP)] * fixed, ("pay bill", "halt line", PAY))
    printed = cli("suggest", tmp_path).stdout
    assert said in printed and ('"halt" to Stop' in printed) == bool(said)


def test_a_probability_just_short_of_certain_is_never_shown_as_certain(tmp_path):
    corpus(tmp_path, [(0.9996, PAY)])
    analysis = cnviz.analyse(cnviz.read_lattice(tmp_path / "all.mesh"), RULES, Settings(prune_ratio=1e6))
    assert "99% sure" in strip.action(analysis.decision, True) and ">99.9%<" in doubt.alternatives(analysis)
