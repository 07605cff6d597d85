import io
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

from dentalscreen.cli.main import app
from dentalscreen.screening import Screener
from dentalscreen.survey import Survey
from tests.support import draw_mouth, encoded, write_model
from tests.web.harness import (
    PHONE,
    StaticHost,
    click,
    download,
    fill_details,
    heading,
    open_app,
    results_in_browser,
    screen_person,
    see_result,
    start_person,
    take_photo,
    turned_by_exif,
)

CARIES, NONE_SEEN = "Signs of caries", "No caries, calculus or discoloration seen"


def run(*arguments, status=0, env=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), env=env)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(scope="session")
def site(tmp_path_factory, model_file):
    """Built with none of the extras' packages to hand."""
    if not shutil.which("npm"):
        pytest.skip("needs npm on PATH")
    folder = tmp_path_factory.mktemp("site")
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['fastapi', 'starlette', 'onnx', 'torch']));"
        "from dentalscreen.cli.main import app; app()"
    )
    build = [sys.executable, "-c", script, "build-app", folder / "app", "--model", model_file]
    subprocess.run(build, check=True)
    return folder


@pytest.fixture
def offline_phone(new_page, site):
    """Opens the app once, from a subfolder of a host that then goes away."""

    def install():
        page = new_page()
        with StaticHost(site) as host:
            open_app(page, f"{host.url}app/")
        page.context.set_offline(True)
        page.reload()
        return page

    return install


def test_the_browser_and_python_agree(offline_phone, screener, jpegs):
    large = turned_by_exif(draw_mouth("caries", seed=1).image.resize((3000, 2250)))
    contents = [*vars(jpegs).values(), large, jpegs.caries[:20_000], b"", b"text"]
    for content, theirs in zip(
        contents, results_in_browser(offline_phone(), contents), strict=True
    ):
        ours = screener.screen(content)
        assert (theirs["status"], theirs["label"]) == (ours.status, ours.label)
        assert theirs.get("uncertain", False) == ours.uncertain
        assert theirs.get("size") == (ours.size and list(ours.size))
        assert ours.status != "retake" or theirs["reason"] == ours.reason
        for name, condition in ours.conditions.items():
            found = theirs["conditions"][name]
            assert (found["present"], found["strong"]) == (condition.present, condition.strong)
            assert found["probability"] == pytest.approx(condition.probability, abs=0.02)
            for region, expected in zip(found["regions"], condition.regions, strict=True):
                assert region["box"] == pytest.approx(expected.box, abs=ours.size[0] / 100)


def test_exports_from_two_phones_make_one_survey(offline_phone, jpegs, model_file, tmp_path):
    first, second = offline_phone(), offline_phone()
    screen_person(first, "007", turned_by_exif(draw_mouth("caries", seed=1).image), CARIES)
    screen_person(first, "008", jpegs.retake, "Take this photo again", symptom="Pain")
    screen_person(second, "007", jpegs.healthy, NONE_SEEN)
    start_person(second, "009")
    take_photo(second, jpegs.healthy)
    click(second, "Next view")
    expect(heading(second, "Their right side")).to_be_visible()
    take_photo(second, b"not a photo")
    expect(heading(second, "Take this photo again")).to_be_visible()
    click(second, "dentalscreen")
    expect(first.locator("#people .badge")).to_have_text(["Urgent", "Dentist soon"])
    expect(second.locator("#people .badge")).to_have_text(["Incomplete", "None seen"])

    archives = [
        download(first, "Export", tmp_path / "a"),
        download(second, "Export", tmp_path / "b"),
    ]
    with zipfile.ZipFile(archives[0]) as archive:
        manifest = json.loads(archive.read("dentalscreen-phone.json"))
        photo = archive.read(manifest["people"][0]["photos"][0]["file"])
    assert b"SecretPhone" not in photo
    assert Image.open(io.BytesIO(photo)).size == (640, 480)
    options = ["--out", tmp_path / "survey", "--model", model_file]
    run("screen", archives[0], *options)
    assert "007 (2)" in run("screen", archives[1], *options, status=1)  # A file was unreadable.
    run("screen", archives[0], *options)
    with Survey(tmp_path / "survey") as survey:
        people = [(p.details.id, p.triage.urgency, len(p.photos)) for p in survey.people]
    assert people == [
        ("008", "urgent", 1),
        ("007", "prompt", 1),
        ("009", "incomplete", 2),
        ("007 (2)", "none_seen", 1),
    ]


def test_only_what_was_exported_is_removed(offline_phone, jpegs, tmp_path):
    page = offline_phone()
    screen_person(page, "1", jpegs.healthy, NONE_SEEN)
    screen_person(page, "2", jpegs.healthy, NONE_SEEN)
    expect(page.get_by_role("button", name="Remove exported")).to_be_hidden()
    download(page, "Export", tmp_path)
    fill_details(page, "2")
    expect(page.get_by_text("already on this device")).to_be_visible()
    click(page, "Same person")
    click(page, "Upper")
    take_photo(page, jpegs.caries)
    expect(heading(page, CARIES)).to_be_visible()
    click(page, "dentalscreen")
    click(page, "Remove exported people")
    expect(page.locator("#people li")).to_have_text(["2Not exported yetDentist soon"])


