"""Follow the guides in Chromium, and remake their pictures: ``python -m tools.make_pictures [GUIDE...]``."""

import sys
import tempfile

from playwright.sync_api import Page, expect

from cnviz.locations import ENGLISH_SAMPLE
from tests.browser.driver import chromium, go, served, settle, tab, unfold, upload, visit
from tests.browser.test_editor import apply, box, end_of_line
from tests.helpers import ROOT

PICTURES = ROOT / "docs" / "pictures"
START = "/?files=english"
"""As in the address that the command prints."""
NEW_RULE = {
    "concepts:": "\nAdviser: [person, someone, operator]",
    "interpretations:": "\n- when: Adviser\nthen: Adviser()",
}


def save(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    expect(settle(page).get_by_test_id("stToast")).to_have_count(0)
    page.wait_for_timeout(800)  # the drawings ease into place
    page.screenshot(path=PICTURES / name)


def press(page: Page, name: str) -> Page:
    page.get_by_test_id("stMain").get_by_role("button", name=name).first.click()
    return settle(page)


def demos(page: Page, url: str) -> None:
    save(visit(page, url + START), "lattice.png")
    save(go(page, "Consensus"), "consensus.png")
    expect(go(page, "Corpus").get_by_role("button", name="Choose for me")).to_be_visible()
    save(page, "corpus.png")


def teachers(page: Page, url: str) -> None:
    save(go(visit(page, url + START), "Learn"), "question.png")
    page.locator(".st-key-lesson-choices button:visible").last.click()
    save(page, "answer.png")
    press(page, "Open in Build").wait_for_url("**/build*")
    settle(page).keyboard.press("Home")
    for _ in range(3):
        press(page, "Next arc")
    page.keyboard.press("m")
    save(page, "stepper.png")


def linguists(page: Page, url: str) -> None:
    visit(page, url + START)
    for folder in "lattices", "audio":
        upload(page, *sorted((ENGLISH_SAMPLE / folder).iterdir()))
    tab(go(page, "Rules"), "Label").get_by_text("Set some aside").click()
    settle(page).get_by_label("What was meant").click()
    rows = [line.split("\t") for line in (ENGLISH_SAMPLE / "utterances.tsv").read_text("utf-8").splitlines()]
    meanings = {row[0]: row[3] or "(nothing)" for row in rows}
    page.keyboard.press("Control+a")
    page.keyboard.type(meanings[page.locator(".labeller .key").inner_text()])
    save(page, "label.png")
    page.keyboard.press("Enter")
    expect(page.locator(".saved")).to_contain_text("Saved")
    press(upload(page, ENGLISH_SAMPLE / "utterances.tsv"), "Draft the rules")
    expect(page.locator(".cn-facts")).to_contain_text("Set aside")
    save(page, "draft.png")
    wrong = tab(page, "Errors").get_by_role("row").filter(has_text="Adviser()")
    wrong.get_by_role("button", name="Why").first.click()
    save(page, "why.png")
    tab(press(page, "Pin the wanted result"), "Edit")
    for heading, typed in NEW_RULE.items():
        end_of_line(page, box(page).input_value().split("\n").index(heading) + 1)
        page.keyboard.type(typed)
    apply(page)
    with page.expect_download():
        unfold(page).get_by_role("button", name="Download project").click()


def main() -> None:
    guides = {guide.__name__: guide for guide in (demos, teachers, linguists)}
    PICTURES.mkdir(exist_ok=True)
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as data, served(data) as server, chromium() as browser:
        for name in sys.argv[1:] or guides:
            with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
                guides[name](context.new_page(), server.url)


if __name__ == "__main__":
    main()
