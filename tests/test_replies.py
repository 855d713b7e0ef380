"""Recognisers' replies and n-best lists, with the traps of each."""

import gzip
import json
import math
import os
import random
import zipfile

import pytest

import cnviz
from cnviz.corpus.files import list_utterances, open_corpus
from cnviz.errors import ChangedError
from cnviz.lattice.notices import notices
from tests.fixtures import LN3, TEXT, WORDS_TXT, kaldi_binary
from tests.helpers import SHARED, command, needs_shared, read, read_all, row, spans


def stream(*messages):
    return "\n".join(json.dumps(message, indent=1) for message in messages)


def network(lattice):
    return row(cnviz.analyse(lattice), 3)


def heard(*messages, **options):
    return {one.id: " ".join(one.one_best) for one in read_all(stream(*messages), "call.json", **options)}


def timed(*words, sure="confidence"):
    return [{"word": word, "start": start, "end": end, sure: value} for word, start, end, value in words]


def ranked(*texts, key="transcript"):
    return [{key: text} for text in texts]


def aws_item(text, start, sure):
    return {"start_time": str(start), "end_time": str(start + 1), "content": text, "confidence": str(sure)}


def aws(*alternatives, **more):
    segments = [{"alternatives": [{"items": items} for items in one]} for one in alternatives]
    return {"results": {"transcripts": [], "items": [], "segments": segments, **more}}


def slot(start, **words):
    listed = [{"word": word.replace("eps", "<eps>"), "confidence": value} for word, value in words.items()]
    return {"start_time": start, "end_time": start + 1, "alternatives": listed}


PAY = ("pay", 1, 2, 0.9), ("bill", 2, 3, 0.2)
LONE = {
    "nbest": ({"id": "call", "hypotheses": [{"words": timed(*PAY)}]}, "hypotheses"),
    "vosk": ({"text": " pay bill", "result": timed(*PAY, sure="conf")}, "SetMaxAlternatives"),
    "google": (
        {"results": [{"alternatives": [{"transcript": "pay bill", "words": [
            {"word": "pay", "startTime": "1s", "endTime": "2.000s", "confidence": 0.9},
            {"word": "bill", "start_offset": {"seconds": "2"}, "end_offset": {"seconds": 3}, "confidence": 0.2},
        ]}]}]},
        "maxAlternatives",
    ),
    "azure": (
        {"recognizedPhrases": [{"offset": "PT1S", "offsetInTicks": 1e7, "durationInTicks": 2e7, "nBest": [
            {"lexical": "pay bill", "display": "Pay $1.", "words": [
                {"word": word, "offset": "PT1S", "offsetInTicks": at * 1e7, "durationInTicks": 1e7, "confidence": sure}
                for word, at, _, sure in PAY
            ]}
        ]}], "combinedRecognizedPhrases": [{"lexical": "pay bill"}]},
        "detailed",
    ),
    "aws": (
        aws(items=[
            *({"start_time": str(start), "end_time": str(end), "alternatives": [aws_item(word, 0, sure)]}
              for word, start, end, sure in PAY),
            {"type": "punctuation", "alternatives": [{"content": ".", "confidence": "0.0"}]},
        ]),
        "ShowAlternatives",
    ),
    "deepgram": (
        {"results": {"channels": [{"alternatives": [{"transcript": "Pay bill.", "words": timed(*PAY)}]}],
                     "utterances": [{"words": timed(*PAY)}]}},
        "alternatives parameter",
    ),
    "watson": (
        {"results": [{"result_index": 0, "results": [{"final": True, "alternatives": [{
            "transcript": "pay bill ",
            "timestamps": [["pay", 1, 2], ["bill ", 2, 3]],
            "word_confidence": [["pay", 0.9], ["bill", 0.2]],
        }]}]}]},
        "word_alternatives_threshold",
    ),
    "whisper": (
        {"segments": [{"start": 0, "end": 4, "text": " pay bill.",
                       "words": timed((" pay", 1, 2, 0.9), (" bill.", 2, 3, 0.2), sure="probability")}]},
        "word_timestamps",
    ),
    "assemblyai": (
        {"status": "completed", "audio_url": "a.wav", "text": "pay bill.", "words": [
            {"text": word, "start": 1000 * start, "end": 1000 * end, "confidence": sure}
            for word, start, end, sure in PAY
        ]},
        "no alternatives",
    ),
}  # fmt: skip


