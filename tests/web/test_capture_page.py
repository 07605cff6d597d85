import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.harness import (
    LAPTOP,
    PHONE,
    as_file,
    click,
    fill_details,
    heading,
    screen_person,
    see_result,
    start_person,
    take_photo,
)

CARIES, NONE_SEEN = "Signs of caries", "No caries, calculus or discoloration seen in this photo."


@pytest.fixture
def phone(new_page, station, tokens):
    page = new_page()
    page.goto(f"{station.url}/#token={tokens.capture}")
    return page


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_a_person_goes_from_details_to_urgency(new_page, station, tokens, jpegs, device):
    page = new_page(device)
    page.goto(f"{station.url}/#token={tokens.capture}")
    start_person(page, "007", name="<b>Amara</b>")
    assert tokens.capture not in page.url
    expect(page.get_by_role("link", name="Review")).to_be_hidden()
    expect(page.get_by_role("img", name="Drawing of the front view")).to_be_visible()

    take_photo(page, jpegs.retake)
    expect(heading(page, "Take this photo again")).to_be_visible()
    take_photo(page, jpegs.healthy)
    expect(heading(page, NONE_SEEN)).to_be_visible()
    expect(page.locator("#answer")).to_contain_text("hidden decay were not checked")
    click(page, "Next view")
    expect(heading(page, "Their right side")).to_be_visible()
    click(page, "Skip this view")
    expect(heading(page, "Their left side")).to_be_visible()
    take_photo(page, jpegs.caries, "#choose")
    expect(heading(page, CARIES)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("link", name="Next view")).to_be_in_viewport(ratio=1)

    # The outline lies where the stored result says.
    stored = station.survey.people.get(1)
    left, top, right, bottom = stored.photos[-1].result.conditions["caries"].regions[0].box
    frame, outline = (page.locator(part).first.bounding_box() for part in ("figure", ".outline"))
    drawn = [
        outline["x"] - frame["x"],
        outline["y"] - frame["y"],
        outline["width"],
        outline["height"],
    ]
    expected = [length * frame["width"] / 640 for length in (left, top, right - left, bottom - top)]
    assert drawn == pytest.approx(expected, abs=1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    expect(see_result(page)).to_contain_text("Dentist soon")
    expect(page.get_by_text("Based on 2 usable photos")).to_be_visible()
    expect(page.locator("#result .who")).to_have_text("Person 007 · <b>Amara</b>")
    assert stored.triage.urgency == "prompt"
    assert [photo.view for photo in stored.photos] == ["front", "front", "left"]
    click(page, "Finish")
    expect(heading(page, "Screen teeth from photos")).to_be_visible()
    expect(page.locator("#people li")).to_have_count(0)


def test_the_keyboard_alone_will_do(new_page, station, tokens, jpegs):
    page = new_page(LAPTOP)
    page.goto(f"{station.url}/#token={tokens.capture}")

    def press(*keys, at):
        expect(heading(page, at)).to_be_focused()
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Enter", at="Screen teeth")
    press("Tab", "7", *["Tab"] * 9, "Space", "Tab", "Enter", at="Who is")
    with page.expect_file_chooser() as chooser:
        press("Tab", "Enter", at="Front teeth")
    chooser.value.set_files(as_file(jpegs.caries))
    expect(page.get_by_role("link", name="Next view")).to_be_focused()
    page.keyboard.press("Enter")
    for view in ("Their right side", "Their left side", "Upper teeth", "Lower teeth"):
        press("Tab", "Tab", "Tab", "Enter", at=view)
    expect(heading(page, "Dentist soon")).to_be_focused()


def test_nobody_is_added_without_consent(phone, station):
    click(phone, "Screen a person")
    phone.get_by_label("Id", exact=True).fill("1")
    phone.keyboard.press("Enter")
    expect(phone.get_by_label("agree to photos")).to_be_focused()
    assert station.survey.people.count() == 0


def test_a_dropped_photo_is_answered_and_not_stored(phone, station, jpegs):
    expect(heading(phone, "Screen teeth from photos")).to_be_visible()
    dragged = phone.evaluate_handle(
        """(bytes) => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([new Uint8Array(bytes)], "mouth.jpg"));
            return dragged;
        }""",
        list(jpegs.caries),
    )
    phone.dispatch_event(".dropzone", "drop", {"dataTransfer": dragged})
    expect(heading(phone, CARIES)).to_be_visible()
    take_photo(phone, jpegs.caries[:3000], "#try")
    expect(phone.locator("#try-answer")).to_contain_text("cut off")
    assert station.survey.photos.count() == 0


def test_a_lost_connection_and_a_reload_lose_no_photo(phone, station, jpegs):
    start_person(phone, "1")
    take_photo(phone, jpegs.healthy)
    expect(heading(phone, NONE_SEEN)).to_be_visible()
    phone.route("**/api/**", lambda route: route.abort())
    take_photo(phone, jpegs.caries)
    expect(phone.get_by_text("No connection to the laptop")).to_be_visible()
    expect(see_result(phone)).to_contain_text("Incomplete")  # Not "None seen", on the first photo.
    click(phone, "Finish")
    start_person(phone, "2", symptom="Fever")
    expect(see_result(phone)).to_contain_text("Urgent")
    click(phone, "Finish")
    expect(phone.get_by_text("1 photo not sent yet")).to_be_visible()

    phone.reload()
    phone.unroute("**/api/**")
    expect(phone.get_by_text("Sent to the laptop")).to_have_count(2)
    expect(phone.locator("#people")).to_contain_text("Dentist soon")
    assert [person.triage.urgency for person in station.survey.people] == ["urgent", "prompt"]


def test_lost_answers_double_nothing(phone, station, jpegs):
    # Each request reaches the server, but the first answer to each never gets back.
    phone.evaluate(
        """() => {
            const realFetch = fetch, seen = new Set();
            window.fetch = async (address, request) => {
                const response = await realFetch(address, request);
                if (request?.method !== "POST" || seen.has(address)) return response;
                seen.add(address);
                throw new TypeError("Failed to fetch");
            };
        }"""
    )
    screen_person(phone, "1", jpegs.caries, CARIES)
    assert (station.survey.people.count(), station.survey.photos.count()) == (1, 1)


def test_photos_wait_for_a_new_qr_code(new_page, station, tokens, jpegs):
    page = new_page()
    page.goto(f"{station.url}/#token=from-yesterday")
    screen_person(page, "1", jpegs.caries, "not checked yet")
    expect(page.get_by_text("Scan the QR code on the laptop again")).to_be_visible()
    page.goto(f"{station.url}/#token={tokens.capture}")
    expect(page.get_by_text("Sent to the laptop")).to_be_visible()
    assert station.survey.photos.count() == 1


def test_a_known_id_is_never_joined_without_asking(phone, station, enrol, jpegs):
    enrol("7", front=jpegs.caries)
    fill_details(phone, "7", symptom="Fever")
    expect(phone.get_by_text("already in the survey")).to_be_visible()
    phone.get_by_label("Id", exact=True).fill("8")
    click(phone, "Continue to photos")
    see_result(phone)
    click(phone, "Finish")
    assert {p.details.id: p.details.symptoms for p in station.survey.people} == {
        "7": (),
        "8": ("fever",),
    }

    fill_details(phone, "7")
    click(phone, "Same person")
    take_photo(phone, jpegs.healthy)
    expect(heading(phone, NONE_SEEN)).to_be_visible()
    expect(see_result(phone)).to_contain_text("Incomplete")  # This phone has not seen the caries.
    expect(phone.get_by_text("leaves out what the survey already has")).to_be_visible()
    assert len(station.survey.people.get(1).photos) == 2


def test_required_views_count_on_the_phone(phone, station, jpegs):
    station.survey.require_views(["front", "upper"])
    phone.reload()
    start_person(phone, "1")
    take_photo(phone, jpegs.healthy)
    expect(heading(phone, NONE_SEEN)).to_be_visible()
    expect(see_result(phone)).to_contain_text("A required view is missing")


def test_the_script_passes_pythons_triage_cases(phone):
    cases = json.loads((Path(__file__).parents[1] / "survey/triage_cases.json").read_bytes())
    outcomes = phone.evaluate(
        """async (cases) => {
            const { triage } = await import("/static/shared/triage.js");
            const { settings } = await import("/static/shared/page.js");
            const table = settings.triage;
            return cases.map((c) => triage(table, c.photos, c.symptoms, c.required_views));
        }""",
        cases,
    )
    assert len(cases) > 10
    for case, outcome in zip(cases, outcomes, strict=True):
        assert {field: outcome[field] for field in case["expected"]} == case["expected"], case[
            "name"
        ]
