"""The other ways to start the app."""

import os
import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from tests.browser.driver import go, served, visit
from tests.helpers import ROOT


def test_streamlit_run_with_a_deep_link_first(page, data_folder):
    with served(
        data_folder, command=(sys.executable, "-m", "streamlit", "run", "app.py"), port_option="--server.port"
    ) as server:
        expect(visit(page, server.url + "/build").locator(".headline")).to_contain_text("best path")


def test_a_wheel_serves_the_same_pages_with_nowhere_to_cache(page, data_folder, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    for folder, _, _ in list(os.walk(site)):  # a file in the way makes it read-only even for root
        (site / folder / "__pycache__").touch()
    (tmp_path / "blocked").touch()
    env = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "blocked"), "NUMBA_CACHE_DIR": ""}
    where = [sys.executable, "-c", "import cnviz.locations as l; print(l.SAMPLE)"]
    assert str(site) in subprocess.check_output(where, cwd=tmp_path, env=os.environ | env, text=True)
    with served(data_folder, cwd=tmp_path, env=env) as server:
        expect(visit(page, server.url).locator(".cn-strip")).to_contain_text("informations sur l'abonnement")
        expect(go(page, "Learn").locator(".arc")).to_have_count(5)
