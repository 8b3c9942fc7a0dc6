import os
import shutil
import threading
from contextlib import ExitStack
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser.visit import PHONE, Visit
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)  # only a failure waits this long


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


BROWSER = os.environ.get("PASSCHOICE_BROWSER", "chromium")
PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "firefox": ["firefox-esr", "firefox"],
}


@pytest.fixture(scope="module")
def new_context():
    """Makes a fresh profile in the browser that PASSCHOICE_BROWSER names."""
    path = next(filter(None, map(shutil.which, PROGRAMS[BROWSER])), None)
    if path is None:
        pytest.skip(f"there is no {BROWSER} on PATH")

    @cache
    def chromium():
        return playwright.chromium.launch(executable_path=path)

    @cache
    def firefox(motion):
        # A stock Firefox is driven over WebDriver BiDi, which takes these only as preferences, and
        # loses track of a page that Back brings out of memory.
        wishes = {"ui.prefersReducedMotion": int(motion == "reduce")}
        wishes["browser.sessionhistory.max_total_viewers"] = 0
        return playwright.firefox.launch(
            channel="moz-firefox", executable_path=path, firefox_user_prefs=wishes
        )

    def make(screen, theme, motion, scripts):
        if BROWSER == "firefox":
            if theme != "light" or not scripts:
                pytest.skip("Firefox cannot be driven with another theme, or without scripts")
            return firefox(motion).new_context(viewport=screen)
        return chromium().new_context(
            viewport=screen, color_scheme=theme, reduced_motion=motion, java_script_enabled=scripts
        )

    with sync_playwright() as playwright:
        yield make


@pytest.fixture
def visit(new_context):
    """Opens a page of a folder, served on loopback below the root, as a project's Pages site is."""
    with ExitStack() as stack:

        def open_page(folder, name, screen=PHONE, theme="light", motion="reduce", scripts=True):
            handler = partial(QuietHandler, directory=folder.parent)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            context = new_context(screen, theme, motion, scripts)
            stack.callback(context.close)
            site = f"http://127.0.0.1:{server.server_port}/{folder.name}/"
            reader = Visit(context.new_page(), site, name)
            if scripts:  # the finder unpacks its data after the page has loaded
                expect(reader.page.get_by_text("where scripts can run")).to_have_count(0)
            return reader

        yield open_page
