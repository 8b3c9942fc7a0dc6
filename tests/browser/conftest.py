import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser.visit import PHONE, Visit
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)  # only a failure waits this long


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def chromium():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    path = next(found, None)
    if path is None:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(chromium):
    """Opens a page of a folder, served on loopback below the root, as a project's Pages site is."""
    with ExitStack() as stack:

        def open_page(folder, name, screen=PHONE, theme="light", motion="reduce", scripts=True):
            handler = partial(QuietHandler, directory=folder.parent)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            context = chromium.new_context(
                viewport=screen,
                color_scheme=theme,
                reduced_motion=motion,
                java_script_enabled=scripts,
            )
            stack.callback(context.close)
            site = f"http://127.0.0.1:{server.server_port}/{folder.name}/"
            reader = Visit(context.new_page(), site, name)
            if scripts:  # the finder unpacks its data after the page has loaded
                expect(reader.page.get_by_text("where scripts can run")).to_have_count(0)
            return reader

        yield open_page
