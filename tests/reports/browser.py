"""Headless Chromium, for the tests of every page and for the benchmark."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.runs import unavailable

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]  # fmt: skip


@contextmanager
def chromium_page():
    """Fails if a script throws, if the page opens a dialog, or if it asks any other host for anything."""
    if not (program := shutil.which("chromium")):
        unavailable("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page, faults = browser.new_page(viewport={"width": 1360, "height": 900}), []
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda sent: sent.url.startswith(("file:", "data:", "http://127.0.0.1:")) or faults.append(sent)
        )
        yield page
        browser.close()
    assert not faults
