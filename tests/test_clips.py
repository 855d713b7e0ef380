"""Clips and recordings in the workspace, with no browser. A stand-in hears each clip as the words of its request."""

import io
import os
import shutil
import threading
from concurrent.futures import wait
from dataclasses import replace

import pytest
import soundfile

from cnviz import listening
from cnviz.errors import CnvizError, InputError
from cnviz.workspace import collections, uploads
from cnviz.workspace.corrections import correct
from cnviz.workspace.listener import Activity, Listener
from cnviz.workspace.store import Store
from tests.helpers import RULES_TEXT
from tests.test_workspace import WAV, Tab, heard, said, zipped


class Engine:
    def __init__(self):
        self.installed = self.downloaded = True
        self.calls, self.downloads, self.faults = [], [], {}
        self.held, self.reached, self.released = None, threading.Event(), threading.Event()

    def listen_to(self, clip, rules, language, model):
        self.calls.append((clip.base, rules.text))
        if clip.base == self.held:
            self.reached.set()
            self.released.wait(30)
        if clip.base in self.faults:
            raise self.faults[clip.base]
        return said(language or "detected")

    def download(self, model):
        self.downloads.append(model)
        if "network" in self.faults:
            raise self.faults["network"]
        self.downloaded = True

    @property
    def clips(self):
        return [name for name, _ in self.calls]


@pytest.fixture(autouse=True)
def engine(monkeypatch):
    engine = Engine()
    monkeypatch.setattr(listening, "listen_to", engine.listen_to)
    monkeypatch.setattr(listening, "download", engine.download)
    monkeypatch.setattr(listening, "is_installed", lambda: engine.installed)
    monkeypatch.setattr(listening, "is_downloaded", lambda model: engine.downloaded)
    yield engine
    engine.released.set()


@pytest.fixture
def tab(tmp_path):
    return Tab(Store(tmp_path / "data"))


def finish(listener, tab):
    """As a page does, until there is no more progress to show."""
    while (status := listener.attend(tab.contents)).job:
        wait([status.job.future], 30)
    return status


def clips(*names):
    return {f"{name}.wav": WAV for name in names}


def test_a_zip_of_clips_brings_its_rules_and_references(tab, engine):
    files = {
        **clips("s1/001", "s2/001"),
        "rules.yaml": RULES_TEXT,
        "refs.tsv": "id\treference\ns1/001.wav\tstop\ns2/001.wav\tpay\n",
    }
    receipt = tab.upload({"calls.zip": zipped(**files)})
    assert (receipt.done, receipt.faults) == (["Opened calls.zip (references for 2, 2 audio clips, rules.yaml)"], [])
    assert finish(Listener(), tab).activity is Activity.IDLE
    assert engine.calls == [("001.wav", RULES_TEXT)] * 2
    contents = tab.contents
    second = contents.utterances["s2/001"]
    assert contents.corpus.audio[contents.clip_name(second)].member == "s2/001.wav"
    assert contents.reference(second).words == ("pay",)
    assert contents.reference(contents.utterances["s1/001"]).words == ("stop",)


def test_only_asking_listens_again(tab, engine):
    tab.upload(clips("a", "b"))
    finish(Listener(), tab)
    tab.upload({"rules.yaml": RULES_TEXT})
    finish(listener := Listener(), tab)
    assert engine.clips == ["a.wav", "b.wav"]
    listener.ask(tab.contents, "fr", again=["b"])
    assert heard(tab.contents) == {"a": ["detected"], "b": ["detected"]}
    finish(listener, tab)
    assert engine.calls[2:] == [("b.wav", RULES_TEXT)]
    assert heard(tab.contents) == {"a": ["detected"], "b": ["fr"]}


def test_cancelled_work_stays_cancelled_until_it_is_resumed(tab, engine):
    engine.held = "b.wav"
    tab.upload(clips("a", "b", "c"))
    (listener := Listener()).attend(tab.contents)
    assert engine.reached.wait(30)
    listener.cancel(tab.contents)
    engine.released.set()
    for server in listener, Listener():
        status = finish(server, tab)
        assert (status.activity, status.left) == (Activity.CANCELLED, 2)
    listener.ask(tab.contents, "de")
    finish(listener, tab)
    assert heard(tab.contents) == {"a": ["detected"], "b": ["de"], "c": ["de"]}


def test_a_restart_carries_on_in_the_same_language_even_if_the_data_folder_has_moved(tab, engine, tmp_path):
    engine.faults["b.wav"] = OSError(28, "No space left on device")
    id = uploads.take(tab.store, list(clips("a", "b").items()), None, language="fr").opened
    tab.open(id)
    status = finish(Listener(), tab)
    assert (status.activity, status.left) == (Activity.FAILED, 1) and "No space left" in status.fault
    engine.faults.clear()
    (moved := Tab(Store(shutil.copytree(tab.store.root, tmp_path / "moved", copy_function=shutil.copy)))).open(id)
    finish(Listener(), moved)
    assert engine.clips == ["a.wav", "b.wav", "b.wav"]
    assert heard(moved.contents) == {"a": ["fr"], "b": ["fr"]}


def test_a_bad_clip_costs_only_itself_and_is_not_tried_for_ever(tab, engine):
    engine.faults["a.wav"] = InputError("a.wav", None, "it is too long")
    tab.upload(clips("a", "b"))
    assert finish(Listener(), tab).activity is Activity.IDLE
    assert str(tab.contents.utterances["a"].origin) == "a: it is too long"
    assert engine.clips == ["a.wav", "b.wav"]


def test_clips_wait_for_the_extra_and_for_a_download_that_is_asked_for(tab, engine):
    engine.installed = engine.downloaded = False
    tab.upload(clips("a"))
    listener = Listener("some/model")
    assert finish(listener, tab).activity is Activity.NO_EXTRA
    engine.installed = True
    assert (finish(listener, tab).activity, engine.downloads) == (Activity.NO_MODEL, [])
    engine.faults["network"] = CnvizError("check the network")
    listener.download()
    assert finish(listener, tab).fault == "check the network"
    engine.faults.clear()
    listener.download()
    finish(listener, tab)
    assert (engine.downloads, heard(tab.contents)) == (["some/model"] * 2, {"a": ["detected"]})


def test_the_model_is_loaded_once_before_anyone_speaks_and_never_fetched_for_that(engine, monkeypatch):
    loaded, listener = [], Listener("some/model")
    monkeypatch.setattr(listening, "prepare", lambda model: loaded.append(model) or engine.released.wait(30))
    engine.downloaded = False
    assert (listener.prepare().activity, loaded, engine.downloads) == (Activity.NO_MODEL, [], [])
    engine.downloaded = True
    status = listener.prepare()
    engine.released.set()
    wait([status.job.future], 30)
    assert (status.activity, listener.prepare().activity, loaded) == (Activity.LOADING, Activity.IDLE, ["some/model"])


def test_deleting_the_clips_stops_the_work_and_leaves_nothing(tab, engine):
    engine.held = "a.wav"
    tab.upload(clips("a", "b"))
    job = Listener().attend(tab.contents).job
    assert engine.reached.wait(30)
    tab.store.delete(tab.collection.id)
    engine.released.set()
    wait([job.future], 30)
    assert (engine.clips, tab.store.collections()) == (["a.wav"], [])


def test_a_new_take_of_a_clip_does_not_join_the_old_lattice(tab):
    first = tab.upload(clips("a")).opened
    finish(Listener(), tab)
    assert tab.upload(clips("a")).opened not in (None, first)


def test_recordings_gather_under_the_open_rules_and_leave_the_sample_alone(tab, engine):
    sample, listener = tab.open("sample"), Listener()
    for number in 1, 2:
        receipt = uploads.keep_recording(tab.store, ("voice.wav", WAV), sample)
        assert receipt.utterance == f"recording-{number}"
        listener.ask(tab.open(receipt.opened), None)
        finish(listener, tab)
    assert engine.calls == [(f"recording-{number}.wav", sample.corpus.rules().text) for number in (1, 2)]
    assert [stored.title for stored in tab.store.collections()] == ["Recordings"]
    assert collections.history(tab.collection).numbers() == [1]
    assert uploads.keep_recording(tab.store, ("voice.wav", WAV[:44]), sample).faults == ["voice.wav: it holds no sound"]
    assert list(heard(tab.contents)) == ["recording-1", "recording-2"]


def test_a_recording_can_be_given_a_reference(tab, engine):
    sample, listener = tab.open("sample"), Listener()
    for _ in range(2):
        listener.ask(tab.open(uploads.keep_recording(tab.store, ("voice.wav", WAV), sample).opened), None)
        finish(listener, tab)
    correct(tab.contents, "recording-2", "pay bill", "Pay(Bill)")
    first, second = map(tab.contents.reference, tab.contents.utterances.values())
    assert (first, second.words, second.interpretation) == (None, ("pay", "bill"), "Pay(Bill)")


