"""A live service decides as the pages and the commands do, from memory, in threads, and without growing."""

import json
import random
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from http.client import HTTPConnection
from pathlib import Path

import pytest

import cnviz
from cnviz import settings_file
from cnviz.rules import alternatives, model
from cnviz.rules.loader import parse_leniently
from tests.helpers import ROOT, SHARED, needs_shared
from tests.test_docs import blocks
from tests.test_reply_forms import FORMS, google

BANK = (ROOT / "sample_english" / "rules.yaml").read_text("utf-8")
GO = "concepts: {Side: [left]}\ninterpretations:\n  - {when: Side, then: 'Go(side=left)'}"
SAID = {
    "lock my credit card": "Lock(card=credit)",
    "pay my gas bill": "Pay(bill=gas)",
    "move fifty pounds to savings": "Move(amount=50, to=savings)",
    "close my joint account": "Close(account=joint)",
    "the third of may": "Schedule(on=05-03)",
}
MISHEARD = [
    "uh",
    "unlock",
    "debit",
    "water",
    "tax",
    "fifteen",
    "two",
    "from",
    "current",
    "open",
    "the",
    "first",
    "march",
]


def project(folder, rules=BANK, settings=None):
    folder.mkdir(exist_ok=True)
    (folder / "rules.yaml").write_text(rules, "utf-8")
    if settings:
        (folder / "settings.json").write_text(settings_file.text(settings_file.Saved(settings)))
    return folder


def calls(folder, count=200):
    """Lines of the plain form, which are also written to the folder with their references."""
    dice, lines, rows = random.Random(0), [], ["id\treference\tinterpretation"]
    for number in range(count):
        said, doubt = dice.choice(list(SAID)), dice.random() / 2
        texts = [
            " ".join(dice.choice(MISHEARD) if dice.random() < doubt else word for word in said.split())
            for _ in range(dice.randint(1, 10))
        ]
        prompt = dice.choice(["ask_day", "ask_amount", "welcome"])
        lines.append({"id": f"u{number}", "prompt": prompt, "hypotheses": [{"text": text} for text in texts]})
        rows.append(f"u{number}\t{said}\t{SAID[said]}")
    (folder / "calls.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (folder / "utterances.tsv").write_text("\n".join(rows))
    return lines


def sentences(line):
    return [one["text"] for one in line["hypotheses"]]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("tuned"))
    lines = calls(folder)
    settings = cnviz.choose(cnviz.evaluate(folder, jobs=1), cnviz.Settings(), cnviz.Costs()).tuned
    assert settings.tuning
    return project(folder, settings=settings), settings, lines


@pytest.fixture
def service(tmp_path):
    return cnviz.load_service(project(tmp_path))


def test_a_turn_is_plain_values(service):
    assert json.loads(json.dumps(asdict(service.decide(["move fifty pounds to savings"])))) == {
        "action": "accept",
        "intent": "Move",
        "slots": {"amount": "50", "to": "savings"},
        "probability": 1,
        "question": None,
        "interpretation": "Move(amount=50, to=savings)",
    }
    turn = service.decide({"hypotheses": [{"text": "pay gas", "score": -1}, {"text": "pay tax", "score": -1.01}]})
    assert (turn.action, turn.slots, turn.probability) == ("confirm", {"bill": "gas"}, pytest.approx(0.5, abs=0.05))
    assert turn.question == "Did you mean gas, or tax?"


def test_slots_are_the_named_arguments_and_none_is_lost(tmp_path):
    rules = GO.replace("side=left", "Now, side = left, via=Road(kind=b), side=up")
    turn = cnviz.load_service(project(tmp_path, rules)).decide(["left"])
    assert (turn.intent, turn.slots) == ("Go", {"side": "left+up", "via": "Road(kind=b)"})


def test_the_projects_read_options_hold(tmp_path):
    saved = settings_file.Saved(read_options=cnviz.ReadOptions(non_words=("left",)))
    (project(tmp_path, GO) / "settings.json").write_text(settings_file.text(saved))
    assert cnviz.load_service(tmp_path).decide(["go left"]).action == "reject"


