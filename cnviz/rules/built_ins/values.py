"""The value of each built-in, from the groups of the form that matched. None where there is no such thing."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Mapping
from decimal import Decimal

from cnviz.language import main
from cnviz.rules.built_ins.forms import HOURS, MINUTES, MONTHS, REPEATS
from cnviz.rules.built_ins.numerals import written

Groups = Mapping[str, str]
"""Those that matched, and ``all`` for the whole text."""
_DATE = re.compile(r"(?<![^ +])(?:(\d{4})-)?(0[1-9]|1[0-2])-(\d\d)(?![^ +])")


def _signed(number: Decimal, said: Groups) -> Decimal:
    number += Decimal("0.5") * ("half" in said)
    return -number if "minus" in said else number


def _number(said: Groups, _: str) -> str | None:
    return written(_signed(Decimal(said["number"]), said))


def _digits(said: Groups, _: str) -> str | None:
    digits, times = "", 1
    for term in said["all"].split():
        if term in REPEATS:
            times = REPEATS[term]
        else:
            digits, times = digits + (term if term.isdecimal() else "0") * times, 1
    return None if said["all"].split() in (["oh"], ["o"]) else digits


def _money(said: Groups, _: str) -> str | None:
    whole, cents = (Decimal(said.get(name, "0").replace("a", "1")) for name in ("whole", "cents"))
    amount = _signed(whole + cents / 100, said)
    return written(amount) if amount == int(amount) or amount != round(amount, 2) else f"{amount:.2f}"


def _date(said: Groups, language: str) -> str | None:
    if "first" in said:
        day, month = int(said["first"]), int(said["second"])
        if language == "en" and day != month and max(day, month) <= 12:
            return None  # Britain and America differ
        if language == "en-us" or (language == "en" and month > 12):
            day, month = month, day
    else:
        names = [spellings.split("|") for spellings in MONTHS[main(language)].split()]
        day = int(said["day"])
        month = next((n for n, some in enumerate(names, 1) if said["month"] in some), 0) or int(said["month"])
    year = re.sub(r" (oh|o) ", "0", said.get("year", "")).replace(" ", "")
    try:
        date = datetime.date(int(year or 2000), month, day)  # a leap year
    except ValueError:
        return None
    return date.isoformat() if year else f"{date:%m-%d}"


def dates_in_words(value: str, language: str) -> str:
    """A value, with each date in it written out."""

    def in_words(date: re.Match[str]) -> str:
        year, month, day = date[1], MONTHS[main(language)].split()[int(date[2]) - 1].partition("|")[0], int(date[3])
        if language == "en-us":
            return ", ".join(filter(None, (f"{month.title()} {day}", year)))
        said = f"{day} {month.title()}" if main(language) == "en" else f"{'1er' if day == 1 else day} {month}"
        return f"{said} {year}" if year else said

    return _DATE.sub(in_words, value)


def _time(said: Groups, language: str) -> str | None:
    hour = HOURS[said["hour"]] if said["hour"] in HOURS else int(said["hour"])
    named = said.get("minute") or said.get("by") or said.get("less") or "0"
    minutes = MINUTES.get(named) or int(named)
    if hour > 23 or minutes > 59 or ("morning" in said and hour > 12):
        return None
    if "morning" in said or ("night" in said and (hour == 12 or hour < 5)):
        hour %= 12
    elif "later" in said or "night" in said:
        hour = hour % 12 + 12
    elif "back" in said and hour == 1 and main(language) == "en":
        hour = 13  # a quarter to one is 12:45, as the clock shows it
    hour, minutes = divmod((60 * hour + (-minutes if "back" in said else minutes)) % (24 * 60), 60)
    return f"{hour:02}:{minutes:02}"


VALUES: dict[str, Callable[[Groups, str], str | None]] = {
    "number": _number,
    "digits": _digits,
    "money": _money,
    "date": _date,
    "time": _time,
}
