"""What holds for every vendor's reply: its own transcript, its first answer, its errors and its doubt."""

import json
import math
import random

import pytest

import cnviz
from cnviz import limits
from cnviz.corpus.files import list_utterances, open_corpus
from cnviz.corpus.records import Plan
from cnviz.corpus.summarising import make_records
from cnviz.exports.converting import to_slf
from cnviz.figures import strip
from cnviz.lattice.nbest import ListWord
from cnviz.readers.formats import parse
from cnviz.readers.replies.reading import excerpts_of
from cnviz.readers.replies.spelling import spelled
from cnviz.rules.model import NO_RULES
from cnviz.text import spoken
from tests.helpers import SHARED, command, needs_shared, read, read_all, spans
from tests.test_replies import LONE, heard, network, ranked, slot, stream, timed


def google(*texts, **more):
    return {"results": [{"alternatives": ranked(*texts), **more}]}


def amazon(text, partial):
    return {"Transcript": {"Results": [{"IsPartial": partial, "Alternatives": [{"Transcript": text}]}]}}


def flux(text, event):
    return {"type": "TurnInfo", "event": event, "transcript": text}


def turn(text, order, ended, formatted=False):
    return {"turn_order": order, "end_of_turn": ended, "turn_is_formatted": formatted, "transcript": text}


def scribe(text, **more):
    words = [{"text": word, "type": "word", "logprob": -0.1} for word in text.split()]
    return {"language_code": "en", "language_probability": 1, "text": text, "words": words, **more}


def browser(text, sure=0.9):
    return [{"transcript": text, "confidence": sure}]


def diarised(text, *words):
    listed = [{"word": word, "startTime": at, "endTime": at + 1, "speakerTag": 1} for at, word in enumerate(words)]
    return {"results": [{"isFinal": True, "alternatives": [{"transcript": text, "words": listed}]}]}


def cpp(text, *tokens):
    listed = [{"text": token, "p": 0.5} for token in tokens]
    return {"transcription": [{"offsets": {"from": 0, "to": 900}, "text": text, "tokens": listed}]}


FORMS = [
    ("aws", amazon("go", True), amazon("go left", False)),
    ("aws", {"Transcript": [{"ParticipantRole": "AGENT", "Content": "go left."}]}),
    ("aws", {"UtteranceEvent": {"IsPartial": False, "Transcript": "go left"}}),
    ("azure", {"recognizedPhrases": [{"nBest": [{"lexical": "", "display": "go left."}]}]}),
    ("azure", {"combinedPhrases": [], "phrases": [{"text": "go"}, {"text": "left"}]}),
    ("azure", {"Text": "go"}, {"RecognitionStatus": "Success", "DisplayText": "go left"}),
    ("deepgram", flux("g", "Update"), flux("go", "EagerEndOfTurn"), flux("go", "EndOfTurn"), flux("left", "Update")),
    ("google", {"results": [{"alternatives": [{}], "resultEndTime": "1s"}, *google("go left")["results"]]}),
    ("google", diarised("go", "go"), {"speechEventType": 3}, {"speechEventType": 2}, diarised(" left", "go", "left")),
    ("lex", {"inputTranscript": "go left", "transcriptions": ranked("no left", "go left", key="transcription")}),
    ("web-speech", [*browser("go left", 0.2), *browser("no left")]),
    ("web-speech", {"resultIndex": 0, "results": [browser("go")]},
     {"resultIndex": 1, "results": [browser("go"), browser("left")]}),
    ("assemblyai", turn("g", 0, False), turn("go", 0, True), turn("go,", 0, True, True), turn("left", 1, True, True)),
    ("elevenlabs", scribe("go (a door closes) left")),
    ("elevenlabs", {"message_type": "partial_transcript", "text": "g"},
     {"message_type": "committed_transcript", "text": "go left"},
     {"message_type": "committed_transcript_with_timestamps", "text": "go left"}),
    ("whisper", {"text": "go left.", "usage": {"type": "duration", "seconds": 1}}),
    ("whisper", {"type": "transcript.text.delta", "delta": "go"}, {"type": "transcript.text.done", "text": "go left"}),
    ("whisper", cpp(" (door closes) [ Silence ] go *sighs* left ♪")),
    ("whisper", cpp(" go left.", "[_BEG_]", " go", " le", "ft", ".")),
    ("watson-network", {"results": [{"alternatives": ranked("go left"), "word_alternatives": [slot(0, left=0.9)]}]}),
    ("watson-network", {"results": [{"alternatives": ranked("go left"), "word_alternatives": [
        slot(0, no=0.6, go=0.3), slot(1, to=0.9), slot(2, left=1)]}]}),
    ("vosk", {"alternatives": [{"text": "go left", "confidence": 1}, {"text": "no left", "confidence": 9}]}),
]  # fmt: skip


