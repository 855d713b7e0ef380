import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import go, settle, slider, tab, unfold, upload, visit
from tests.fixtures import EVERY, TEXT, WORDS_TXT
from tests.helpers import RULES_TEXT, SAMPLE, slf

ARCS = [(0, 1, "pay", 0.6), (0, 1, "say", 0.4), (1, 3, "bill", 0.92), (1, 2, "a", 0.08), (2, 3, "bill", 1)]
CALL = "call.slf", slf([0, 0.4, 0.5, 1], ARCS)
PAGES = "Lattice", "Build", "Consensus", "Rules", "Corpus", "Learn"


def strip(page):
    return page.locator(".cn-strip")


def test_upload_step_and_move_both_sliders(page, url):
    visit(page, url)
    expect(strip(page)).to_contain_text("informations sur l'abonnement")
    expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
    upload(page, CALL, ("rules.yaml", RULES_TEXT))
    expect(strip(page)).to_contain_text("Pay(Bill)")
    go(page, "Build").get_by_role("button", name="Next arc").click()
    expect(page.locator(".headline")).to_contain_text("“bill” joins")

    expect(go(page, "Consensus").locator(".class.pruned")).to_have_count(1)  # ε is 11.5 times "a"
    slider(page, "Pruning ratio").press("ArrowRight")
    expect(page.locator(".class.pruned")).to_have_count(0)
    slider(page, "Confidence threshold").press("End")
    expect(strip(page).locator(".cn-outcome")).to_contain_text("Info(Bill)")
    expect(page.locator(".cn-tick")).to_have_text("from 0.61")
    settle(page).locator(".cn-band", has_text="Pay(Bill)").click()
    expect(strip(page).locator(".cn-outcome")).to_contain_text("Pay(Bill)")


def test_the_sliders_show_their_values_on_every_page(page, url):
    visit(page, url + "/corpus?tab=trade-off&threshold=0.5&favour=2")
    for name in "Consensus", "Corpus", "Consensus":
        expect(slider(go(page, name), "Confidence threshold")).to_have_attribute("aria-valuetext", "0.50")
        expect(slider(page, "Confirm below")).to_have_attribute("aria-valuetext", "80%")


def test_bad_input_is_explained_and_leaves_what_was_loaded(page, url):
    upload(visit(page, url), CALL, ("rules.yaml", RULES_TEXT))
    for file, message in [
        (("bad.slf", TEXT["slf"].replace("E=2", "E=9")), "bad.slf, line 10: unknown node 9"),
        (("rules.yaml", RULES_TEXT.replace("when: Bill", "when: Bil")), "rules.yaml, line 11: unknown concept"),
        (("notes.docx", b"PK\x03\x04\0\0"), "notes.docx, line 1: this is no lattice"),
    ]:
        expect(upload(page, file).get_by_test_id("stAlert")).to_contain_text(message)
        expect(strip(page)).to_contain_text("Pay(Bill)")


def test_an_archive_asks_for_its_words_and_the_reading_can_be_changed(page, url):
    upload(visit(page, url), ("lat.1", EVERY["kaldi"]))
    expect(page.get_by_text("are numbers")).to_be_visible()
    expect(strip(upload(page, ("table.txt", WORDS_TXT), where="stMain"))).to_contain_text("left")
    expect(strip(upload(page, ("words.txt", WORDS_TXT.replace("left", "right"))))).to_contain_text("left")
    unfold(page, "Details").get_by_label("Frame shift (s)", exact=True).fill("0.03")
    page.keyboard.press("Enter")
    expect(page.locator(".cn-facts")).to_contain_text("1.50 s")
    tab(go(page, "Consensus"), "Download")
    with page.expect_download() as download:
        page.get_by_role("button", name="Kaldi sausages").click()
    assert download.value.path().read_text() == "u [ 1 0.75 2 0.25 ] [ 3 1 ] \n"


def test_companions_can_come_before_their_lattices(page, url):
    visit(page, url)
    for file in ("words.txt", WORDS_TXT), ("text", "u no left\n"):
        expect(strip(upload(page, file))).to_contain_text("✓ That is what the caller meant")  # the sample is untouched
    upload(page, ("lat.1", EVERY["kaldi"])).get_by_role("button", name="Use words.txt here").click()
    expect(strip(page)).to_contain_text(re.compile("goleft.*Really saidnoleft.*no rules"))
    expect(page.get_by_role("button", name="Dismiss")).to_have_count(0)


