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


class SlowLine:
    """The page's connection, on which the server's answers can be held up."""

    def __init__(self, page):
        self.page, self.held, self.sent = page, None, 0
        page.route_web_socket(re.compile("stream"), self._connect)

    def _connect(self, browser):
        def pass_on(message):
            self.sent += 1
            server.send(message)

        self.browser, server = browser, browser.connect_to_server()
        browser.on_message(pass_on)
        server.on_message(lambda message: browser.send(message) if self.held is None else self.held.append(message))

    def cross(self, first, second):
        """The server deals with the first action, but the browser sends the second before it has heard so."""
        self.held = []
        for act in first, second:
            sent, heard = self.sent, len(self.held)
            act()
            while self.sent == sent or len(self.held) != heard:  # until it has gone, and the server is quiet again
                heard = len(self.held)
                self.page.wait_for_timeout(700)
        held, self.held = self.held, None
        for message in held:
            self.browser.send(message)
        return settle(self.page)


def test_a_late_step_does_not_undo_a_choice_of_files(page, url):
    def choose():
        page.get_by_role("combobox", name="Files").click()
        page.get_by_role("option", name="French").click()

    line = SlowLine(page)
    visit(page, url + LESSON + "&method=pivot")
    line.cross(choose, page.get_by_role("button", name="Next arc").click)
    expect(page.get_by_role("combobox", name="Method")).to_have_value(re.compile("Multi-level"))
    assert not re.search("method|utterance|step", page.url)


def test_a_late_message_does_not_put_a_slider_back(page, url):
    line = SlowLine(page)
    visit(page, url + "/consensus")
    band, zoom = page.locator(".cn-band", has_text="rejected"), page.get_by_role("button", name="Zoom in")
    line.cross(band.click, lambda: menu(page, "Zoom") and zoom.click())
    expect(page).to_have_url(re.compile("(?=.*threshold=)(?=.*zoom=)"))
    expect(page.locator(".cn-outcome")).to_contain_text("rejected")
    slider(page, "Confidence threshold").press("Home")  # the value that the late message held is still a choice
    expect(page).not_to_have_url(re.compile("threshold="))
