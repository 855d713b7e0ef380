"""A workbook's number as the spreadsheet displays it, by the format codes of ECMA-376, part 1, 18.8.31.

Separators and names are English, since a workbook does not keep those of the computer that showed it.
"""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+(?:\.0+)?|.', re.I | re.S)
_CALENDAR = re.compile(r"[ymdhs]|\[(h+|m+|s+)]", re.I)
_PLACES = "0", "#", "?"
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905


def displayed(number: float, code: str, epoch: datetime) -> str:
    """``epoch`` is the workbook's day 0. Raises ``ArithmeticError`` where a spreadsheet shows only hashes."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    at = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    if any(re.match(r"\[[<>=]", token) for token in sections[0]):
        at = next((n for n, tokens in enumerate(sections) if _applies(tokens, number)), 0)
    tokens = sections[at]
    if any(map(_CALENDAR.match, tokens)):
        return _moment(number, tokens, epoch)
    with localcontext(prec=400, rounding=ROUND_HALF_UP):
        return "-" * (number < 0 and at == 0) + _figures(Decimal(f"{abs(number):.15g}"), tokens)


def _applies(tokens: list[str], number: float) -> bool:
    for token in tokens:
        if test := re.fullmatch(r"\[([<>=]+)(-?\d+\.?\d*)]", token):
            return ("<" if number < float(test[2]) else ">" if number > float(test[2]) else "=") in test[1]
    return True


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""  # a currency, or else a colour
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}.get(token[0], token)


def _figures(number: Decimal, tokens: list[str]) -> str:
    places = [n for n, token in enumerate(tokens) if token in _PLACES]
    if not places or any(token.lower() in ("e+", "e-") for token in tokens):
        general = f"{number.normalize():f}"  # in full: an id that is shown as 1.2E+11 would match nothing
        parts = (general if token.lower() in ("general", "@") else _literal(token) for token in tokens)
        return general if places else "".join(parts)
    if fraction := re.fullmatch(r"([#0] )?\?+/(\?+|[1-9]\d*)", "".join(map(_literal, tokens))):
        return _fraction(number, bool(fraction[1]), fraction[2])
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = [n for n in places if n < point], [n for n in places if n > point]
    commas = [n for n, token in enumerate(tokens) if token == "," and n > places[0]]
    number = number.scaleb(2 * tokens.count("%") - 3 * sum(n > places[-1] for n in commas))
    before, _, after = f"{number:.{len(decimals)}f}".partition(".")
    digits = before.lstrip("0").zfill(len("".join(tokens[n] for n in whole).lstrip("#?")))
    out = ["" if n in places or n in commas else _literal(token) for n, token in enumerate(tokens)]
    if digits and any(n < places[-1] for n in commas):
        digits, whole = f"{int(digits):,}", whole[:1]
    for n in reversed(whole[1:]):
        digits, out[n] = digits[:-1], digits[-1:]
    first = whole[0] if whole else point
    out[first] = digits + out[first]
    for n, digit in zip(decimals, after.rstrip("0").ljust(sum(tokens[n] == "0" for n in decimals), "0"), strict=False):
        out[n] = digit
    return "".join(out)


def _fraction(number: Decimal, is_mixed: bool, below: str) -> str:
    nearest = Fraction(number).limit_denominator(10 ** len(below) - 1)
    denominator = int(below) if below.isdigit() else nearest.denominator
    above = round(number * denominator)
    whole, above = divmod(above, denominator) if is_mixed else (0, above)
    return f"{whole or ''} {above}/{denominator}".strip() if above else str(whole)


def _moment(days: float, tokens: list[str], epoch: datetime) -> str:
    codes = [token.lower() for token in tokens]
    decimals = max(len(code.partition(".")[2]) if code[0] == "s" else 0 for code in codes)
    elapsed = timedelta(seconds=round(days * 86400, decimals))
    moment = epoch + elapsed
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"}.intersection(codes) else moment.hour
    units = {n: code.lstrip("[")[0] for n, code in enumerate(codes) if _CALENDAR.match(code)}
    order = ["", *units.values(), ""]
    out = list(map(_literal, tokens))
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
            out[n] = tokens[n].split("/")[moment.hour >= 12]
    return "".join(out)
