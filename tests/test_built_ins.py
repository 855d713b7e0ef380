"""Numbers, digits, money, dates and times. Each expected value is worked out by hand."""

import csv
from functools import cache

import pytest

import cnviz
from tests.helpers import ROOT

WRITTEN = ROOT.parent / "shared" / "corpora" / "written-numbers" / "cases.tsv"

CASES = """
en number: two hundred and fifty = 250; twenty-five = 25; 1,000 = 1000; minus two point five = -2.5
en number: a hundred and one = 101
en number: 2 million = 2000000; 1.5 million = 1500000; two point five million = 2500000; 2 hundred and fifty = 250
en number: two hundred and 50 = 250; three and a half = 3.5; zero point oh five = 0.05; -7 = -7; .5 = 0.5; zero = 0
en number: forty uh five = 45; give me seven of them = 7; two point twenty five = 2.25; five or six = 5+6; ٣ = 3
en number: nineteen sixty =; twenty first =; two dozen =; one third =; 8:30 =; 447-110 =; 1,00 =; b12 =; the red ones =
fr number: quatre-vingt-dix-sept = 97; deux virgule cinq = 2.5; 1 000 = 1000; 2,5 = 2.5; moins vingt et un = -21
de number: eine million = 1000000; zweiundvierzig = 42; 1.000 = 1000
es number: veinte y uno = 21; dos mil millones = 2000000000
it number: duecentotre = 203
en digits: four four seven double one oh = 447110; 447-110 = 447110; oh seven triple 2 = 07222; 1,5,2 = 152
en digits: 15,236 = 15236
en digits: (412) 268-3000 = 4122683000; zero zero seven = 007; twenty five eleven = 2511; oh =; 3.5 =
fr digits: zéro six douze trente-quatre = 061234
en money: twelve pounds fifty = 12.50; £250 = 250; $12.50 = 12.50; fifty pence = 0.50; 50p = 0.50; a pound = 1
en money: 250 € = 250
en money: ten dollars and five cents = 10.05; a thousand quid = 1000; ten pounds and two teas = 10; £1,200.00 = 1200
en money: twenty pounds five o'clock = 20; two pounds oh five = 2.05; £2.5 million = 2500000
en money: 3 and a half dollars = 3.50
en money: two dollars and a cent = 2.01
en money: fifty =; one fifty five dollars =; twelve pounds fifty five sixty =; ten pounds five hundred =
fr money: deux euros vingt = 2.20; 12,50 € = 12.50; un million d'euros = 1000000; cinq centimes = 0.05
en date: the twenty first of march = 03-21; may 2nd 1965 = 1965-05-02; March the third, 2021 = 2021-03-03
en date: 4 July = 07-04
en date: june first nineteen oh five = 1905-06-01; 1965-05-02 = 1965-05-02; 25/12/2020 = 2020-12-25
en date: february 29th = 02-29
en date: march first two thousand pounds = 03-01; february thirtieth =; may second sixty five =; 5/2/1965 =; may i =
en-GB date: 5/2/1965 = 1965-02-05
en-US date: 5/2/1965 = 1965-05-02
fr date: le premier mai = 05-01; 1er août 2020 = 2020-08-01; trente et un décembre mille neuf cent dix = 1910-12-31
en time: half past three = 03:30; 8:30 pm = 20:30; 8pm = 20:00; twelve a.m. = 00:00; ten to six in the evening = 17:50
en time: nine oh five = 09:05; noon = 12:00; quarter to twelve pm = 11:45; eleven at night = 23:00; 8.15 a.m. = 08:15
en time: twelve midnight = 00:00; seven minutes past two = 02:07; three =; 25:00 =; eight seventy =; from 9 to 5 =
fr time: huit heures du soir = 20:00; 8h30 = 08:30; midi et quart = 12:15; trois heures moins le quart = 02:45
fr time: deux heures de l'après-midi = 14:00; minuit moins dix = 23:50; vingt et une heures zéro cinq = 21:05
"""


@cache
def rules(language, phrase):
    text = f'language: {language}\nconcepts:\n  X: ["{phrase}"]\ninterpretations:\n  - when: X\n    then: "{{X:all}}"\n'
    return cnviz.parse_rules(text)


def cases():
    for line in CASES.strip().split("\n"):
        head, _, rest = line.partition(": ")
        for case in rest.split("; "):
            said, _, value = case.partition(" =")
            yield *head.split(), said, value.strip() or None


@pytest.mark.parametrize(("language", "kind", "said", "value"), list(cases()))
def test_values(language, kind, said, value):
    assert rules(language, f"{{{kind}}}").read(f"bon {said} merci").interpretation == value


@pytest.mark.parametrize(
    ("phrase", "said", "value"),
    [
        ("for {number 1..12}", "for twelve", "12"),
        ("for {number 1..12}", "for twelve hundred", None),
        ("{number} minute[s]", "forty five minutes", "45"),
        ("{number 1..9} minute[s]", "forty five minutes", None),
        ("{number} second[s]", "one second", "1"),
        ("{number}%", "put it on 50%", "50"),
        ("{digits 4}", "one two three four five", None),
        ("{digits 4..5}", "one two three four five", "12345"),
        ("at {time}", "at three", "03:00"),
        ("at {time}", "at three pounds", None),
        ("on {date}", "on the first of may", "05-01"),
        ("on the {date}", "on the first of may", "05-01"),
    ],
)
def test_within_a_phrase(phrase, said, value):
    assert rules("en", phrase).read(said).interpretation == value


def test_a_very_long_number_is_read_in_good_order():
    assert rules("en", "{digits}").read("one " * 3000).interpretation == "1" * 3000
    assert rules("en", "{number}").read("9" * 5000).interpretation is None


@pytest.mark.skipif(not WRITTEN.exists(), reason="the public files in ../shared are absent")
def test_the_public_cases():
    rows = list(csv.DictReader(WRITTEN.read_text("utf-8").splitlines(), delimiter="\t"))
    given = [(rules(row["language"], f"{{{row['kind']}}}").read(row["said"]).interpretation, row) for row in rows]
    missed = [(value, row["said"]) for value, row in given if value != row["value"]]
    assert len(missed) <= 0.07 * len(rows), missed
    assert sum(value is not None for value, _ in missed) <= 0.01 * len(rows), missed


DATED = """
language: %s
parts: {When: ["{date}"]}
concepts: {Day: ["{When}"], Age: {10-12: [junior]}}
interpretations:
  - {when: Day, then: "Book(on={Day:last}, age={Age})", say: "[{Age}] {Day:last} sharp"}
"""


@pytest.mark.parametrize(
    ("language", "said", "wording"),
    [
        ("en", "the third of june", "3 June"),
        ("en-GB", "junior may second nineteen sixty five", "10-12 2 May 1965"),
        ("en-US", "june third", "June 3"),
        ("en-US", "may 2nd 1965", "May 2, 1965"),
        ("fr", "le premier aout", "1er août"),
        ("fr", "le 21 février 2020", "21 février 2020"),
    ],
)
def test_a_date_is_worded_as_people_say_it(language, said, wording):
    assert cnviz.parse_rules(DATED % language).read(said).meaning.wording == f"{wording} sharp"


def test_a_question_between_two_dates_words_both_and_the_meaning_keeps_its_figures():
    one, other = (cnviz.parse_rules(DATED % "en").read(f"may {day} 1965").meaning for day in ("2nd", "22nd"))
    assert one.or_else(other) == "2 May 1965, or 22 May 1965"
    assert one.interpretation == "Book(on=1965-05-02)"
