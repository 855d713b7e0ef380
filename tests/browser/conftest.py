import pytest
from playwright.sync_api import expect

from tests.browser.driver import CHROMIUM, chromium, served

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def url(browser, tmp_path_factory):
    """A server for a class, so that each test, being a new visitor, starts with no files."""
    with served(tmp_path_factory.mktemp("data"), "--host", "127.0.0.1") as server:
        yield server.url


@pytest.fixture
def visitor(browser):
    """Makes pages, each in its own profile. None may hit a script error or ask another host for anything."""
    contexts, faults = [], []

    def new():
        contexts.append(context := browser.new_context(viewport={"width": 1280, "height": 720}))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: "://127.0.0.1:" in request.url or faults.append(request.url))
        return context.new_page()

    yield new
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visitor):
    return visitor()
