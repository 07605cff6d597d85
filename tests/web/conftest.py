import threading
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from dentalscreen.survey import Survey
from dentalscreen.web.server import Tokens, create_app
from dentalscreen.web.server.listening import LOOPBACK, listen
from tests.support import SLIGHT, TRACE, draw_mouth, draw_no_teeth, encoded
from tests.web.harness import PHONE, bearer


@pytest.fixture(scope="session")
def jpegs():
    """Drawings, by what the fixture model says of them."""
    drawings = {
        "healthy": draw_mouth(),
        "caries": draw_mouth("caries", seed=1),
        "calculus": draw_mouth("calculus", "discoloration", seed=2),
        "weak": draw_mouth("caries", extent=SLIGHT),
        "uncertain": draw_mouth("caries", extent=TRACE),
        "retake": draw_no_teeth(),
    }
    return SimpleNamespace(**{name: encoded(drawing.image) for name, drawing in drawings.items()})


@pytest.fixture(scope="session")
def tokens():
    return Tokens.make()


@pytest.fixture
def station(tmp_path, screener, tokens):
    """A server on an empty survey, with a client for each token."""
    with Survey(tmp_path / "survey", create=True) as survey, listen(LOOPBACK, 0) as listener:
        app = create_app(survey, screener, tokens)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        thread.start()
        options = {"base_url": f"{url}/api", "verify": False, "timeout": 30}
        with (
            httpx.Client(headers=bearer(tokens.full), **options) as api,
            httpx.Client(headers=bearer(tokens.capture), **options) as phone,
        ):
            yield SimpleNamespace(url=url, survey=survey, api=api, phone=phone)
        server.should_exit = True
        thread.join()


@pytest.fixture
def enrol(station):
    """Add a person with photos by view. Returns the photos' keys."""

    def add(id, symptoms=(), **photos):
        person = {"id": id, "consent": True, "symptoms": symptoms}
        key = station.phone.post("people", json=person).json()["key"]
        answers = [
            station.phone.post(f"people/{key}/photos", files={"photo": jpeg}, data={"view": view})
            for view, jpeg in photos.items()
        ]
        return [answer.raise_for_status().json()["key"] for answer in answers]

    return add


@pytest.fixture
def new_page(browser):
    """Opens a tab on a device of its own. A script error or a blocked request fails the test."""
    errors = []

    def note_policy_breach(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_tab(device=PHONE):
        page = contexts.enter_context(browser.new_context(**device)).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", note_policy_breach)
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    with ExitStack() as contexts:
        yield open_tab
    assert not errors
