"""Clips and the microphone, with whisper-tiny and Chromium's fake device."""

import pytest
from playwright.sync_api import expect

from cnviz import listening
from tests.browser.driver import launch, served, settle, unfold, upload, visit
from tests.helpers import SAMPLE

MODEL = "openai/whisper-tiny"
CLIP = SAMPLE / "audio" / "fr-c3-25.wav"
needs_extra = pytest.mark.skipif(not listening.is_installed(), reason="the audio extra is not installed")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.fixture
def with_microphone(browser):
    """Its microphone plays the clip once, and ``class.test`` is this computer under a name that is not localhost."""
    arguments = "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={CLIP}%noloop"
    with launch(browser.browser_type, *arguments, "--host-resolver-rules=MAP class.test 127.0.0.1") as running:
        yield running


@needs_extra
def test_speaking_lands_on_the_network_and_asks_no_other_host(with_microphone, tmp_path):
    page, requests = with_microphone.new_page(permissions=["microphone"]), []
    page.on("request", lambda request: requests.append(request.url))
    with served(tmp_path, "--model", MODEL, "--download") as server:
        visit(page, f"{server.url}/?utterance=fr-c3-26&language=fr")
        unfold(page, "Speak")
        button(page, "Record").click()
        expect(page.get_by_test_id("stAudioInputWaveformTimeCode")).to_have_text("00:04")
        button(page, "Stop recording").click()
        expect(page.get_by_role("slider", name="Pruning ratio")).to_be_visible(timeout=180_000)
        expect(page.get_by_test_id("stMain")).to_contain_text("abonnement")
        expect(page.get_by_test_id("stAudio").first).to_be_attached()
        expect(button(page, "Record")).to_be_visible()
        assert "/consensus?files=recordings&utterance=recording-1" in settle(page).url
    assert [one.name for one in (tmp_path / "collections").iterdir()] == ["recordings"]
    assert [url for url in requests if "://127.0.0.1:" not in url] == []


def test_a_microphone_that_is_refused_says_so(with_microphone, url):
    page = visit(with_microphone.new_page(permissions=[]), url)
    unfold(page, "Speak")
    button(page, "Record").click()
    expect(page.get_by_text("would like to use your microphone")).to_be_visible()
    unfold(visit(page, url.replace("127.0.0.1", "class.test")), "Speak")
    expect(page.get_by_text("Browsers refuse the microphone")).to_be_visible()
    expect(page.get_by_text("Upload a recording instead")).to_be_visible()


def test_without_the_extra_a_clip_is_kept_and_gets_the_command(page, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules.update(torch=None, transformers=None)\n")
    with served(tmp_path / "data", env={"PYTHONPATH": str(tmp_path)}) as server:
        unfold(visit(page, server.url), "Speak")
        expect(page.get_by_text("The audio extra is not installed")).to_be_visible()
        upload(visit(page, server.url), ("mine.wav", CLIP.read_bytes()))
        expect(page.get_by_text("Opened mine")).to_be_visible()
        page.reload()
        expect(page.get_by_test_id("stCode")).to_contain_text("pip install")
        expect(page.get_by_test_id("stAudio")).to_be_attached()


@needs_extra
def test_only_the_owner_is_offered_the_download(page, tmp_path):
    offline = {"HF_HUB_CACHE": str(tmp_path / "models"), "HF_HUB_OFFLINE": "1"}
    with served(tmp_path / "own", CLIP, "--model", MODEL, env=offline) as server:
        visit(page, server.url).get_by_role("button", name="Download the model (154 MB)").click()
        expect(page.get_by_text("check the network")).to_be_visible()
    with served(tmp_path / "class", CLIP, "--host", "127.0.0.1", env=offline) as server:
        expect(visit(page, server.url).get_by_text("The teacher can fetch it")).to_be_visible()
        expect(page.get_by_role("button", name="Download")).to_have_count(0)