def test_named_clips_are_heard_once_for_a_class_and_again_if_they_change(tab, engine, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    (folder / "a.wav").write_bytes(WAV)
    listener = Listener()
    for name in "one", "two":
        visitor = Tab(tab.store.visitor(name))
        visitor.collection = replace(collections.opened(visitor.store, [str(folder)]), teacher=tab.store)
        finish(listener, visitor)
        assert heard(visitor.contents) == {"a": ["detected"]}
    assert (engine.clips, os.listdir(folder)) == (["a.wav"], ["a.wav"])
    (folder / "a.wav").write_bytes(WAV[:-2])
    finish(listener, visitor)
    assert engine.clips == ["a.wav"] * 2


def test_clips_beside_lattices_are_heard_only_if_asked_and_if_they_have_none(tab, engine):
    tab.upload({"a.slf": said("pay"), **clips("a", "b")})
    listener = Listener()
    assert (finish(listener, tab).activity, engine.clips) == (Activity.IDLE, [])
    listener.ask(tab.contents, None)
    finish(listener, tab)
    assert heard(tab.contents) == {"a": ["pay"], "b": ["detected"]}


@pytest.mark.parametrize(("sample", "name"), [("english", "call-23"), ("sample", "fr-c3-25")])
def test_a_clip_named_like_a_sample_s_is_heard_and_leaves_the_sample_alone(tab, sample, name):
    tab.open(sample)
    tab.upload(clips(name))
    finish(Listener(), tab)
    assert (heard(tab.contents), tab.store.changes(sample)) == ({name: ["detected"]}, [])


def test_new_sound_for_one_s_own_lattice_says_that_it_replaces_the_old(tab):
    tab.upload({"a.slf": said("pay"), "b.slf": said("stop"), **clips("a")})
    assert tab.upload(clips("a", "b")).done == ["Added the audio of 1 utterance", "Replaced the audio of 1 utterance"]


def test_single_clips_join_the_open_clips_and_can_be_undone(tab, engine):
    tab.open(uploads.take(tab.store, [("a.wav", WAV)], None, language="fr").opened)
    finish(listener := Listener(), tab)
    receipt = tab.upload({**clips("b"), "refs.csv": "id,reference\nb,stop\n"})
    assert (receipt.opened, receipt.utterance, receipt.done[0]) == (None, "b", "Added b.wav")
    finish(listener, tab)
    assert (heard(tab.contents), engine.clips) == ({"a": ["fr"], "b": ["fr"]}, ["a.wav", "b.wav"])
    assert tab.contents.reference(tab.contents.utterances["b"]).words == ("stop",)
    tab.changes()[0].undo()
    assert list(heard(tab.contents)) == ["a"]
    assert tab.upload({"more.zip": zipped(**clips("c"))}).opened


def test_a_recording_never_takes_the_name_of_an_added_clip(tab):
    Listener().ask(tab.open(uploads.keep_recording(tab.store, ("voice.wav", WAV), None).opened), None)
    tab.upload(clips("recording-2"))
    assert uploads.keep_recording(tab.store, ("voice.wav", WAV), None).utterance == "recording-3"


def silence(frames, rate):
    soundfile.write(data := io.BytesIO(), [0.0] * frames, rate, format="WAV")
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.wav", WAV[: len(WAV) // 2], "it is cut off: only 50%"),
        ("a.wav", silence(6010, 10), "longer than the limit of 600 seconds"),
        ("a.wav", silence(10, 10**9), "sample rate is over the limit"),
        ("a.m4a", b"\0\0\0\x1cftypM4A \0\0", "cannot open M4A sound; convert it to WAV"),
    ],
    ids=["cut", "long", "rate", "memo"],
)
def test_a_clip_that_cannot_be_heard_is_refused_at_once_and_never_opened_on(tab, name, data, cause):
    for files in {name: data}, {"calls.zip": zipped(**{name: data})}:
        (fault,) = tab.upload(files).faults
        assert (cause in fault, tab.store.collections()) == (True, [])
    receipt = tab.upload({name: data, **clips("b")})
    assert (receipt.utterance or tab.contents.coming[0], [cause in fault for fault in receipt.faults]) == ("b", [True])
