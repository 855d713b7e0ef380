"""What a user can set about how files are read."""

from __future__ import annotations

from dataclasses import dataclass, field

from cnviz.errors import CnvizError
from cnviz.quantities import check_range
from cnviz.text import check_encoding

INPUT_FORMATS = {
    "slf": "HTK SLF",
    "kaldi": "Kaldi binary archive",
    "kaldi-text": "Kaldi text archive",
    "sphinx": "Sphinx lattice",
    "openfst": "OpenFst text",
    "k2": "k2 text",
    "plf": "Moses PLF",
    "pfsg": "SRILM PFSG",
    "mesh": "SRILM mesh",
    "sau": "Kaldi sausages",
    "sau-binary": "Kaldi binary sausages",
    "hlconf": "HLConf network",
    "julius": "Julius network",
    "nbest": "N-best list",
    "vosk": "Vosk JSON",
    "google": "Google JSON",
    "azure": "Azure JSON",
    "aws": "Amazon Transcribe JSON",
    "lex": "Amazon Lex event",
    "assemblyai": "AssemblyAI JSON",
    "elevenlabs": "ElevenLabs JSON",
    "web-speech": "Web Speech JSON",
    "deepgram": "Deepgram JSON",
    "watson": "Watson JSON",
    "watson-network": "Watson word alternatives",
    "whisper": "Whisper JSON",
    "ctm": "CTM",
    "kaldi-nbest": "Kaldi n-best list",
}
NETWORK_FORMATS = ("mesh", "sau", "sau-binary", "hlconf", "julius", "watson-network")

NULL_WORDS = ("!NULL", "<eps>", "NULL", "eps", "*DELETE*", "!null", "*EPS*", "<epsilon>", "_epsilon", "-pau-")
NON_WORDS = (
    *NULL_WORDS,
    *("<s>", "</s>", "!SENT_START", "!SENT_END", "!ENTER", "!EXIT", "!START", "!END"),
    *("SENT-START", "SENT-END", "SENT_START", "SENT_END", "sent-start", "sent-end", "silB", "silE"),
    *("_silence", "<silence>", "<SILENCE>", "!SILENCE", "<sp>", "<blk>", "<blank>", "<spoken_noise>"),
    *("<sil>", "<SIL>", "!SIL", "!sil", "SIL", "sil", "sp", "<noise>", "<NOISE>", "<SPOKEN_NOISE>", "#0"),
    *("[...]", "++...++"),
)
"""Labels that enter no class. Case counts, and three dots inside a label stand for any text."""
_WORDLIKE = frozenset(filter(str.isalpha, NON_WORDS))


def in_text(non_words: tuple[str, ...]) -> tuple[str, ...]:
    """Those that hold in a service's text. There "sil" or "NULL" is a word, unless a user picks it out."""
    return tuple(label for label in non_words if label not in _WORDLIKE) if set(non_words) >= _WORDLIKE else non_words


@dataclass(frozen=True, eq=False)
class Symbols:
    """A Kaldi ``words.txt``."""

    file: str
    words: dict[int, str] = field(repr=False)
    numbers: dict[str, int] = field(repr=False)
    encoding_assumed: bool = False


@dataclass(frozen=True)
class ReadOptions:
    """How to read a lattice. ``None`` takes the file's own value, or the default for its format."""

    words: Symbols | None = None
    keep_ids: bool = False
    """Show word numbers as they are when there is no symbol table."""
    acoustic_scale: float | None = None
    lm_scale: float | None = None
    word_penalty: float | None = None
    """A natural log added for each word. It replaces an SLF ``wdpenalty`` and, like it, is divided by ``lmscale``."""
    frame_shift: float = 0.01
    node_times: str | None = None
    """Whether an SLF node's time is the ``"start"`` or the ``"end"`` of its word."""
    non_words: tuple[str, ...] = NON_WORDS
    format: str | None = None
    encoding: str | None = None
    """Of text that is neither UTF-8 nor UTF-16. ``None`` assumes Windows-1252, and says so."""

    def __post_init__(self) -> None:
        check_range("acoustic scale", self.acoustic_scale, 0, 1000)
        check_range("LM scale", self.lm_scale, 0, 1000)
        check_range("word penalty", self.word_penalty, -1e6, 1e6)
        check_range("frame shift", self.frame_shift, 1e-4, 1)
        check_encoding(self.encoding)
        if self.node_times not in (None, "start", "end"):
            raise CnvizError(f"node times are 'start' or 'end', not {self.node_times!r}")
        if self.format not in (None, *INPUT_FORMATS):
            raise CnvizError(f"unknown format {self.format!r}; choose from {', '.join(INPUT_FORMATS)}")
