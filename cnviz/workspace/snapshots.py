"""Rule text that was typed but not applied: keeping it, and making a version of it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cnviz import atomic
from cnviz.errors import CnvizError, InputError
from cnviz.rules.loader import parse_rules
from cnviz.text import quote
from cnviz.workspace.history import History, Version
from cnviz.workspace.merge import Merged, Side, merge

TEMPLATE = """concepts:
  # Name: [word, "a phrase with (a|another) choice and an [optional] part"]
  Greeting: [hello, hi]

interpretations:  # in order of priority
  - when: Greeting
    then: Greet()
"""


def starting_text(version: Version) -> str:
    return version.text or TEMPLATE


class Snapshot(NamedTuple):
    """The editor's text at one moment. Each moment has a new id, so no tab can write over another's."""

    id: str
    text: str
    base: str | None
    """The text that it started from, if that is known."""

    def merged(self, latest: Version, prefer: Side = "mine") -> Merged:
        return merge(self.base, self.text, starting_text(latest), prefer)


class OverlapError(CnvizError):
    """The snapshot and the latest version changed the same lines."""


class ClashError(CnvizError):
    """The snapshot and the latest version merge, but into a text that is no rule file."""

    def __init__(self, text: str, fault: InputError) -> None:
        super().__init__(str(fault))
        self.text = text


@dataclass(frozen=True)
class Snapshots:
    """Their files are named ``draft-ID.json``, which is part of the storage format."""

    history: History

    def keep(self, snapshot: Snapshot, replaces: Iterable[str] = ()) -> None:
        """Store a snapshot, if it differs from its base, in place of those that it grew from."""
        if snapshot.text != snapshot.base:
            self.history.prepare()
            atomic.write(self._path(snapshot.id), json.dumps({"text": snapshot.text, "base": snapshot.base}).encode())
        for id in replaces:
            self.drop(id)

    def drop(self, id: str) -> None:
        self._path(id).unlink(missing_ok=True)

    def waiting(self) -> dict[str, Snapshot | InputError]:
        """By id, the newest first. A damaged one is the error that names it."""
        found = []
        for path in self.history.folder.glob("draft-*"):
            if named := re.fullmatch(r"draft-([0-9a-f]+)\.json", path.name):
                with suppress(FileNotFoundError):  # its tab has just replaced it
                    found.append((path.stat().st_mtime, named[1], _read(path, named[1])))
        return {id: snapshot for _, id, snapshot in sorted(found, key=lambda one: -one[0])}

    def apply(self, snapshot: Snapshot, latest: Version, prefer: Side | None = None) -> Version:
        """Merge a snapshot into the latest version and save that. A conflict is settled only by ``prefer``."""
        merged = snapshot.merged(latest, prefer or "mine")
        parse_rules(snapshot.text, latest.name)
        if merged.conflicts and prefer is None:
            raise OverlapError
        try:
            parse_rules(merged.text, latest.name)
        except InputError as fault:
            raise ClashError(merged.text, fault) from None
        return latest if merged.text == latest.text else self.history.save(latest, merged.text, _note(latest, merged))

    def _path(self, id: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{1,64}", id):
            raise CnvizError(f"{quote(id)} is not the id of any unapplied text")
        return self.history.folder / f"draft-{id}.json"


def _read(path: Path, id: str) -> Snapshot | InputError:
    try:
        facts = json.loads(path.read_bytes().decode())
        if isinstance(facts["text"], str) and isinstance(facts["base"], str | None):
            return Snapshot(id, facts["text"], facts["base"])
    except FileNotFoundError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return InputError(str(path), None, "damaged, so this unapplied text cannot be opened")


def _note(old: Version, new: Merged) -> str:
    """Names the first new line, so that versions can be told apart."""
    known = set(old.text.split("\n"))
    added = [line.strip() for line in new.text.split("\n") if line.strip() and line not in known]
    if not old.text or not added:
        return "Edited the text"
    return f"Wrote {quote(added[0], 40)}" + (" and more" if len(added) > 1 else "")
