"""Files, the pickers and the address, as a person meets them."""

import re
import sys
from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from tests.browser.driver import go, served, settle, unfold, upload, visit
from tests.fixtures import EVERY, WORDS_TXT
from tests.helpers import RULES_TEXT, slf
from tests.test_workspace import archive, said


def strip(page):
    return page.locator(".cn-strip")


def choose(page, picker, option):
    box = page.get_by_role("combobox", name=picker)
    box.scroll_into_view_if_needed()
    for _ in range(5):  # a scroll that ends after the click closes the menu, as while a fold is opening
        settle(page)
        box.click()
        with suppress(PlaywrightTimeoutError):
            page.get_by_role("option", name=option).click(timeout=5000)
            return settle(page)
    raise AssertionError(f"{picker} never offered {option}")


def test_back_and_forward_take_one_press_each(page, url):
    def place():
        return settle(page).url.removeprefix(url), strip(page).inner_text()

    places = [visit(page, url + "/?utterance=fr-c3-13") and place()]
    for act in (
        lambda: page.get_by_role("button", name="Next ›").click(),
        lambda: go(page, "Consensus"),
        lambda: choose(page, "Method", "Topological pivot"),
        lambda: go(page, "Lattice"),
    ):
        act()
        places.append(place())
    assert len(set(places)) == 5
    for earlier in reversed(places[:-1]):
        page.go_back()
        assert place() == earlier
    for later in places[1:]:
        page.go_forward()
        assert place() == later


def test_reading_settings_stay_with_their_collection(page, url):
    upload(visit(page, url), ("lat.1", EVERY["kaldi"]), ("words.txt", WORDS_TXT))
    bare = unfold(page, "Details").url
    unfold(page, "Details").get_by_label("Frame shift (s)", exact=True).click(click_count=3)
    page.keyboard.type("0,03\n")
    facts = page.locator(".cn-facts")
    expect(facts).to_contain_text("1.50 s")
    assert "frame_shift" not in choose(settle(page), "Files", "Sample: French").url
    choose(page, "Files", "lat.1")
    expect(facts).to_contain_text("1.50 s")
    visit(page, bare + "&frame_shift=0.02")
    expect(facts).to_contain_text("1.00 s")
    visit(page, bare)
    expect(facts).to_contain_text("1.50 s")
    unfold(page, "Details").get_by_role("button", name="Back to the defaults").click()
    visit(settle(page), bare)
    expect(facts).to_contain_text("0.50 s")


def test_back_undoes_a_first_change_of_scale(page, url):
    upload(visit(page, url), ("lat.1", EVERY["kaldi"]), ("words.txt", WORDS_TXT))
    unfold(page, "Details").get_by_label("Frame shift (s)", exact=True).click(click_count=3)
    page.keyboard.type("0.03\n")
    facts, sidebar = page.locator(".cn-facts"), page.get_by_test_id("stSidebar")
    expect(facts).to_contain_text("1.50 s")
    expect(sidebar).to_contain_text("Read with frame shift: 0.03")
    settle(page).go_back()
    expect(facts).to_contain_text("0.50 s")
    settle(page).reload()
    expect(facts).to_contain_text("0.50 s")
    expect(sidebar).not_to_contain_text("Read with")
    settle(page).go_forward()
    expect(facts).to_contain_text("1.50 s")


def test_deleting_the_open_files_opens_those_that_were_open_before(page, url):
    visit(page, url)
    for word in "first", "second", "third":
        upload(page, (f"{word}.slf", said(word)))
    unfold(choose(choose(page, "Files", "first"), "Files", "third"))
    for left in "first", "second":
        doomed = page.get_by_role("button", name="Delete", exact=True)
        (doomed.first if left == "first" else doomed.last).click()
        page.get_by_role("button", name="Delete for good").click()
        expect(strip(page)).to_contain_text(left)
        settle(page)


