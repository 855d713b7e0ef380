"""What the service had just asked, the calls that turns belong to, and a rule's own level for confirming."""

import csv
import io
import json

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import cnviz
from cnviz import Costs
from cnviz.corpus.files import open_corpus
from cnviz.figures import strip
from cnviz.locations import LAUNCH
from cnviz.readers.sources import single
from cnviz.readers.utterance import Utterance
from cnviz.references.aside import set_aside
from cnviz.references.model import Reference, References, as_table, read_references
from cnviz.rules.editing import pin
from cnviz.rules.testing import failures
from cnviz.scoring import choosing, service
from cnviz.scoring.search import Index, Query
from cnviz.ui import state
from tests.helpers import ROOT
from tests.test_pages import run, words

RULES = """\
concepts:
  Any: [any]
  Pay: [pay]
  Bill: [bill]
interpretations:
  - when: prompt=ask_food and Any
    then: Food(any)
  - when: prompt=ask_area and Any
    then: Area(any)
  - when: Pay and Bill
    then: Pay(Bill)
  - when: Bill
    then: Info(Bill)
"""
PROMPTS = {"u0": "ask_food", "u1": "Ask_Area", "u2": "welcome", "u3": ""}
MEANT = ["Food(any)", "Area(any)", None, None]


def table(folder, **columns):
    rows = zip(*columns.values(), strict=True)
    (folder / "utterances.tsv").write_text("".join("\t".join(row) + "\n" for row in [columns, *rows]))


def listed(id, **more):
    return json.dumps({"id": id, "hypotheses": ["any kind", "many kind"], **more}) + "\n"


@pytest.fixture
def calls(tmp_path):
    """Four callers say "any kind", each after another prompt."""
    (folder := tmp_path / "calls").mkdir()
    (folder / "all.jsonl").write_text("".join(map(listed, PROMPTS)))
    (folder / "rules.yaml").write_text(RULES)
    table(folder, id=PROMPTS, reference=["any kind"] * 4, prompt=PROMPTS.values())
    return folder


def built(cli, folder, *options):
    lines = cli("build", folder, "--rules", folder / "rules.yaml", "--format=json", *options).stdout.splitlines()
    return [json.loads(line)["interpretation"] for line in lines]


def evaluated(cli, folder, *options):
    rows = csv.DictReader(io.StringIO(cli("evaluate", folder, "--format=csv", *options).stdout))
    return [row["Given"] or None for row in rows]


@pytest.mark.parametrize("source", ["references", "prompts alone", "list"])
def test_commands_and_the_api_read_each_turn_after_its_prompt(calls, cli, source):
    if source == "prompts alone":
        table(calls, file=PROMPTS, Prompt=PROMPTS.values())
        (calls / "utterances.tsv").rename(calls / "asked.tsv")
    if source == "list":
        (calls / "utterances.tsv").unlink()
        (calls / "all.jsonl").write_text("".join(listed(id, prompt=prompt) for id, prompt in PROMPTS.items()))
    evaluation, rules = cnviz.evaluate(calls), cnviz.parse_rules(RULES)
    given = [None] * 4 if source == "list" else PROMPTS.values()
    lattices = zip(cnviz.read_lattices(calls / "all.jsonl"), given, strict=True)
    assert [cnviz.analyse(lattice, rules, prompt=prompt).interpretation for lattice, prompt in lattices] == MEANT
    assert evaluation.results().interpretations == evaluation.results("one-best").interpretations == MEANT
    assert built(cli, calls) == evaluated(cli, calls) == MEANT


def test_a_transcript_is_read_after_its_prompt_and_can_be_found_by_it(calls):
    evaluation = cnviz.evaluate(calls)
    assert [wanted.interpretation for wanted in evaluation.wanted] == MEANT
    assert Index(evaluation).uncovered == [2, 3]
    assert Index(evaluation).find(Query(prompt="welcome")) == [2]


def test_the_option_outranks_the_table_and_the_table_the_list(calls, cli):
    (calls / "all.jsonl").write_text("".join(listed(id, prompt="ask_area") for id in PROMPTS))
    assert built(cli, calls) == evaluated(cli, calls) == ["Food(any)", "Area(any)", None, "Area(any)"]
    option = "--prompt", "ask_food"
    assert built(cli, calls, *option) == evaluated(cli, calls, *option) == ["Food(any)"] * 4
    assert cnviz.evaluate(calls, prompt="").results().interpretations == [None] * 4


