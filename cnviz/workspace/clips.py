"""The lattices that were made by listening to a collection's clips, and what listening was asked for."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from cnviz import atomic
from cnviz.errors import InputError
from cnviz.readers import audio
from cnviz.readers.sources import Source, single
from cnviz.workspace.store import Store, safe_name


class ListenRequest(NamedTuple):
    language: str | None = None
    cancelled: bool = False


@dataclass(frozen=True)
class ClipLattices:
    """Each clip has a folder, with its lattice or the reason why it has none."""

    store: Store
    id: str
    title: str

    @property
    def folder(self) -> Path:
        return self.store.clip_lattices(self.id)

    def request(self) -> ListenRequest | None:
        try:
            facts = json.loads((self.folder / "request.json").read_bytes())
            return ListenRequest(facts["language"] and str(facts["language"]), bool(facts["cancelled"]))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError):
            return ListenRequest(cancelled=True)  # resuming writes it again

    def ask(self, request: ListenRequest) -> None:
        self.store.prepare(self.id, self.title)
        atomic.write(self.folder / "request.json", json.dumps(request._asdict()).encode())

    def _place(self, clip: Source) -> Path:
        """A kept clip never changes, and may move with the data folder. Any other is a new clip if it changes."""
        kept = f"{self.folder.parent}{os.sep}"
        if clip.path.startswith(kept):
            facts: list[object] = [clip.path.removeprefix(kept).replace(os.sep, "/"), clip.member]
        else:
            facts = [clip.path, clip.member, clip.size, clip.changed]
        return self.folder / hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]

    def _lattice(self, clip: Source) -> Path:
        return self._place(clip) / f"{safe_name(audio.ENDING.sub('', clip.base))}.slf"

    def result(self, name: str, clip: Source) -> Source | InputError | None:
        with suppress(InputError):
            return replace(single(self._lattice(clip)), name=f"{name}.slf")
        with suppress(OSError):
            return InputError(name, None, (self._place(clip) / "fault").read_text("utf-8", "replace"))
        return None

    def is_done(self, clip: Source) -> bool:
        place = self._place(clip)
        return (self._lattice(clip).exists() or (place / "fault").exists()) and not (place / "again").exists()

    def mark_again(self, clip: Source) -> None:
        """Its lattice stays until the new one is made."""
        if (place := self._place(clip)).is_dir():
            (place / "again").touch()

    def keep(self, clip: Source, result: str | InputError) -> None:
        if isinstance(result, InputError):
            atomic.write(self._place(clip) / "fault", result.cause.encode())
        else:
            atomic.write(self._lattice(clip), result.encode())
        (self._place(clip) / "again").unlink(missing_ok=True)
