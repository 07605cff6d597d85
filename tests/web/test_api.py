import http.client
import io
import json
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import ExifTags, Image

from dentalscreen.web.server.access import MAX_UPLOAD_BYTES
from tests.support import draw_mouth, encoded
from tests.web.harness import bearer

NOTHING = {"caries": False, "calculus": False, "discoloration": False}
JSON = {"Content-Type": "application/json"}
CAPTURE_ROUTES = {
    ("get", "/api/session"),
    ("post", "/api/screen"),
    ("post", "/api/people"),
    ("post", "/api/people/{key}/photos"),
}


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("kind", ["caries", "healthy", "retake"])
def test_screen_gives_the_librarys_result_and_stores_nothing(station, screener, jpegs, kind):
    before = files_in(station.survey.folder)
    jpeg = getattr(jpegs, kind)
    answer = station.phone.post("screen", files={"photo": ("dentição.jpg", jpeg)})
    assert answer.json() == screener.screen(jpeg, name="dentição.jpg").model_dump(mode="json")
    assert files_in(station.survey.folder) == before


def test_every_route_needs_a_token_and_the_qr_token_only_adds(station):
    paths = httpx.get(f"{station.url}/openapi.json").json()["paths"]
    routes = {(method, path) for path in paths for method in paths[path]}
    assert station.api.get("health", headers=bearer("wrong")).json() == {"status": "ok"}
    assert len(routes) > 12
    for method, path in routes - {("get", "/api/health")}:
        url = station.url + path.format(key=1, name="people.csv")
        for authorization in ("", "Bearer wrong", "Bearer é".encode()):
            refused = station.api.request(method, url, headers={"Authorization": authorization})
            assert refused.status_code == 401, path
        forbidden = station.phone.request(method, url).status_code == 403
        assert forbidden == ((method, path) not in CAPTURE_ROUTES), path


def test_a_clash_does_not_show_the_qr_token_who_has_the_id(station):
    station.api.post("people", json={"id": "7", "name": "Amara", "age": 11, "consent": True})
    other = {"id": "7", "name": "Ben", "consent": True}
    answer = station.phone.post("people", json=other)
    assert answer.status_code == 409
    assert "Amara" not in answer.text
    assert "Amara" in station.api.post("people", json=other).text


def test_other_websites_are_refused_even_with_the_token(station):
    for origin in ("https://example.org", "null", "http://127.0.0.1:1"):
        answer = station.api.get("people", headers={"Origin": origin})
        assert answer.status_code == 403
        assert "access-control-allow-origin" not in answer.headers
    assert station.api.get("people", headers={"Origin": station.url}).status_code == 200


@pytest.mark.parametrize(
    ("known", "status", "cause"), [(True, 413, b"64 MB"), (False, 401, b"token")]
)
def test_an_upload_is_refused_before_its_body_is_sent(station, tokens, known, status, cause):
    length = MAX_UPLOAD_BYTES + 1 if known else 3_000_000
    with socket.create_connection(("127.0.0.1", httpx.URL(station.url).port), 10) as connection:
        connection.sendall(
            f"POST /api/screen HTTP/1.1\r\nHost: here\r\nContent-Length: {length}\r\n"
            f"Authorization: Bearer {tokens.capture if known else 'wrong'}\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode()
        )
        answer = http.client.HTTPResponse(connection)
        answer.begin()
        assert (answer.status, cause in answer.read()) == (status, True)


