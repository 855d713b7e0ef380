"""Spoken orders and numbers: accuracy with the rules alone, and processor time beside plain greedy Whisper.

CNVIZ_MODEL names another model, and CNVIZ_EVERY=N takes every Nth clip.
"""

import csv
import os
import time
from collections import Counter

import cnviz
from benchmarks.timing import report
from cnviz import listening
from cnviz.listening import models, sound
from cnviz.readers.sources import single
from tests.helpers import SHARED

ORDERS = SHARED / "corpora" / "spoken-orders"
NUMBERS = SHARED / "corpora" / "spoken-numbers"
_TIMED_EVERY = 10


def _greedy(model):
    """As transformers' own examples run it."""
    import transformers

    processor = transformers.WhisperProcessor.from_pretrained(models.folder_of(model))
    network = transformers.WhisperForConditionalGeneration.from_pretrained(models.folder_of(model))

    def transcribe(clip):
        spectrum = processor(sound.samples_of(single(clip)), sampling_rate=sound.RATE, return_tensors="pt")
        return processor.batch_decode(network.generate(spectrum.input_features, language="en"))

    return transcribe


def _rows(corpus):
    with (corpus / "utterances.tsv").open() as table:
        return list(csv.DictReader(table, delimiter="\t"))[:: int(os.environ.get("CNVIZ_EVERY", 1))]


def _numbers(folder, model):
    rules, rows, wrong = cnviz.load_rules(NUMBERS / "rules.yaml"), _rows(NUMBERS), 0
    for row in rows:
        asked, lattice = rules.after(row["prompt"]), folder / f"{row['id']}.slf"
        lattice.write_text(cnviz.listen(NUMBERS / "audio" / f"{row['id']}.opus", asked, model=model), "utf-8")
        wrong += cnviz.analyse(cnviz.read_lattice(lattice), asked).interpretation != row["interpretation"]
    report(f"{model}: numbers and dates wrong, of {len(rows)}", f"{wrong} ({wrong / len(rows):.1%})")


def run(folder):
    model = os.environ.get("CNVIZ_MODEL", "openai/whisper-base")
    if not listening.is_downloaded(model):
        report(f"left out: needs the audio extra, and {model} on disk", "")
        return
    import torch

    torch.set_num_threads(1)
    rules, greedy = cnviz.load_rules(ORDERS / "rules.yaml"), _greedy(model)
    rows = _rows(ORDERS)
    clips = [ORDERS / "audio" / f"{row['id']}.opus" for row in rows]
    cnviz.listen(clips[0], rules, model=model), greedy(clips[0])  # loading is not timed

    total, wrong, ours, plain = Counter(), Counter(), [], []
    for number, (row, clip) in enumerate(zip(rows, clips, strict=True)):
        began = time.process_time()
        (lattice := folder / f"{row['id']}.slf").write_text(cnviz.listen(clip, rules, model=model), "utf-8")
        if number % _TIMED_EVERY == 0:
            between = time.process_time()
            greedy(clip)
            ours.append(between - began)
            plain.append(time.process_time() - between)
        analysis = cnviz.analyse(cnviz.read_lattice(lattice), rules, cnviz.Settings(favour=3))
        total[is_order := row["category"] == "order"] += 1
        wrong[is_order] += (analysis.interpretation or "") != row["interpretation"]

    report(f"{model}: orders wrong, of {total[True]}", f"{wrong[True]} ({wrong[True] / total[True]:.1%})")
    report(f"other clips accepted, of {total[False]}", wrong[False])
    times = f"{sum(ours) / len(ours):.2f} s, {sum(ours) / sum(plain):.2f}x"
    report(f"time a clip on one core, and against plain greedy Whisper ({len(ours)} clips)", times)
    _numbers(folder, model)
