import hashlib
import signal
import socket
import ssl
import stat
import subprocess
import threading
from contextlib import suppress
from itertools import count

import cv2
import httpx
import ifaddr
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from dentalscreen.cli.main import app
from dentalscreen.survey import Survey
from dentalscreen.web.server import Tokens
from dentalscreen.web.server.addresses import lan_addresses
from dentalscreen.web.server.tls import own_certificate
from tests.web.harness import COMMAND, bearer, serving

REVIEW = {"conditions": {"caries": True, "calculus": False, "discoloration": False}}


def client(server, token=None, **options):
    headers = bearer(token or server.token)
    return httpx.Client(base_url=f"{server.url}/api", headers=headers, timeout=60, **options)


def scanned(banner):
    """What a phone reads from the QR code, which has two rows of squares to a line."""
    lines = [line for line in banner.splitlines() if line.startswith(("█", "▀"))]
    rows = [[255 * (sign in lit) for sign in line] for line in lines for lit in ("█▀", "█▄")]
    picture = np.pad(np.uint8(rows[:-1]), 4, constant_values=255).repeat(8, 0).repeat(8, 1)
    return cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0]


def keep_adding(api, jpeg, prefix, acknowledged):
    """Yields after each reviewed photo. Bytes after a JPEG's end make each photo a new one."""
    for number in count():
        id = f"{prefix}{number}"
        person = api.post("people", json={"id": id, "consent": True}).json()["key"]
        answer = api.post(f"people/{person}/photos", files={"photo": jpeg + id.encode()})
        key = answer.raise_for_status().json()["key"]
        acknowledged[key] = False
        api.put(f"photos/{key}/review", json=REVIEW).raise_for_status()
        acknowledged[key] = True
        yield


def test_a_kill_loses_nothing_acknowledged(tmp_path, model_file, jpegs):
    acknowledged, enough = {}, threading.Event()

    def send(prefix):
        with client(server) as api, suppress(httpx.TransportError):
            for _ in keep_adding(api, jpegs.healthy, prefix, acknowledged):
                if len(acknowledged) >= 20:
                    enough.set()

    with serving(tmp_path, "--model", model_file) as server:
        senders = [threading.Thread(target=send, args=(prefix,)) for prefix in "abcd"]
        for sender in senders:
            sender.start()
        assert enough.wait(60)
        server.kill()
        for sender in senders:
            sender.join()
    with Survey(tmp_path) as survey:
        for key, reviewed in acknowledged.items():
            photo = survey.photos.get(key)
            assert photo.review or not reviewed
            with Image.open(photo.original) as original, Image.open(photo.preview) as preview:
                assert len(original.tobytes()) == len(preview.tobytes()) == 640 * 480 * 3


def test_screen_writes_to_the_survey_while_it_is_served(tmp_path, model_file, jpegs):
    for number in range(30):
        (tmp_path / "day" / f"batch{number}").mkdir(parents=True)
        (tmp_path / "day" / f"batch{number}/front.jpg").write_bytes(jpegs.caries + bytes(number))
    survey, acknowledged = tmp_path / "survey", {}
    with serving(survey, "--model", model_file) as server, client(server) as api:
        options = ["--out", survey, "--people", "folders", "--model", model_file]
        with subprocess.Popen([COMMAND, "screen", tmp_path / "day", *options]) as batch:
            for _ in keep_adding(api, jpegs.healthy, "web", acknowledged):
                if batch.poll() is not None:
                    break
        assert batch.returncode == 0
        summary = api.get("summary").json()
    assert (summary["photos"], summary["reviewed"]) == (30 + len(acknowledged), len(acknowledged))


def test_a_chosen_token_is_never_printed_and_stopping_updates_the_reports(tmp_path, model_file):
    token = "my-own-long-token"
    with serving(tmp_path, "--model", model_file, env={"DENTALSCREEN_TOKEN": token}) as server:
        assert server.url.startswith("http://127.0.0.1:")
        with client(server, token) as api:
            api.post(f"people?token={token}", json={"id": "Amara", "consent": True})
        server.send_signal(signal.SIGINT)
        assert token not in server.banner + server.stdout.read()
        assert server.wait() == 0
    assert "Amara" in (tmp_path / "people.csv").read_text("utf-8")


def test_lan_uses_tls_and_a_qr_token_that_cannot_browse(tmp_path, model_file):
    options = ["--model", model_file, "--lan", "--address", "127.0.0.1"]
    home = {"XDG_CONFIG_HOME": str(tmp_path / "home"), "HOME": str(tmp_path / "home")}
    with serving(tmp_path / "survey", *options, env=home) as server:
        (certificate,) = tmp_path.rglob("*.pem")
        assert certificate.is_relative_to(tmp_path / "home")
        assert stat.S_IMODE(certificate.stat().st_mode) == 0o600
        address, qr_token = scanned(server.banner).split("/#token=")
        assert address == server.url
        with client(server, qr_token, verify=ssl.create_default_context(cafile=certificate)) as api:
            assert api.post("people", json={"id": "1", "consent": True}).status_code == 201
            assert api.get("people").status_code == 403
        served = ssl.get_server_certificate(("127.0.0.1", httpx.URL(server.url).port))
        fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(served)).digest()
        assert fingerprint.hex(" ").upper() in server.banner
        with pytest.raises(httpx.TransportError):
            httpx.get(server.url.replace("https", "http"))


def test_a_given_certificate_is_used(tmp_path, model_file):
    pem = own_certificate(tmp_path, []).file
    trusting = ssl.create_default_context(cafile=pem)
    options = ["--model", model_file, "--cert", pem, "--key", pem]
    with serving(tmp_path / "survey", *options) as server, client(server, verify=trusting) as api:
        assert server.url.startswith("https:")
        assert api.get("people").json()["total"] == 0


def test_the_certificate_is_kept_until_the_address_changes(tmp_path):
    first = own_certificate(tmp_path, ["127.0.0.2"]).fingerprint
    assert own_certificate(tmp_path, ["127.0.0.2"]).fingerprint == first
    assert own_certificate(tmp_path, ["127.0.0.3"]).fingerprint != first


def test_the_qr_code_prefers_the_wifi_address(monkeypatch):
    found = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.1.1", "wlan0": "10.0.0.5"}
    adapters = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in found.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert lan_addresses() == ["10.0.0.5", "169.254.1.1", "172.17.0.1"]


def test_tokens_are_new_each_time_unless_one_is_chosen():
    assert Tokens.make().capture != Tokens.make("").capture
    assert Tokens.make("chosen") == Tokens.make("chosen")


def test_a_wrong_call_names_its_cause_and_makes_no_survey(tmp_path, model_file):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        for options, cause in [
            (["--port", busy.getsockname()[1]], "--port"),
            (["--port", 0, "--cert", model_file], "PEM certificate"),
            (["--address", "127.0.0.1"], "needs --lan"),
        ]:
            call = ["serve", tmp_path / "survey", "--model", model_file, *options]
            result = CliRunner().invoke(app, list(map(str, call)))
            assert (result.exit_code, cause in result.output) == (2, True), result.output
    assert not (tmp_path / "survey").exists()
