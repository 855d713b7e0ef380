"""Every version of a collection's rules. Versions are only ever added, so no edit can overwrite another."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from cnviz import atomic
from cnviz.errors import CnvizError, InputError
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import NO_RULES, Rules
from cnviz.text import decode, quote

_MARK, _FORMAT = "cnviz_rule_history", 1


class ConflictError(CnvizError):
    """Another tab saved first."""

    def __init__(self) -> None:
        super().__init__("The rules have just been changed elsewhere, so nothing was saved. Look, then try again.")


@dataclass(frozen=True)
class Version:
    number: int
    """0 for the collection's own rule file, before any edit."""
    text: str
    name: str
    note: str = ""
    origin: str = ""
    """A digest of the collection's own rule file when this was saved."""
    back_to: int | None = None
    """If Undo made it, the earlier version that it repeats."""
    saved: datetime | None = field(default=None, compare=False)
    fault: InputError | None = None
    """Set if its description is damaged. Its text is still good."""

    def rules(self) -> Rules:
        """Raises ``InputError``."""
        return parse_rules(self.text, self.name) if self.text.strip() else NO_RULES


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _described(number: int, facts: Any) -> Version:
    name, note, origin = facts["name"], facts["note"], facts["origin"]
    if not all(isinstance(fact, str) for fact in (name, note, origin)):
        raise TypeError
    saved = datetime.fromisoformat(facts["saved"]) if "saved" in facts else None
    if (back_to := facts.get("back_to")) is not None and not (isinstance(back_to, int) and back_to < number):
        raise ValueError
    return Version(number, "", name, note, origin, back_to, saved)


def _facts(version: Version) -> dict[str, Any]:
    facts = {name: getattr(version, name) for name in ("name", "note", "origin", "back_to")}
    return facts | ({"saved": version.saved.isoformat()} if version.saved else {})


def history_text(versions: Iterable[Version]) -> str:
    """All the versions in one file, as a project holds them. The oldest comes first."""
    listed = [{"number": one.number, **_facts(one), "lines": one.text.split("\n")} for one in versions]
    return json.dumps({_MARK: _FORMAT, "versions": listed}, ensure_ascii=False, indent=1) + "\n"


def read_history(data: bytes, file: str) -> list[Version]:
    """What ``history_text`` wrote. Raises ``InputError``."""
    versions: list[Version] = []
    try:
        keys = json.loads(decode(data, file))
        if keys[_MARK] != _FORMAT:
            cause = f"its format is {quote(str(keys[_MARK]))}, and this cnviz reads {_FORMAT}; upgrade cnviz"
            raise InputError(file, None, cause)
        for facts in keys["versions"]:
            number, last = facts["number"], versions[-1].number if versions else 0
            if type(number) is not int or not last < number < 900_000:  # six digits, with room for more
                raise ValueError
            versions.append(replace(_described(number, facts), text="\n".join(facts["lines"])))
        history_text(versions).encode()  # JSON can spell half a character, which no file can hold
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = "damaged; download the project again, or take this file out to do without the earlier rules"
        raise InputError(file, getattr(error, "lineno", None), cause) from None
    return versions


@dataclass(frozen=True)
class History:
    folder: Path
    prepare: Callable[[], object]
    """Called before anything is written."""

    def numbers(self) -> list[int]:
        return sorted(int(path.name) for path in self.folder.glob("[0-9]" * 6))

    def version(self, number: int) -> Version:
        """Raises ``InputError`` if its text is damaged."""
        described, stored = self._description(number)
        path = self.folder / f"{number:06}" / "rules.yaml"
        try:
            text = path.read_bytes().decode()
            if digest(text) not in (stored, described.origin):  # the user's own file is stored even when faulty
                parse_rules(text, described.name)
        except (OSError, ValueError, InputError):
            raise InputError(str(path), None, f"damaged, so version {number} of the rules is left out") from None
        return replace(described, text=text)

    def _description(self, number: int) -> tuple[Version, str | None]:
        """A version without its text, and that text's digest. A damaged one borrows from the version before."""
        path = self.folder / f"{number:06}" / "version.json"
        fault = InputError(str(path), None, f"damaged, so version {number} of the rules has lost its note")
        for source in range(number, 0, -1):
            with suppress(OSError, ValueError, KeyError, TypeError):
                facts = json.loads((self.folder / f"{source:06}" / "version.json").read_bytes())
                found = _described(number, facts)
                if source == number:
                    return found, facts.get("digest")
                return Version(number, "", found.name, origin=found.origin, fault=fault), None
        return Version(number, "", "rules.yaml", fault=fault), None

    def versions(self, before: int | None = None) -> Iterator[Version]:
        """Those that can be read, the newest first."""
        for number in reversed(self.numbers()):
            if before is None or number < before:
                with suppress(InputError):
                    yield self.version(number)

    def latest(self) -> Version | None:
        return next(self.versions(), None)

    def faults(self, since: int = 0) -> list[InputError]:
        """The damaged files of that version and the later ones."""
        found = []
        for number in self.numbers():
            try:
                if number >= since and (fault := self.version(number).fault):
                    found.append(fault)
            except InputError as error:
                found.append(error)
        return found

    def save(self, base: Version, text: str, note: str, name: str | None = None, origin: str | None = None) -> Version:
        """Add a version after ``base``. Raises ``ConflictError`` if that is no longer the latest."""
        if base.number == 0:
            base = self._add(base, after=0)
        return self._add(Version(0, text, name or base.name, note, origin or base.origin), after=base.number)

    def begin(self, text: str, name: str) -> Version:
        """Give rules to a collection that has none."""
        return self._add(Version(0, text, name), after=0)

    def adopt(self, versions: Iterable[Version]) -> None:
        """Give a collection that has no history that of a project, with its numbers and dates."""
        for version in versions:
            self._write(version)

    def restore(self, base: Version, number: int) -> Version:
        """Add a copy of an earlier version after ``base``. Asking twice adds it once."""
        old, latest = self.version(number), self.latest()
        if latest and latest.text == old.text:
            return latest
        copy = Version(0, old.text, old.name, f"Restored version {number}", base.origin)
        return self._add(copy, after=base.number)

    def undoable(self, version: Version) -> tuple[Version, Version] | None:
        """The last edit that still stands in a version, and the version before that edit. None at the first rules."""
        for before in self.versions(before=version.number):
            if version.back_to is None:
                return version, before
            if before.number <= version.back_to:
                version = before
        return None

    def undo(self, base: Version) -> Version:
        """Add a version after ``base`` that is one edit further back. Asking twice adds it once."""
        if not (found := self.undoable(base)):
            return base
        (edit, old), latest = found, self.latest()
        if latest and latest.back_to == old.number:
            return latest
        note = f"Undid version {edit.number}" + (f": {edit.note}" if edit.note else "")
        return self._add(Version(0, old.text, old.name, note, base.origin, old.number), after=base.number)

    def _add(self, version: Version, after: int) -> Version:
        number, latest = max(self.numbers(), default=0) + 1, self.latest()
        if latest and latest.number > after:
            raise ConflictError
        return self._write(replace(version, number=number, saved=datetime.now().astimezone()))

    def _write(self, version: Version) -> Version:
        self.prepare()
        final, facts = self.folder / f"{version.number:06}", _facts(version) | {"digest": digest(version.text)}
        with atomic.staging(self.folder) as folder:
            atomic.write(folder / "rules.yaml", version.text.encode())
            atomic.write(folder / "version.json", json.dumps(facts, ensure_ascii=False).encode())
            try:
                folder.rename(final)
            except OSError:
                if not final.exists():
                    raise
                raise ConflictError from None
        return version
