"""Headless Chromium. Any test fails if a page ran foreign script, broke its policy or called another host."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_PATIENCE_MS = 60_000
expect.set_options(timeout=_PATIENCE_MS)


def _chromium():
    found = next(filter(None, map(shutil.which, _NAMES)), None)
    if found is None and os.geteuid() == 0 and shutil.which("apt-get"):
        for words in (["update"], ["install", "--yes", "--no-install-recommends", "chromium"]):
            subprocess.run(
                ["apt-get", "-qq", *words], check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            )
        found = shutil.which("chromium")
    assert found, f"Install Chromium: none of {', '.join(_NAMES)} is on PATH."
    return found


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=_chromium(), args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def admin(fleet):
    return fleet.agent(role="admin")


@pytest.fixture
def page(browser, admin):
    """Signed in as `admin`. Addresses are relative to the console."""
    faults = []

    def on_request(request):
        if not request.url.startswith(f"{admin.url}/console") or "fmk_" in request.url:
            faults.append(request.url)

    def on_message(message):
        if message.type == "error" and "the server responded with a status of 4" not in message.text:
            faults.append(message.text)

    context = browser.new_context(base_url=f"{admin.url}/console/")
    context.set_default_timeout(_PATIENCE_MS)
    page = context.new_page()
    page.on("request", on_request)
    page.on("console", on_message)
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.goto(f"{admin.url}/console")
    page.get_by_label("Key").fill(admin.key)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Memories")
    yield page
    context.close()
    assert faults == []
