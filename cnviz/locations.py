"""Where the app's own files are, in a checkout or an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app" / "app.py").exists() else _PACKAGE.parent
SAMPLE = APP_ROOT / "sample_data"
ENGLISH_SAMPLE = APP_ROOT / "sample_english"
LESSONS = _PACKAGE / "learn" / "corpus"
APP_SCRIPTS = _PACKAGE / "ui" / "browser"
FIGURE_SCRIPTS = _PACKAGE / "figures" / "browser"
STEPPER_SCRIPTS = _PACKAGE / "stepper" / "browser"

LAUNCH = "CNVIZ_LAUNCH"
"""The environment variable through which ``cnviz app`` hands its options to the app."""