def test_an_upload_of_undeclared_length_is_cut_off_at_the_limit(station):
    def body():
        yield b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'
        yield from [bytes(1_000_000)] * (MAX_UPLOAD_BYTES // 1_000_000 + 1)

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert station.api.post("screen", content=body(), headers=headers).status_code == 413


def test_bad_input_names_its_cause_and_stores_nothing(station, jpegs, enrol):
    enrol("1")
    half_a_character = json.dumps({"id": "2", "consent": True, "symptoms": ["\ud800"]})
    photo = {"files": {"photo": jpegs.caries}}
    for path, request, status, cause in [
        ("screen", {}, 422, "photo"),
        ("screen", {"data": {"photo": "text"}}, 422, "-F photo=@FILE"),
        ("screen", {"content": jpegs.caries}, 422, "multipart form"),
        ("people", {"data": {"id": "2", "consent": True}}, 422, "Content-Type: application/json"),
        ("screen", {"files": {"photo": b""}}, 422, "empty"),
        ("screen", {"files": {"photo": jpegs.caries[:3000]}}, 422, "cut off"),
        ("screen", {"files": [("photo", jpegs.caries)] * 2}, 400, "Too many files"),
        ("people", {"json": {"id": "2"}}, 422, "consent"),
        ("people", {"json": {"id": "2", "consent": False}}, 422, "consent"),
        ("people", {"json": {"id": " ", "consent": True}}, 422, "id is empty"),
        ("people", {"json": {"id": "2", "consent": True, "symptoms": ["itch"]}}, 422, "itch"),
        ("people", {"json": {"id": "2", "consent": True, "pain": True}}, 422, "pain"),
        ("people/1/photos", {**photo, "data": {"view": "back"}}, 422, "back"),
        ("people/1/photos", {"files": {"photo": b"hello"}}, 422, "unreadable"),
        ("people", {"content": half_a_character, "headers": JSON}, 422, "encode"),
        ("people/9/photos", photo, 404, "no person"),
        (f"people/{2**70}/photos", photo, 422, "key"),
    ]:
        answer = station.api.post(path, **request)
        assert (answer.status_code, cause in answer.text) == (status, True), answer.text
        assert isinstance(answer.json()["detail"], str)
    assert (station.survey.people.count(), station.survey.photos.count()) == (1, 0)


def test_a_photo_that_cannot_be_written_is_not_acknowledged(station, enrol, jpegs):
    enrol("1")
    obstacle = station.survey.folder / "originals"
    obstacle.touch()
    assert station.phone.post("people/1/photos", files={"photo": jpegs.caries}).status_code == 503
    assert station.survey.photos.count() == 0
    obstacle.unlink()
    assert enrol("1", front=jpegs.caries) == [1]


def test_resends_double_nothing(station, enrol, jpegs):
    with ThreadPoolExecutor(6) as pool:
        keys = list(pool.map(lambda _: enrol("007", front=jpegs.caries), range(6)))
    assert keys == [[1]] * 6
    assert (station.survey.people.count(), station.survey.photos.count()) == (1, 1)


def test_once_tells_a_resend_from_a_namesake(station):
    person = {"id": "7", "consent": True}
    assert station.phone.post("people?once=a", json=person).status_code == 201
    assert station.phone.post("people?once=a", json=person).status_code == 200
    namesake = {**person, "name": "Ben", "symptoms": ["pain"]}
    assert station.phone.post("people?once=b", json=namesake).status_code == 409
    assert station.survey.people.get(1).details.symptoms == ()


def test_an_upload_is_kept_at_full_size_without_metadata(station, enrol):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "SecretPhone"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "S"
    (key,) = enrol("1", front=encoded(draw_mouth().image.resize((2400, 1800)), exif=exif))
    image = Image.open(io.BytesIO(station.api.get(f"photos/{key}/image").content))
    assert image.size == (2400, 1800)
    assert not image.getexif()
    assert not any(
        b"SecretPhone" in content for content in files_in(station.survey.folder).values()
    )


def test_a_review_outranks_the_model_until_it_is_undone(station, enrol, jpegs):
    (key,) = enrol("1", front=jpegs.caries)
    saved = station.api.put(f"photos/{key}/review", json={"conditions": NOTHING}).json()
    assert saved["result"]["label"] == "caries"
    assert station.api.get("people/1").json()["triage"]["urgency"] == "none_seen"
    assert "none_seen" in station.api.get("downloads/people.csv").text
    station.api.delete(f"photos/{key}/review")
    assert station.api.get("people/1").json()["triage"]["urgency"] == "prompt"


def test_the_queue_puts_the_most_urgent_first(station, enrol, jpegs):
    enrol("fine", front=jpegs.healthy)
    enrol("unsure", front=jpegs.uncertain)
    enrol("decay", front=jpegs.caries, upper=jpegs.retake)
    enrol("pain", ["pain"], front=jpegs.calculus)
    queue = station.api.get("queue").json()
    assert [photo["person"] for photo in queue["photos"]] == [4, 3, 2, 1]
    assert station.api.get("people?urgency=prompt").json()["total"] == 1


def test_an_erased_person_is_not_taken_again(station, enrol, jpegs):
    (key,) = enrol("1", front=jpegs.caries)
    station.survey.erase("1")
    assert station.api.get(f"photos/{key}/image").status_code == 404
    assert station.phone.post("people", json={"id": "1", "consent": True}).status_code == 410


def test_downloads_are_whole_and_leave_nothing_behind(station, enrol, jpegs):
    (key,) = enrol("Zoë", front=jpegs.caries)
    assert station.api.get("downloads/labels").status_code == 422  # Nothing is reviewed yet.
    station.api.put(f"photos/{key}/review", json={"conditions": NOTHING})
    for name in ("people.csv", "photos.csv", "report.html", "letters.html"):
        assert "Zoë" in station.api.get(f"downloads/{name}").text
    assert json.loads(station.api.get("downloads/fhir.json").content)["resourceType"] == "Bundle"
    with zipfile.ZipFile(io.BytesIO(station.api.get("downloads/labels").content)) as labels:
        assert "labels/labels.csv" in labels.namelist()
    assert station.api.get("downloads/survey.sqlite").status_code == 404
    exports, deadline = station.survey.folder / "exports", time.monotonic() + 10
    while list(exports.iterdir()):  # Clearing up follows the answer.
        assert time.monotonic() < deadline
        time.sleep(0.02)
