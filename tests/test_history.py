from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cnviz.rules.differences import diff
from cnviz.rules.editing import remove_phrase
from cnviz.rules.loader import parse_rules
from cnviz.workspace.editor import Editor, Submission
from cnviz.workspace.history import ConflictError, History, Version
from cnviz.workspace.merge import Conflict, merge
from cnviz.workspace.snapshots import Snapshot, Snapshots

BASE = "concepts:\n  A: [a]\n  B: [b]\n"
FIRST = Version(0, BASE, "mine.yaml", origin="disk")


def having(**phrases):
    return "concepts:\n" + "".join(f"  {name}: [{word}]\n" for name, word in ({"A": "a", "B": "b"} | phrases).items())


@pytest.fixture
def history(tmp_path):
    """Three versions: BASE, then A changed, then B too."""
    past = History(tmp_path, lambda: None)
    past.save(past.save(FIRST, having(A="two"), "second"), having(A="two", B="three"), "third")
    return past


def test_any_version_can_be_restored_and_so_can_the_one_that_it_replaced(history):
    assert history.restore(history.latest(), 1).text == BASE
    assert history.restore(history.latest(), 3).text == having(A="two", B="three")
    notes = [version.note for version in history.versions()]
    assert notes == ["Restored version 3", "Restored version 1", "third", "second", ""]


def test_restoring_twice_restores_once_and_never_over_an_unseen_edit(history):
    seen = history.latest()
    assert history.restore(seen, 2) == history.restore(seen, 2)
    with pytest.raises(ConflictError):
        history.restore(seen, 1)
    assert history.numbers() == [1, 2, 3, 4]


def test_undo_goes_back_an_edit_at_a_time_and_skips_what_was_undone(history):
    seen = history.latest()
    assert history.undo(seen) == history.undo(seen)
    assert (history.latest().note, history.latest().text) == ("Undid version 3: third", having(A="two"))
    history.save(history.latest(), having(A="five"), "fifth")
    history.restore(history.latest(), 3)
    texts = [history.undo(history.latest()).text for _ in range(4)]
    assert texts == [having(A="five"), having(A="two"), BASE, BASE]
    assert (history.latest().number, history.undoable(history.latest())) == (9, None)
    with pytest.raises(ConflictError):
        history.undo(seen)


def test_of_many_tabs_saving_at_once_one_wins_and_the_rest_are_told(history):
    base = history.latest()

    def save(text):
        try:
            return history.save(base, text, "edit").text
        except ConflictError:
            return None

    with ThreadPoolExecutor(8) as pool:
        assert [text for text in pool.map(save, "abcdefgh") if text] == [history.latest().text]


@pytest.mark.parametrize("content", [None, b"", b"\xff\xfe\x00", b"\0\0\0", b"concepts:\n  A: [tw"])
def test_a_damaged_text_costs_only_its_version(history, content):
    path = history.folder / "000003" / "rules.yaml"
    path.unlink() if content is None else path.write_bytes(content)
    assert history.latest().text == having(A="two")
    assert [fault.file for fault in history.faults(since=2)] == [str(path)]
    assert history.save(history.latest(), BASE, "again").number == 4
    assert ([version.number for version in history.versions()], history.faults(since=4)) == ([4, 2, 1], [])


@pytest.mark.parametrize("content", ["", "[]", "{}", "null", '{"name": 1, "note": 2, "origin": 3}'])
def test_a_damaged_description_costs_only_the_note(history, content):
    (path := history.folder / "000003" / "version.json").write_text(content)
    latest = history.latest()
    assert (latest.text, latest.name, latest.origin) == (having(A="two", B="three"), "mine.yaml", "disk")
    assert [fault.file for fault in history.faults()] == [str(path)]


@pytest.mark.parametrize(
    ("mine", "theirs", "merged", "conflicts"),
    [
        ("X b c", "a b Y", "X b Y", []),
        ("X b c", "a Y c", "X b c", [Conflict(1, ["X", "b"], ["a", "Y"])]),
        ("a X b c", "a Y b c", "a X b c", [Conflict(2, ["X"], ["Y"])]),
        ("a X b c", "a X b c", "a X b c", []),
        ("a X b c", "a Y c", "a X b c", [Conflict(2, ["X", "b"], ["Y"])]),
        ("b c", "a b Y", "b Y", []),
        ("a X c", "a X c Y", "a X c Y", []),
        ("N a X c", "a Y c Z", "N a X c Z", [Conflict(3, ["X"], ["Y"])]),
        ("a c", "a Y c", "a c", [Conflict(2, [], ["Y"])]),
        ("a X Z b c", "a X b c", "a X Z b c", [Conflict(2, ["X", "Z"], ["X"])]),
        ("a b X c", "a", "a b X c", [Conflict(2, ["b", "X", "c"], [])]),
    ],
)
def test_merges_worked_by_hand(mine, theirs, merged, conflicts):
    texts = (text.replace(" ", "\n") for text in ("a b c", mine, theirs))
    assert merge(*texts) == (merged.replace(" ", "\n"), conflicts)


