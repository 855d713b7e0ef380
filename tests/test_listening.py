"""Listening. Tests that need the model use whisper-tiny, and skip without the audio extra."""

import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import cnviz
from cnviz import listening
from cnviz.cli import main
from cnviz.listening import hints, models, primer, sound, times
from cnviz.readers.sources import single
from tests.helpers import ROOT, read

TINY = "openai/whisper-tiny"
SAMPLE = ROOT / "sample_data"
CLIP = SAMPLE / "audio" / "fr-c3-25.wav"
"""Je voudrais des informations sur mon abonnement."""
RULES = cnviz.load_rules(SAMPLE / "rules.yaml")

needs_extra = pytest.mark.skipif(not listening.is_installed(), reason="the audio extra is not installed")


@pytest.fixture(scope="module")
def tiny():
    if not listening.is_installed():
        pytest.skip("the audio extra is not installed")
    if not listening.is_downloaded(TINY):
        pytest.skip(f"{TINY} is not on disk; .ci/run downloads it")
    return TINY


def heard(path, rules=RULES, language=None):
    return read(cnviz.listen(path, rules, language, TINY))


def written(path, samples, rate=16_000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def listen(*arguments):
    return CliRunner().invoke(main, ["listen", "--model", TINY, *map(str, arguments)])


def hints_for(phrases):
    """With a token for each letter."""
    return hints.Hints(cnviz.parse_rules(f"concepts: {{A: {phrases!r}}}"), lambda text: list(map(ord, text)))


def prompt_of(made, first_pass=()):
    return "".join(map(chr, made.primer.tokens(first_pass)))


def test_nothing_else_imports_torch():
    code = """import pkgutil, sys, importlib, cnviz, cnviz.cli, cnviz.listening
cnviz.listening.is_installed(), cnviz.listening.install_command(), cnviz.listening.download_bytes(), cnviz.listen
for module in pkgutil.walk_packages(cnviz.__path__, "cnviz."):
    if not module.name.startswith(("cnviz.listening.", "cnviz.__main__")):
        importlib.import_module(module.name)
print({"torch", "transformers"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_without_the_extra_the_message_has_the_command_that_adds_it(monkeypatch, tmp_path):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    result = listen(CLIP, "-o", tmp_path)
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]["audio"]
    assert result.exit_code == 1
    assert "-m pip install " + " ".join(f'"{one}"' for one in extra) in result.output


@pytest.mark.parametrize(
    ("ending", "rate", "subtype"),
    [("wav", 8000, "ULAW"), ("flac", 44100, None), ("mp3", 22050, None), ("ogg", 32000, None), ("ogg", 48000, "OPUS")],
)
def test_every_format_gives_one_channel_at_16_khz(tmp_path, ending, rate, subtype):
    tone = 0.8 * np.sin(2 * np.pi * 440 * np.arange(rate * 3 // 2) / rate)
    path = written(tmp_path / f"a.{ending}", np.stack([0 * tone, tone], axis=1), rate, subtype=subtype)
    samples = sound.samples_of(single(path))
    assert len(samples) == 24_000
    assert np.abs(samples - 0.4 * np.sin(2 * np.pi * 440 * np.arange(24_000) / 16_000))[800:-800].max() < 0.05


def test_a_recording_past_the_limit_is_refused(tmp_path):
    with pytest.raises(cnviz.InputError, match="limit of 600 seconds"):
        sound.samples_of(single(written(tmp_path / "a.wav", np.zeros(601_000), 1000)))


@pytest.mark.parametrize("kind", ["WAV", "WAVEX"])
def test_a_wav_that_is_cut_off_is_refused(tmp_path, kind):
    path = written(tmp_path / "a.wav", np.zeros(16_000), format=kind)
    path.write_bytes(path.read_bytes()[:-8000])
    with pytest.raises(cnviz.InputError, match="cut off: only 75%"):
        sound.samples_of(single(path))


@pytest.mark.parametrize("promised", [0xFFFFFFFF, 0x80000000, 0x7FFFFFFF, 0x7FFFF000, 32_004])
def test_a_wav_from_a_pipe_is_heard_whole(tmp_path, promised):
    path = written(tmp_path / "a.wav", np.zeros(16_000))
    whole, size = path.read_bytes(), promised.to_bytes(4, "little")
    path.write_bytes(whole[:4] + size + whole[8:40] + size + whole[44:])
    assert len(sound.samples_of(single(path))) == 16_000


def test_a_long_recording_is_cut_in_its_pauses():
    samples = np.random.default_rng(0).normal(size=60 * 16_000)
    for second in 5, 22, 45:
        samples[second * 16_000 : second * 16_000 + 8000] = 0
    starts, parts = zip(*sound.stretches(samples), strict=True)
    assert [int(2 * start) / 2 for start in starts] == [0, 22, 45]
    assert np.array_equal(np.concatenate(parts), samples)


def test_the_prompt_has_every_word_in_few_phrases():
    assert prompt_of(hints_for(["my bill", "pay my bill", "bill", "(a | the) line"])) == " pay my bill a line the line"


def test_a_large_rule_file_prompts_with_phrases_like_the_first_pass():
    made = hints_for([f"x{number} y{number}" for number in range(500)] + ["voice mail"])
    assert not made.primer.all_fit
    assert "voice mail" not in prompt_of(made)
    assert prompt_of(made, ["voiced", "male"]).startswith(" voice mail")
    assert len(made.primer.tokens(["voiced"])) <= primer.PRIMER_TOKENS


@pytest.mark.parametrize(
    ("text", "final", "paid"),
    [
        ("please pay my bill", True, 3),
        ("please pay my", True, 0),
        ("please pay my bi", False, 3),
        ("please pay my be", False, 0),
        ("help help", True, 1),
        ("i want to speak to someone", True, 3),
    ],
)
def test_the_bonus_is_for_whole_phrases_once(text, final, paid):
    made = hints_for(["pay my bill", "help", "i want to speak to someone"])
    assert made.bonus(text.split(), final) == paid * hints.BONUS


BANK = cnviz.parse_rules("""
language: en
parts:
  account: {savings: [savings], current: [current account]}
concepts:
  Amount: ["{money}"]
  To: ["(to | into) [my] {account}"]
  Zip: ["{digits 5}"]
interpretations:
  - {when: prompt=zip and Zip, then: "Zip(number={Zip})"}
""")


def bank(asked=None):
    return hints.Hints(BANK.after(asked), lambda text: list(map(ord, text)))


@pytest.mark.parametrize(
    ("asked", "text", "final", "paid"),
    [
        (None, "fifty pounds", True, 2),
        (None, "two hundred and fifteen pounds", True, 2),
        (None, "a hundred pounds", True, 2),
        (None, "two hundred and", True, 0),
        (None, "two hundred and", False, 1),
        (None, "and the", False, 0),
        (None, "fifty pounds into savings", True, 4),
        (None, "into current acc", False, 3),
        (None, "into current bun", False, 0),
        (None, "one five two two one", True, 1),
        ("zip", "one five two two one", True, 3),
        ("zip", "one five two one", True, 0),
        ("zip", "one five two two two one", True, 0),
        ("zip", "one five", False, 3),
        ("zip", "fifty pounds", True, 2),
    ],
)
def test_the_bonus_favours_what_braces_and_the_prompt_expect_but_no_value(asked, text, final, paid):
    assert bank(asked).bonus(text.split(), final) == paid * hints.BONUS


def test_the_primer_has_the_words_of_parts_and_spells_an_example_of_each_built_in():
    text = prompt_of(bank())
    assert {"to", "into", "my", "savings", "current", "account"} <= set(text.split())
    assert BANK.read(text).values.keys() >= {"Amount", "To"}
    assert text.replace(" ", "").isalpha()
    assert bank().spells_numbers


@pytest.mark.parametrize(
    ("phrases", "signs"),
    [(["bill"], ""), (["mp3"], ""), (["2.75"], "."), (["{money}"], ""), (["mp3", "{money}"], ".,:/£$€¥")],
)
def test_signs_are_allowed_where_figures_need_them(phrases, signs):
    rules = cnviz.parse_rules(f"language: en\nconcepts: {{A: {phrases!r}}}")
    assert hints.Hints(rules, lambda text: []).signs == set(signs)


def test_figures_stay_whole_and_spelt_numbers_are_parted():
    assert bank().words(" Twenty-five, £2.75. 2027-01-02") == ["twenty", "five", "£2.75", "2027-01-02"]


def test_words_are_parted_as_the_rules_write_them():
    made = hints_for(["ten pound", "e-mail", "mail", "电话"])
    assert made.words(" Ten-pound E-mail est-ce - 打电话") == ["ten", "pound", "e-mail", "est-ce", "打", "电", "话"]


@pytest.mark.parametrize("seed", range(10))
def test_the_alignment_is_the_best_of_all(seed):
    fit = np.random.default_rng(seed).normal(size=(4, 9))

    def worth(cuts):
        return sum(row[a:b].sum() for row, (a, b) in zip(fit, itertools.pairwise((0, *cuts, 9)), strict=True))

    assert tuple(times._token_starts(fit)) == (0, *max(itertools.combinations(range(1, 9), 3), key=worth))


def test_beams_that_share_their_past_score_as_transformers_does(tiny, monkeypatch):
    import torch

    from cnviz.listening import whisper

    monkeypatch.setattr(whisper, "_number_type", lambda: torch.float32)
    model = whisper.Whisper(models.folder_of(tiny))
    encoded = torch.randn(50, 384, generator=torch.Generator().manual_seed(0))
    decoder = whisper.Decoder(model, model.remember(encoded), 16_000)
    decoder.read([model.start, 10])
    decoder.read([11, 12])
    decoder.branch([0, 0], [20, 21])
    ours = decoder.branch([1, 0, 1], [30, 31, 32])
    tokens = torch.tensor([[model.start, 10, 11, 12, *tail] for tail in ((21, 30), (20, 31), (21, 32))])
    state = model.network.decoder(input_ids=tokens, encoder_hidden_states=encoded.expand(3, -1, -1)).last_hidden_state
    assert torch.allclose(ours, state[:, -1] @ model.network.decoder.embed_tokens.weight.T, atol=1e-2)


def test_french_gives_alternatives_and_the_times_of_another_recogniser(tiny):
    lattice = heard(CLIP)
    analysis, peer = cnviz.analyse(lattice, RULES), cnviz.read_lattice(SAMPLE / "lattices" / "fr-c3-25.slf.gz")
    assert (lattice.id, analysis.interpretation) == ("fr-c3-25", "Info(Abonnement)")
    assert any(len(group.words) > 1 for group in analysis.network.classes(np.inf))
    theirs = {word.word: word for word in cnviz.analyse(peer).kept}
    shared = [word for word in analysis.kept if word.word in theirs]
    assert len(shared) >= 4
    for word in shared:
        assert word.start == pytest.approx(theirs[word.word].start, abs=0.2)
        assert theirs[word.word].start < (word.start + word.end) / 2 < theirs[word.word].end


def test_pytorch_is_loaded_with_threads_that_sleep_as_they_wait(tiny):
    watch = "lambda event, about: event == 'import' and about[0] == 'torch' and print(os.getenv('OMP_WAIT_POLICY'))"
    script = f"import os, sys, cnviz; sys.addaudithook({watch}); cnviz.listen({str(CLIP)!r}, model={tiny!r})"
    environment = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, check=True)
    assert done.stdout.split() == [b"PASSIVE"]


def test_a_long_recording_keeps_its_times(tiny, tmp_path):
    speech = sound.samples_of(single(CLIP))
    samples = np.zeros(40 * 16_000)
    for second in 2, 35:
        samples[second * 16_000 :][: len(speech)] = speech
    kept = cnviz.analyse(heard(written(tmp_path / "long.flac", samples), language="FR"), RULES).kept
    assert [word.start for word in kept if word.word == "voudrais"] == pytest.approx([2.4, 35.4], abs=0.3)


@pytest.mark.parametrize(("level", "length"), [(0, 32_000), (0.003, 32_000), (0.2, 48_000), (0.2, 5)])
def test_silence_and_noise_have_no_word(tiny, tmp_path, level, length):
    lattice = heard(written(tmp_path / "a.wav", level * np.random.default_rng(0).normal(size=length)))
    assert lattice.one_best == []
    assert cnviz.analyse(lattice, RULES).rejected


def test_callers_share_one_model_and_touch_no_network(tiny, monkeypatch):
    from cnviz.listening import listener

    reached = []
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: reached.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: reached.append(arguments))
    listener._loaded.cache_clear()
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: cnviz.listen(CLIP, model=tiny, download=True), range(2))
    assert first == second
    assert "W=voudrais" in first
    assert (listener._loaded.cache_info().misses, reached) == (1, [])


def test_the_command_goes_past_a_bad_clip_resumes_and_can_be_evaluated(tiny, tmp_path):
    clips, out = tmp_path / "clips", tmp_path / "out"
    written(clips / "quiet.flac", np.zeros(8000))
    (clips / "broken.mp3").write_bytes(b"no sound")
    (clips / "notes.txt").write_text("not a clip")
    shutil.copy(CLIP, clips / "my call.WAV")
    arguments = clips, "--rules", SAMPLE / "rules.yaml", "-o", out
    result = listen(*arguments)
    assert result.exit_code == 1
    assert "broken.mp3: it is damaged" in result.output
    assert sorted(os.listdir(out)) == ["my call.slf", "quiet.slf"]

    (out / "quiet.slf").unlink()
    assert "Made 1 lattice in" in listen(*arguments).output
    assert "Made 0 lattices" in listen(*arguments).output
    written(clips / "quiet.flac", np.zeros(9000))
    assert "Made 1 lattice in" in listen(*arguments).output

    (out / "utterances.tsv").write_text("id\tinterpretation\nmy call\tInfo(Abonnement)\nquiet\t\n")
    evaluation = cnviz.evaluate(out, RULES)
    assert not evaluation.failures
    assert evaluation.score("multilevel").ier == 0


def test_the_command_keeps_namesakes_apart_and_other_lattices_whole(tiny, tmp_path):
    for name in "ann/1.wav", "bob/1.wav", "2.wav", "2.flac", "3.wav":
        written(tmp_path / "clips" / name, np.zeros(800))
    (out := tmp_path / "out").mkdir()
    (out / "3.slf").write_text("mine")
    assert "3.slf: it was not made by cnviz listen" in listen(tmp_path / "clips", "-o", out).output
    made = {file.relative_to(out).as_posix() for file in out.rglob("*.slf")}
    assert made == {"ann/1.slf", "bob/1.slf", "2.wav.slf", "2.flac.slf", "3.slf"}
    assert (out / "3.slf").read_text() == "mine"


def test_an_unknown_language_lists_the_codes(tiny):
    with pytest.raises(cnviz.CnvizError, match=r"'french'; its codes are af, .* fr,"):
        heard(CLIP, language="french")


@needs_extra
def test_a_model_is_never_downloaded_unasked_or_unpickled(tmp_path):
    with pytest.raises(cnviz.CnvizError, match="has not been downloaded"):
        cnviz.listen(CLIP, model="nobody/nothing")
    for name in "config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json":
        (tmp_path / name).write_text("{}")
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(cnviz.CnvizError, match=r"no model\.safetensors"):
        cnviz.listen(CLIP, model=str(tmp_path))


@needs_extra
def test_no_network_gets_the_size_and_a_clear_message(tmp_path):
    with socket.socket() as hub:  # ours, and not listening
        hub.bind(("127.0.0.1", 0))
        settings = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        settings |= {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}
        arguments = [sys.executable, "-m", "cnviz", "listen", CLIP, "-o", tmp_path / "out"]
        result = subprocess.run(arguments, env=settings, cwd=ROOT, input="", capture_output=True, text=True)
    assert result.returncode == 1
    assert "(293 MB)" in result.stderr
    assert "check the network" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("heads", [None, [[2, 2], [31, 5]]], ids=["none", "stale"])
def test_a_model_that_transformers_saved_in_shards_is_heard_without_its_own_alignment_heads(tiny, tmp_path, heads):
    import transformers

    folder = models.folder_of(tiny)
    network = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    network.generation_config.alignment_heads = heads
    network.save_pretrained(tmp_path, max_shard_size="90MB")
    transformers.WhisperProcessor.from_pretrained(folder).save_pretrained(tmp_path)
    assert not {"model.safetensors", "preprocessor_config.json"} & set(os.listdir(tmp_path))
    words = read(cnviz.listen(CLIP, RULES, "fr", str(tmp_path))).one_best
    assert {"informations", "abonnement"} <= set(words)
    (shard := max(tmp_path.glob("model-*"))).unlink()
    with pytest.raises(cnviz.CnvizError, match=f"it has no {shard.name}"):
        models.folder_of(str(tmp_path))


@needs_extra
def test_only_a_model_s_own_files_are_fetched(tmp_path, monkeypatch):
    import huggingface_hub as hub

    shards = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
    (index := tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    wanted = {"config.json", "generation_config.json", "processor_config.json", "tokenizer.json"}
    wanted, fetched = wanted | {index.name, *shards.values()}, set()

    def metadata(url):
        if url.rpartition("/")[2] not in wanted | {"pytorch_model.bin"}:
            raise hub.errors.RemoteEntryNotFoundError("404", response=Mock())
        return Mock(size=10)

    monkeypatch.setattr(hub, "get_hf_file_metadata", metadata)
    monkeypatch.setattr(hub, "hf_hub_download", lambda model, name: fetched.add(name) or tmp_path / name)
    models.download("nobody/sharded")
    assert (fetched, models.download_bytes("nobody/sharded")) == (wanted, 70)
    index.write_text('{"weight_map": {"a": "pytorch_model.bin"}}')
    with pytest.raises(cnviz.CnvizError, match="other files than safetensors"):
        models.download("nobody/sharded")