@pytest.mark.parametrize("form", FORMS, ids=[form[0] for form in FORMS])
def test_each_form_is_known_and_spells_its_transcript_on_disk_in_memory_and_as_slf(form):
    format, *messages = form
    lattice = read(stream(*messages), "call.json")
    assert (lattice.assumed.format, lattice.one_best) == (format, ["go", "left"])
    (excerpt,) = excerpts_of(messages, "call")
    assert parse(excerpt, cnviz.ReadOptions()).one_best == read(to_slf(lattice)).one_best == ["go", "left"]


def transcripts(value):
    """Every first answer in a reply, found without knowing whose it is."""
    if isinstance(value, list):
        return [text for one in value for text in transcripts(one)]
    if not isinstance(value, dict):
        return []
    keys = {key.lower(): one for key, one in value.items()}
    for key in "lexical", "display", "transcript", "inputtranscript", "text", "content":
        if isinstance(keys.get(key), str) and keys[key]:
            return [keys[key]]
    for key in "alternatives", "alternative", "nbest":
        if keys.get(key):
            return transcripts(keys[key][0])
    again = (
        "combined",
        "conversation",
        "word_",
        "utterances",
        "items",
        "audio_segments",
        "channel_labels",
        "transcripts",
    )
    skipped = again if keys.get("segments") or "transcripts" not in keys else (*again[:-1], "segments")
    return transcripts([one for key, one in keys.items() if not key.startswith(skipped)])


@needs_shared
def test_every_public_reply_spells_its_transcript():
    cases = SHARED / "cases" / "replies"
    others = ("error", "gcs-output", "sound-annotations", "elevenlabs", "web-speech")
    files = [*(SHARED / "recognisers").glob("*/*.json"), *cases.glob("*.json")]
    for file in (file for file in files if not any(name in file.name for name in others)):
        words = [word for lattice in cnviz.read_lattices(file) for word in lattice.one_best]
        written = " ".join(transcripts(json.loads(file.read_bytes()))).split()
        assert spoken(words) == spoken(written), file.name


@pytest.mark.parametrize("seed", range(50))
def test_whatever_is_listed_the_words_are_the_text_s(seed):
    dice = random.Random(seed)
    words = dice.choices(["a", "not", "overdraft", "l'eau", "25", "[noise]", "çà", "करो"], k=dice.randint(1, 8))
    pieces = [piece for word in words for cut in [dice.randrange(4)] for piece in (word[:cut], word[cut:])]
    listed = [dice.choice([piece, piece, piece, "", "five", "%", f"{piece} x"]) for piece in pieces]
    found = spelled(" ".join(words), [ListWord(text, at, at + 1, 0.5) for at, text in enumerate(listed)])
    assert [word.text for word in found] == words


