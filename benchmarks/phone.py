"""Work through a day in the phone app: real Chromium, phone size, no network after the first load.

python -m benchmarks.phone DATA/corpus

Linux only, for /proc. Every photo goes through the page as a health worker's would.
"""

import csv
import random
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.inputs import LARGE, photo_folder
from benchmarks.measuring import (
    DENTALSCREEN,
    model_option,
    parser_for,
    print_hardware,
    print_table,
    run,
)
from dentalscreen.photos import decode
from dentalscreen.screening import Screener
from dentalscreen.survey import Survey
from tests.web.harness import PHONE, StaticHost, download, open_app, turned_by_exif

COMPARED = 200
ENLARGE_EVERY = 5
SLOWDOWN = 4

_FLAGS = (
    *("--headless", "--no-sandbox", "--no-first-run", "--remote-debugging-port=0"),
    *("--disable-background-networking", "--disable-component-update"),
)

# From the moment a file is chosen until its stored answer is on the page.
_WATCH = """() => {
addEventListener("change", () => (window.started = performance.now()), true);
window.answered = () => new Promise((resolve) => {
  const answer = document.querySelector("#answer");
  new MutationObserver((_, observer) => {
    if (!answer.querySelector(".verdict:not(.waiting)")) return;
    observer.disconnect();
    resolve((performance.now() - started) / 1000);
  }).observe(answer, { childList: true });
});
}"""
_ENROL = """(id) => {
  const form = document.querySelector("#person");
  form.person.value = id;
  form.consent.checked = true;
  form.requestSubmit();
}"""
_STORED_RESULTS = """async () => {
  const { Visits } = await import("./static/shared/visits.js");
  const visits = (await new Visits("dentalscreen phone").all()).reverse();
  return visits.flatMap((visit) => visit.photos.map((photo) => photo.result));
}"""


def choose_photos(corpus: Path, work: Path) -> list[Path]:
    """`test` photos. Every fifth is enlarged to 12 megapixels and turned by EXIF."""
    with (corpus / "labels.csv").open(newline="") as sheet:
        files = [row["file"] for row in csv.DictReader(sheet) if row["split"] == "test"]
    photos = [corpus / file for file in random.Random(0).sample(files, COMPARED)]
    (work / "phone").mkdir(parents=True, exist_ok=True)
    for index in range(0, COMPARED, ENLARGE_EVERY):
        large = work / "phone" / f"{index}.jpg"
        if not large.exists():
            image = decode(photos[index]).image
            scale = (12e6 / (image.width * image.height)) ** 0.5
            large.write_bytes(turned_by_exif(image.resize([round(s * scale) for s in image.size])))
        photos[index] = large
    return photos


@contextmanager
def chromium(profile: Path) -> Iterator[str]:
    """A browser that outlives Playwright's connection to it. Gives its address.

    The profile is on disk: a private window would keep the stored photos in memory.
    """
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    command = [executable, *_FLAGS, f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "DevToolsActivePort"
            while process.poll() is None and not (port.exists() and port.read_text()):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port.read_text().split()[0]}"
        finally:
            process.terminate()


class Phone:
    def __init__(self, playwright, address: str) -> None:
        self._connect = partial(playwright.chromium.connect_over_cdp, address)
        self.taken = 0
        self._attach()

    def _attach(self) -> None:
        self.browser = self._connect()
        self.page = self.browser.contexts[0].pages[0]
        self.page.set_viewport_size(PHONE["viewport"])
        self.tab = self.page.context.new_cdp_session(self.page)

    def open(self, url: str) -> None:
        self.page.goto("about:blank")
        open_app(self.page, url)
        self.page.evaluate(_WATCH)

    def take(self, photo: Path) -> float:
        """Five photos to a person. Returns the wait for the answer, in seconds."""
        page = self.page
        if self.taken % 5 == 0:
            page.evaluate("location.hash = 'details'")
            page.wait_for_selector("#person")
            page.evaluate(_ENROL, str(self.taken))
        else:
            page.evaluate("document.querySelector('#photo-actions #next').click()")
        page.wait_for_selector("#photo:not([hidden]) #answer:empty", state="attached")
        page.evaluate("() => { window.waiting = answered() }")
        page.set_input_files("#camera-file", photo)
        self.taken += 1
        return page.evaluate("waiting")

    def memory(self) -> str:
        """The private memory of all the browser's processes, and of the largest: the app's own."""
        # An attached debugger keeps a copy of each picture that the page shows. Let go of them.
        self.browser.close()
        self._attach()
        self.page.context.set_offline(True)
        self.tab.send("HeapProfiler.collectGarbage")
        self.page.wait_for_timeout(2000)
        browser = self.browser.new_browser_cdp_session()
        processes = browser.send("SystemInfo.getProcessInfo")["processInfo"]
        states = [Path(f"/proc/{process['id']}/status").read_text() for process in processes]
        private = [int(re.search(r"RssAnon:\s*(\d+)", state)[1]) / 1e3 for state in states]
        return f"{sum(private):.0f} MB, {max(private):.0f} in the app's process"


