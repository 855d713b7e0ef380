"""A workbook's number as the spreadsheet displays it, by the format codes of ECMA-376, part 1, 18.8.31.

Separators and names are English, since a workbook does not keep those of the computer that showed it.
"""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

_PIECE = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+(?:\.0+)?|.', re.I | re.S)
_CALENDAR = re.compile(r"[ymdhs]|\[(h+|m+|s+)]", re.I)
_PLACES = "0", "#", "?"
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905


def displayed(number: float, code: str, epoch: datetime) -> str:
    """``epoch`` is the workbook's day 0. Raises ``ArithmeticError`` where a spreadsheet shows only hashes."""
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(code):
        if piece == ";":
            sections.append([])
        else:
            sections[-1].append(piece)
    at = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    if any(re.match(r"\[[<>=]", piece) for piece in sections[0]):
        at = next((n for n, pieces in enumerate(sections) if _applies(pieces, number)), 0)
    pieces = sections[at]
    if any(map(_CALENDAR.match, pieces)):
        return _moment(number, pieces, epoch)
    with localcontext(prec=400, rounding=ROUND_HALF_UP):
        return "-" * (number < 0 and at == 0) + _figures(Decimal(f"{abs(number):.15g}"), pieces)


def _applies(pieces: list[str], number: float) -> bool:
    for piece in pieces:
        if test := re.fullmatch(r"\[([<>=]+)(-?\d+\.?\d*)]", piece):
            return ("<" if number < float(test[2]) else ">" if number > float(test[2]) else "=") in test[1]
    return True


def _literal(piece: str) -> str:
    if piece[0] == "[":
        return piece[2:-1].partition("-")[0] if piece.startswith("[$") else ""  # a currency, or else a colour
    return {'"': piece[1:-1], "\\": piece[1:], "_": " ", "*": ""}.get(piece[0], piece)


def _figures(number: Decimal, pieces: list[str]) -> str:
    places = [n for n, piece in enumerate(pieces) if piece in _PLACES]
    if not places or any(piece.lower() in ("e+", "e-") for piece in pieces):
        general = f"{number.normalize():f}"  # in full: an id that is shown as 1.2E+11 would match nothing
        parts = (general if piece.lower() in ("general", "@") else _literal(piece) for piece in pieces)
        return general if places else "".join(parts)
    if fraction := re.fullmatch(r"([#0] )?\?+/(\?+|[1-9]\d*)", "".join(map(_literal, pieces))):
        return _fraction(number, bool(fraction[1]), fraction[2])
    point = pieces.index(".") if "." in pieces else len(pieces)
    whole, decimals = [n for n in places if n < point], [n for n in places if n > point]
    commas = [n for n, piece in enumerate(pieces) if piece == "," and n > places[0]]
    number = number.scaleb(2 * pieces.count("%") - 3 * sum(n > places[-1] for n in commas))
    before, _, after = f"{number:.{len(decimals)}f}".partition(".")
    digits = before.lstrip("0").zfill(len("".join(pieces[n] for n in whole).lstrip("#?")))
    out = ["" if n in places or n in commas else _literal(piece) for n, piece in enumerate(pieces)]
    if digits and any(n < places[-1] for n in commas):
        digits, whole = f"{int(digits):,}", whole[:1]
    for n in reversed(whole[1:]):
        digits, out[n] = digits[:-1], digits[-1:]
    first = whole[0] if whole else point
    out[first] = digits + out[first]
    for n, digit in zip(decimals, after.rstrip("0").ljust(sum(pieces[n] == "0" for n in decimals), "0"), strict=False):
        out[n] = digit
    return "".join(out)


def _fraction(number: Decimal, is_mixed: bool, below: str) -> str:
    nearest = Fraction(number).limit_denominator(10 ** len(below) - 1)
    denominator = int(below) if below.isdigit() else nearest.denominator
    above = round(number * denominator)
    whole, above = divmod(above, denominator) if is_mixed else (0, above)
    return f"{whole or ''} {above}/{denominator}".strip() if above else str(whole)


def _moment(days: float, pieces: list[str], epoch: datetime) -> str:
    codes = [piece.lower() for piece in pieces]
    decimals = max(len(code.partition(".")[2]) if code[0] == "s" else 0 for code in codes)
    elapsed = timedelta(seconds=round(days * 86400, decimals))
    moment = epoch + elapsed
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"}.intersection(codes) else moment.hour
    units = {n: code.lstrip("[")[0] for n, code in enumerate(codes) if _CALENDAR.match(code)}
    order = ["", *units.values(), ""]
    out = list(map(_literal, pieces))
    for place, (n, unit) in enumerate(units.items(), 1):
        size = codes[n].count(unit)
        if codes[n][0] == "[":
            out[n] = f"{int(elapsed.total_seconds()) // {'h': 3600, 'm': 60, 's': 1}[unit]:0{size}}"
        elif unit == "y":
            out[n] = str(moment.year)[0 if size > 2 else 2 :]
        elif unit in "md" and size > 2:
            name = _MONTHS[moment.month - 1] if unit == "m" else _DAYS[moment.weekday()]
            out[n] = name[:3] if size == 3 else name[0] if size == 5 and unit == "m" else name
        else:
            is_minute = order[place - 1] == "h" or order[place + 1] == "s"
            values = {"d": moment.day, "h": hour, "s": moment.second, "m": moment.minute if is_minute else moment.month}
            out[n] = f"{values[unit]:0{size}}"
            if "." in codes[n]:
                out[n] += f".{moment.microsecond:06}"[: decimals + 1]
    for n, code in enumerate(codes):
        if code in ("am/pm", "a/p"):
            out[n] = pieces[n].split("/")[moment.hour >= 12]
    return "".join(out)
