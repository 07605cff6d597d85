import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from dentalscreen.screening import DEFAULT_MODEL, Screener
from tests.support import write_corpus, write_model

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model_file(tmp_path_factory) -> Path:
    """A model with a photo check that recognises the findings of `draw_mouth`."""
    return write_model(tmp_path_factory.mktemp("model") / "fixture.onnx")


@pytest.fixture(scope="session")
def screener(model_file) -> Screener:
    return Screener(model_file)


@pytest.fixture(scope="session")
def default_model() -> Path:
    return DEFAULT_MODEL


@pytest.fixture(scope="session")
def corpus(tmp_path_factory) -> Path:
    """A labelled set of drawings. All tests share it, so copy it before changing it."""
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def shared_data() -> Path:
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real photos in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="module")
def browser():
    """One for each module, because no other event loop can start while Playwright's runs."""
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if executable is None:
        pytest.skip("needs chromium or google-chrome on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    """A tab with storage of its own. An uncaught script error in it fails the test."""
    errors = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors
