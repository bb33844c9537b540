import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.harness import service


@pytest.fixture(scope="session")
def url():
    """The address of a real server with default settings."""
    with service() as server:
        yield f"http://127.0.0.1:{server.port}"


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
