"""A cnviz server on loopback, and Chromium to drive it. The benchmarks use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

from tests.helpers import ROOT

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
CNVIZ = (sys.executable, "-m", "cnviz", "app", "--no-browser")
IDLE = "[data-test-script-state=notRunning] [data-testid=stSidebar] [data-testid=stFileUploader]"


@contextmanager
def served(data_folder, *arguments, command=CNVIZ, port_option="--port", cwd=ROOT, env=None, port=0):
    """Yields the server's process, with its address as ``url``. It fails if the server printed a traceback."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    environment = {**os.environ, "CNVIZ_DATA_DIR": str(data_folder), **(env or {})}
    with tempfile.TemporaryFile("w+") as log:
        line = [*map(str, (*command, *arguments)), f"{port_option}={port}"]
        server = subprocess.Popen(line, cwd=cwd, env=environment, stdout=log, stderr=log)
        server.url, server.port = f"http://127.0.0.1:{port}", port
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield server
        finally:
            server.kill()
            server.wait()
            log.seek(0)
            printed = log.read()
            assert "Traceback" not in printed, printed


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch(playwright.chromium)


def launch(kind, *arguments):
    return kind.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic", *arguments])


def settle(page):
    """Wait until the app has been idle for a few frames."""
    while True:
        page.wait_for_selector(IDLE, state="attached", timeout=90_000)
        page.wait_for_timeout(200)
        if page.locator(IDLE).count():
            return page


def visit(page, url):
    page.goto(url)
    page.wait_for_selector("[data-testid=stHtml] style", state="attached", timeout=90_000)  # it may follow the board
    return settle(page)


def go(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    return settle(page)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    return settle(page)


def unfold(page, title="More"):
    """Opens More, Speak or Details, unless it is open."""
    fold = page.locator(f"[class*=st-key-{title.lower()}] details").first
    if fold.get_attribute("open") is None:
        fold.locator("summary").click()
    return settle(page)


def upload(page, *files, where="stSidebar"):
    """Files are paths, or pairs of a name and its content."""

    def payload(name, content):
        return {
            "name": name,
            "mimeType": "text/plain",
            "buffer": content.encode() if isinstance(content, str) else content,
        }

    chosen = [payload(*file) if isinstance(file, tuple) else payload(file.name, file.read_bytes()) for file in files]
    box = page.get_by_test_id(where).locator("input[type=file]")
    old = box.element_handle()
    box.set_input_files(chosen)
    page.wait_for_function("box => !box.isConnected", arg=old, timeout=90_000)  # the app empties it by replacing it
    return settle(page)


def slider(page, label):
    return page.get_by_role("slider", name=label)
