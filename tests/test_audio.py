"""Sound beside lattices, in each format."""

import io
import struct
import wave

import numpy as np
import pytest
import soundfile

from cnviz import limits
from cnviz.corpus.files import open_corpus
from cnviz.errors import InputError
from cnviz.readers import audio
from cnviz.readers.sources import single

RATE = 16000
TIMES = np.arange(2 * RATE) / RATE
BEEP = np.where((TIMES >= 1) & (TIMES < 1.5), 0.5 * np.sin(2 * np.pi * 440 * TIMES), 0)
KINDS = {
    "a.1.wav": {},
    "float.wav": {"subtype": "FLOAT"},
    "telephone.WAV": {"subtype": "ULAW"},
    "extensible.wav": {"format": "WAVEX"},
    "a.flac": {},
    "a.mp3": {},
    "a.ogg": {},
    "a.opus": {"format": "OGG", "subtype": "OPUS"},
}


def samples(data):
    with wave.open(io.BytesIO(data)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 32768


@pytest.mark.parametrize("name", KINDS)
def test_each_format_is_found_and_cut_where_asked(tmp_path, name):
    soundfile.write(tmp_path / name, BEEP, RATE, **KINDS[name])
    corpus = open_corpus([tmp_path])
    assert not corpus.sources
    source = corpus.audio[name.rpartition(".")[0]]
    assert len(samples(audio.clip(source))) == len(BEEP)
    assert np.abs(samples(audio.clip(source, 0.75, 1.75)) - BEEP[12000:28000]).mean() < 0.01


def test_a_wav_that_was_piped_does_not_know_its_length(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", BEEP, RATE)
    data, unknown = path.read_bytes(), struct.pack("<I", 0xFFFFFFFF)
    path.write_bytes(data[:4] + unknown + data[8:40] + unknown + data[44:])
    assert samples(audio.clip(single(path), 1, 9)) == pytest.approx(BEEP[RATE:], abs=1e-4)


def test_a_small_file_that_unpacks_past_the_limit_plays_only_in_part(tmp_path, monkeypatch):
    soundfile.write(path := tmp_path / "a.flac", BEEP, RATE)
    monkeypatch.setattr(limits, "TEXT_BYTES", 2 * RATE)
    assert len(samples(audio.clip(single(path), 0, 1))) == RATE
    with pytest.raises(InputError, match="to play it would take over"):
        audio.clip(single(path))


@pytest.mark.parametrize("share", [0.6, 0.9])
@pytest.mark.parametrize("name", KINDS)
def test_a_clip_that_is_cut_off_is_told_from_a_whole_one(tmp_path, name, share):
    soundfile.write(path := tmp_path / name, np.random.default_rng(0).uniform(-0.5, 0.5, 6 * RATE), RATE, **KINDS[name])
    tag = b"ID3\3\0\0\0\0\1\0" + bytes(128) if name.endswith("mp3") else b""
    path.write_bytes(whole := tag + path.read_bytes())
    with audio.opened(single(path)) as sound:
        assert len(sound.read()) == 6 * RATE
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=r"cut off|damaged"), audio.opened(single(path)):
        pass
