import shutil

import pytest

from tests.support.portal import PASSWORD, Portal, running_server


@pytest.fixture(scope="package")
def server(tmp_path_factory, airflow_database):
    with running_server(tmp_path_factory.mktemp("portal"), airflow_database) as running:
        yield running


@pytest.fixture
def portal(server, monkeypatch):
    return Portal(server, monkeypatch)


@pytest.fixture
def log_in(portal):
    """Logs a user in, in Chromium, and gives the page and the frame that Governance is in."""
    from playwright.sync_api import expect, sync_playwright

    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=30_000)
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])

        def logged_in(user, **options):
            page = browser.new_context(viewport={"width": 1400, "height": 900}, **options).new_page()
            page.set_default_timeout(45_000)
            page.on("pageerror", lambda error: "/governance/" in (error.stack or "") and faults.append(error.stack))
            page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            page.goto(portal.server.address)
            page.locator("input[name=username]").fill(user)
            page.locator("input[name=password]").fill(PASSWORD)
            page.locator("button[type=submit]").click()
            page.get_by_role("link", name="Governance").click()
            page.frame_locator("iframe").locator("main").wait_for()
            return page, page.frames[1]

        yield logged_in
        browser.close()
    assert faults == []