@pytest.mark.parametrize("format", LONE)
def test_one_hypothesis_keeps_its_confidences_and_says_how_to_get_more(format):
    reply, setting = LONE[format]
    lattice = read(gzip.compress(stream(reply).encode("utf-16")), "call.json.gz")
    assert (lattice.id, lattice.assumed.format) == ("call", format)
    assert [(word.word, word.posterior) for word in cnviz.analyse(lattice).kept] == [("pay", 0.9), ("bill", 0.2)]
    assert spans(lattice) == [("pay", 1, 2), ("bill", 2, 3)]
    assert any(setting in notice for notice in notices(lattice))


def test_the_plain_form_without_scores_goes_by_rank():
    lines = [{"id": 7, "hypotheses": ["go", "no"]}, {"id": "quiet", "hypotheses": []}]
    for text in stream(*lines), json.dumps(lines):
        first, quiet = read_all(text)
        assert (first.id, first.assumed.posteriors, network(first)) == ("7", "ranks", [{"go": 0.667, "no": 0.333}])
        assert quiet.one_best == []


def test_the_acoustic_scale_multiplies_a_list_s_scores():
    assert network(read(TEXT["nbest"], acoustic_scale=2))[0] == {"go": 0.9, "no": 0.1}


def test_vosk_scores_are_logs_and_partial_results_are_skipped():
    rivals = [{"text": " go", "confidence": 412.0}, {"text": " no", "confidence": 412 - LN3}]
    silence = {"alternatives": [{"text": "", "confidence": 1.0}]}
    lattice = read(stream({"partial": "g"}, {"alternatives": rivals}, silence, {"text": "left"}))
    assert network(lattice) == [{"go": 0.75, "no": 0.25}, {"left": 1}]


def test_times_that_start_again_are_another_recording():
    reply = LONE["vosk"][0]
    later = {"text": "now", "result": timed(("now", 5, 6, 1), sure="conf")}
    assert heard(reply, later, reply) == {"call-1": "pay bill now", "call-2": "pay bill"}


def test_google_s_order_counts_and_its_zeros_are_unset():
    words = [{"word": "go", "endTime": {"nanos": 5e8}, "confidence": 0.0}]
    best = {"transcript": "go", "confidence": 0.2, "words": words}
    lattice = read(stream({"response": {"results": [{"alternatives": [best, {"transcript": "no", "confidence": 0}]}]}}))
    assert (network(lattice), spans(lattice)) == ([{"go": 0.667, "no": 0.333}], [("go", 0, 0.5)])
    assert network(read(stream({"results": [{"alternatives": [best]}]}))) == [{"go": 0.2}]  # the sentence's


def test_google_s_diarisation_streams_channels_and_batches():
    word = {"word": "go", "startTime": "0s", "endTime": "1s"}
    said = {"alternatives": [{"transcript": "go", "words": [word]}]}
    assert heard({"results": [said, {"alternatives": [{"words": [{**word, "speakerTag": 1}]}]}]}) == {"call": "go"}
    interim = {"results": [{"alternatives": ranked("g"), "stability": 0.9}]}
    assert heard(interim, {"results": [{**said, "isFinal": True}]}) == {"call": "go"}
    two = [{**said, "channelTag": 1}, {"alternatives": ranked("no"), "channelTag": 2}]
    assert heard({"results": two}) == {"call-1": "go", "call-2": "no"}
    files = {f"gs://b/{name}.wav": {"inlineResult": {"transcript": {"results": [said]}}} for name in "ab"}
    assert heard({"results": files}) == {"a": "go", "b": "go"}
    assert heard({"result": []}, {"result": [{"alternative": ranked("go")}], "result_index": 0}) == {"call": "go"}
    assert heard({"totalBilledTime": "1s"}) == {"call": ""}


