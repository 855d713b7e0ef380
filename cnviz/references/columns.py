"""The header of a reference table: which of its columns holds what."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from cnviz.errors import InputError
from cnviz.text import fold, quote

_OTHER_NAMES = {
    "id": "utteranceid|uttid|utt|key|callid|fileid|audioid|file|filename|filepath|path|name|lattice"
    "|audio|audiofile|audiofilename|audiofilepath|audiopath|wav|wavfile|wavfilename|recording|clip",
    "aside": "setaside|heldout|holdout|split|partition",
    "category": "categorie|catégorie|group",
    "reference": "référence|ref|referencetext|transcript|transcription|text|sentence|words|groundtruth|utterance",
    "interpretation": "interprétation|intent|intention|meaning|semantics",
}
_EVERYDAY_NAMES = {
    "id": "call|turn|appel|fichier",
    "reference": "said|whatwassaid|phrase",
    "interpretation": "meant|whatwasmeant|sens",
}
_RANKED = {role: role for role in _OTHER_NAMES}, _OTHER_NAMES, _EVERYDAY_NAMES
_KNOWN = {name for table in _RANKED for names in table.values() for name in names.split("|")}


class Header(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def names(self) -> list[str]:
        """Without case, spaces, signs or a plural's s."""
        plain = (re.sub(r"[\W_]", "", fold(cell)) for cell in self.cells)
        return [name if name in _KNOWN else name.removesuffix("s") for name in plain]

    @property
    def candidates(self) -> dict[str, list[int]]:
        """The columns that may hold each role. The role's own name beats its other names, and they everyday ones."""
        names, found = self.names, dict[str, list[int]]()
        if "utterance" in names and not {"id", *_OTHER_NAMES["id"].split("|")}.intersection(names):
            names[names.index("utterance")] = "id"
        for table in _RANKED:
            for role, spellings in table.items():
                if places := [n for n, name in enumerate(names) if name in spellings.split("|")]:
                    found.setdefault(role, places)
        return found

    @property
    def is_header(self) -> bool:
        return "id" in self.candidates and len(list(filter(None, self.names))) > 1

    @property
    def gives_references(self) -> bool:
        return self.is_header and bool(self.candidates.keys() & {"reference", "interpretation"})

    @property
    def gives_results(self) -> bool:
        """Whether it is that of a table that cnviz wrote."""
        return "consensus" in map(fold, self.cells)

    def columns(self, file: str) -> dict[str, int]:
        """Raises ``InputError`` unless there are words or interpretations, and no doubt about any column."""
        if not self.gives_references:
            cause = "no column gives the words or the meaning; call one of them reference or interpretation"
            raise InputError(file, self.line, cause)
        for role, places in self.candidates.items():
            if len(places) > 1:
                first, second = (quote(self.cells[place].strip()) for place in places[:2])
                cause = f"two columns could be the {role}, {first} and {second}; call only the right one {role}"
                raise InputError(file, self.line, cause)
        return {role: places[0] for role, places in self.candidates.items()}