@pytest.mark.parametrize(
    ("text", "listed", "expected"),
    [
        ("Cancel it.", [" Can", "cel", " it", "."], [("Cancel", 0, 2, 0.1), ("it", 2, 3, 0.3)]),
        ("", ["▁Can", "cel", "▁it"], [("Cancel", 0, 2, 0.1), ("it", 2, 3, 0.3)]),
        ("불 꺼", ["▁불", "▁꺼"], [("불", 0, 1, 0.1), ("꺼", 1, 2, 0.2)]),
        ("电灯关掉。", ["电灯", "关掉"], [("电灯", 0, 1, 0.1), ("关掉", 1, 2, 0.2)]),
        ("電気を", ["電気|デンキ", "を|ヲ"], [("電気", 0, 1, 0.1), ("を", 1, 2, 0.2)]),
        ("pay $25", ["pay", "twenty", "five"], [("pay", 0, 1, 0.1), ("$25", 1, 3, 0.2)]),
        ("do not go", ["do", "go"], [("do", 0, 1, 0.1), ("not", None, None, None), ("go", 1, 2, 0.2)]),
        ("yes", ["yes", "yes"], [("yes", 1, 2, 0.2)]),
    ],
)
def test_words_take_the_times_and_least_confidence_of_their_pieces(text, listed, expected):
    assert spelled(text, [ListWord(one, at, at + 1, (at + 1) / 10) for at, one in enumerate(listed)]) == expected


def test_watson_s_words_under_the_threshold_keep_their_place_in_time():
    best = {"transcript": "do not go", "timestamps": [["do", 0, 1], ["not", 1, 2], ["go", 2, 3]], "confidence": 0.4}
    result = {"alternatives": [best], "word_alternatives": [slot(0, do=0.9), slot(2, go=0.8)]}
    lattice = read(stream({"results": [result]}))
    assert network(lattice) == [{"do": 0.9}, {"not": 0.4}, {"go": 0.8}]
    assert spans(lattice) == [("do", 0, 1), ("not", 1, 2), ("go", 2, 3)]


def test_made_up_weights_never_overturn_the_first_answer_and_real_scores_stay():
    azure = {"NBest": [{"Lexical": "pay", "Confidence": 0.3}, {"Lexical": "play", "Confidence": 0.7}]}
    for reply in google("pay", "play", "Play", "play."), azure:
        analysis = cnviz.analyse(read(stream(reply)))
        assert analysis.lattice.one_best == [word.word for word in analysis.kept] == ["pay"]
    scored = read(stream({"hypotheses": [{"text": "pay", "score": 0}, {"text": "play", "score": math.log(3)}]}))
    assert (scored.one_best, network(scored)) == (["pay"], [{"play": 0.75, "pay": 0.25}])


def test_channels_files_and_whole_replies_are_kept_apart():
    both = {"call-0": "go", "call-1": "no"}
    assert heard({"transcripts": [scribe("go", channel_index=0), scribe("no", channel_index=1)]}) == both
    words = [{"text": "go", "channel": "0"}, {"text": "no", "channel": "1"}]
    assert heard({"status": "completed", "audio_url": "", "text": "go no", "words": words}) == both
    assert heard(google("go"), {"totalBilledTime": "1s"}, google("no")) == {
        "call-1": "go",
        "call-2": "",
        "call-3": "no",
    }
    names = "mon/a.wav", "tue/a.wav", "tue/7.wav"
    files = {f"gs://b/{name}": {"inlineResult": {"transcript": google(name[:3])}} for name in names}
    assert heard({"results": files}) == {"mon/a": "mon", "tue/a": "tue", "7": "tue"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"RecognitionStatus": "Error"}, "RecognitionStatus is Error"),
        ({"error": {"code": 400, "message": "bad audio"}}, "bad audio"),
        ({"error": "bad audio", "code": 400}, "bad audio"),
        ({"err_code": "Bad Request", "err_msg": "bad audio"}, "bad audio"),
        ({"detail": {"status": "invalid", "message": "bad audio"}}, "bad audio"),
        ({"status": "error", "audio_url": "a", "error": "bad audio"}, "bad audio"),
        ({"status": "queued", "audio_url": "a"}, "still queued"),
        ({"TranscriptionJob": {"TranscriptionJobStatus": "FAILED", "FailureReason": "bad audio"}}, "bad audio"),
        ({"results": {"gs://b/a.wav": {"error": {"code": 3, "message": "bad audio"}}}}, "bad audio"),
        ({"results": {"gs://b/a.wav": {"cloudStorageResult": {"uri": "gs://b/a.json"}}}}, "gs://b/a.json"),
    ],
)
def test_a_service_s_error_is_not_silence(reply, cause):
    with pytest.raises(cnviz.InputError, match=cause):
        read_all(stream(reply), "call.json")