@given(st.lists(st.tuples(st.sampled_from(["mine", "theirs", "nobody"]), st.integers(0, 2)), min_size=1, max_size=9))
def test_changes_that_do_not_touch_all_survive(plan):
    """Each line is left, or replaced by none, one or two lines on one side."""

    def text(*sides):
        lines = ([f"{n}.{i}" for i in range(size)] if who in sides else [str(n)] for n, (who, size) in enumerate(plan))
        return "".join(f"{line}\n" for n, part in enumerate(lines) for line in [*part, *(f"{n}{x}" for x in "abcde")])

    assert merge(text(), text("mine"), text("theirs")) == (text("mine", "theirs"), [])


DRINKS = "concepts:\n  Drink:\n    tea: [tea]\n{}{}{}  Size: [large]\n"


@pytest.mark.parametrize("between", ["", "\n", "  # more\n", "    soy: [soy]\n"])
def test_a_value_never_slips_under_a_heading_from_the_other_edit(between):
    base = DRINKS.format("", between, "")
    latte = DRINKS.format("", between, "    latte: [latte]\n")
    milk = DRINKS.format("  Milk:\n    oat: [oat]\n", between, "")
    for mine, theirs in (latte, milk), (milk, latte):
        merged = merge(base, mine, theirs)
        assert (merged.text, len(merged.conflicts)) == (mine, 1)
        assert merge(base, mine, theirs, "theirs").text == theirs


def test_a_value_follows_its_heading_to_a_new_name():
    base, latte = DRINKS.format("", "", ""), DRINKS.format("", "", "    latte: [latte]\n")
    assert merge(base, latte, base.replace("Drink", "Cup")) == (latte.replace("Drink", "Cup"), [])


def test_a_diff_gives_each_change_with_a_line_on_either_side():
    old, new = "\n".join("abcdefghi"), "\n".join("aXcYefgi")
    assert diff(old, new).split("\n") == [
        "@ line 1",
        " a",
        "-b",
        "+X",
        " c",
        "-d",
        "+Y",
        " e",
        "@ line 7",
        " g",
        "-h",
        " i",
    ]
    assert diff("a", "a" + "\nb" * 1500).split("\n")[999:] == ["+b", "@ and 502 more lines"]


@pytest.mark.parametrize(
    ("line", "gone", "left"),
    [
        ("pay, settle", "pay", "settle"),
        ("pay, settle  # both", "settle", "pay  # both"),
        ("pay, (a|b) c, settle", "pay", '"(a|b) c"\n    - settle'),
    ],
)
def test_a_phrase_is_removed_from_a_line_that_holds_several(line, gone, left):
    text = "concepts:\n  Pay:\n    - owe\n    - {}\n"
    phrase = next(one for one in parse_rules(text.format(line)).phrases if one.text == gone)
    assert remove_phrase(text.format(line), phrase) == text.format(left)


def press_apply(editor, history, snapshot, replaces=(), **choice):
    editor.receive(Snapshots(history), history.latest(), snapshot, replaces, Submission(snapshot, **choice))


def test_a_slow_apply_is_not_taken_for_a_refusal_and_its_repeat_waits_for_it(history):
    editor, latest, saving, may_save = Editor(), history.latest(), Event(), Event()
    slow = History(history.folder, lambda: saving.set() or may_save.wait(30))
    typed = Snapshot("01", having(A="typed", B="three"), latest.text)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(press_apply, editor, slow, typed)
        saving.wait(30)
        meanwhile = editor.answered
        repeat = pool.submit(editor.receive, Snapshots(history), latest, typed, [], Submission(typed))
        is_early = bool(wait([repeat], 0.1).done)
        may_save.set()
    assert (meanwhile, is_early, first.result(), repeat.result()) == (None, False, None, None)
    assert (editor.answered, editor.applied, editor.unapplied) == (typed, typed, None)
    assert [version.text for version in history.versions()][:2] == [typed.text, latest.text]