def test_the_prompt_counts_and_outranks_the_replys_own(service):
    reply = {"prompt": "ask_day", "hypotheses": [{"text": "the third of may"}]}
    assert service.decide(reply).slots == service.decide(sentences(reply), prompt="ask_day").slots == {"on": "05-03"}
    assert service.decide(reply, prompt="welcome").action == "reject"


@pytest.mark.parametrize("form", FORMS, ids=[form[0] for form in FORMS])
def test_each_vendor_as_a_dict_text_or_bytes_is_read_as_its_file_is(form, tmp_path):
    messages, service = list(form[1:]), cnviz.load_service(project(tmp_path, GO))
    text = "\n".join(map(json.dumps, messages))
    (file := tmp_path / "call.json").write_text(text)
    page = cnviz.analyse(cnviz.read_lattice(file), service.rules)
    for reply in messages[0] if len(messages) == 1 else messages, text, text.encode(), text.encode("utf-16"):
        turn = service.decide(reply)
        assert (turn.intent, turn.action, turn.probability) == ("Go", page.action, page.probability)


@needs_shared
def test_real_replies_are_decided_or_hold_several_utterances(service):
    files = sorted((SHARED / "recognisers").glob("*/*.json"))
    assert files
    for file in files:
        first, *others = cnviz.read_lattices(file)
        if others:
            with pytest.raises(cnviz.InputError, match="several utterances"):
                service.decide(file.read_bytes())
        else:
            assert service.decide(file.read_bytes()).probability == cnviz.analyse(first, service.rules).probability


SILENT = [
    *([], (), {}, "", b"", " \n", "{}", b"[]", [""], ["", " "], ["[noise]"], {"text": ""}, {"partial": ""}),
    *({"results": []}, {"hypotheses": []}, {"RecognitionStatus": "NoMatch"}, {"results": [], "result_index": 0}),
    {"totalBilledTime": "15s", "requestId": "1"},
]


@pytest.mark.parametrize("reply", SILENT, ids=repr)
def test_silence_is_a_rejection(reply, service):
    assert list(asdict(service.decide(reply)).values()) == ["reject", None, {}, None, None, None]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ([{"id": id, "hypotheses": [{"text": "pay"}]} for id in "ab"], "several utterances"),
        ({"results": [google("pay", channelTag=side)["results"][0] for side in (1, 2)]}, "several utterances"),
        ({"error": {"code": 403, "message": "quota exceeded"}}, "quota exceeded"),
        ('{"results": [{"alternatives": [{"transcript": "pay', "cut off"),
        ("pay my bill", "not JSON.*in a list"),
        (b"<html>502</html>", "not JSON"),
        ({"weather": "fine"}, "no reply that cnviz knows"),
        (None, "no reply that cnviz knows"),
        (["pay", 3], "no reply that cnviz knows"),
        ({"hypotheses": [{"text": "pay", "score": {1}}]}, "score"),
    ],
)
def test_a_bad_reply_is_an_error_and_not_silence(reply, cause, service):
    with pytest.raises(cnviz.InputError, match=cause):
        service.decide(reply)


def test_a_project_is_a_folder_or_a_zip_whose_other_files_are_not_read(tmp_path):
    folder = project(tmp_path / "project", settings=cnviz.Settings(confirm_below=0.3))
    (folder / "utterances.tsv").write_bytes(b"\0\1")
    for path in folder, shutil.make_archive(tmp_path / "sent", "zip", tmp_path, "project"):
        assert cnviz.load_service(path).settings == cnviz.Settings(confirm_below=0.3)


def test_a_project_with_no_rules_or_damaged_settings_is_refused(tmp_path):
    for path, cause in (tmp_path / "absent", "absent"), (tmp_path, "needs a rules.yaml"):
        with pytest.raises(cnviz.InputError, match=cause):
            cnviz.load_service(path)
    (project(tmp_path) / "settings.json").write_text("")
    with pytest.raises(cnviz.InputError, match=r"settings\.json.*damaged"):
        cnviz.load_service(tmp_path)


