"""Sentences that are easily misread, through the commands."""

import json

import pytest


def rules(head, *interpretations):
    """Each interpretation is a condition and a meaning."""
    return f"{head}\ninterpretations: {json.dumps([{'when': when, 'then': then} for when, then in interpretations])}\n"


def valued(head):
    return rules(head, ("X", "Do({X})"))


TIMER = valued('language: en\nconcepts: {X: ["{number} minute[s]"]}')
MONEY = valued('language: en\nconcepts: {X: ["{money}"]}')
ROOM = valued("language: fr\nconcepts: {X: {hall: [entrée], workshop: [l'atelier]}}")
DEVICE = valued("language: tr\nconcepts: {X: {heater: [ısıtıcı], window: [ikinci pencere]}}")
LAMP = valued('concepts: {X: {light: ["lamp[s]"], dim: ["dimm(e|en)"]}}')
ORDER = valued("adjacent: true\nconcepts: {X: {plain: [no cheese], cheese: [cheese]}}")
TRIP = rules(
    'parts: {City: {leeds: [leeds]}}\nconcepts: {From: ["(from|leave) {City}"], To: ["to {City}"]}',
    ("From or To", "Trip(from={From}, to={To})"),
)
LEVEL = rules(
    "language: en\nconcepts: {N: {'50': ['50']}, Percent: ['%']}",
    ("N and Percent", "Level({N})"),
    ("N", "Channel({N})"),
)
CASES = [
    (rules("concepts: {Tv: [テレビ], Stop: [消して]}", ("Tv and Stop", "TvOff")), "テ レ ビ を 消 して", "TvOff"),
    (valued("concepts: {X: {study: [书房]}}"), "打开书房的灯。", "Do(study)"),
    (ROOM, "allume dans l'entrée", "Do(hall)"),
    (ROOM, "allume dans l' atelier", "Do(workshop)"),
    (DEVICE, "Isıtıcı kapat.", "Do(heater)"),
    (DEVICE, "İkinci pencere", "Do(window)"),
    (valued("language: en\nconcepts: {X: {short: [5 minute]}}"), "a 5-minute timer", "Do(short)"),
    (TIMER, "a 5-minute timer", "Do(5)"),
    (TIMER, "forty five minutes", "Do(45)"),
    (MONEY, "move two hundred and fifty pounds to my savings", "Do(250)"),
    (MONEY, "twenty pounds on friday five o'clock", "Do(20)"),
    (valued("adjacent: true\nconcepts: {X: {'25': [twenty five]}}"), "twenty pounds on friday five o'clock", None),
    (ORDER, "No, I said cheese", "Do(cheese)"),
    (ORDER, "no cheese", "Do(plain)"),
    (TRIP, "I want to leave leeds", "Trip(from=leeds)"),
    (LEVEL, "put it on 50%", "Level(50)"),
    (LAMP, "lamps", "Do(light)"),
    (LAMP, "dimmen", "Do(dim)"),
    (valued('language: en\nconcepts: {X: ["{number}"]}'), "pay 1,000", "Do(1000)"),
]


@pytest.mark.parametrize(("text", "sentence", "meaning"), CASES, ids=[case[1] for case in CASES])
def test_the_reading_is_right_in_every_command(cli, tmp_path, text, sentence, meaning):
    (tmp_path / "rules.yaml").write_text(text, "utf-8")
    (tmp_path / "heard.jsonl").write_text(json.dumps({"id": "u", "hypotheses": [{"text": sentence}]}))
    (tmp_path / "utterances.tsv").write_text(
        f"id\treference\tinterpretation\nu\t{sentence}\t{meaning or ''}\n", "utf-8"
    )

    def result(*arguments):
        return json.loads(cli(*arguments, "--rules", "rules.yaml", "--format", "json").stdout)

    assert result("interpret", sentence)["interpretation"] == meaning
    assert result("build", "heard.jsonl")["interpretation"] == meaning
    for score in result("evaluate", ".")["methods"].values():
        assert [score[name] for name in ("wer", "fa", "sub", "fr")] == [0, 0, 0, 0]
