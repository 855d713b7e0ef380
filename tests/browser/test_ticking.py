"""From no rules to a score, and suggestions taken together."""

from playwright.sync_api import expect

from tests.browser.driver import served, settle, visit
from tests.test_suggestions import PAY, STOP, corpus


def test_a_draft_is_scored_on_those_that_it_set_aside(page, tmp_path):
    (folder := tmp_path / "calls").mkdir()
    (corpus(folder, *[("pay", "pay", "Pay()"), ("stop", "stop", "Stop()")] * 10) / "rules.yaml").unlink()
    with served(tmp_path / "data", folder) as server:
        visit(page, server.url)
        page.get_by_test_id("stTopNavLink").filter(has_text="Rules").click()
        settle(page).get_by_role("button", name="Draft the rules").click()
        expect(page.locator(".cn-facts")).to_contain_text("Set aside0 of 6 wrong")
        expect(settle(page).get_by_label("Set some aside")).to_be_checked()


def test_phrases_and_a_rule_go_in_together_and_one_undo_takes_them_back(page, tmp_path):
    calls = [("clear the bill", "clear the bill", PAY), *[("cancel line", "council line", STOP)] * 2]
    calls += [("goodbye", "goodbye", "Leave()")] * 5
    (folder := tmp_path / "calls").mkdir()
    with served(tmp_path / "data", corpus(folder, *calls)) as server:
        visit(page, server.url + "/rules?tab=suggestions")
        apply, facts = page.get_by_role("button", name="Apply the ticked"), page.locator(".cn-facts")
        expect(apply).to_be_disabled()
        page.get_by_text("Tick all but the mishearings").click()
        expect(page.get_by_label("Leave")).to_be_checked()
        expect(page.get_by_label("council")).not_to_be_checked()
        apply.click()
        expect(page.get_by_text("6 fixed, 0 broken")).to_be_visible()
        expect(facts).to_contain_text("2 of 8 wrong")
        settle(page).get_by_test_id("stMain").get_by_role("button", name="Undo").click()
        expect(facts).to_contain_text("8 of 8 wrong")
