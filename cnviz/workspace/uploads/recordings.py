"""Keeping what was said into the microphone."""

from __future__ import annotations

from dataclasses import replace

from cnviz import listening
from cnviz.errors import InputError
from cnviz.readers import audio
from cnviz.readers.sources import single
from cnviz.workspace import collections
from cnviz.workspace.collections import Collection, Contents
from cnviz.workspace.store import RECORDINGS, File, Store
from cnviz.workspace.uploads.receipt import Receipt, reported


def keep_recording(store: Store, file: File, current: Contents | None) -> Receipt:
    """Add a clip to the recordings, which take over the open rules. The open collection stays as it is."""
    receipt = Receipt()
    with reported(receipt), store.staged([file]) as folder:
        name, data = file
        ending = audio.ENDING.search(name)
        if not ending:
            raise InputError(name, None, f"it is not {audio.FORMATS} audio")
        listening.check_clip(replace(single(next(folder.iterdir())), name=name))
        receipt.utterance, receipt.opened = store.add_recording(data, ending[0]), RECORDINGS
        if current and current.collection.id != RECORDINGS:
            _take_over_rules(collections.available(store)[RECORDINGS], current, receipt)
    return receipt


def _take_over_rules(recordings: Collection, current: Contents, receipt: Receipt) -> None:
    version, past = collections.rule_version(current), collections.history(recordings)
    latest = past.latest()
    if version.text.strip() and not (latest and latest.text == version.text):
        if latest:
            past.save(latest, version.text, f"Took the rules of {current.collection.title}", version.name)
        else:
            past.begin(version.text, version.name)
        receipt.done.append(f"Kept in Recordings, with the rules of {current.collection.title}")
