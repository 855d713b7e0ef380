"""Long work: ending while a dialog is open, and cancelled by one of two visitors."""

import sys

from playwright.sync_api import expect

from tests.browser.driver import served

APP = """
import os, time
import streamlit as st
from cnviz.ui import progress
from cnviz.workspace.jobs import Job

def items():
    while not os.path.exists(os.environ["CNVIZ_DATA_DIR"] + "/go"):
        time.sleep(0.05)
    yield 1

def start():
    return Job(items(), list)

@progress.dialog("Phrase")
def ask():
    st.text_input("Words")

progress.forget_dialog()
if st.button("Open"):
    ask()
if progress.result(start, total=1, doing="Working"):
    st.write("The result")
"""
STREAMLIT = sys.executable, "-m", "streamlit", "run", "--server.headless=true", "--server.address=127.0.0.1"


def test_the_dialog_stays_open_and_the_result_follows_it(page, tmp_path):
    (app := tmp_path / "app.py").write_text(APP)
    with served(tmp_path, app, "--browser.gatherUsageStats=false", command=STREAMLIT, port_option="--server.port") as s:
        page.goto(s.url)
        expect(page.get_by_text("Working: 0 of 1")).to_be_visible()
        page.get_by_role("button", name="Open").click()
        (words := page.get_by_role("textbox", name="Words")).click()
        page.keyboard.type("any food")
        (tmp_path / "go").touch()
        expect(page.get_by_text("Working: 1 of 1")).to_be_attached()
        page.wait_for_timeout(600)  # two more looks at the job
        expect(words).to_have_value("any food")
        page.keyboard.press("Escape")
        expect(page.get_by_text("The result")).to_be_visible()


def test_one_visitor_s_cancel_leaves_the_other_s_work_running(visitor, tmp_path):
    (app := tmp_path / "app.py").write_text(APP.replace("def start", "@st.cache_resource\ndef start"))
    with served(tmp_path, app, "--browser.gatherUsageStats=false", command=STREAMLIT, port_option="--server.port") as s:
        mine, theirs = visitor(), visitor()
        for page in mine, theirs:
            page.goto(s.url)
            expect(page.get_by_text("Working: 0 of 1")).to_be_visible()
        mine.get_by_role("button", name="Cancel").click()
        expect(mine.get_by_text("Cancelled after 0 of 1.")).to_be_visible()
        (tmp_path / "go").touch()
        expect(theirs.get_by_text("The result")).to_be_visible()
        mine.get_by_role("button", name="Run again").click()
        expect(mine.get_by_text("The result")).to_be_visible()