def test_azure_s_confidences_are_no_probabilities():
    rivals = [{"Lexical": "go", "Confidence": 0.9, "Words": None}, {"Lexical": "no", "Confidence": 0.95}]
    silence = {"RecognitionStatus": "InitialSilenceTimeout", "Offset": 0, "Duration": 0}
    lattice = read(stream([{"RecognitionStatus": 0, "Offset": 1e7, "Duration": 5e6, "NBest": rivals}, silence]))
    assert (network(lattice), spans(lattice)) == ([{"go": 0.655, "no": 0.345}], [("go", 1, 1.5)])  # 0.9 to 0.475
    assert heard({"RecognitionStatus": "Success", "DisplayText": "Go left."}) == {"call": "Go left"}


def test_aws_confidences_come_back_as_posteriors_and_are_never_added():
    till, until, then = aws_item("till", 0, 0.6), aws_item("until", 0, 0.3), aws_item("then", 1, 1)
    comma = {"type": "punctuation", "content": ",", "confidence": "0.0"}
    lattice = read(stream(aws([[till, then], [until, then], [till, comma, then], [then]])))
    assert network(lattice) == [{"till": 0.6, "until": 0.3}, {"then": 1}]


def test_aws_segments_find_their_channels():
    go, no = aws_item("go", 0, 1), aws_item("no", 0, 1)
    channels = [{"channel_label": "ch_0", "items": [no]}, {"channel_label": "ch_1", "items": [go]}]
    assert heard(aws([[go]], [[no]], channel_labels={"channels": channels})) == {"call-0": "no", "call-1": "go"}


def test_streams_keep_only_final_messages():
    def deepgram(text, final):
        return {"type": "Results", "is_final": final, "channel": {"alternatives": ranked(text)}}

    def watson(text, final):
        return {"result_index": 0, "results": [{"final": final, "alternatives": ranked(text)}]}

    for message, other in (deepgram, {"type": "Metadata", "channel": [0, 1]}), (watson, {"speaker_labels": []}):
        sent = other, message("g", False), message("go", True), message("", True), message("left", True), other
        assert heard(*sent) == {"call": "go left"}


def test_what_a_watson_slot_lacks_is_not_epsilon():
    slots = [slot(0, go=0.35, eps=0.3), slot(1, eps=0.9), slot(2, eps=0.6, a=0.1), slot(3, Left=0.5004, left=0.5)]
    reply = {"results": [{"word_alternatives": slots, "alternatives": ranked("go left")}], "result_index": 0}
    lattice = read(stream(reply))
    analysis = cnviz.analyse(lattice)
    assert lattice.finished
    assert network(lattice) == [{"go": 0.35}, {"a": 0.1}, {"Left": 1}]
    assert analysis.network.epsilon == pytest.approx([0.3, 0.6, 0])
    assert [word.word for word in analysis.kept] == ["go", "Left"]
    assert heard(reply, format="watson") == {"call": "go left"}


def test_whisper_s_relatives():
    def segment(words, text=" go"):
        return {"segments": [{"start": 0, "end": 3, "text": text, "words": words}], "word_segments": words}

    aligned = [*timed(("go", 0, 1, 0.1), sure="score"), {"word": "5"}, *timed(("up", 2, 3, 0.1), sure="score")]
    lattice = read(stream(segment(aligned, "go 5 up")))
    assert spans(lattice) == [("go", 0, 1), ("5", 1, 2), ("up", 2, 3)]
    assert network(lattice) == [{"go": 1}, {"5": 1}, {"up": 1}]
    assert network(read(stream(segment([{"text": "go", "start": 0, "end": 1, "confidence": 0.4}])))) == [{"go": 0.4}]
    pieces = timed((" l", 0, 1, 0.5), ("'eau", 1, 2, 0.9), sure="probability")
    assert network(read(stream(segment(pieces, " l'eau")))) == [{"l'eau": 0.5}]
    cpp = {"transcription": [{"offsets": {"from": 0, "to": 3000}, "text": " go"}]}
    for reply in segment(None), cpp, {"text": " go", "chunks": [{"text": " go", "timestamp": [0, 3]}]}:
        assert spans(read(stream(reply))) == [("go", 0, 3)]


