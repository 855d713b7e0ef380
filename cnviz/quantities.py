"""Reading, comparing, dividing and checking numbers."""

from __future__ import annotations

import math

from cnviz.errors import CnvizError
from cnviz.text import quote

TOLERANCE = 1e-9
"""Posteriors or times this close are equal, so that rounding never decides a tie."""


def per(part: float, whole: float, unit: float = 1.0) -> float | None:
    return float(unit * part / whole) if whole else None


def finite(value: float) -> float | None:
    """For JSON, which has no infinity."""
    return value if math.isfinite(value) else None


def number(text: str) -> float:
    """As a person types it: a decimal comma will do. Raises ``CnvizError``."""
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise CnvizError(f"{quote(text)} is not a number") from None


def check_range(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        bounds = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise CnvizError(f"the {name} must be {bounds}, not {value:g}")