def test_one_id_with_another_name_is_not_offered_as_the_same_person(offline_phone):
    page = offline_phone()
    start_person(page, "1")
    for name in ("Amina", "AMINA"):
        click(page, "dentalscreen")
        fill_details(page, "1", name=name)
        click(page, "Same person")
        expect(page.locator("#photo .who")).to_have_text("Person 1 · Amina")
    click(page, "dentalscreen")
    fill_details(page, "1", name="Kofi")
    expect(page.locator("#clash")).to_contain_text(
        "1 · Amina is already on this device, with another"
    )
    expect(page.get_by_role("button", name="Same person")).to_be_hidden()


def test_each_photo_keeps_its_own_picture_after_the_model_fails(offline_phone):
    script = """async () => {
        const screen = await (await import("./static/phone/screener.js")).loadScreener();
        const { InferenceSession } = await import("./vendor/onnxruntime.js");
        const { run } = InferenceSession.prototype;
        InferenceSession.prototype.run = async () => {
            InferenceSession.prototype.run = run;
            throw new Error("out of memory");
        };
        const photo = (width) => new OffscreenCanvas(width, 300).getContext("2d").canvas;
        const files = await Promise.all([2000, 400, 500].map((w) => photo(w).convertToBlob()));
        const widths = async ({ result, picture }) =>
            [result.size[0], (await createImageBitmap(picture)).width];
        return Promise.all(files.map((file) => screen(file).then(widths, (e) => e.message)));
    }"""
    assert offline_phone().evaluate(script) == ["out of memory", [400, 400], [500, 500]]


def test_a_full_store_says_so_and_loses_nothing(offline_phone, jpegs, tmp_path):
    page = offline_phone()
    devtools = page.context.new_cdp_session(page)
    origin = page.evaluate("location.origin")
    room = devtools.send("Storage.getUsageAndQuota", {"origin": origin})["usage"] + 150_000
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": room})
    start_person(page, "1")
    take_photo(page, jpegs.healthy)
    expect(heading(page, NONE_SEEN)).to_be_visible()
    click(page, "Next view")

    take_photo(page, encoded(Image.open(io.BytesIO(jpegs.caries)).resize((2000, 1500))))
    expect(page.get_by_role("alert")).to_contain_text("not saved, because the storage is full")
    expect(see_result(page)).to_contain_text("Incomplete")
    click(page, "Finish")
    with zipfile.ZipFile(download(page, "Export", tmp_path)) as archive:
        assert len(archive.namelist()) == 2

    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin})
    page.click("#people a")
    click(page, "Right")
    click(page, "Try to save this photo again")
    expect(heading(page, CARIES)).to_be_visible()


def test_people_outlast_a_restart_and_an_update(browser, site, jpegs, model_file, tmp_path):
    shutil.copytree(site / "app", tmp_path / "app")
    executable = shutil.which("chromium") or shutil.which("google-chrome")

    def start_browser():
        launch = browser.browser_type.launch_persistent_context
        return launch(tmp_path / "profile", executable_path=executable, **PHONE)

    with StaticHost(tmp_path / "app") as host, start_browser() as phone:
        page = phone.new_page()
        open_app(page, host.url)
        screen_person(page, "1", jpegs.healthy, NONE_SEEN)
        size = sum(file.stat().st_size for file in (tmp_path / "app").rglob("*"))
        assert sum(host.sent) < size + 200_000  # Nothing large is downloaded twice.
        expect(page.locator("#people")).to_contain_text("None seen")

        run("build-app", tmp_path / "app", "--model", model_file, "--require-views", "upper")
        page.evaluate("async () => { await (await navigator.serviceWorker.ready).update() }")
        click(page, "Restart with the new version")
        expect(page.locator("#people")).to_contain_text("Incomplete")
        assert len(page.evaluate("caches.keys()")) == 1

    with start_browser() as phone:
        page = phone.new_page()
        open_app(page, host.url)
        page.click("#people a")
        click(page, "Front")
        expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 640)
        take_photo(page, jpegs.caries)
        expect(heading(page, CARIES)).to_be_visible()


def test_a_broken_download_never_claims_to_be_ready(new_page, site, tmp_path):
    shutil.copytree(site / "app", tmp_path / "app")
    (tmp_path / "app/icon-512.png").write_bytes(b"cut")
    page = new_page()
    with StaticHost(tmp_path / "app") as host:
        page.goto(host.url)
        expect(page.get_by_text("Not ready to work offline")).to_be_visible()


def test_a_model_without_a_photo_check_runs_behind_the_default(
    new_page, site, default_model, shared_data, jpegs, tmp_path
):
    model = write_model(tmp_path / "clinic.onnx", photo_check=False, input_size=256)
    run("build-app", tmp_path / "app", "--model", model)
    photos = sorted((shared_data / "corpus/clinic").glob("*.jpg"))[:3]
    contents = [encoded(Image.new("RGB", (640, 480))), *(photo.read_bytes() for photo in photos)]
    expected = [(r.status, r.label) for r in Screener(model).screen_many(contents)]
    assert {status for status, _ in expected} == {"retake", "ok"}
    page = new_page()
    with StaticHost(tmp_path / "app") as host:
        open_app(page, host.url)
        assert [(r["status"], r["label"]) for r in results_in_browser(page, contents)] == expected


def test_a_build_that_cannot_work_says_why_and_writes_nothing(tmp_path, model_file):
    target = tmp_path / "app"
    no_npm = {"PATH": str(tmp_path)}
    assert "npm was not found" in run(
        "build-app", target, "--model", model_file, status=2, env=no_npm
    )
    other = write_model(tmp_path / "other.onnx", conditions=["a", "b", "c"])
    assert "caries" in run("build-app", target, "--model", other, status=2)
    assert not target.exists()
    assert "holds other files" in run("build-app", tmp_path, "--model", model_file, status=2)
