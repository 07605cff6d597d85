import pytest

from tests.support import draw_mouth, encoded
from tests.survey.days import command, rows_of, seen

SHEET = "id,site,name,photo\nQX7,A,Zebedee,zeb.jpg\n007,A,,a.jpg\n007,B,,b.jpg"


@pytest.fixture
def again(day):
    unlike_the_others = encoded(draw_mouth("caries", seed=9, size=(320, 240)).image)
    day.take({"zeb.jpg": unlike_the_others, "a.jpg": "clear", "b.jpg": "clear"})
    arguments = day.arguments("--people", day.sheet(SHEET))
    assert command(*arguments).exit_code == 0
    return arguments


def traces(day, *secrets):
    files = [path for path in day.out.rglob("*") if path.is_file()]
    return [path.name for path in files if any(secret in path.read_bytes() for secret in secrets)]


def test_erasing_leaves_no_trace_and_the_same_input_brings_none_back(day, again):
    with day.survey() as server:
        (photo,) = day.people()["QX7 at A"].photos
        server.reviews.add(photo.key, seen("caries", reviewer="Dr Quill"))
        for kind in ("letters", "fhir", "labels"):
            assert command("export", day.out, "--to", kind).exit_code == 0
        pictures = photo.preview.read_bytes(), server.photos.thumbnail(photo)[2000:2100]
        secrets = (b"Zebedee", b"zeb.jpg", b"Dr Quill", b"QX7,", b'"QX7"', *pictures)
        assert all(traces(day, secret) for secret in secrets)

        for arguments in (["erase", day.out, "QX7"],) * 2 + (again, day.arguments()):
            assert command(*arguments).exit_code == 0
            assert traces(day, *secrets) == []
            assert [row["person"] for row in rows_of(day.out / "people.csv")] == ["007", "007"]
    assert len(day.previews()) == 2
    assert (day.out / "exports" / "letters.toml").exists()


def test_a_namesake_is_never_erased_by_mistake(day, again):
    def erase(*arguments):
        return command("erase", day.out, *arguments).exit_code

    assert [erase("7"), erase("007"), erase("007", "--site", "C")] == [2, 2, 2]
    assert [erase("007", "--site", "b"), erase("007", "--site", "b"), erase("007")] == [0, 0, 2]
    assert set(day.people()) == {"QX7 at A", "007 at A"}


def test_the_photos_of_an_erased_person_whose_row_is_gone_are_not_named(day, again):
    command("erase", day.out, "QX7")
    day.sheet(SHEET.replace("QX7,A,Zebedee,zeb.jpg\n", ""))
    assert "zeb.jpg" not in command(*again).output
    assert traces(day, b"zeb.jpg") == []


def test_someone_in_pain_who_was_given_an_erased_id_is_named(day, again):
    command("erase", day.out, "QX7")
    day.take({"new.jpg": "clear"}).sheet("id,site,pain,photo\nQX7,A,yes,new.jpg")
    assert "need care today: QX7 at A." in command(*again).output
