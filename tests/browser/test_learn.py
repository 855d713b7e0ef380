"""The Learn page, as a teacher uses it."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import go, settle, unfold, upload, visit
from tests.test_lessons import MANUAL

LINKS = (*"1234567", "8-expected-errors", "9-clustering", "10-mbr")


def press(page, name):
    page.get_by_role("button", name=name).click()
    return settle(page)


def answer(page, choice=0):
    page.locator(".st-key-lesson-choices button:visible").nth(choice).click()
    return settle(page)


def test_each_lesson_asks_first_and_then_fits_a_projector(page, url):
    for name in LINKS:
        expect(visit(page, f"{url}/learn?lesson={name}&present=true").locator(".cn-drawing")).to_be_in_viewport(ratio=1)
        expect(page.locator(".port")).to_have_count(0)
        expect(answer(page).locator(".port")).to_be_in_viewport(ratio=0.99)
        for part in page.locator(".cn-verdict, .st-key-lesson-question, .details dd").all():
            expect(part).to_be_in_viewport(ratio=0.99)


def test_arrows_step_and_the_address_keeps_the_answer_and_the_moment(page, url):
    board = answer(visit(page, url + "/learn?step=1"), 2).locator(".board")
    expect(board.locator(".details")).to_contain_text("pay bill")
    expect(board.get_by_role("button")).to_have_count(2)
    start = int(board.get_attribute("data-position"))
    for back in 1, 2:
        page.keyboard.press("ArrowLeft")
        page.wait_for_url(re.compile(f"answer=3&moment={start - back}"))
        expect(visit(page, page.url).locator(".cn-verdict")).to_contain_text("Yes.")
        expect(board).to_have_attribute("data-position", str(start - back))
    press(page, "Next lesson").wait_for_url(re.compile(r"step=1&lesson=2$"))


def test_a_lessons_threshold_shows_and_stays_with_the_lesson(page, url):
    main = answer(visit(page, url + "/learn?lesson=7&method=pivot"), 1).get_by_test_id("stMain")
    expect(page.locator(".cn-verdict")).to_contain_text("Yes.")
    expect(page.locator(".cn-strip")).to_contain_text("rejected")
    expect(page.locator(".board")).not_to_contain_text("Cancel(Line)")
    press(page, "Open in Build").wait_for_url(re.compile("/build.*7-confidence.*threshold=0.5"))
    page.locator(".stages").get_by_text("Pruning").click()
    expect(page.locator(".details")).to_contain_text(re.compile("before the threshold.*0.5.*leaves line → rejected"))
    page.get_by_role("combobox", name="Files").click()
    page.get_by_role("option", name="French").click()
    expect(main).not_to_contain_text("council")
    expect(page).to_have_url(re.compile("^(?!.*threshold).*method=pivot"))


def test_a_lesson_is_uploaded_printed_and_deleted(page, url):
    press(visit(page, url + "/learn"), "For teachers")
    upload(page, ("tea.md", MANUAL.replace("pivot", "best")), where="stPopoverBody")
    expect(page.get_by_role("alert")).to_contain_text("tea.md, line 19: unknown method")
    upload(page, ("tea.md", MANUAL), where="stPopoverBody").wait_for_url(re.compile("lesson=lesson-"))
    link = page.url
    expect(answer(visit(page, link)).locator(".headline")).to_contain_text("tree")
    with press(page, "For teachers").expect_download() as download:
        page.get_by_role("button", name="Its key").click()
    assert download.value.suggested_filename == "tea-or-tree-key.html"
    assert "green tea (0.60)" in Path(download.value.path()).read_text("utf-8")
    page.keyboard.press("Escape")
    expect(go(press(page, "Open in Build"), "Consensus").locator(".cn-strip")).to_contain_text("Order(Tea)")
    unfold(go(page, "Learn"))
    press(press(settle(page), "Delete"), "Delete for good")
    expect(visit(page, link).locator(".cn-drawing")).to_contain_text("bell")


def select_cell(page, x, y):
    """The grid is a canvas, and takes keys only some frames after a click."""
    grid = settle(page).get_by_test_id("stDataFrame")
    expect(grid.locator("canvas td").first).to_be_attached()
    grid.click(position={"x": x, "y": y}, delay=100)
    expect(grid.locator("td[aria-selected=true]")).to_be_focused()


def test_a_typed_lattice_is_previewed_and_kept(page, url):
    select_cell(visit(page, url + "/learn?lesson=8"), 200, 52)
    page.keyboard.press("Enter")
    page.locator("#portal textarea").press("Control+a")
    page.keyboard.type("settle", delay=30)
    page.keyboard.press("Enter", delay=100)
    expect(page.locator(".cn-drawing")).to_contain_text("settle")
    expect(page.locator(".port")).to_contain_text("settle")
    select_cell(page, 400, 87)
    page.keyboard.press("Delete", delay=100)
    expect(page.get_by_text("Row 2: give this arc a score")).to_be_visible()
    expect(page.get_by_role("button", name="Step through it")).to_be_disabled()
    expect(page.locator(".cn-drawing")).to_contain_text("settle")
    press(visit(settle(page), url + "/learn?lesson=8"), "Step through it").wait_for_url(re.compile("files=typed"))
    expect(go(settle(page), "Consensus").locator(".cn-strip")).to_contain_text(re.compile("settle.*pay your bill"))


def test_a_score_is_kept_as_it_was_typed(page, url):
    visit(page, url + "/learn?lesson=8")
    for y, score in (192, "0,35"), (157, ".15"):
        select_cell(page, 400, y)
        page.keyboard.press(score[0])
        expect(page.locator("#portal textarea")).to_be_focused()
        page.keyboard.type(score[1:], delay=30)
        page.keyboard.press("Enter", delay=100)
        expect(page.locator(".cn-drawing")).to_contain_text(score[-2:])
    cells = visit(settle(page), page.url).locator("canvas tr td:last-child")
    expect(cells).to_contain_text(["0.55", "0.15", "0.35"])


def test_a_number_box_takes_a_comma_and_refuses_a_doubtful_number(page, url):
    def type_in(text):
        box.click(click_count=3)
        page.keyboard.type(text)
        page.keyboard.press("Enter")
        settle(page)

    visit(page, url + "/?files=lessons&tab=how-it-was-read")
    box = page.get_by_label("LM scale", exact=True)
    type_in("0,3")
    page.wait_for_url(re.compile(r"lm_scale=0\.3"))
    type_in("1,000")
    expect(page.get_by_test_id("stToast")).to_contain_text("could be 1000 or 1")
    expect(box).to_have_value("0.3")
