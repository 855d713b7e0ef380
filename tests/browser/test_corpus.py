import re
import shutil

from playwright.sync_api import expect

from cnviz.locations import SAMPLE
from tests.browser.driver import settle, tab, upload, visit
from tests.helpers import RULES_TEXT, slf


def research(page, name):
    page.get_by_text("Research and export").click()
    return tab(settle(page), name)


def test_choose_for_me(page, url):
    turns = [(0.995, "Pay(Bill)")] * 30 + [(0.85, "Info(Bill)")] * 10
    mesh = "".join(
        f"name u{n}\nnumaligns 2\nalign 0 pay {p} say {1 - p}\nalign 1 bill 1\n" for n, (p, _) in enumerate(turns)
    )
    table = "id\tinterpretation\n" + "".join(f"u{n}\t{meant}\n" for n, (_, meant) in enumerate(turns))
    upload(visit(page, url + "/corpus"), ("all.mesh", mesh), ("utterances.tsv", table), ("rules.yaml", RULES_TEXT))
    expect(page.locator(".cn-lead")).to_contain_text(re.compile("takes 25 wrong actions.*leaves that at 25"))
    page.get_by_role("button", name="Choose for me").click()
    expect(page.get_by_text("on turns not used in choosing")).to_be_visible()
    expect(page.get_by_text("Acting on every first guess takes 10 wrong actions")).to_be_visible()
    expect(page.locator(".cn-lead")).to_contain_text("cuts that to 0")
    expect(page.locator(".cn-squares .cn-wrong-call")).to_have_count(25)
    expect(visit(page, page.url).get_by_text("tuned on 40 turns")).to_contain_text("cross-validated")
    expect(page.locator(".cn-lead")).to_contain_text("cuts that to 0")
    page.get_by_role("button", name="Use the defaults").click()
    expect(page.get_by_text("is not tuned")).to_be_visible()
    settle(page).get_by_role("button", name="25 wrong actions").click()
    page.wait_for_url(re.compile("/rules.*tab=errors"))
    expect(page.get_by_text("10 utterances · Wrong action")).to_be_visible()


def test_the_address_keeps_the_costs_and_the_open_tab(page, url):
    visit(page, url + "/corpus").get_by_role("button", name="Change costs").click()
    page.get_by_label("A wrong action costs").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("0\n")
    page.wait_for_url(re.compile(r"costs=0\+1\+2"))
    expect(visit(page, page.url).get_by_text("a wrong action costs 0,")).to_be_visible()
    research(page, "The paper's tables").get_by_text("First-pass rejection", exact=True).first.click()
    page.wait_for_url(re.compile("first_pass="))
    expect(visit(page, page.url).get_by_role("tab", selected=True)).to_have_text("The paper's tables")
    expect(page.get_by_text("Other settings: first pass off")).to_be_visible()


def test_a_picker_that_loads_late_shows_the_open_files(page, url):
    held = []
    page.route("**/Selectbox*.js", lambda route: held.append(route))
    page.goto(url + "/corpus?files=sample")
    page.get_by_text("Research and export").click()
    expect(page.get_by_text("Wrong actions against questions")).to_be_visible()
    [script] = held
    script.continue_()
    expect(page.get_by_role("combobox", name="Files")).to_have_value("Sample: French calls")


def test_a_count_in_another_methods_row_lists_that_methods_results(page, url):
    # Under pivot every "bill" loses, and the call is rejected. Under multilevel, the method in use, it is understood.
    arcs = [(0, 3, "bill", 0.3), (0, 1, "the", 0.2), (0, 2, "the", 0.2), (1, 3, "bill", 1), (2, 3, "bill", 1)]
    call = "call.slf", slf([0, 0.3, 0.4, 1], [*arcs, (0, 3, "uh", 0.15), (0, 3, "um", 0.15)])
    references = "utterances.tsv", "id\ttranscript\tinterpretation\ncall\tbill\tPay(Bill)\n"
    upload(visit(page, url + "/corpus"), call, ("rules.yaml", RULES_TEXT), references)
    research(page, "The paper's tables")
    row = page.locator(".cn-clicks tr").filter(has=page.get_by_role("cell", name="pivot", exact=True)).first
    row.get_by_role("button").last.click()
    listed = page.get_by_role("dialog").get_by_role("row").filter(has_text="call")
    expect(listed).to_contain_text("rejected")
    expect(listed).not_to_contain_text("Info(Bill)")
    listed.get_by_role("button", name="Build").click()
    expect(page.locator(".stages")).to_contain_text("All arcs")


def test_the_curve_the_report_and_a_corpus_with_no_references(page, url, tmp_path):
    visit(page, url + "/corpus?files=sample&tab=trade-off")
    expect(page.get_by_text("synthetic speech")).to_be_visible()
    point = page.locator(".st-key-curve .scatterlayer .trace").nth(2).locator(".point").last
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    page.wait_for_timeout(200)
    point.click(force=True)
    page.wait_for_url(re.compile(r"threshold=(1|0\.9)"))

    tab(settle(page), "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report (HTML)").click()
    report = page.context.new_page()
    report.set_content(download.value.path().read_text("utf-8"))
    expect(report.locator(".js-plotly-plot")).to_have_count(6)

    zipped = shutil.make_archive(tmp_path / "mine", "zip", SAMPLE / "lattices")
    upload(page, tmp_path / zipped, ("bad.slf", "VERSION=1.0\nN=9 L=9\n"))
    expect(page.get_by_text("There are no references")).to_be_visible()
    expect(page.get_by_text("1 unreadable lattice")).to_be_visible()
