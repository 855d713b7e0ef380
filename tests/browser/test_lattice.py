"""From a service's reply to its construction, with no manual."""

import json

from playwright.sync_api import expect

from tests.browser.driver import settle, upload, visit


def test_a_reply_is_drawn_and_one_button_leads_on(page, url):
    heard = [{"transcript": "pay my bill", "confidence": 0.6}, {"transcript": "say my bill", "confidence": 0.3}]
    upload(visit(page, url), ("reply.json", json.dumps({"results": [{"alternatives": heard}]})))
    expect(page.locator(".board")).to_contain_text("say")
    page.get_by_role("button", name="Sort these words").click()
    expect(page.get_by_role("combobox", name="Method")).to_be_visible()
    assert "/build?files=" in settle(page).url