def test_the_service_the_page_and_the_command_agree_turn_for_turn(tuned, cli):
    folder, settings, lines = tuned
    service = cnviz.load_service(folder)
    turns = [service.decide(sentences(line), line["prompt"]) for line in lines]
    assert {turn.action for turn in turns} >= {"confirm", "reject"}
    built = map(json.loads, cli("build", folder, "--format", "json", "--jobs", 1).stdout.splitlines())
    for turn, lattice, written in zip(turns, cnviz.read_lattices(folder / "calls.jsonl"), built, strict=True):
        page = cnviz.analyse(lattice, cnviz.parse_rules(BANK), settings)
        assert (turn.action, turn.interpretation) == (page.action, page.interpretation)
        assert turn.probability == pytest.approx(page.probability, abs=1e-12)
        assert turn.question == (page.decision.question if page.action == "confirm" else None)
        assert turn.action == written["decision"]
        for key in "interpretation", "intent", "slots", "question":
            assert getattr(turn, key) == written[key]
        assert turn.probability == pytest.approx(written["probability"], abs=1e-4)


def forgetful(service, monkeypatch):
    """The same service with empty caches, which fill and are dropped every few turns."""
    monkeypatch.setattr(model, "_REMEMBERED", 20)
    monkeypatch.setattr(alternatives, "_REMEMBERED", 50)
    return type(service)(parse_leniently(BANK, "rules.yaml")[0], service.settings, service.options)


def test_threads_decide_as_one_does(tuned, monkeypatch):
    folder, _, lines = tuned
    service = cnviz.load_service(folder)
    wanted = list(map(service.decide, lines))
    shared, interval = forgetful(service, monkeypatch), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(shared.decide, lines * 3)) == wanted * 3
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("said", ["move {} pounds", "{}-x pay", "w{}"])
def test_ever_new_words_numbers_and_prompts_fill_no_cache(said, service, monkeypatch):
    service = forgetful(service, monkeypatch)
    for number in range(300):
        service.decide([f"pay {said.format(number)}", "pay tax"], f"prompt{number}")
    rules = service.rules
    assert len(rules._by_prompt) == 1 and len(rules._sentences) < 25 and len(rules._meanings) < 25
    assert sum(len(prefix.following) for prefix in alternatives._prefixes[rules].values()) < 100


def test_a_tuned_service_needs_no_pages_and_no_fitting_and_a_turn_imports_nothing(tuned):
    code = f"""import sys, cnviz
service, before = cnviz.load_service({str(tuned[0])!r}), set(sys.modules)
for reply in {[list(form[1:]) for form in FORMS]!r}: service.decide(reply)
assert service.decide(["move fifty pounds on the third of may", "pay"]).intent == "Move"
assert set(sys.modules) == before, set(sys.modules) - before
print(*before)"""
    loaded = subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    unwanted = "streamlit", "pandas", "cnviz.scoring", "cnviz.ui", "scipy.optimize", "scipy.linalg", "scipy.sparse"
    assert "cnviz.live" in loaded and not [name for name in loaded if name.startswith(unwanted)]


def test_the_ten_lines(cli, capsys):
    project(Path("project"))
    exec(blocks("engineers.md", "python")[0], {})
    assert capsys.readouterr().out == blocks("engineers.md", "text")[0]


def test_the_webhook(cli):
    project(Path("project"))
    names = {"__name__": "webhook"}
    exec(blocks("engineers.md", "python")[1], names)

    def post(path, body):
        connection = HTTPConnection(*server.server_address, timeout=30)
        try:
            connection.request("POST", path, body)
            response = connection.getresponse()
            return response.status, json.load(response)
        finally:
            connection.close()

    with names["ThreadingHTTPServer"](("127.0.0.1", 0), names["Webhook"]) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            status, turn = post("/?prompt=ask_day", json.dumps(google("the third of may")))
            assert (status, turn["intent"], turn["slots"]) == (200, "Schedule", {"on": "05-03"})
            assert post("/", "")[1]["action"] == "reject"
            status, fault = post("/", "pay")
            assert status == 400 and "not JSON" in fault["error"]
        finally:
            server.shutdown()


@pytest.mark.parametrize(("edit", "status"), [("Pay: [pay, settle]", 0), ("Pay: [settle]", 1)])
def test_the_ci_step(edit, status, cli):
    calls(project(Path("project"), BANK.replace("Pay: [pay]", edit)))
    Path("live-rules.yaml").write_text(BANK, "utf-8")
    (command,) = re.findall(r"(?m)^cnviz (.*)", blocks("engineers.md", "sh")[0])
    cli(*command.split(), "--jobs", 1, status=status)
