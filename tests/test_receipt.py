"""Whatever is uploaded, and whatever is open, no file vanishes."""

import random

import pytest

from cnviz.workspace import collections
from cnviz.workspace.store import Store
from cnviz.workspace.uploads.receipt import Handling
from tests.fixtures import EVERY, WORDS_TXT
from tests.helpers import RULES_TEXT
from tests.test_workspace import TABLE, WAV, Tab, said, zipped

POOL = {
    "a.slf": said("pay"),
    "c.slf": said("stop"),
    "broken.slf": "VERSION=1.0\nN=9 L=9\n",
    "lat.1": EVERY["kaldi"],
    "words.txt": WORDS_TXT,
    "utterances.tsv": TABLE,
    "second.csv": "id,reference\na,pay it\n",
    "strangers.csv": "id,reference\nx1,other\n",
    "prices.csv": "item,price\ntea,2\n",
    "rules.yaml": RULES_TEXT,
    "other.yaml": "colour: red\n",
    "a.wav": WAV,
    "a.flac": WAV,
    "new.wav": WAV,
    "cut.wav": WAV[:999],
    "memo.m4a": b"\0\0\0\x1cftypM4A ",
    "photo.png": b"\x89PNG\r\n\x1a\n\0\0\0\r",
    "README": "Hello",
}
OPEN = [{}, {"a.slf": said("pay"), "b.slf": said("stop")}, {"old.wav": WAV}]


def in_use(contents):
    """The files that what is on show comes from."""
    corpus = contents.corpus
    lattices = [one.source for one in contents.utterances.values() if one.source]
    files = [*lattices, *(one.words for one in lattices), *corpus.audio.values()]
    others = corpus.references.file, collections.rule_version(contents).name
    return {file.base for file in files if file} | {name.rpartition("/")[2] for name in others}


@pytest.mark.parametrize("seed", range(150))
def test_each_file_is_in_use_or_waits_or_is_named(data_folder, seed):
    chance, tab = random.Random(seed), Tab(Store(data_folder))
    tab.upload(chance.choice(OPEN))
    files = {name: POOL[name] for name in chance.sample(sorted(POOL), chance.randint(1, 3))}
    receipt = tab.upload({"all.zip": zipped(**files)} if chance.random() < 0.5 else files)
    handled = {name.removeprefix("all.zip/"): how for name, how in receipt.files.items()}
    assert handled.keys() == files.keys()
    for name, how in handled.items():
        if how is Handling.USED:
            assert name in in_use(tab.contents)
        elif how is Handling.WAITING:
            assert name in [one.file[0] for one in receipt.waiting]
        else:
            assert name in " ".join(receipt.faults + receipt.done)


def test_an_upload_opens_on_a_lattice_that_can_be_read(data_folder):
    broken = said("pay").replace("E=1", "E=7")
    receipt = Tab(Store(data_folder)).upload({"all.zip": zipped(**{"a.slf": broken, "b.slf": said("stop")})})
    assert (receipt.utterance, receipt.files) == (
        "b",
        {"all.zip/a.slf": Handling.REFUSED, "all.zip/b.slf": Handling.USED},
    )
