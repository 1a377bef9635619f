"""The whole course, built once, and a small course for the tests that build again and again."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from gdlib.cli import main


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "course"
    assert main(["site", str(folder)]) == 0
    return folder


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def address(site):
    """Served from a subfolder, as a project page on a shared host is."""
    handler = partial(QuietHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture
def visit(browser, address):
    """Open a page with outside requests blocked. Fails on one, on a 404 and on a script error."""

    @contextmanager
    def opened(url, width=1280, base=address, **settings):
        faults = []
        with browser.new_context(viewport={"width": width, "height": 800}, **settings) as context:

            def block(route):
                faults.append(route.request.url)
                route.abort()

            context.route(lambda wanted: not wanted.startswith((base, "data:")), block)
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
            page.goto(base + url)
            page.evaluate("document.fonts.ready")
            yield page
        assert not faults

    return opened


@pytest.fixture
def small_course(tmp_path):
    """Write one notebook of a scratch course, and return the course's folder."""

    def write(name, *cells):
        path = tmp_path / "course" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        nbformat.write(new_notebook(cells=cells), path)
        return tmp_path / "course"

    return write
