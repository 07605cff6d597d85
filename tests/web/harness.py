"""Real servers on loopback, and a health worker's hands. The benchmarks use these too."""

import base64
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.support import encoded

COMMAND = str(Path(sys.executable).with_name("dentalscreen"))
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
LAPTOP = {"viewport": {"width": 1366, "height": 700}}

expect.set_options(timeout=30_000)


@contextmanager
def serving(folder, *options, env=None):
    """`dentalscreen serve` as a process, with `.url`, `.token` and `.banner` added."""
    inherited = {name: value for name, value in os.environ.items() if name != "DENTALSCREEN_TOKEN"}
    with subprocess.Popen(
        [COMMAND, "serve", folder, "--port", "0", *options],
        env=inherited | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            process.banner = ""
            for line in process.stdout:
                process.banner += line
                if "Ctrl+C" in line:
                    break
            links = re.findall(r"(http\S+)/#token=(\S+)", process.banner)
            assert links, process.banner
            process.url, process.token = links[-1]
            yield process
        finally:
            process.kill()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class StaticHost(ThreadingHTTPServer):
    """Serves a folder with no compression or caching, and counts the bytes."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(_CountingHandler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.sent = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.shutdown()
        self.server_close()


class _CountingHandler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def copyfile(self, source, output):
        self.server.sent.append(output.write(source.read()))

    def log_message(self, *_):
        pass


def as_file(content, name="photo.jpg"):
    return {"name": name, "mimeType": "image/jpeg", "buffer": content}


def heading(page, name):
    return page.get_by_role("heading", name=name)


def click(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def fill_details(page, id, *, name="", symptom=None):
    click(page, "Screen a person")
    page.get_by_label("Id", exact=True).fill(id)
    page.get_by_label("Name").fill(name)
    if symptom:
        page.get_by_label(symptom).check()
    page.get_by_label("agree to photos").check()
    click(page, "Continue to photos")


def start_person(page, id, **details):
    fill_details(page, id, **details)
    expect(heading(page, "Front teeth")).to_be_visible()


def take_photo(page, content, button="#take"):
    with page.expect_file_chooser() as chooser:
        page.click(button)
    chooser.value.set_files(as_file(content))


def see_result(page):
    page.get_by_role("link", name="Result", exact=True).click()
    return page.locator("#urgency")


def screen_person(page, id, content, answer, **details):
    """One person with one photo, from the first screen back to it."""
    start_person(page, id, **details)
    take_photo(page, content)
    expect(page.locator("#answer")).to_contain_text(answer)
    see_result(page)
    click(page, "Finish")
    expect(heading(page, "Screen teeth from photos")).to_be_visible()


def open_app(page, url):
    page.goto(url)
    expect(page.get_by_text("Ready to work offline. Photos stay")).to_be_visible(timeout=120_000)


def download(page, button, folder):
    with page.expect_download() as started:
        click(page, button)
    file = Path(folder, started.value.suggested_filename)
    started.value.save_as(file)
    return file


def results_in_browser(page, contents):
    """What the phone app's own screener says of each file."""
    script = """async (text) => {
        window.screenFile ??= await (await import("./static/phone/screener.js")).loadScreener();
        const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
        return (await screenFile(new Blob([bytes]))).result;
    }"""
    return [page.evaluate(script, base64.b64encode(content).decode()) for content in contents]


def turned_by_exif(image):
    """A JPEG as a phone held upright writes it."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Make] = "SecretPhone"
    return encoded(image.transpose(Image.Transpose.ROTATE_90), exif=exif)