def test_a_sentence_takes_a_prompt_and_a_slip_in_its_name_is_told(calls, cli):
    interpret = "interpret", "any", "--rules", calls / "rules.yaml", "--prompt"
    assert cli(*interpret, "ask_food").stdout.startswith("Food(any)")
    assert '"ask_fod", so it changes nothing; they name ask_area' in cli(*interpret, "ask_fod").stderr


def test_a_table_of_prompts_does_not_displace_the_references(calls):
    (calls / "utterances.tsv").rename(calls / "truth.tsv")
    (calls / "asked.csv").write_text("id,prompt\nu0,welcome\n")
    assert open_corpus([calls]).table.base == "truth.tsv"


def test_a_clip_finds_its_prompt_before_it_is_heard(calls):
    (calls / "u1.wav").write_bytes(b"")
    references = read_references(single(calls / "utterances.tsv"))
    assert references.prompt_of(Utterance.of_clip(single(calls / "u1.wav"))) == "Ask_Area"


def test_an_edit_is_judged_after_each_prompt(calls):
    edited = cnviz.parse_rules(RULES.replace("prompt=ask_area", "prompt=welcome"))
    changes = cnviz.compare(cnviz.evaluate(calls), cnviz.evaluate(calls, edited)).changes
    assert [(one.record.id, one.kind) for one in changes] == [("u1", "broken"), ("u2", "changed")]


def page(folder, monkeypatch, name, **query):
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(folder)]}))
    monkeypatch.chdir(ROOT)  # for the Streamlit configuration
    app = AppTest.from_string("import app\napp.main()", default_timeout=120)
    app.query_params.update(query)
    return run(run(app).switch_page(state.script(name)))


def test_the_pages_read_a_turn_after_its_prompt(calls, monkeypatch):
    app = page(calls, monkeypatch, "consensus", utterance="u1")
    assert "Prompt Ask_Area" in words(app.main)
    assert "Did you mean Area(any)" in words(app.main).replace("( ", "(")
    assert 'the prompt "Ask_Area"' in words(run(app.switch_page(state.script("rules"))).main)
    assert not [box for box in app.selectbox if box.label == "Prompt"]
    next(box for box in app.text_input if box.label == "Sentence").set_value("any")
    (prompt,) = (box for box in run(app).selectbox if box.label == "Prompt")
    assert prompt.value == "ask_area"
    prompt.set_value("ask_food")
    assert "must give Food(any)" in next(b.help for b in run(app).button if "Pin" in b.label).replace("\\", "")


def test_both_columns_outlast_a_correction_and_a_download(tmp_path):
    row = Reference("u1", "", ("any",), None, prompt="ask_food", dialogue="007")
    corrected = References(rows={"u1": row}).updated(References(rows={"u1": Reference("u1", "", ("many",), None)}))
    (tmp_path / "saved.csv").write_bytes(as_table(corrected.rows.values()).encode())
    assert read_references(single(tmp_path / "saved.csv")).rows == {"u1": row._replace(words=("many",))}


TESTS = "tests:\n  any:\n  prompt=Ask_Food:\n    any: Food(any)\n  prompt=ask_area: {any: Food(any)}\n"


def test_tests_stand_under_their_prompt():
    rules = cnviz.parse_rules(RULES + TESTS)
    assert [test.prompt for test in rules.tests] == [None, "ask_food", "ask_area"]
    (failure,) = failures(rules)
    assert failure.message == 'test fails: "any" after ask_area gives Area(any), but should give Food(any)'


@pytest.mark.parametrize(
    "tests",
    ["", "tests:\n", "tests: {}\n", "tests:\n    any:\n", "tests:\n  prompt=ask_area:\n    bill:\n  pay:\n", TESTS],
)
def test_pinning_keeps_the_prompt_and_every_other_test(tests):
    def held(text):
        return {(test.prompt, test.sentence): test.wanted for test in cnviz.parse_rules(text).tests}

    edited = pin(RULES + tests, "any", "Area(any)", prompt="Ask_Area")
    assert held(edited) == held(RULES + tests) | {("ask_area", "any"): "Area(any)"}
    assert held(pin(edited, "any", "Other")) == held(edited) | {(None, "any"): "Other"}


