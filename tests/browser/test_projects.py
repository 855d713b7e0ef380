"""Downloading a project, and opening it on another server."""

from playwright.sync_api import expect

from tests.browser.driver import served, settle, unfold, upload, visit


def test_a_tuned_project_shows_the_same_page_elsewhere(page, tmp_path):
    main = page.get_by_test_id("stMain")
    page.set_viewport_size({"width": 1280, "height": 720})
    with served(tmp_path / "here") as server:
        visit(page, f"{server.url}/corpus?files=english")
        page.get_by_role("button", name="Choose for me").click(timeout=90_000)
        with page.expect_download(timeout=90_000) as download:
            main.get_by_role("button", name="Download project").click(timeout=90_000)
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
        assert file.name == "sample-english-calls-project.zip"
        settle(page)
        before = main.inner_text().partition("tuned on")[0]
        assert "served at once" in before
    with served(tmp_path / "there") as server:
        upload(visit(page, f"{server.url}/corpus?favour=5"), file)
        expect(main).to_contain_text(f"{before}tuned on 80 turns", use_inner_text=True, timeout=40_000)
        expect(unfold(page).get_by_role("button", name="Download project")).to_have_count(2)
