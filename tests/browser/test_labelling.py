"""Labelling by keyboard."""

import csv
from pathlib import Path

from playwright.sync_api import expect

from cnviz.references.aside import is_drawn
from tests.browser.driver import go, served, settle, tab, unfold, upload, visit
from tests.helpers import ROOT

SAMPLE = ROOT / "sample_english"


def test_thirty_turns_with_no_rules_and_no_pause(page, tmp_path):
    files = [path for path in SAMPLE.glob("*/call-[0-3]*") if int(path.name[5:7]) <= 30]
    with served(tmp_path) as server:
        page.set_viewport_size({"width": 1280, "height": 720})
        upload(visit(page, f"{server.url}/rules"), *files)
        files = page.url.partition("?")[2]
        tab(visit(page, f"{server.url}/rules?{files}"), "Label")
        meant, left = page.get_by_label("What was meant"), page.locator(".labeller .left")
        expect(meant).to_be_focused(timeout=30_000)
        page.wait_for_function("sound => sound.currentTime > 0", arg=page.locator(".labeller audio").element_handle())
        page.keyboard.type("Move(to=current)\nMvoe(to=curent)")
        expect(page.locator(".labeller .note")).to_have_text("Never seen before: Mvoe, curent")
        page.keyboard.press("Enter")
        expect(page.locator(".slips")).to_contain_text("Mvoe (did you mean Move?)", timeout=30_000)
        page.keyboard.press("PageUp")
        page.keyboard.type("mo")
        for key in "Tab", "Enter", "ArrowDown":
            page.keyboard.press(key)
        page.keyboard.type("\n" + "".join(f"Ask(for=r{n})\n" for n in range(20)))
        expect(left).to_have_text("7 of 30 left to label")
        expect(page.locator(".saved")).to_contain_text("Saved", timeout=60_000)
    with served(tmp_path) as server:  # the first was killed
        upload(visit(page, f"{server.url}/rules?{files}"), SAMPLE / "rules.yaml")
        visit(page, f"{server.url}/rules?{files.replace('tab=', 'was=')}&tab=label")
        expect(left).to_have_text("7 of 30 left to label", timeout=30_000)
        page.keyboard.type("\n" * 7)
        with page.expect_download(timeout=60_000) as download:
            page.get_by_role("button", name="References").click(timeout=60_000)
        rows = list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))
        typed = ["Move(to=current)"] * 3 + [f"Ask(for=r{n})" for n in range(20)]
        assert [row["interpretation"] for row in rows[:23]] == typed
        expect(tab(page, "Errors").get_by_text("7 meanings and 30 transcripts are cnviz's own")).to_be_visible()
        unfold(tab(page, "Label")).get_by_test_id("stSidebar").get_by_role("button", name="Undo").click()
        expect(settle(page).locator(".labeller .left")).to_have_text("30 of 30 left to label")


def test_the_sidebar_opens_a_turn_and_the_switch_withholds_guesses(page, tmp_path):
    with served(tmp_path) as server:
        upload(visit(page, server.url), SAMPLE / "rules.yaml", *SAMPLE.glob("lattices/call-0*"))
        unfold(page).get_by_role("button", name="Give it a reference").click()
        meant = page.get_by_label("What was meant")
        expect(meant).to_have_value("Lock(card=credit)", timeout=30_000)
        expect(page.locator(".labeller .key")).to_have_text("call-01")
        page.get_by_text("Set some aside").click()
        settle(page)
        meant.click()
        blind = set()
        for _ in range(9):
            page.keyboard.press("PageDown")
            if not meant.input_value():
                blind.add(page.locator(".labeller .key").inner_text())
        assert blind == set(filter(is_drawn, (f"call-0{n}" for n in range(1, 10)))) != set()


def test_rules_can_be_drafted_in_place_of_those_borrowed_from_a_sample(page, tmp_path):
    with served(tmp_path) as server:
        draft = page.get_by_role("button", name="Draft the rules")
        visit(page, f"{server.url}/rules?files=english")
        expect(draft).to_have_count(0)
        upload(page, SAMPLE / "utterances.tsv", *SAMPLE.glob("lattices/*"))
        expect(go(page, "Rules").get_by_text("These rules are a sample's.")).to_be_visible()
        draft.click()
        expect(page.get_by_text("Drafted the rules from")).to_be_visible(timeout=30_000)
        expect(settle(page).get_by_role("button", name="Draft the rules")).to_have_count(0)
