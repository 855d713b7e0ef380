"""Working through the errors, as a linguist would."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import served, settle, tab, unfold, visit
from tests.test_errors import CALLS, ORDERS
from tests.test_suggestions import corpus


def press(page, name, nth=0):
    page.get_by_role("button", name=name).nth(nth).click()
    settle(page)


def test_from_a_concept_to_a_corrected_reference(page, tmp_path, tmp_path_factory):
    with served(tmp_path_factory.mktemp("data"), corpus(tmp_path, *CALLS, rules=ORDERS)) as server:
        tab(visit(page, f"{server.url}/rules"), "Errors")
        sidebar, rows = page.get_by_test_id("stSidebar"), page.locator(".cn-listing tbody tr")
        worst = page.locator(".cn-concepts tbody tr").first
        expect(worst).to_contain_text("size4 of 5")
        press(page, "2 ×")
        expect(rows.locator("b")).to_have_text(["u2", "u4"])

        press(page, "Edit reference")
        expect(page.get_by_label("What was meant")).to_be_focused()
        page.keyboard.type("Order(drink=latte)\n")
        expect(worst).to_contain_text("size3 of 4")
        expect(rows.first).to_contain_text("✓ Right")
        expect(rows).to_have_count(2)
        with page.expect_download() as download:
            press(page, "References")
        assert "u2,,large latte,Order(drink=latte)\n" in Path(download.value.path()).read_text("utf-8")

        press(page, "Why")
        expect(sidebar).to_contain_text("Utterance 1 of 2")
        press(page, "Next")
        page.reload()
        expect(sidebar).to_contain_text("In the list: size=large → (nothing)")
        press(settle(page), "Leave")
        expect(sidebar).to_contain_text("Utterance 5 of 6")

        press(unfold(page), "Undo")
        tab(page, "Errors")
        expect(worst).to_contain_text("size4 of 5")
        page.get_by_placeholder("Search for words").click()
        page.keyboard.type("Small\n")
        expect(rows.locator("b")).to_have_text(["u1", "u3"])


def test_other_tables_fill_the_list_and_an_edit_leaves_it_on_the_screen(page, tmp_path):
    with served(tmp_path) as server:
        page.set_viewport_size({"width": 1280, "height": 720})
        visit(page, f"{server.url}/rules?files=english&tab=suggestions&threshold=0.3")
        main, rows = page.get_by_test_id("stMain"), page.locator(".cn-listing tbody tr")
        expect(main).to_contain_text("Changed settings: threshold 0.3")
        press(page, "Reset")
        expect(main).not_to_contain_text("Changed settings")

        page.locator(".cn-suggestion input").first.check()
        page.get_by_role("button", name="Apply the ticked").click()
        expect(page.locator(".cn-parts")).to_contain_text("fixed")
        tab(page, "Errors")
        expect(rows.first).to_be_in_viewport(ratio=1)
        press(page, "See 2 utterances")  # "operator" is said in two calls
        expect(page.get_by_text("✓ fixed")).to_have_count(2)
        expect(rows.first).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")
        press(page, "Close")
        expect(page.locator(".cn-parts")).to_have_count(0)

        page.get_by_role("combobox", name="Table").click()
        page.get_by_role("option", name="By cause").click()
        cause = "The rules fail even on the reference"
        link = page.locator(".cn-concepts tr", has_text=cause).get_by_role("button")
        counted = int(link.inner_text())
        link.click()
        expect(rows.locator("td:last-child")).to_have_text([cause] * counted)
        press(page, "All errors")
        expect(rows.nth(counted)).to_be_attached()
        expect(tab(page, "History").get_by_role("button", name="Undo")).to_be_visible()