def endurance_and_agreement(phone: Phone, photos: list[Path], count: int, screener: Screener):
    for photo in islice(cycle(photos), count):
        phone.take(photo)
        if phone.taken % 100 == 0:
            yield f"Memory after {phone.taken} photos", phone.memory()

    theirs = phone.page.evaluate(_STORED_RESULTS)
    assert len(theirs) == count
    same = [
        (ours.status, ours.label) == (result["status"], result["label"])
        for ours, result in zip(screener.screen_many(photos), theirs[:COMPARED], strict=True)
    ]
    usable = sum(result["status"] == "ok" for result in theirs[:COMPARED])
    yield "Same status and label as Python", f"{sum(same)} of {COMPARED} ({usable} usable)"
    large = same[::ENLARGE_EVERY]
    yield "… of those at 12 MP, turned by EXIF", f"{sum(large)} of {len(large)}"


def speed(phone: Phone, photos: list[Path], camera_sized: list[Path]):
    """The throttle slows the page and the model in it, but not the thread that decodes."""
    yield "A 12 MP photo, full speed", _spread([phone.take(photo) for photo in camera_sized])
    phone.tab.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    for name, chosen in (("12 MP", camera_sized), ("small", photos[1::ENLARGE_EVERY][:20])):
        waits = [phone.take(photo) for photo in chosen]
        yield f"A {name} photo, CPU slowed {SLOWDOWN}×", _spread(waits)
    phone.open(phone.page.url.partition("#")[0])
    phone.page.wait_for_timeout(10_000)  # The model loads while a person's details are typed.
    yield (
        f"First 12 MP photo after opening, slowed {SLOWDOWN}×",
        f"{phone.take(camera_sized[0]):.2f} s",
    )
    phone.tab.send("Emulation.setCPUThrottlingRate", {"rate": 1})


def _spread(waits: list[float]) -> str:
    return f"median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s"


def measure(options, scratch: Path):
    photos, model = choose_photos(options.corpus, options.work), model_option(options)
    camera_sized = sorted(photo_folder(options.corpus, options.work, LARGE, 20).glob("*/*"))
    run(*DENTALSCREEN, "build-app", scratch / "app", *model, work=scratch)
    with sync_playwright() as playwright, chromium(scratch / "profile") as address:
        phone = Phone(playwright, address)
        yield "Chromium", phone.browser.version
        with StaticHost(scratch / "app") as host:
            phone.open(host.url)
            phone.page.wait_for_load_state("networkidle")
        yield "First load, uncompressed", f"{sum(host.sent) / 1e6:.1f} MB"
        phone.page.context.set_offline(True)
        phone.open(host.url)
        yield from endurance_and_agreement(phone, photos, options.photos, Screener(options.model))
        yield from speed(phone, photos, camera_sized)
        phone.page.evaluate("location.hash = ''")
        archive = download(phone.page, "Export", scratch)
    run(*DENTALSCREEN, "screen", archive, "--out", scratch / "survey", *model, work=scratch)
    with Survey(scratch / "survey") as survey:
        megabytes = archive.stat().st_size / 1e6
        yield (
            "Exported into a survey",
            f"{survey.photos.count()} of {phone.taken} ({megabytes:.0f} MB)",
        )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--photos", type=int, default=500, help=f"in a row; at least {COMPARED}")
    options = parser.parse_args()
    print_hardware()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        print_table(["Measure", "Result"], measure(options, Path(scratch)))


if __name__ == "__main__":
    main()
