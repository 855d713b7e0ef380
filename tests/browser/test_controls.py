"""Each kind of control, worked with the mouse and keys as a person would."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import go, settle, slider, upload, visit
from tests.browser.test_stepper import LESSON, at, menu
from tests.helpers import slf


def point(locator, across=0.5):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()


def test_the_wheel_zooms_the_board_and_a_drag_pans_it_without_a_click(page, url):
    visit(page, url + "/?files=lessons&utterance=5-levels")
    port, track = page.locator(".port"), page.locator(".port .track")
    width = track.bounding_box()["width"]
    x, y = point(port)
    page.mouse.move(x, y)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -300)
    page.keyboard.up("Control")
    expect(page.locator(".frame")).to_have_class(re.compile("more-left"))
    assert track.bounding_box()["width"] > 2 * width
    left = port.evaluate("port => port.scrollLeft")
    drag(page, (x, y), (x - 150, y))
    assert port.evaluate("port => port.scrollLeft") == pytest.approx(left + 150, abs=2)
    assert "/build" not in settle(page).url
    menu(page, "Zoom").get_by_role("button", name="Fit").click()
    assert track.bounding_box()["width"] == width


def test_the_scrubber_and_the_players_menus(page, url):
    scrubber = visit(page, url + LESSON).get_by_label("Position in the construction")
    drag(page, point(scrubber, 2 / 8), point(scrubber, 4 / 8))  # from the end of the pivot to that of step 2
    at(page, 4)
    drag(page, point(scrubber, 4 / 8), point(scrubber, 1))
    at(page, 8)
    menu(page, "Pace").keyboard.press("Tab")
    page.get_by_label("Skip").press("End")
    page.wait_for_url(re.compile(r"floor=0\.1"))
    page.get_by_label("Skip").press("Home")
    at(page, 8)  # the menu kept the key, which would otherwise go to the start


def test_dragging_the_pruning_ratio_to_off(page, url):
    arcs = [(0, 1, "pay", 1), (1, 2, "!NULL", 0.95), (1, 2, "uh", 0.05)]  # ε is 19 times "uh"
    upload(visit(page, url + "/consensus"), ("a.slf", slf([0, 0.5, 1], arcs)))
    expect(page.locator(".class.pruned")).to_have_count(1)
    thumb = slider(page, "Pruning ratio").bounding_box()
    drag(page, (thumb["x"], thumb["y"]), (1200, thumb["y"]))
    expect(slider(page, "Pruning ratio")).to_have_attribute("aria-valuetext", "off")
    expect(settle(page).locator(".class.pruned")).to_have_count(0)


def test_the_utterance_menu_the_method_menu_and_the_search_box(page, url):
    visit(page, url + "/lattice?utterance=fr-c3-26").get_by_role("combobox", name=re.compile("Utterance")).click()
    page.keyboard.press("Control+a")
    page.keyboard.type("fr-c3-13")
    page.get_by_role("option", name=re.compile("fr-c3-13")).click()
    expect(page.locator(".cn-strip")).to_contain_text("désactiver")
    go(settle(page), "Consensus").get_by_role("combobox", name=re.compile("Method")).click()
    page.get_by_role("option", name="Topological pivot").click()
    page.wait_for_url(re.compile("method=pivot"))
    visit(page, url + "/lattice?utterance=fr-c3-13&tab=arcs").get_by_placeholder("Show only this word").click()
    page.keyboard.type("désactiver\n")
    expect(page.get_by_test_id("glide-cell-1-0")).to_have_text("désactiver")