def test_ctm_groups_by_recording_and_channel():
    text = ";; a comment\nu A 1 0.5 left 0.3\nv 1 0 1 up\nu B 0 1 no NA\nu A 0 1 go 0.9\n"
    found = {one.id: one for one in read_all(text)}
    assert list(found) == ["u-A", "v", "u-B"]
    assert spans(found["u-A"]) == [("go", 0, 1), ("left", 1, 1.5)]
    assert network(found["u-A"]) == [{"go": 0.9}, {"left": 0.3}]


def test_ctm_alternatives_and_word_numbers(tmp_path):
    lines = ["* * <ALT_BEGIN>", "0 1 1", "* * <ALT>", "* * @", "* * <ALT_END>", "1 1 3"]
    (tmp_path / "u.ctm").write_text("".join(f"u 1 {line}\n" for line in lines))
    (tmp_path / "words.txt").write_text(WORDS_TXT)
    assert network(cnviz.read_lattice(tmp_path / "u.ctm")) == [{"go": 0.667}, {"left": 1}]


def test_kaldi_n_best_is_read_only_when_asked():
    def entry(key, word, acoustic):
        return kaldi_binary(key, [(None, [(word, word, 1, acoustic, 30, 1)]), ((0, 0, 0), [])])

    archive = entry(b"a-b-1", 1, 20) + entry(b"a-b-2", 2, 20 + 10 * LN3)
    assert [one.id for one in read_all(archive, keep_ids=True)] == ["a-b-1", "a-b-2"]
    (lattice,) = read_all(archive, keep_ids=True, format="kaldi-nbest")
    assert (lattice.id, network(lattice), spans(lattice)) == ("a-b", [{"1": 0.75, "2": 0.25}], [("1", 0, 0.3)])
    assert network(read(archive, keep_ids=True, format="kaldi-nbest", acoustic_scale=0.2)) == [{"1": 0.9, "2": 0.1}]


def test_kaldi_words_take_the_costs_beside_them(tmp_path):
    (words := tmp_path / "text").write_text("u-2\nu-1 go\n")
    options = cnviz.ReadOptions(format="kaldi-nbest")
    assert network(cnviz.read_lattice(words, options)) == [{"go": 0.667}]
    (tmp_path / "ac_cost").write_text("u-1 100\nu-2 110\n")
    (tmp_path / "lm_cost").write_text(f"u-1 1\nu-2 {math.log(4)}\n")
    assert network(cnviz.read_lattice(words, options)) == [{"go": 0.8}]


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.json", '{"name": "mine"}', None, '{"id": "u1", "hypotheses": [{"text"'),
        ("a.json", "[1, 2]", None, "plain form"),
        ("a.json", '{\n"results": [\n{"alternatives": [', 3, "cut off"),
        ("a.json", '{\n"text": go\n}', 2, "damaged"),
        ("a.json", '{"a":' * 100_000, 1, "nested too deep"),
        ("a.json", '{"text": "", "result": [{"word": "a", "conf": 40}]}', 1, '"conf" should lie from 0 to 1'),
        ("a.jsonl", TEXT["nbest"] + '{"id": "v"}', 2, '"hypotheses" is missing'),
        ("a.jsonl", '{"id": "v", "hypotheses": [{"text": "a", "score": "0,4"}]}', 1, '"0,4"'),
        ("a.jsonl", '{"id": "v", "hypotheses": [{"text": "a", "score": 1}, "b"]}', 1, "all or to none"),
        ("a.ctm", "u 1 0 1 go\nu 1 1 0,5 left\n", 2, '"0,5"'),
        ("a.ctm", "u 1 0 1 go\nu 1 1\n", 2, "expected a recording"),
        ("ref.ctm", "u 1 0 1 go\n", None, "says that it is a reference"),
    ],
    ids=range(12),
)
def test_a_fault_names_its_line_and_cause(name, text, line, cause):
    with pytest.raises(cnviz.InputError) as raised:
        read_all(text, name)
    assert raised.value.line == line
    assert cause in raised.value.cause


