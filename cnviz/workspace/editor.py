"""One tab's editor, as the server sees it.

The browser owns the text, and every message carries all of it with its base. So a new session, after a reload or a
restart, carries on from the next message.
"""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cnviz.errors import InputError
from cnviz.rules.loader import parse_leniently
from cnviz.workspace.drafts import ClashError, Draft, Drafts, OverlapError, starting_text
from cnviz.workspace.history import Version
from cnviz.workspace.merge import Conflict, Side


class Submission(NamedTuple):
    """A press of Apply."""

    draft: Draft
    prefer: Side | None = None
    seen: int | None = None
    """The version whose conflicts ``prefer`` is about."""


class Offer(NamedTuple):
    """A draft for the browser to open, unless its text is no longer ``over``."""

    draft: Draft
    over: str


@dataclass
class Editor:
    draft: Draft | None = None
    """The last one that was kept."""
    answered: Draft | None = None
    """The last one that Apply was pressed on."""
    applied: Draft | None = None
    """The last one that Apply took. What is typed after it has its text as base."""
    offer: Offer | None = None
    refused: bool = False
    """Faults are shown once Apply has been refused, and not while a line is half typed."""

    def receive(
        self,
        drafts: Drafts,
        latest: Version,
        draft: Draft,
        replaces: Sequence[str],
        submission: Submission | None = None,
    ) -> None:
        """Keep what was typed and, if asked, apply it. A submission is repeated until it is answered."""

        def rebased(one: Draft) -> Draft:
            if self.applied and self.applied.id in (one.id, *replaces) and one.base == self.applied.base:
                return one._replace(base=self.applied.text)
            return one

        self.offer = None
        try:
            if submission and not (self.answered and self.answered.id == submission.draft.id):
                self.answered, self.refused = submission.draft, True
                prefer = submission.prefer if submission.seen == latest.number else None
                drafts.apply(rebased(submission.draft), latest, prefer)
                self.applied, self.refused = submission.draft, False
        except ClashError as clash:
            self.offer = Offer(Draft(secrets.token_hex(8), clash.text, starting_text(latest)), draft.text)
        except (InputError, OverlapError):
            pass  # ``faults`` and ``conflicts`` describe these as the text changes
        finally:
            drafts.keep(rebased(draft), replaces)
            self.draft = rebased(draft)

    @property
    def unapplied(self) -> Draft | None:
        return self.draft if self.draft and self.draft.text != self.draft.base else None

    def faults(self, latest: Version) -> list[InputError]:
        """Those of the draft or, with no draft, of the rules themselves."""
        if self.unapplied and not self.refused:
            return []
        return parse_leniently(self.unapplied.text if self.unapplied else starting_text(latest), latest.name)[1]

    def conflicts(self, latest: Version) -> list[Conflict]:
        return self.unapplied.merged(latest).conflicts if self.unapplied else []
