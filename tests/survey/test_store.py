import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from pydantic import ValidationError

from dentalscreen.errors import InputError
from dentalscreen.reports import write_outputs
from dentalscreen.survey import NotFound, Person, Review, Survey, prepare_photo, share, summarise
from tests.support import draw_mouth, encoded
from tests.support.files import exif_with
from tests.survey.days import command, jpeg, rows_of, seen


@pytest.fixture
def survey(day):
    with Survey(day.out, create=True, durable=False) as opened:
        yield opened


@pytest.fixture
def add(survey, screener):
    """Adds a person with photos of these kinds, and gives the photos' keys."""

    def add(id, *kinds, **details):
        key = survey.people.add(Person(id=id, **details)).key
        photos = (prepare_photo(screener, jpeg(kind)) for kind in kinds)
        return [survey.photos.add(photo, person=key).key for photo in photos]

    return add


def test_an_upload_sent_many_times_at_once_is_stored_once_without_metadata(day):
    data = encoded(draw_mouth(size=(320, 240)).image, exif=exif_with())
    assert b"SecretPhone" in data
    photo = prepare_photo(day.screener, data, keep_original=True)
    with Survey(day.out, create=True) as survey, ThreadPoolExecutor(4) as pool:

        def send(_):
            person = survey.people.add(Person(id="1")).key
            return survey.photos.add(photo, person=person, view="front")

        stored = list(pool.map(send, range(8)))
        write_outputs(survey)
    assert {photo.key for photo in stored} == {1} and stored[0].original.is_file()
    assert not [p for p in day.out.rglob("*") if p.is_file() and b"SecretPhone" in p.read_bytes()]


def test_a_review_outranks_the_model_until_it_is_undone(day, survey, add):
    (photo,) = add("1", "caries")
    survey.reviews.add(photo, seen())
    assert day.urgencies() == {"1": "none_seen"}
    survey.reviews.add(photo, Review(usable=False))
    latest = survey.reviews.add(photo, Review(usable=False))
    assert (day.urgencies(), latest.result.label) == ({"1": "incomplete"}, "caries")
    for _ in range(2):
        assert survey.reviews.undo(photo, latest.review_key).review == seen()
    assert survey.reviews.undo(photo).review is None
    assert survey.people.counts()["prompt"] == survey.reviews.waiting() == 1


def test_a_review_must_answer_every_condition_of_a_known_photo(survey):
    with pytest.raises(ValidationError, match="each of caries"):
        Review(conditions={"caries": False})
    with pytest.raises(NotFound):
        survey.reviews.add(1, seen())


def test_the_queue_has_the_most_urgent_and_then_the_most_uncertain_first(survey, add):
    (clear,) = add("1", "clear")
    sure, unsure, _ = add("2", "caries", "uncertain", "lips")
    (pain,) = add("3", "clear", symptoms=("pain",))
    assert [photo.key for photo in survey.reviews.queue()] == [pain, unsure, sure, clear]
    assert [photo.key for photo in survey.reviews.queue(offset=1, limit=2)] == [unsure, sure]


def test_prevalence_is_estimated_only_from_a_random_sample(survey, add):
    flagged = [key for n in range(35) for key in add(f"c{n}", "caries")]
    for n in range(65):
        add(f"h{n}", "clear", "clear")
    for key in flagged:
        survey.reviews.add(key, seen("caries"))
    summary = summarise(survey)
    assert (summary.flagged["caries"].value, summary.estimate) == (0.35, None)

    while summarise(survey).sampled_people < 30:
        for photo in survey.reviews.queue("random", limit=4):
            survey.reviews.add(photo.key, seen("calculus"))
    summary = summarise(survey)
    caries, calculus = summary.estimate["caries"], summary.estimate["calculus"]
    assert caries.count + calculus.count == caries.total == summary.sampled_people < 100
    pairs = summary.agreement["calculus"]
    assert (pairs.dentist_only, pairs.neither) == (2 * calculus.count, caries.count)


def test_shares_leave_out_people_with_no_usable_photo(survey, add):
    add("1", "caries", site="North", age=11.9)
    add("2", "clear", site="north", age=12)
    add("3", "lips", site="North", age=12)
    summary = summarise(survey)
    assert summary.by_site == {"North": summary.flagged}
    assert summary.flagged["caries"] == share(1, 2)
    by_age = {band: shares["caries"] for band, shares in summary.by_age.items()}
    assert by_age == {"6–11": share(1, 1), "12–14": share(0, 1)}


@pytest.mark.parametrize(("count", "total"), [(0, 20), (81, 263), (1, 29), (7, 7)])
def test_intervals_are_wilson_s(count, total):
    stats = pytest.importorskip("scipy.stats")
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    found = share(count, total)
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_version_1_survey_opens(day):
    day.out.mkdir()
    with closing(sqlite3.connect(day.out / "survey.sqlite")) as connection:
        connection.executescript(Path(__file__).with_name("survey_v1.sql").read_text("utf-8"))
    assert day.urgencies() == {"7": "urgent", "007 at North": "prompt"}
    assert day.people()["007 at North"].photos[0].review == seen("calculus")
    day.take({"a.jpg": "clear", "b.jpg": "clear"}).screen("id,photo\nerased,a.jpg\n8,b.jpg")
    assert command("export", day.out, "--to", "report").exit_code == 0
    assert [row["person"] for row in rows_of(day.out / "people.csv")] == ["7", "007", "8"]


def test_what_is_not_a_readable_survey_is_refused(day):
    with pytest.raises(InputError, match="not a survey"):
        day.survey()
    Survey(day.out, create=True).close()
    with closing(sqlite3.connect(day.out / "survey.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="Install a later"):
        day.survey()
    (day.out / "survey.sqlite").write_bytes(b"not SQLite" * 100)
    with pytest.raises(InputError, match="damaged"):
        day.survey()
