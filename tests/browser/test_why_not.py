from playwright.sync_api import expect

from tests.browser.driver import served, settle, tab, upload, visit
from tests.helpers import RULES_TEXT, slf

CALLS = [
    (f"{name}.slf", slf([0, 1, 2], [(0, 1, first, 1), (1, 2, "bill", 1)]))
    for name, first in (("a", "clear"), ("b", "the"))
]
TABLE = "id,reference,interpretation,split\na,clear bill,Pay(Bill),train\nb,the hill,,test\n"


def test_the_advice_of_why_not_mends_a_call(page, tmp_path):
    with served(tmp_path) as server:
        upload(visit(page, server.url + "/rules"), *CALLS, ("utterances.csv", TABLE), ("rules.yaml", RULES_TEXT))
        expect(tab(page, "Errors").get_by_text("The rules fail even on the reference")).to_be_visible()
        expect(tab(page, "Why").get_by_text("Cause: The rules fail even on the reference")).to_be_visible()
        page.get_by_role("button", name="“clear”").click()
        expect(page.get_by_text("Pay is suggested")).to_be_visible()
        settle(page).get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_text("That is what the reference asks for")).to_be_visible()

        settle(page).get_by_role("textbox", name="Sentence").click()
        page.keyboard.type("cancel line\n")
        expect(page.get_by_role("button", name="cancel", exact=True)).to_be_visible()
        settle(page).get_by_role("button", name="Next").click()
        expect(page.get_by_text("This utterance is set aside")).to_be_visible()
        expect(page.get_by_role("textbox", name="Sentence")).to_have_value("")
        expect(page.get_by_text("✗ Wrong")).to_be_visible()