def test_references_for_other_lattices_are_not_added_along_with_audio(page, url):
    clip = "a.wav", (SAMPLE / "audio" / "fr-c3-25.wav").read_bytes()
    upload(visit(page, url), ("a.slf", slf([0, 1], [(0, 1, "pay", 1)])), ("text", "a pay\n"))
    upload(page, ("text", "u no left\n"), clip)
    expect(page.get_by_test_id("stAudio")).to_have_count(1)
    expect(strip(page)).to_contain_text(re.compile(r"really said\s*pay"))
    expect(page.get_by_text("not for the open files")).to_be_visible()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("not for the open files")).to_have_count(0)


def test_words_show_as_typed(page, url):
    words = ["<unk>", "<b>x</b>", "$a$", "nan", "*x*", ":smile:", "&amp;", "<img/src=x>"]
    upload(visit(page, url), ("w.slf", slf(list(range(9)), [(n, n + 1, word, 0.5) for n, word in enumerate(words)])))
    assert strip(page).locator("tr").first.locator(".cn-word").all_text_contents() == words
    tab(unfold(page, "Details"), "Graph")
    expect(page.locator("[data-testid=stGraphVizChart] .edge text:first-of-type")).to_have_text(words)
    go(page, "Consensus")
    assert page.locator("[data-entry] > text:first-of-type").all_text_contents() == words
    text = "*x* $a$ :smile: a -> b www.example.org <b>"
    shown = upload(page, ("r.yaml", f"concepts: {{A: ['({text}']}}")).get_by_test_id("stAlert").last
    assert text in page.get_by_test_id("stAlert").first.inner_text().replace("\u2060", "")
    expect(shown.locator("a")).to_have_count(0)


@pytest.mark.parametrize(
    "content",
    ["N=1 L=0\nI=0 t=0\n", slf([0, 1], [(0, 1, "<sil>", 1)]), TEXT["plf"], TEXT["hlconf"]],
    ids=["empty", "silence", "no times", "finished"],
)
def test_every_tab_of_every_page_shows_an_odd_lattice(page, url, content):
    upload(visit(page, url), ("odd", content), ("rules.yaml", RULES_TEXT))
    for name in PAGES:
        shown = unfold(page, "Details") if name == "Lattice" else go(page, name)
        for title in [None, *shown.get_by_role("tab").all_inner_texts()[1:]]:
            expect((tab(page, title) if title else page).get_by_test_id("stAlertContentError")).to_have_count(0)


def test_visitors_cannot_see_each_others_files(page, visitor, url):
    upload(visit(page, url), CALL)
    expect(strip(visit(page, page.url))).to_contain_text("pay")
    other = visit(visitor(), page.url)
    expect(other.get_by_text("not kept here")).to_be_visible()
    expect(strip(other)).not_to_contain_text("pay")
    expect(visit(other, f"{url}/?files={SAMPLE}").get_by_text("not kept here")).to_be_visible()


def test_kept_files_can_be_deleted(page, url):
    link = upload(visit(page, url), CALL).url
    unfold(page)
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Cancel").click()
    expect(strip(settle(page))).to_contain_text("pay")
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete for good").click()
    expect(strip(page)).to_contain_text("informations sur l'abonnement")
    expect(visit(page, link).get_by_text("not kept here")).to_be_visible()


def test_why_not_links_to_the_class(page, url):
    upload(
        visit(page, url + "/rules"),
        ("c.slf", slf([0, 1, 2], [(0, 1, "say", 0.7), (0, 1, "pay", 0.3), (1, 2, "bill", 1)])),
    )
    upload(page, ("rules.yaml", RULES_TEXT), ("utterances.tsv", "id\tinterpretation\nc\tPay(Bill)\n"))
    expect(tab(page, "Why").get_by_text("“pay” (0.300) loses to “say” (0.700)")).to_be_visible()
    page.get_by_role("button", name="class 1").click()
    expect(page.get_by_text("The meaning hangs on class 1")).to_be_visible()


def test_why_not_names_a_misheard_concept(page, url):
    visit(page, url + "/rules?utterance=fr-c3-13")
    expect(
        page.get_by_text("Desactiver (from “désactiver”, which is not in the reference) lets rule 4")
    ).to_be_visible()


def test_a_link_may_name_the_first_page(page, url):
    expect(strip(visit(page, url + "/lattice?utterance=fr-c3-44"))).to_contain_text("friture")
    expect(page.get_by_role("dialog")).to_have_count(0)
