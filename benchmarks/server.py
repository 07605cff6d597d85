"""Load `dentalscreen serve` on loopback with 12-megapixel photos, and compare it with `screen`.

python -m benchmarks.server DATA/corpus

Linux only, for /proc. The clients run on the same cores as the server, which counts against it.
"""

import http.client
import json
import re
import ssl
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from benchmarks.inputs import LARGE, photo_folder
from benchmarks.measuring import (
    DENTALSCREEN,
    model_option,
    parser_for,
    print_hardware,
    print_table,
    run,
)
from dentalscreen.survey import Survey
from dentalscreen.web.server.tls import own_certificate
from tests.web.harness import bearer, serving

CLIENTS = 20
PART = b'--part\r\nContent-Disposition: form-data; name="photo"; filename="photo.jpg"\r\n\r\n'
END = b"\r\n--part--\r\n"


def command_rate(folder: Path, count: int, options: list[object], scratch: Path, keep: bool):
    """Photos a second, without the start-up, which a running server does not pay either."""
    seconds = []
    for photos in (min(folder.iterdir()), folder):
        output = ["--out", scratch / f"survey-{photos.name}"] if keep else ["--json"]
        seconds.append(
            run(*DENTALSCREEN, "screen", photos, *output, *options, work=scratch).seconds
        )
    return (count - 5) / (seconds[1] - seconds[0])


def send(server, photos: list[Path], person: str | None) -> list[float]:
    """One client, one photo at a time. Returns each wait, and raises at any error."""
    address = urlsplit(server.url).netloc
    if server.trust:
        connection = http.client.HTTPSConnection(address, context=server.trust)
    else:
        connection = http.client.HTTPConnection(address)

    def post(path: str, content_type: str, *body: bytes) -> dict:
        headers = {"Content-Type": content_type, "Content-Length": sum(map(len, body))}
        connection.request("POST", f"/api/{path}", body, headers | bearer(server.token))
        response = connection.getresponse()
        answer = json.load(response)
        if response.status > 201:
            raise SystemExit(f"{path} answered {response.status}: {answer}")
        return answer

    waits, path = [], "screen"
    with closing(connection):
        for number, photo in enumerate(photos):
            if person and number % 5 == 0:
                details = json.dumps({"id": f"{person}-{number}", "consent": True}).encode()
                path = f"people/{post('people', 'application/json', details)['key']}/photos"
            content, start = photo.read_bytes(), time.perf_counter()
            post(path, "multipart/form-data; boundary=part", PART, content, END)
            waits.append(time.perf_counter() - start)
    return waits


def crowd_rate(server, photos: list[Path], batch: str | None) -> float:
    def client(n: int) -> list[float]:
        return send(server, photos[n::CLIENTS], batch and f"{batch}{n}")

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        answered = sum(map(len, pool.map(client, range(CLIENTS))))
    return answered / (time.perf_counter() - start)


def peak_mb(server) -> int:
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) // 1000
    )


def measure(folder: Path, options: list[object], scratch: Path, *, keep: bool, tls: bool):
    photos = sorted(folder.glob("*/*"))
    command = command_rate(folder, len(photos), options, scratch, keep)
    pem = own_certificate(scratch, []).file
    with serving(scratch / "served", *options, *(["--cert", pem] if tls else [])) as server:
        server.trust = ssl.create_default_context(cafile=pem) if tls else None
        wait = statistics.median(send(server, photos[:20], "alone" if keep else None))
        rounds = [
            (crowd_rate(server, photos, batch if keep else None), peak_mb(server))
            for batch in "abc"
        ]
    with Survey(scratch / "served") as survey:
        assert survey.photos.count() == (20 + 3 * len(photos) if keep else 0)
    rate = statistics.median(rate for rate, _ in rounds)
    return [
        f"{'Store' if keep else 'Screen'}{', TLS' if tls else ''}",
        f"{rate:.1f}",
        f"{command:.1f} (`{'--out' if keep else '--json'}`)",
        f"{rate / command:.0%}",
        f"{wait * 1000:.0f} ms",
        ", ".join(str(peak) for _, peak in rounds),
    ]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--photos", type=int, default=200, help="in each of three rounds")
    options = parser.parse_args()
    folder = photo_folder(options.corpus, options.work, LARGE, options.photos)
    print_hardware()

    def rows():
        for keep, tls in ((False, False), (True, False), (True, True)):
            with TemporaryDirectory(dir=options.work) as scratch:
                yield measure(folder, model_option(options), Path(scratch), keep=keep, tls=tls)

    header = ["Route", f"Photos/s, {CLIENTS} clients", "The command", "Share"]
    print_table([*header, "One client's median wait", "Peak MB after each round"], rows())
    print("\nEvery request was answered without an error.")


if __name__ == "__main__":
    main()
