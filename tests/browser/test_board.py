"""The board on a 1280x720 projector whose scrollbars take room."""

import re

import pytest
from playwright.sync_api import expect

import cnviz
from tests.browser.driver import CHROMIUM, settle, upload, visit
from tests.browser.test_stepper import LESSON, at, menu, press, stage
from tests.helpers import SAMPLE, slf

WINNERS = """(root, selector) => [...root.querySelectorAll(selector)].map((winner) => {
  const { data } = root.board;
  return [data.number[winner.closest(".class").dataset.cell], data.words[data.entryWord[winner.dataset.entry]]];
})"""


@pytest.fixture
def page(browser):
    options = {"args": ["--disable-gpu"], "ignore_default_args": ["--hide-scrollbars"]}
    with browser.browser_type.launch(executable_path=CHROMIUM, **options) as with_scrollbars:
        page = with_scrollbars.new_page(viewport={"width": 1280, "height": 720})
        yield page
        assert not page.page_errors()


@pytest.mark.parametrize(
    "link", ["/build?step=162", "/build?utterance=fr-c3-22&step=582", "/build?utterance=fr-c3-22&step=612"]
)
def test_the_board_the_decision_and_its_reason_are_on_screen(page, url, link):
    visit(page, url + link)
    expect(page.locator(".details")).to_contain_text("Conflict")
    for part in (".player", ".headline", ".port", ".details", ".algorithm .now", ".refused"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.98)


def test_the_presenters_view_enlarges_the_board_and_keeps_the_reason_on_screen(page, url):
    def sizes(link):
        visit(page, url + link)
        word = page.locator(".class .winner text").first.evaluate("text => text.getScreenCTM().a")  # its scale
        return word, page.locator(".headline").evaluate("text => parseFloat(getComputedStyle(text).fontSize)")

    usual, large = sizes("/build?step=162"), sizes("/build?step=162&present=true")
    assert all(after > 1.1 * before for before, after in zip(usual, large, strict=True))
    expect(page.locator(".details")).to_be_in_viewport(ratio=0.98)


def test_build_opens_on_the_arc_that_it_speaks_of(page, url):
    arcs = [(n, n + 1, f"word{n}", 1) for n in range(30)]
    upload(visit(page, url + "/build"), ("long.slf", slf(list(range(31)), arcs)))
    expect(page.locator(".headline")).to_contain_text("word29")
    expect(page.locator(".arc.lit")).to_be_in_viewport(ratio=0.9)


def test_the_winners_at_every_zoom_are_the_consensus(page, url):
    lattice = cnviz.read_lattice(SAMPLE / "lattices" / "fr-c3-22.slf.gz")
    analysis = cnviz.analyse(lattice, cnviz.load_rules(SAMPLE / "rules.yaml"), cnviz.Settings(threshold=0.95))
    consensus = [[word.place + 1, word.word] for word in analysis.network.consensus]
    kept = [[word.place + 1, word.word] for word in analysis.kept]
    assert kept != consensus
    board = visit(page, url + "/consensus?utterance=fr-c3-22&threshold=0.95").locator(".board")
    expect(board.locator(".winner").first).to_be_attached()
    for zoom in (1 / 12, 0.2, 0.5, 1, 3):
        board.evaluate(
            """({ board }, zoom) => {
              board.view.zoom = zoom;
              board.draw();
              board.room = board.scene.axis.total;
              board.paint();
            }""",
            zoom,
        )
        assert board.evaluate(WINNERS, ".winner") == consensus
        assert board.evaluate(WINNERS, ".winner:not(.struck)") == kept


def test_fit_leaves_nothing_to_scroll(page, url):
    arcs = [(n, n + 1, f"word{n}", 1) for n in range(60)]
    upload(visit(page, url + "/consensus"), ("long.slf", slf(list(range(61)), arcs)))
    press(menu(page, "Zoom"), "Fit")
    page.wait_for_url(re.compile("zoom=0"))
    page.reload()
    expect(settle(page).locator(".keep summary")).to_contain_text("(fit)")
    expect(page.locator(".winner")).to_have_count(60)
    assert page.locator(".port").evaluate("port => port.scrollWidth <= port.clientWidth")