@pytest.mark.parametrize("format", LONE)
def test_any_value_in_any_place_gives_a_result_or_our_error(format):
    def spoil(value):
        if dice.random() < 0.06:
            return dice.choice([None, [], {}, "", "x y", -1, 1e17, True, [[]], [{}], "\ud800", math.inf])
        if isinstance(value, dict):
            return {key: spoil(one) for key, one in value.items() if dice.random() > 0.03}
        return list(map(spoil, value)) if isinstance(value, list) else value

    dice, ends = random.Random(format), set()
    for _ in range(200):
        try:
            for lattice in read_all(stream(spoil(LONE[format][0]))):
                assert cnviz.export(cnviz.analyse(lattice), "json").encode()
            ends.add("result")
        except cnviz.InputError:
            ends.add("error")
    assert ends == {"result", "error"}


def test_a_bad_line_spoils_no_other_and_a_changed_list_is_noticed(tmp_path):
    lines = '{"id": "a", "hypotheses": ["go"]}\n{"id": "b", "hypotheses": [\n{"id": "c", "hypotheses": ["no"]}\n'
    (path := tmp_path / "list.jsonl").write_text(lines)
    found = list_utterances(open_corpus([tmp_path]), options := cnviz.ReadOptions())
    assert [found[id].load(options).one_best for id in "ca"] == [["no"], ["go"]]
    assert (found["list"].origin.line, found["list"].origin.cause) == (2, "the JSON is cut off")
    os.utime(path, (0, 0))
    with pytest.raises(ChangedError):
        found["a"].load(options)


def test_stray_files_and_our_own_exports_are_no_replies(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    (folder / "call.json").write_text(stream(LONE["vosk"][0]))
    (folder / "text").write_text("call pay bill\n")
    (folder / "ref.ctm").write_text("call 1 0 1 pay\n")
    for place, stray in enumerate(['{"name": "x", "results": [1]}', '{"text": "My notes."}', '{"a": ', "[]"]):
        (folder / f"stray{place}.json").write_text(stray)
    for format in "json", "ctm":
        (folder / f"out.{format}").write_text(cnviz.export(cnviz.analyse(read(TEXT["nbest"])), format))
    (folder / "report.json").write_text(command("evaluate", folder, "--format", "json").stdout)
    assert json.loads((folder / "report.json").read_text())
    with zipfile.ZipFile(packed := tmp_path / "corpus.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, file.name)
    for path in folder, packed:
        assert [one.id for one in cnviz.read_lattices(path)] == ["call"]


@needs_shared
def test_real_replies_are_recognised():
    files = sorted((SHARED / "recognisers").glob("*/*.json"))
    assert files
    for file in files:
        for lattice in cnviz.read_lattices(file):
            assert lattice.assumed.format.startswith(file.parent.name)
            assert [word.word for word in cnviz.analyse(lattice).kept] == lattice.one_best


def test_a_lattice_counts_before_a_ctm_of_the_same_utterance(tmp_path):
    (tmp_path / "u.ctm").write_text("u 1 0 1 go\n")
    (tmp_path / "u.slf").write_text(TEXT["slf"])
    assert list_utterances(open_corpus([tmp_path]), cnviz.ReadOptions())["u"].format == "slf"
