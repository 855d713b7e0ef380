"""The ways of saying each built-in, as patterns over a line of terms in which a space follows each term."""

from __future__ import annotations

from typing import NamedTuple

from cnviz.rules.built_ins.numerals import COUNTING

MONTHS = {
    "en": "january|jan february|feb march april may june july august|aug september|sept october|oct november|nov "
    "december|dec",
    "fr": "janvier février|fevrier mars avril mai juin juillet août|aout septembre octobre novembre décembre|decembre",
}
HOURS = {"noon": 12, "midday": 12, "midi": 12, "midnight": 0, "minuit": 0}
MINUTES = {"half": 30, "demi": 30, "demie": 30, "quarter": 15, "quart": 15, "3 quarts": 45}
REPEATS = {"double": 2, "triple": 3, "treble": 3}

_SYMBOLS = r"£|\$|€|¥"
_UNITS = {
    "en": "pounds|pound|quid|dollars|dollar|bucks|euros|euro|yen|rupees|rupee|francs|franc",
    "fr": "euros|euro|dollars|dollar|livres|livre|francs|franc|balles",
}
_CENTS = {"en": "pence|penny|pennies|p|cents|cent", "fr": "centimes|centime|pence|penny"}
_CLOCK = {"en": "o'clock|oclock|o clock", "fr": "heures|heure|h"}
_NUMBER = r"-?\d+(?:\.\d+)?"


class Form(NamedTuple):
    pattern: str
    needs_lead: bool = False
    """Whether it counts only after other words of its phrase, as a bare "three" does in ``at {time}``."""


def languages(kind: str) -> list[str]:
    return list(COUNTING if kind in ("number", "digits") else MONTHS)


def forms(kind: str, language: str) -> list[Form]:
    found = {"number": _number, "digits": _digits, "money": _money, "date": _date, "time": _time}[kind](language)
    return [form if isinstance(form, Form) else Form(form) for form in found]


def telling(kind: str, language: str) -> set[str]:
    """The words, numbers apart, that speak of this built-in alone. Its others, such as "the", stay empty."""
    words = {
        "money": f"{_UNITS.get(language)}|{_CENTS.get(language)}|£|$|€|¥",
        "date": MONTHS.get(language, ""),
        "time": "o'clock|oclock|pm|p.m|a.m|noon|midday|midnight|heures|heure|midi|minuit",
    }
    return set(words.get(kind, "").replace(" ", "|").split("|")) - {"", "p"}


def _unclaimed(language: str) -> str:
    """Holds after a number unless the next word makes a sum, a date or a time of it."""
    others = f"{_SYMBOLS}|{_UNITS[language]}|{_CLOCK[language]}|{MONTHS[language].replace(' ', '|')}"
    return rf"(?!(?:{others}|am|pm|a\.m|p\.m) )"


def _number(language: str) -> list[str | Form]:
    half = {"en": "and a half ", "fr": "et demi |et demie "}.get(language, "(?!)")
    return [rf"(?P<minus>(?:{COUNTING[language].minus}) )?(?P<number>{_NUMBER}) (?P<half>{half})?(?![3-9]º)"]


def _digits(language: str) -> list[str | Form]:
    repeat, zero = {"en": ("double|triple|treble", "oh|o"), "fr": ("double|triple", "0")}.get(language, ("(?!)", "0"))
    return [rf"(?:(?:(?:{repeat}) )?(?:\d+|{zero}) )+"]


def _money(language: str) -> list[str | Form]:
    units, cents, joint = f"{_UNITS[language]}|{_SYMBOLS}", _CENTS[language], COUNTING[language].joint
    minus, free = rf"(?P<minus>(?:{COUNTING[language].minus}) )?", _unclaimed(language)
    one, of, zero = ("|a", "", "oh |o |0 ") if language == "en" else ("", "(?:d' |de )?", "0 ")
    whole = rf"{minus}(?P<whole>\d+{one}) {of}(?:{units}) "
    return [
        rf"{minus}(?:{_SYMBOLS}) (?P<whole>{_NUMBER}) (?:(?:{_UNITS[language]}) )?",
        rf"{minus}(?P<whole>{_NUMBER}{one}) {of}(?:{units}) (?!\d+ {free})",
        rf"{whole}(?:{zero})?(?P<cents>\d\d?) {free}",
        rf"{whole}(?:{joint} )?(?P<cents>\d\d?{one}) (?:{cents}) ",
        rf"{minus}(?P<cents>\d+) (?:{cents}) ",
        rf"{minus}(?P<whole>\d+) (?P<half>and a half )(?:{units}) "
        if language == "en"
        else rf"{whole}(?P<half>et demi )",
    ]


def _date(language: str) -> list[str | Form]:
    month, free = f"(?P<month>{MONTHS[language].replace(' ', '|')}) ", _unclaimed(language)
    day = r"(?P<day>\d\d?)º? "
    if language == "en":
        year = r"(?:of )?(?P<year>[12]\d{3}|(?:18|19|20) (?:(?:oh|o|0) \d|\d\d)) "
        days = [rf"(?P<lead>the )?{day}(?:of )?{month}", rf"{month}(?:the )?{day}"]
    else:
        year, days = r"(?P<year>[12]\d{3}) ", [rf"(?P<lead>le )?{day}{month}"]
    return [
        *(rf"{one}(?:{year}{free}|(?!\d+ {free}))" for one in days),
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d) ",
        r"(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d{4}) ",
    ]


def _time(language: str) -> list[str | Form]:
    clock = f"(?:{_CLOCK[language]}) "
    if language == "fr":
        part = r"(?:(?P<morning>du matin )|(?P<later>de l' après midi )|(?P<night>du soir |de la nuit ))?"
        minutes = (
            r"(?:(?:et |0 )?(?P<minute>\d\d?|demie|demi|quart|3 quarts) |et 1 (?P<by>quart) "
            r"|(?P<back>moins )(?:le |1 )?(?P<less>quart|\d\d?) )(?:minutes |minute )?"
        )
        hours = rf"(?P<hour>\d\d?) {clock}", "(?P<hour>midi|minuit) "
        return [
            *(f"{hour}{rest}{part}" for hour in hours for rest in ("", minutes, r"(?:et )?(?P<minute>3 quarts) ")),
            rf"(?P<hour>\d\d?):(?P<minute>\d\d) {part}",
        ]
    part = (
        r"(?:(?P<morning>am |a\.m |a m |in the morning )"
        r"|(?P<later>pm |p\.m |p m |in the afternoon |in the evening |noon )"
        r"|(?P<night>at night |tonight |midnight ))"
    )
    hour = rf"(?P<hour>\d\d?|noon|midday|midnight) (?:{clock})?{part}?"
    way = r"(?:past |after |(?P<back>to |till |before ))"
    return [
        rf"(?P<hour>\d\d?):(?P<minute>\d\d) (?:{clock})?{part}?",
        rf"(?P<hour>\d\d?)\.(?P<minute>\d\d) {part}",
        rf"(?P<hour>\d\d?) (?:(?:oh|o|0) (?=\d )|(?=\d\d ))(?P<minute>\d\d?) {part}?",
        rf"(?P<hour>\d\d?) {clock}{part}?",
        rf"(?P<hour>\d\d?) {part}",
        rf"(?:a )?(?P<by>half|quarter|5|10|20|25) {way}{hour}",
        rf"(?P<by>\d\d?) (?:(?:minutes |minute ){way}|past ){hour}",
        r"(?P<hour>noon|midday|midnight) ",
        Form(rf"(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))? {_unclaimed(language)}", needs_lead=True),
    ]
