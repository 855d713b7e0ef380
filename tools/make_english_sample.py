"""Speak the English sample's references over a telephone line. sample_english/README.md says how to run it."""

import csv
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy import signal

SAMPLE = Path(__file__).resolve().parent.parent / "sample_english"
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)
RATE = 16_000
SIGNAL_TO_NOISE = 8, 18
"""The range, in decibels."""
TELEPHONE = signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")


def load(name: str) -> PiperVoice:
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json")))


def speak(voice: PiperVoice, text: str, pace: float) -> np.ndarray:
    parts = voice.synthesize(text.capitalize() + ".", SynthesisConfig(length_scale=pace))
    speech = np.concatenate([part.audio_float_array for part in parts])
    return signal.resample_poly(speech, RATE, voice.config.sample_rate)


def level(sound: np.ndarray) -> float:
    return float(np.sqrt(np.mean(sound**2)))


def noise(length: int, speech: np.ndarray, dice: np.random.Generator) -> np.ndarray:
    """A murmur of voices played backwards, so that it holds no word, over a rumble."""
    murmur = sum(np.roll(speech[::-1], dice.integers(len(speech)))[:length] for _ in range(6))
    rumble = signal.lfilter([1], [1, -0.9], dice.normal(size=length))
    return signal.sosfilt(TELEPHONE, murmur / level(murmur) + rumble / level(rumble))


def main() -> None:
    dice, voices = np.random.default_rng(0), list(map(load, VOICES))
    with (SAMPLE / "utterances.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    spoken = {
        row["id"]: speak(voices[n % len(voices)], row["reference"], dice.uniform(0.85, 1.05))
        for n, row in enumerate(rows)
        if row["reference"]
    }
    every = np.concatenate(list(spoken.values()))
    (SAMPLE / "audio").mkdir(exist_ok=True)
    for row in rows:
        speech = signal.sosfilt(TELEPHONE, np.pad(spoken.get(row["id"], np.zeros(2 * RATE)), RATE // 4))
        background = noise(len(speech), every, dice)
        ratio = 10 ** (dice.uniform(*SIGNAL_TO_NOISE) / 20)
        call = speech / (level(speech) or 1) * ratio + background / level(background)
        path = SAMPLE / "audio" / f"{row['id']}.opus"
        soundfile.write(path, 0.8 * call / np.abs(call).max(), RATE, format="OGG", subtype="OPUS")


if __name__ == "__main__":
    main()