def test_pickers_keep_their_choice_when_labels_change(page, url):
    visit(page, url)
    for word in "first", "second", "third":
        upload(page, ("test.slf", said(word)))
    unfold(choose(page, "Files", "test.slf (2)"))
    settle(page).get_by_role("button", name="Delete", exact=True).last.click()
    page.get_by_role("button", name="Delete for good").click()
    expect(strip(go(settle(page), "Consensus"))).to_contain_text("second")

    upload(page, ("a.slf", said("pay")), ("b.slf", said("stop")), ("text", "a pay\nb stoop\n"))
    upload(choose(page, "Utterance", "stoop"), ("text", "b stop it\n"))
    expect(strip(go(page, "Lattice"))).to_contain_text(re.compile("Really saidstopit"))
    page.get_by_test_id("stSidebar").get_by_role("button", name="Undo").click()
    expect(strip(page)).to_contain_text("stoop")
    expect(settle(page).get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_rewritten_archive_is_listed_again(page, data_folder, tmp_path):
    (path := tmp_path / "lat.txt").write_text(archive("pay", "bill"))
    with served(data_folder, path) as server:
        visit(page, server.url)
        path.write_text(archive("cancel", "pay", "bill"))
        page.get_by_role("button", name="Next ›").click()
        expect(page.get_by_text("Utterance 3 of 3")).to_be_visible()
        expect(strip(page)).to_contain_text("bill")
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_visitor_is_told_of_damage_on_any_page_without_the_servers_paths(page, data_folder):
    with served(data_folder, "--host", "127.0.0.1") as server:
        upload(visit(page, server.url), ("rules.yaml", RULES_TEXT))
        (stored,) = data_folder.glob("visitors/*/collections/sample/rules/000002/rules.yaml")
        stored.write_bytes(b"\xff")
        for name in "Consensus", "Rules":
            warning = go(page, name).get_by_test_id("stAlertContentWarning")
            expect(warning).to_have_text(re.compile(r"^collections/sample/rules/000002/rules.yaml\S* damaged"))


def test_a_double_click_on_delete_deletes_nothing(page, url):
    visit(page, url)
    for word in "first", "second", "third":
        upload(page, (f"{word}.slf", said(word)))
    unfold(page)
    delete = settle(page).get_by_role("button", name="Delete", exact=True)
    page.wait_for_function("() => !document.getAnimations().some(one => one.playState == 'running')")
    delete.last.click()
    expect(page.get_by_role("button", name="Delete for good")).to_be_attached()
    settle(page).mouse.down()  # the second click, where the pointer still is
    page.mouse.up()
    expect(delete).to_have_count(3)


def test_an_assumed_encoding_is_told_and_can_be_changed(page, url):
    files = {"u1.slf": slf([0, 1], [(0, 1, "żółw", 0.9), (0, 1, "kot", 0.1)]), "text": "u1 żółw\n"}
    upload(visit(page, url), *((name, text.encode("iso-8859-2")) for name, text in files.items()))
    expect(page.get_by_text("read as Windows-1252")).to_be_visible()
    choose(unfold(page, "Details"), "Text that is not UTF-8", "iso-8859-2")
    expect(strip(page)).to_contain_text("really saidżółw")
    expect(page.get_by_text("read as Windows-1252")).to_have_count(0)
    page.reload()
    expect(strip(page)).to_contain_text("żółw")


def test_references_can_be_uploaded_as_a_ctm(page, url):
    upload(visit(page, url), ("u1.slf", slf([0, 1], [(0, 1, "cat", 0.9), (0, 1, "cot", 0.1)])))
    expect(strip(upload(page, ("ref.ctm", "u1 A 0.0 1.0 coat\n")))).to_contain_text("coat")


SLOW_UPLOADS = """
import sys, time
from pathlib import Path
from streamlit.web.cli import main
from cnviz.locations import APP_ROOT
from cnviz.workspace import uploads

def take(*arguments, take=uploads.take, hold=Path(sys.argv[1])):
    with hold.open("a") as calls:
        calls.write("taking")
    while not hold.with_suffix(".go").exists():
        time.sleep(0.02)
    return take(*arguments)

uploads.take = take
main(["run", str(APP_ROOT / "app.py"), *sys.argv[2:]])
"""


def test_files_open_though_a_click_comes_while_they_are_read(page, tmp_path):
    (hold := tmp_path / "hold").touch()
    command = sys.executable, "-c", SLOW_UPLOADS, hold
    with served(tmp_path / "data", command=command, port_option="--server.port") as server:
        (file := tmp_path / "tea.slf").write_text(slf([0, 1], [(0, 1, "oolong", 1)]))
        visit(page, server.url).get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
        while not hold.read_text():
            page.wait_for_timeout(50)
        page.get_by_role("button", name="Next ›").click()
        page.wait_for_timeout(1000)  # for the click to reach the server
        hold.with_suffix(".go").touch()
        expect(strip(page)).to_contain_text("oolong")
        assert hold.read_text() == "taking"