def test_classes_with_one_best_word_are_told_apart(page, url):
    arcs = [(0, 1, "no", 0.9), (1, 2, "no", 0.9), (1, 2, "know", 0.1)]
    upload(visit(page, url + "/build"), ("twice.slf", slf([0, 0.5, 1], arcs)))
    press(page, "Next arc")
    expect(page.locator(".headline")).to_contain_text("“know” joins the 2nd class of “no”")


def test_the_address_follows_play(page, url):
    visit(page, url + "/build?step=20")
    press(page, "Play")
    menu(page, "Pace").get_by_label("Speed").select_option("5")
    page.wait_for_url(re.compile(r"step=(2[5-9]|[3-9]\d)\b"))
    expect(page.locator(".play")).to_contain_text("Pause")


def test_keys_after_a_menu_and_on_a_button(page, url):
    menu(visit(page, url + LESSON), "Pace").get_by_label("Speed").click()
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    at(page, 3)
    expect(page.get_by_label("Speed")).to_have_value("1.2")
    press(page, "Play")
    press(page, "Pause")
    position = int(page.locator(".board").get_attribute("data-position"))
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")  # on Back
    at(page, position - 1)
    expect(page.locator(".play")).to_contain_text("Play")


def test_posteriors_step_by_step(page, url):
    arcs = [(0, 1, "pay", 0.3), (0, 1, "say", 0.1), (1, 2, "bill", 0.5), (0, 2, "table", 0.05)]
    upload(visit(page, url + "/build"), ("sums.slf", slf([0, 0.4, 1], arcs)))
    stage(page, "Posteriors")
    page.keyboard.press("PageDown")
    expect(page.locator(".details .factor")).to_have_text(["0.4 × 0.5“bill”", "1 × 0.05“table”", "0.25forward weight"])
    page.keyboard.press("PageDown")
    expect(page.locator(".port .backward")).to_have_text(["0.25", "0.5", "1"])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".details .factor")).to_contain_text(["1", "0.3", "0.5", "0.25", "0.600"])
    for _ in range(2):
        page.keyboard.press("PageDown")
    expect(page.locator(".paths button")).to_have_count(3)
    press(page, "0.200 say bill")
    expect(page.locator(".arc.lit text")).to_contain_text(["bill", "say"])
    expect(page.locator("[data-entry]:has(rect[fill-opacity='0.14'])")).to_contain_text(["say", "bill"])
    page.wait_for_url(re.compile("step=-"))
    page.reload()
    expect(settle(page).locator(".paths [aria-pressed=true]")).to_have_text("0.200 say bill")


def test_words_with_no_measure_of_doubt_bear_no_number(page, url):
    upload(visit(page, url + "/build"), ("call.ctm", "call 1 0.0 0.4 pay\ncall 1 0.4 0.5 bill\n"))
    expect(page.locator(".winner")).to_have_text(["pay", "bill"])
    expect(page.locator(".arc text")).to_have_text(["pay", "bill"])
    expect(page.locator(".board")).not_to_contain_text("1.0")


def test_halves_round_up_and_small_numbers_are_written_out(page, url):
    words = "call 1 0 1 pay 0.625\ncall 1 1 1 my 0.375\ncall 1 2 1 bill 0.00005\n"
    upload(visit(page, url + "/build"), ("call.ctm", words))
    expect(page.locator(".arc text")).to_have_text(["pay .63", "my .38", "bill <.01"])
    expect(page.locator(".details")).to_contain_text("probability 0.00005,")


def test_one_hypothesis_shows_its_confidences(page, url):
    upload(visit(page, url + "/build"), ("call.ctm", "call 1 0.0 0.4 pay 0.9\ncall 1 0.4 0.5 bill 0.3\n"))
    expect(page.locator(".details")).to_contain_text("probability 0.300")
    expect(page.locator(".winner")).to_have_text(["pay.90", "bill.30"])


def test_a_long_recording_is_told_of_where_the_board_is(page, url):
    """Each path has 2 to the power of -1,100 of the weight."""
    arcs = [(n, n + 1, word, 0.5) for n in range(1100) for word in (f"a{n}", f"b{n}")]
    upload(visit(page, url + "/build"), ("long.slf", slf(list(range(1101)), arcs)))
    expect(page.locator(".so-far")).to_have_text("… " + " ".join(f"a{n}" for n in range(1060, 1100)))
    expect(page.locator(".port")).to_be_in_viewport(ratio=1)
    for _ in range(2):
        page.keyboard.press("PageUp")
    expect(page.locator(".headline")).to_contain_text("7.36·10⁻³³² of the total")
