"""Choosing which column of a table holds what."""

from playwright.sync_api import expect

from tests.browser.driver import settle, unfold, upload, visit
from tests.helpers import slf
from tests.test_tables import RULES

CALLS = [(f"{id}.slf", slf([0, 1], [(0, 1, "hello", 1)])) for id in "ab"]


def choose(page, headings):
    for role, heading in headings.items():
        page.get_by_role("combobox", name=role).click()
        page.get_by_role("option", name=heading).click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)


def test_a_column_in_doubt_is_asked_about_and_the_answer_kept(page, url):
    table = "File;Text;Goal\na;hello;Bye()\nb;hello;Bye()\n"
    upload(visit(page, url), *CALLS, ("rules.yaml", RULES), ("sheet.csv", table))
    expect(page.get_by_text('because "Goal" may say what was meant')).to_be_visible()
    page.get_by_role("button", name="Choose columns").click()
    choose(page, {"What was meant": "Goal"})
    expect(page.locator(".cn-strip")).to_contain_text("Bye()")
    page.reload()
    expect(settle(page).locator(".cn-strip")).to_contain_text("Bye()")
    expect(page.get_by_role("button", name="Choose columns")).to_have_count(0)

    upload(page, ("blatt.csv", "Datei;Bedeutung\na;Tschüss()\n"))
    page.get_by_role("button", name="Choose columns").click()
    choose(page, {"File or id": "Datei", "What was meant": "Bedeutung"})
    expect(page.locator(".cn-strip")).to_contain_text("Tschüss()")
    unfold(page).get_by_test_id("stSidebar").get_by_role("button", name="Columns").click()
    choose(page, {"File or id": "No column", "What was meant": "No column"})
    expect(page.locator(".cn-strip")).to_contain_text("Bye()")
    expect(page.get_by_role("button", name="Choose columns")).to_have_count(0)
