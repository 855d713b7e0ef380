"""One tab's editor, as the server sees it.

The browser owns the text. Each message gives it as one edit of its base, and carries that base too, unless it is a text
that this session sent. So a new session, after a reload or a restart, carries on from the next message.
"""

from __future__ import annotations

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from cnviz.errors import InputError
from cnviz.rules.loader import parse_leniently, parse_rules
from cnviz.workspace.history import Version, digest
from cnviz.workspace.merge import Conflict, Side
from cnviz.workspace.snapshots import ClashError, OverlapError, Snapshot, Snapshots, starting_text

_SENT = 3
"""Texts remembered, since a message may cross a newer one on its way."""


class Submission(NamedTuple):
    """A press of Apply."""

    snapshot: Snapshot
    prefer: Side | None = None
    seen: int | None = None
    """The version whose conflicts ``prefer`` is about."""


class Offer(NamedTuple):
    """A snapshot for the browser to open, unless its text is no longer ``over``."""

    snapshot: Snapshot
    over: str


@dataclass
class Editor:
    snapshot: Snapshot | None = None
    """The last one that was kept."""
    answered: Snapshot | None = None
    """The last one that Apply was pressed on."""
    applied: Snapshot | None = None
    """The last one that Apply took. What is typed after it has its text as base."""
    offer: Offer | None = None
    refused: bool = False
    """Faults are shown once Apply has been refused, and not while a line is half typed."""
    sent: dict[str, str] = field(default_factory=dict)
    """The last rules that went to the browser, by digest."""
    held: str | None = None
    """The digest of those that it is known to have."""
    _receiving: threading.Lock = field(default_factory=threading.Lock, compare=False)
    """A long file may still be loading when the browser repeats its message, which another thread then gets."""

    def rules_to_send(self, latest: Version) -> dict[str, str | None]:
        """Their digest, and their text unless the browser has it."""
        text = starting_text(latest)
        name = digest(text)
        self.sent.pop(name, None)
        self.sent = dict([*self.sent.items(), (name, text)][-_SENT:])
        return {"digest": name, "text": None if name == self.held else text}

    def read(self, snapshots: Snapshots, latest: Version, message: dict[str, Any]) -> None:
        """Receive a message as the browser wrote it. One on a forgotten text is left, and the browser repeats it."""
        if message["held"] not in self.sent:
            return
        self.held = message["held"]

        def unpacked(packed: dict[str, Any]) -> Snapshot:
            base = packed.get("base", self.sent[message["held"]])
            return Snapshot(packed["id"], _patched(base or "", *packed["edit"]), base)

        asked = message.get("submission")
        submission = Submission(unpacked(asked["snapshot"]), asked["prefer"], asked["seen"]) if asked else None
        self.receive(snapshots, latest, unpacked(message["snapshot"]), message["replaces"], submission)

    def receive(
        self,
        snapshots: Snapshots,
        latest: Version,
        snapshot: Snapshot,
        replaces: Sequence[str],
        submission: Submission | None = None,
    ) -> None:
        """Keep what was typed and, if asked, apply it. A submission is repeated until it is answered."""

        def rebased(one: Snapshot) -> Snapshot:
            if self.applied and self.applied.id in (one.id, *replaces) and one.base == self.applied.base:
                return one._replace(base=self.applied.text)
            return one

        with self._receiving:
            self.offer = None
            asked = submission if submission and not self._is_answered(submission) else None
            try:
                if asked:
                    prefer = asked.prefer if asked.seen == latest.number else None
                    snapshots.apply(rebased(asked.snapshot), latest, prefer)
                    self.applied = asked.snapshot
            except ClashError as clash:
                self.offer = Offer(Snapshot(secrets.token_hex(8), clash.text, starting_text(latest)), snapshot.text)
            except (InputError, OverlapError):
                pass  # ``faults`` and ``conflicts`` describe these as the text changes
            finally:
                if asked:  # only now, as the browser takes an answer without ``applied`` for a refusal
                    self.answered, self.refused = asked.snapshot, self.applied is not asked.snapshot
                snapshots.keep(rebased(snapshot), replaces)
                self.snapshot = rebased(snapshot)

    def _is_answered(self, submission: Submission) -> bool:
        return self.answered is not None and self.answered.id == submission.snapshot.id

    @property
    def unapplied(self) -> Snapshot | None:
        return self.snapshot if self.snapshot and self.snapshot.text != self.snapshot.base else None

    def faults(self, latest: Version) -> list[InputError]:
        """Those of the snapshot or, with no snapshot, of the rules themselves."""
        if self.unapplied and not self.refused:
            return []
        return _faults(self.unapplied.text if self.unapplied else starting_text(latest), latest.name)

    def conflicts(self, latest: Version) -> list[Conflict]:
        return self.unapplied.merged(latest).conflicts if self.unapplied else []


@lru_cache(maxsize=4)
def _faults(text: str, file: str) -> list[InputError]:
    try:
        parse_rules(text, file)  # which has sound rules at hand
    except InputError:
        return parse_leniently(text, file)[1]
    return []


def _patched(base: str, head: int, middle: str, tail: int) -> str:
    """The browser counts in UTF-16, and may cut a character in half."""
    old, new = (text.encode("utf-16-le", "surrogatepass") for text in (base, middle))
    return (old[: 2 * head] + new + old[len(old) - 2 * tail :]).decode("utf-16-le", "replace")
