"""From sound to a lattice, with Whisper. Importing this package imports neither torch nor transformers."""

from __future__ import annotations

from cnviz.listening.listener import listen, listen_to, prepare
from cnviz.listening.models import (
    DEFAULT_MODEL,
    download,
    download_bytes,
    install_command,
    is_downloaded,
    is_installed,
    require_extra,
)
from cnviz.listening.sound import LONGEST, check_clip

__all__ = [
    "DEFAULT_MODEL",
    "LONGEST",
    "check_clip",
    "download",
    "download_bytes",
    "install_command",
    "is_downloaded",
    "is_installed",
    "listen",
    "listen_to",
    "prepare",
    "require_extra",
]
