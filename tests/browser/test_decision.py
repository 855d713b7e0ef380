import re

from playwright.sync_api import expect

from tests.browser.driver import go, settle, slider, unfold, upload, visit
from tests.helpers import RULES_TEXT, slf

SLOTS = {"pay": 0.55, "uh": 0.45}, {"bill": 0.9991, "uh": 0.0009}, {"line": 0.9995, "uh": 0.0005}
ARCS = [(0, 1, "pay", 0.4), (0, 1, "say", 0.6), (1, 2, "cancel", 0.04), (1, 2, "!NULL", 0.96), (2, 3, "bill", 1)]


def test_each_slider_moves_the_decision(page, url):
    rules = RULES_TEXT.replace("then: Pay(Bill)", "then: Pay(Bill)\n    say: pay <b>it</b>")
    upload(visit(page, url + "/consensus"), ("c.slf", slf([0, 1, 2, 3], ARCS)), ("rules.yaml", rules))
    action, alternatives = page.locator(".cn-action"), page.locator(".cn-alternatives")
    expect(action).to_have_text("Asks · 60% sure “Did you mean Info(Bill), or pay <b>it</b>?”")
    expect(page.locator(".deciding")).to_have_count(1)
    expect(page.get_by_text('Did the caller say "say" or "pay"?')).to_be_visible()
    expect(slider(page, "Confirm below")).to_have_count(0)
    box = page.locator(".deciding").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("row").filter(has_text="0.400")).to_contain_text("→ pay <b>it</b>")
    expect(page.locator(".st-key-chosen-class")).to_be_in_viewport(ratio=0.99)
    settle(page).get_by_text("More settings").click()

    slider(settle(page), "Pruning ratio").press("End")  # "cancel" is back, and turns 4% of the 0.4 into Info(Bill)
    expect(action).to_contain_text("61% sure")
    expect(alternatives).to_contain_text("61.6%")
    slider(settle(page), "Pruning ratio").press("Home")
    slider(settle(page), "Favour known words").press("ArrowRight")
    expect(action).to_contain_text("57% sure “Did you mean pay <b>it</b>, or")  # 0.8 of 1.4
    for _ in range(23):
        slider(page, "Confirm below").press("ArrowLeft")
    expect(action).to_have_text("Acts · 57% sure pay <b>it</b>")
    page.wait_for_url(re.compile("confirm_below=0.57"))
    expect(visit(page, page.url).locator(".cn-action")).to_contain_text("Acts · 57%")
    slider(page, "Reject below").press("End")  # it is unfolded, as two settings are not at their defaults
    expect(page.locator(".cn-why")).to_contain_text("only 57% sure of pay <b>it</b>, and rejects below 100%")


def test_the_summary_cuts_nothing_off(page, url):
    words = [f"something{n}" for n in range(30)]
    arcs = [(n, n + 1, word, 1) for n, word in enumerate([*words, "bell"])]
    meant = "Pay(" + ", ".join(f"{word}=Bill" for word in words[:12]) + ")"
    table = f"id\ttranscript\tinterpretation\nc\t{' '.join(words)} bill\t{meant}\n"
    files = ("c.slf", slf(list(range(32)), arcs)), ("rules.yaml", RULES_TEXT), ("utterances.tsv", table)
    upload(visit(page, url + "/consensus"), *files)
    for part in ".cn-differs", ".cn-why:has(.cn-outcome)", ".cn-why:has(.cn-wrong)":
        expect(page.locator(".cn-strip").locator(part)).to_be_in_viewport(ratio=1)


def test_the_presenters_view_is_kept_in_the_link(page, url):
    def type_size():
        return page.evaluate("parseFloat(getComputedStyle(document.querySelector('.cn-strip')).fontSize)")

    usual = visit(page, url) and type_size()
    unfold(page).get_by_role("button", name="Presenter's view").click()
    page.wait_for_url(re.compile("present="))
    expect(visit(page, page.url).get_by_test_id("stSidebar")).to_be_hidden()
    assert type_size() > 1.1 * usual
    go(page, "Consensus").get_by_role("button", name="Leave presenter's view").click()
    expect(page.get_by_test_id("stSidebar")).to_be_visible()


def test_the_theme_holds_on_another_pages_link(page, url):
    visit(page, url + "/build").get_by_role("button", name="Main menu").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    expect(visit(page, url + "/rules").get_by_test_id("stApp")).to_have_css("background-color", "rgb(18, 22, 31)")


def test_a_ribbons_tick_stands_at_its_band_and_a_phone_shows_the_words(page, url):
    arcs = [(n, n + 1, word, p) for n, slot in enumerate(SLOTS) for word, p in slot.items()]
    upload(visit(page, url + "/consensus"), ("c.slf", slf([0, 1, 2, 3], arcs)), ("rules.yaml", RULES_TEXT))
    expect(page.locator(".cn-tick")).to_have_text(["from 0.56", "from 1"])
    tick, band = page.locator(".cn-tick").first.bounding_box(), page.locator(".cn-band").nth(1).bounding_box()
    assert abs(tick["x"] - band["x"]) < 1
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.querySelector('.cn-said').clientWidth > 250")