def test_a_phrase_is_suggested_for_the_answer_to_a_prompt(calls, cli):
    (calls / "all.jsonl").write_text("".join(listed(id, hypotheses=["whatever"]) for id in PROMPTS))
    meant = [one or "" for one in MEANT]
    table(calls, id=PROMPTS, reference=["whatever"] * 4, interpretation=meant, prompt=PROMPTS.values())
    found = json.loads(cli("suggest", calls, "--format=json").stdout.splitlines()[0])
    assert (found["phrase"], found["concept"], found["fixed"], found["broken"]) == ("whatever", "Any", ["u0", "u1"], [])


def test_a_dialogue_is_set_aside_whole():
    rows = [Reference(f"u{n}", "ab"[n % 2], None, f"I{n % 3}", dialogue=f"d{n // 5}") for n in range(200)]
    aside = set_aside(References(rows={row.id: row for row in rows}), True)
    dialogues = {row.dialogue for row in rows if row.id in aside}
    assert len(dialogues) == 12
    assert aside == {row.id for row in rows if row.dialogue in dialogues}


def paying(folder, calls, confirm, **columns):
    """A call is the posterior of "pay", against "say", before a certain "bill"; and what was meant."""
    meshes = (
        f"name u{n}\nnumaligns 2\nalign 0 pay {p} say {1 - p}\nalign 1 bill 1\n" for n, (p, _) in enumerate(calls)
    )
    (folder / "all.mesh").write_text("".join(meshes))
    table(folder, id=[f"u{n}" for n in range(len(calls))], interpretation=[meant for _, meant in calls], **columns)
    (folder / "rules.yaml").write_text(RULES.replace("Pay(Bill)\n", f"Pay(Bill)\n    confirm: {confirm}\n"))
    return cnviz.evaluate(folder)


@pytest.mark.parametrize(
    ("confirm", "asked", "questions"),
    [("always", [1, 1, 1, 1], [75, 100]), ("never", [0, 0, 0, 1], [0, 25]), ("0.95", [0, 1, 1, 1], [50, 75])],
)
def test_a_rules_own_level_outranks_the_setting(tmp_path, confirm, asked, questions):
    evaluation = paying(tmp_path, [(p, "Pay(Bill)") for p in (1, 0.9, 0.6, 0.3)], confirm)
    analyses = [cnviz.analyse(lattice, evaluation.rules) for lattice in cnviz.read_lattices(tmp_path / "all.mesh")]
    actions = ["confirm" if one else "accept" for one in asked]
    assert evaluation.results().actions == [analysis.action for analysis in analyses] == actions
    assert [service.by_level(evaluation)[n].questions for n in (0, -1)] == questions
    for frame in strip.level_frames(analyses[1], None, "confirm_below"):
        assert f"cn-{actions[1]}" in str(frame)


@pytest.mark.parametrize(
    ("posteriors", "cost"),
    [((1, 1), "100 confirmations, which the rules"), ((1, 1, 1, 0.3), "100 confirmations, against 75 that the rules")],
)
def test_the_headline_tells_the_confirmations_that_the_rules_ask_for_anyway(tmp_path, posteriors, cost):
    evaluation = paying(tmp_path, [(p, "Pay(Bill)") for p in posteriors], "always")
    assert f"It costs {cost} ask for anyway, and" in service.summary(evaluation)


def test_choosing_pays_for_what_a_rule_always_confirms(tmp_path):
    choice = cnviz.choose(paying(tmp_path, [(0.995, "Pay(Bill)")] * 20, "always"))
    assert choice.price == choice.one_best_price == (0, 20, 0)
    assert choice.settings is None


def test_choosing_holds_out_whole_dialogues(tmp_path):
    """One call is wrong throughout. Its own turns would teach the lesson, and the other calls cannot."""
    calls = [(0.7, "Info(Bill)")] * 40 + [(0.995, "Pay(Bill)")] * 360
    by_turn = choosing.learn(paying(tmp_path, calls, 0.01))
    by_call = choosing.learn(paying(tmp_path, calls, 0.01, dialogue=[f"d{n // 40}" for n in range(400)]))
    assert np.bincount(by_call.dialogue).tolist() == [40] * 10
    assert [choosing.cheapest(trials, Costs()).price.wrong for trials in (by_turn, by_call)] == [0, 40]
    assert cnviz.choose(paying(tmp_path, calls, 0.01, dialogue=["one"] * 400)) is None