def test_a_message_is_an_edit_of_the_text_that_was_sent_which_is_then_not_sent_again(history):
    editor, latest = Editor(), history.save(history.latest(), "# 😀\n" + BASE, "a face")
    sent = editor.rules_to_send(latest)
    assert sent["text"] == latest.text
    message = {"held": sent["digest"], "snapshot": {"id": "01", "edit": [3, "\ude01!", len(BASE) + 1]}, "replaces": []}
    (restarted := Editor()).read(Snapshots(history), latest, message)
    editor.read(Snapshots(history), latest, message)
    assert (editor.snapshot, restarted.snapshot) == (Snapshot("01", "# 😁!\n" + BASE, latest.text), None)
    assert [one.rules_to_send(latest)["text"] for one in (editor, restarted)] == [None, latest.text]


def test_an_old_snapshot_is_merged_with_later_edits(history):
    Snapshots(history).keep(Snapshot("01", "# note\n" + BASE, BASE))
    press_apply(Editor(), history, Snapshots(history).waiting()["01"]._replace(id="02"), ["01"])
    assert (history.latest().text, history.latest().note) == ("# note\n" + having(A="two", B="three"), 'Wrote "# note"')
    assert Snapshots(history).waiting() == {}


@pytest.mark.parametrize(("prefer", "word"), [("mine", "mine"), ("theirs", "three")])
def test_a_conflict_waits_for_a_choice_about_the_version_seen(history, prefer, word):
    editor, text, base = Editor(), "# note\n" + having(A="two", B="mine"), BASE
    press_apply(editor, history, Snapshot("01", text, base))
    press_apply(editor, history, Snapshot("02", text, base), ["01"], prefer=prefer, seen=2)
    assert (history.latest().number, list(Snapshots(history).waiting())) == (3, ["02"])
    assert editor.conflicts(history.latest()) == [
        Conflict(3, ["  A: [two]", "  B: [mine]"], ["  A: [two]", "  B: [three]"])
    ]
    press_apply(editor, history, Snapshot("03", text, base), ["02"], prefer=prefer, seen=3)
    assert history.latest().text == "# note\n" + having(A="two", B=word)


def test_what_is_typed_before_the_answer_builds_on_what_was_applied(history):
    editor, base = Editor(), history.latest().text
    press_apply(editor, history, Snapshot("01", base.replace("two", "x"), base))
    press_apply(editor, history, Snapshot("02", base.replace("two", "xy"), base), ["01"])
    assert [version.text for version in history.versions()][:2] == [having(A=word, B="three") for word in ("xy", "x")]


def test_a_fault_keeps_the_snapshot_and_names_its_line(history):
    editor, snapshot = Editor(), Snapshot("01", having(C="(c"), BASE)
    editor.receive(Snapshots(history), history.latest(), snapshot, [])
    assert editor.faults(history.latest()) == []
    press_apply(editor, history, snapshot._replace(id="02"), ["01"])
    assert [fault.line for fault in editor.faults(history.latest())] == [4]
    assert (history.latest().number, Snapshots(history).waiting()["02"].text) == (3, snapshot.text)


def test_edits_that_merge_into_a_fault_are_offered_together(history):
    editor, base = Editor(), history.latest()
    history.save(base, base.text + "  C: [theirs]\n", "edit")
    press_apply(editor, history, Snapshot("01", mine := base.text.replace("  A:", "  C: [mine]\n  A:"), base.text))
    assert editor.offer.snapshot.text == mine + "  C: [theirs]\n"
    assert history.latest().number == 4


def test_a_snapshot_with_no_base_overwrites_nothing_unasked(history):
    Snapshots(history).keep(Snapshot("0f", having(A="two"), None))
    press_apply(editor := Editor(), history, Snapshots(history).waiting()["0f"]._replace(id="01"), ["0f"])
    assert editor.conflicts(history.latest()) == [Conflict(3, ["  B: [b]"], ["  B: [three]"])]
    assert (history.latest().number, list(Snapshots(history).waiting())) == (3, ["01"])


@pytest.mark.parametrize(("name", "content"), [("0f.json", b"[]"), ("0f.json", b'{"te'), ("0f.json", b"\xff")])
def test_a_damaged_snapshot_costs_only_itself(history, name, content):
    (path := history.folder / f"draft-{name}").write_bytes(content)
    Snapshots(history).keep(good := Snapshot("01", "typed", BASE))
    waiting = Snapshots(history).waiting()
    assert (waiting["01"], waiting["0f"].file) == (good, str(path))
