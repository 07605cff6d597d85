import csv
import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.web.harness import LAPTOP, PHONE, click, download, heading


@pytest.fixture
def visit(new_page, station, tokens, enrol, jpegs):
    enrol("fine", front=jpegs.healthy)
    enrol("<i>decay</i>", upper=jpegs.caries)

    def open_page(name, device=LAPTOP, token=tokens.full):
        page = new_page(device)
        page.goto(f"{station.url}/{name}#token={token}")
        return page

    return open_page


def press(page, *keys):
    for key in keys:
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        page.keyboard.press(key)


def test_a_dentist_corrects_confirms_and_undoes_by_keyboard(visit, station):
    page = visit("review")
    expect(heading(page, "<i>decay</i>")).to_be_visible()
    expect(page.locator("#caries")).to_contain_text("✓ Present")
    page.get_by_label("Dentist").fill("Dr Diallo")
    press(page, "Enter", "1", "2", "Enter")
    expect(heading(page, "fine")).to_be_visible()
    photo = station.survey.photos.get(2)
    assert photo.review.conditions == {"caries": False, "calculus": True, "discoloration": False}
    assert (photo.review.reviewer, photo.result.label) == ("Dr Diallo", "caries")

    press(page, "x")
    expect(heading(page, "No photo is waiting")).to_be_visible()
    assert station.survey.people.get(1).triage.urgency == "incomplete"
    press(page, "u", "u")
    expect(heading(page, "<i>decay</i>")).to_be_visible()
    assert station.survey.reviews.done() == 0
    press(page, "s", "Enter")
    expect(heading(page, "Only 1 skipped photo left")).to_be_visible()


def test_zoom_and_outlines(visit):
    page = visit("review")
    outline = page.locator(".outline").first
    fitted = outline.bounding_box()
    press(page, "+", "+")
    zoomed = outline.bounding_box()
    assert zoomed["width"] == pytest.approx(2.25 * fitted["width"], abs=1)
    press(page, "ArrowRight")
    assert outline.bounding_box()["x"] == pytest.approx(zoomed["x"] - 80, abs=1)
    press(page, "0", "o")
    expect(outline).to_be_hidden()
    press(page, "o")
    assert outline.bounding_box() == fitted


def test_a_review_that_was_not_saved_stays_on_screen(visit, station):
    page = visit("review")
    expect(heading(page, "<i>decay</i>")).to_be_visible()
    page.route("**/api/**", lambda route: route.abort())
    press(page, "3", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("This review was not saved")
    page.unroute("**/api/**")
    press(page, "Enter")
    expect(heading(page, "fine")).to_be_visible()
    assert station.survey.photos.get(2).review.conditions["discoloration"]


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_a_blind_sample_gives_agreement_and_downloads(visit, device, tmp_path):
    page = visit("review", device)
    expect(heading(page, "<i>decay</i>")).to_be_visible()
    page.get_by_label("Order").select_option("Random sample")
    for waiting in (2, 1):
        expect(page.get_by_text(f"{waiting} waiting")).to_be_visible()
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        expect(page.locator(".outline:visible")).to_have_count(0)
        expect(page.locator("aside")).not_to_contain_text("Model:")
        click(page, "Caries")
        click(page, "Save and next")
    click(page, "See the summary")

    expect(page.get_by_text("2 people, 2 photos. A dentist has reviewed 2")).to_be_visible()
    expect(page.locator("#agreement tbody tr").first).to_contain_text("50% (9–91%), 1 of 2")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    with download(page, "Referral list (CSV)", tmp_path).open(encoding="utf-8-sig") as people:
        assert [row["urgency"] for row in csv.DictReader(people)] == ["prompt", "prompt"]
    with zipfile.ZipFile(download(page, "Reviewed labels", tmp_path)) as labels:
        rows = csv.DictReader(io.StringIO(labels.read("labels/labels.csv").decode("utf-8-sig")))
        assert [row["caries"] for row in rows] == ["1", "1"]
    click(page, "front (reviewed)")
    expect(page.get_by_text("Already reviewed")).to_be_visible()


def test_the_sample_stays_blind_after_a_reload(visit):
    page = visit("review")
    expect(page.locator("#caries")).to_contain_text("Model: present")
    page.get_by_label("Order").select_option("Random sample")
    page.reload()
    expect(page.locator("#note")).to_contain_text("The model's answer is hidden")
    expect(page.locator("aside")).not_to_contain_text("Model:")


def test_the_summary_marks_a_photo_that_could_not_be_judged(visit, station):
    station.api.put("photos/2/review", json={"usable": False}).raise_for_status()
    expect(visit("summary").locator("#people a")).to_have_text(["upper (cannot judge)", "front"])


@pytest.mark.parametrize("name", ["review", "summary"])
def test_the_qr_token_sees_no_one(visit, tokens, name):
    page = visit(name, token=tokens.capture)
    expect(page.get_by_role("alert")).to_contain_text("not see the survey")
    assert "decay<" not in page.content() and "decay&lt;" not in page.content()


def test_the_api_reference_needs_no_other_site(new_page, station):
    page, addresses = new_page(LAPTOP), []
    page.on("request", lambda request: addresses.append(request.url))
    page.route(lambda address: not address.startswith(station.url), lambda route: route.abort())
    page.goto(f"{station.url}/docs")
    expect(page.get_by_role("link", name="/api/screen")).to_be_visible()
    assert all(address.startswith((station.url, "data:")) for address in addresses)
