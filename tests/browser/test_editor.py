import re

import pytest
from playwright.sync_api import expect

from cnviz.workspace.snapshots import TEMPLATE
from tests.browser.driver import go, served, settle, slider, tab, upload, visit
from tests.helpers import RULES_TEXT, SAMPLE, slf

CALL = "call.slf", slf([0, 0.4, 1], [(0, 1, "pay", 0.6), (0, 1, "say", 0.4), (1, 2, "bill", 1)])


def strip(page):
    return page.locator(".cn-strip")


def box(page):
    return page.get_by_label("Rule file", exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def editing(page, url):
    return tab(upload(visit(page, url + "/rules"), CALL, ("rules.yaml", RULES_TEXT)), "Edit")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def end_of_line(page, line):
    box(page).click()
    end = len("\n".join(box(page).input_value().split("\n")[:line]))  # the arrow keys go by wrapped lines
    box(page).evaluate("(box, end) => box.setSelectionRange(end, end)", end)


def retype(page, line, text):
    """Replace a line, keeping its indent."""
    end_of_line(page, line)
    press(page, *["Shift+ArrowLeft"] * len(box(page).input_value().split("\n")[line - 1].strip()))
    page.keyboard.type(text)


def apply(page):
    press(page, "Control+Enter")
    expect(page.get_by_text("These rules are in use")).to_be_visible()
    return settle(page)


def expect_change(page, text):
    """The effect box lists it, once its menu is opened."""
    menu = settle(page).get_by_role("button", name="See 1 utterance")
    menu.click()
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text(text)
    menu.click()
    expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()


def kept(page):
    expect(page.get_by_text("Text kept")).to_be_visible()
    return settle(page)


def test_a_new_concept_and_rule_are_typed_and_fire(page, url):
    end_of_line(editing(page, url), 6)
    page.keyboard.type("\n- when: Say\nthen: Speak()")
    end_of_line(page, 5)
    page.keyboard.type("\nSay: [pay bill]")
    typed = RULES_TEXT.replace(
        "interpretations:", "  Say: [pay bill]\ninterpretations:\n  - when: Say\n    then: Speak()"
    )
    expect(box(page)).to_have_value(typed)
    expect(box(apply(page))).to_be_focused()
    expect_change(page, "Pay(Bill) → Speak()")
    expect(strip(go(page, "Lattice"))).to_contain_text("Speak()")


def test_the_first_rules_can_be_typed(page, url):
    tab(upload(visit(page, url + "/rules"), CALL), "Errors")
    button(page, "Write the rules").click()
    retype(page, 3, "Greeting: [pay]")
    expect(box(apply(page))).to_be_focused()
    expect(strip(go(page, "Lattice"))).to_contain_text("Greet()")


def test_long_lines_wrap_and_keep_their_numbers(page, url):
    end_of_line(editing(page, url), 5)
    page.keyboard.insert_text("".join(f"\n  # {'a longer phrase, ' * n}{'x' * 3 * n}" for n in range(40)))
    wide, width = box(kept(page)).evaluate("box => [box.scrollWidth, box.clientWidth]")
    assert wide == width
    press(page, "Backspace", "Shift+ArrowUp", "Shift+ArrowUp", "Enter", "Control+End")
    last = kept(page).locator(".numbers > *").last
    expect(last).to_have_text(str(box(page).input_value().count("\n") + 1))
    below = box(page).evaluate("box => box.getBoundingClientRect().top + box.scrollHeight - box.scrollTop")
    assert last.bounding_box()["y"] + 20 == pytest.approx(below - 8, abs=1)  # the box's padding


def test_each_key_of_a_rule_finds_its_indent(page, url):
    tab(upload(visit(page, url + "/rules"), CALL), "Errors")
    button(page, "Write the rules").click()
    box(page).click()
    press(page, "Control+End")
    page.keyboard.type(
        "- when: not Greeting\nthen: A()\nsay: one\n- when: Greeting\nsay: two\nthen: B()\ntests:\nhi: Greet()"
    )
    rules = "  - when: not Greeting\n    then: A()\n    say: one\n  - when: Greeting\n    say: two\n    then: B()\n"
    expect(box(apply(page))).to_have_value(TEMPLATE + rules + "tests:\n  hi: Greet()")


def test_the_first_rules_are_scored_after_a_faulty_upload(page, url):
    table = "calls.csv", "file,transcript,meaning\ncall,pay bill,Greet\n"
    upload(visit(page, url + "/rules"), CALL, ("rules.yaml", "concepts: ["))
    expect(page.get_by_text("Not kept: call.slf")).to_be_visible()
    upload(page, CALL, table)
    button(page, "Write the rules").click()
    retype(page, 3, "Greeting: [pay]")
    expect(apply(page).get_by_text("1 fixed, 0 broken")).to_be_visible()


def test_selecting_pasting_indenting_undoing_and_leaving(page, url):
    end_of_line(editing(page, url), 5)
    press(page, "Shift+Home", "Control+c", "Control+End", "Control+v")
    expect(box(page)).to_have_value(RULES_TEXT + "  Line: [line]")
    expect(page.locator(".numbers")).to_contain_text("13")
    press(page, "Shift+Home", "Tab")
    expect(box(kept(page))).to_have_value(RULES_TEXT + "    Line: [line]")
    press(page, "Shift+Tab", "Shift+Tab")
    expect(box(page)).to_have_value(RULES_TEXT + "Line: [line]")
    press(page, *["Control+z"] * 4)
    expect(box(page)).to_have_value(RULES_TEXT)
    press(page, "Control+Shift+z")
    button(page, "Discard").click()
    expect(box(settle(page))).to_have_value(RULES_TEXT)
    press(page, "Control+z")
    expect(box(page)).to_have_value(RULES_TEXT + "  Line: [line]")
    press(page, "Escape", "Shift+Tab")
    expect(button(page, "Download this text")).to_be_focused()
    with page.expect_download() as download:
        press(page, "Enter")
    assert download.value.path().read_text() == RULES_TEXT + "  Line: [line]"


def test_a_fault_is_marked_until_it_is_put_right(page, url):
    retype(editing(page, url), 11, "- when: Bil")
    press(page, "Control+Enter")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("Line 11")
    expect(page.locator(".numbers mark")).to_have_text("11")
    page.keyboard.type("l or Line")
    expect(page.locator(".numbers mark")).to_have_count(0)
    expect(strip(go(page, "Lattice"))).to_contain_text("Pay(Bill)")
    expect(box(go(page, "Rules"))).to_have_value(RULES_TEXT.replace("when: Bill", "when: Bill or Line"))


def test_typing_straight_after_apply_and_before_a_reload_is_kept(page, url):
    retype(editing(page, url), 8, "then: One")
    press(page, "Control+Enter")
    page.keyboard.type("TwoThree", delay=60)
    expect(page.locator(".cn-parts")).to_contain_text("1 changed")
    kept(page).keyboard.type("Four")
    page.reload()
    expect_change(page, "Pay(Bill) → One")
    button(tab(page, "Why"), "Go to the text").click()
    expect(box(page)).to_have_value(RULES_TEXT.replace("Pay(Bill)", "OneTwoThreeFour"))
    kept(page).get_by_role("button", name="Ctrl+Enter").click()
    expect_change(page, "One → OneTwoThreeFour")
    expect(settle(page).get_by_text("Typed earlier")).to_have_count(0)


def test_typing_goes_on_through_a_restart(page, data_folder):
    with served(data_folder) as server:
        retype(editing(page, server.url), 8, "then: Before")
        kept(page)
    page.keyboard.type("During")
    with served(data_folder, port=server.port):
        box(kept(page)).focus()  # after a slow start, Streamlit's notice has taken it
        page.keyboard.type("After")
        expect_change(apply(page), "Pay(Bill) → BeforeDuringAfter")
        expect(page.get_by_text("Typed earlier")).to_have_count(0)


def test_two_tabs_merge_other_lines_and_show_a_conflict(page, url):
    retype(editing(page, url), 2, "Pay: [pay, mine]")
    other = tab(visit(page.context.new_page(), kept(page).url), "Edit")
    retype(other, 5, "Line: [line, theirs]")
    apply(other)
    expect(box(apply(page))).to_have_value(re.compile(r"\[pay, mine\].*\[line, theirs\]", re.S))

    retype(other, 8, "then: Theirs")
    apply(other)
    retype(page, 8, "then: Mine")
    press(page, "Control+Enter")
    expect(page.get_by_text("conflict in 1 place")).to_be_visible()
    expect(page.locator(".numbers mark")).to_have_text("8")
    expect(page.get_by_test_id("stCode")).to_contain_text(["then: Mine", "then: Theirs"])
    button(settle(page), "Keep mine").click()
    expect_change(page, "Theirs → Mine")


def test_a_closed_tabs_snapshot_is_opened_and_merged(page, url):
    other = tab(visit(page.context.new_page(), editing(page, url).url), "Edit")
    retype(other, 2, "Pay: [pay, closed]")
    kept(other).close()
    retype(page, 8, "then: Newer")
    button(apply(page), "Open it").click()
    kept(page).get_by_role("button", name="Ctrl+Enter").click()
    expect(box(page)).to_have_value(re.compile(r"closed.*Newer", re.S))


def test_a_double_click_undoes_once_and_history_redoes(page, url):
    editing(page, url)
    for name in "Second", "Third":
        retype(page, 8, f"then: {name}")
        apply(page)
    page.get_by_role("button", name="Undo").click(click_count=2, delay=150)
    expect_change(page, "Third → Second")
    tab(settle(page), "History").get_by_test_id("stRadio").get_by_text("Third").last.click()
    button(page, "Restore version 3").click(click_count=2, delay=150)
    expect_change(page, "Second → Third")
    expect(settle(page).get_by_test_id("stMain").get_by_role("radio")).to_have_count(5)
    for change in "Third → Second", "Second → Pay(Bill)":
        page.wait_for_timeout(500)  # not a double click
        page.get_by_role("button", name="Undo").click()
        expect_change(page, change)
        settle(page)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_leaving_just_after_typing_does_not_set_some_aside(page, url):
    tab(visit(page, url + "/rules"), "Edit")
    for delay in 0, 30, 100, 300:
        box(page).click()
        page.keyboard.type(" ")
        page.get_by_test_id("stTopNavLink").filter(has_text="Lattice").click(delay=delay)
        expect(go(settle(page), "Rules").get_by_label("Set some aside")).not_to_be_checked()


def test_the_phrase_dialog_warns_and_forgets_what_was_cancelled(page, url):
    add = visit(page, url + "/rules?utterance=fr-c3-42").locator(".cn-sentence").get_by_role("button", name="tonalité")
    add.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox", name="Phrase").click(click_count=3)
    page.keyboard.type("facture\n")
    expect(dialog).to_contain_text('Facture already has "facture"')
    expect(button(page, "Add anyway")).to_be_visible()
    dialog.get_by_role("combobox").click(click_count=3)
    page.keyboard.type("Nouveau\n", delay=30)
    expect(dialog).to_contain_text("Nouveau is a new concept")
    settle(page).keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    add.click()
    button(page, "Add").click()
    expect(page.get_by_text('Added "tonalité" to Panne')).to_be_visible()


def test_a_gap_is_found_fixed_by_clicks_and_kept_after_a_restart(page, data_folder):
    rules = (SAMPLE / "rules.yaml").read_bytes()
    with served(data_folder) as server:
        tab(visit(page, server.url + "/rules"), "Suggestions")  # a deep link as the server's first visit
        page.locator(".cn-suggestion").filter(has_text="tonalité").get_by_role("checkbox").check()
        page.get_by_role("button", name="Apply the ticked").click()
        expect(page.get_by_text("1 fixed, 0 broken, 0 changed, of 80 scored")).to_be_visible()
        settle(page).get_by_text("Set some aside").click()
        expect(page.locator(".cn-effect")).to_contain_text("Set aside")
        effect = settle(page).locator(".cn-parts").inner_text()
    with served(data_folder) as server:
        expect(strip(visit(page, server.url + "/?utterance=fr-c3-42"))).to_contain_text(
            "✓ That is what the caller meant"
        )
        expect(go(page, "Rules").get_by_label("Set some aside")).to_be_checked()
        expect(page.locator(".cn-parts")).to_have_text(effect, use_inner_text=True)
        page.get_by_text("Set some aside").click()
        expect(page.get_by_text("of 80 scored")).to_be_visible()
        settle(page).get_by_role("button", name="Undo").click()
        expect(page.get_by_text("0 fixed, 1 broken")).to_be_visible()
        tab(settle(page), "History").get_by_test_id("stRadio").get_by_text("tonalité").last.click()
        expect(page.get_by_text("From version 2 to version 3")).to_be_visible()
        expect(page.get_by_test_id("stRadio").get_by_text("Meaning errors")).to_have_count(3)
        expect(page.locator(".cn-full")).to_contain_text("0 fixed, 1 broken")
        settle(page).get_by_text("See 1 utterance").click()
        page.get_by_role("row").filter(has_text="✗ broken").first.get_by_role("button").click()
        expect(page.locator(".board")).to_be_visible()
    assert (SAMPLE / "rules.yaml").read_bytes() == rules


def test_the_users_own_rule_file_is_followed_and_never_written(page, data_folder, tmp_path):
    (tmp_path / CALL[0]).write_text(CALL[1])
    (rules := tmp_path / "mine.yaml").write_text(RULES_TEXT)
    with served(data_folder, tmp_path / CALL[0], "--rules", rules, "--threshold", 0.25) as server:
        retype(tab(visit(page, server.url + "/rules"), "Edit"), 8, "then: InApp")
        apply(page)
        expect(strip(go(page, "Consensus"))).to_contain_text("InApp")
        expect(slider(page, "Confidence threshold")).to_have_attribute("aria-valuetext", "0.25")
        assert rules.read_text() == RULES_TEXT
        rules.write_text(RULES_TEXT.replace("Pay(Bill)", "OnDisk"))
        expect(strip(go(page, "Lattice"))).to_contain_text("OnDisk")
        go(page, "Rules").get_by_role("button", name="Undo").click()
        expect(strip(go(settle(page), "Lattice"))).to_contain_text("InApp")