@pytest.mark.parametrize("format", ["slf", "kaldi", "kaldi-text", "mesh", "sau", "ctm"])
def test_a_toolkit_s_silence_is_a_word_in_a_reply_and_in_what_is_made_of_it(format, tmp_path):
    (reply := tmp_path / "u.json").write_text(stream(google("bunu sil NULL [noise]")))
    (folder := tmp_path / "out").mkdir()
    verb = "convert" if format in ("slf", "kaldi", "kaldi-text") else "build"
    command(verb, reply, "--format", format, "--output", folder)
    assert spoken(cnviz.read_lattice(next(folder.glob("u.*"))).one_best) == ["bunu", "sil", "null"]


def test_such_a_word_counts_in_its_reference_too(tmp_path):
    (tmp_path / "u.json").write_text(stream(google("bunu sil")))
    (tmp_path / "text").write_text("u bunu sil\n")
    corpus = open_corpus([tmp_path])
    plan = Plan(corpus.references, NO_RULES, ())
    (utterance,) = list_utterances(corpus, options := cnviz.ReadOptions()).values()
    assert make_records(plan, {}, [utterance], options)[0].said == ["bunu", "sil"]


def test_silence_stays_silence_in_a_toolkit_s_file_or_when_the_user_says_so():
    assert read("u 1 0 1 go\nu 1 1 1 sil\n").one_best == ["go"]
    assert heard(google("go sil"), non_words=("sil",)) == {"call": "go"}


@pytest.mark.parametrize("format", LONE)
def test_slf_keeps_a_lone_hypothesis_s_confidences(format):
    assert network(read(to_slf(read(stream(LONE[format][0]))))) == [{"pay": 0.9}, {"bill": 0.2}]


def test_no_measure_of_doubt_is_not_certainty(tmp_path):
    (rules := tmp_path / "r.yaml").write_text("concepts: {Go: [go]}\ninterpretations: [{when: Go, then: Go}]\n")
    (reply := tmp_path / "u.json").write_text(stream(google("go")))
    assert "accept, with no measure of doubt" in command("build", reply, "--rules", rules, "--format", "text").stdout
    assert json.loads(command("build", reply, "--format", "json").stdout)["measures_doubt"] is False
    (tmp_path / "text").write_text("u go\n")
    report = command("evaluate", tmp_path, "--rules", rules).stdout
    assert "No measure of doubt" in report
    assert "or more" not in report
    analysis = cnviz.analyse(read(to_slf(cnviz.read_lattice(reply))), cnviz.load_rules(rules))
    assert "Acts · no measure of doubt" in strip.action(analysis.decision, analysis.lattice.measures_doubt)
    assert read(stream({"text": "go", "result": timed(("go", 0, 1, 1), sure="conf")})).measures_doubt


def test_a_ctm_s_scores_may_be_logs_or_of_no_known_scale():
    assert network(read(f"u 1 0 1 go {math.log(0.25)}\nu 1 1 1 up 0\n")) == [{"go": 0.25}, {"up": 1}]
    assert not read("u 1 0 1 go -6.7\nu 1 1 1 up 2.8\n").measures_doubt


@pytest.mark.parametrize(
    "text",
    [
        stream({"id": "u", "hypotheses": ["a b c d e"]}),
        stream({"id": "u", "hypotheses": ["a b c", "a b"]}),
        stream({"text": "a b c"}, {"text": "d e"}),
        "u 1 0 1 go\n" * 5,
    ],
)
def test_too_many_words_are_refused(text, monkeypatch):
    monkeypatch.setattr(limits, "LIST_WORDS", 4)
    with pytest.raises(cnviz.InputError, match="limit of 4 words"):
        read_all(text)


def test_output_files_have_names_that_windows_can_write(tmp_path):
    (path := tmp_path / "u.jsonl").write_text(
        stream(*({"id": id, "hypotheses": ["a"]} for id in ("aux", "COM1.a", "console")))
    )
    command("build", path, "--format", "json", "--output", tmp_path / "out")
    assert {file.stem for file in (tmp_path / "out").iterdir()} == {"aux_", "COM1_.a", "console"}
