"""Nothing lost, nothing doubled."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dentalscreen.errors import InputError
from dentalscreen.screening import Screener
from tests.support import write_model
from tests.survey.days import command, jpeg, rows_of, seen

MAIN = "from dentalscreen.cli.main import app; app()"


def start(day, *options, prelude=""):
    arguments = map(str, day.arguments("--json", *options))
    return subprocess.Popen(
        [sys.executable, "-uc", prelude + MAIN, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_the_same_photos_from_another_place_are_not_screened_or_stored_again(day):
    day.take({"1/a.jpg": "caries", "1/empty.jpg": b"", "2/a.jpg": "clear"}).screen(people="folders")
    copy = shutil.copytree(day.photos, day.folder / "copy")
    again = day.screen(paths=[copy], people="folders")
    assert (again.screened, again.reused) == (0, 2)
    assert [len(person.photos) for person in day.people().values()] == [2, 1]


def test_each_file_of_bare_photos_has_a_row_though_some_are_alike(day):
    same = jpeg("caries")
    day.take({"a.jpg": same, "b.jpg": same, "x/e.jpg": b"", "y/e.jpg": b"", "lips.jpg": "lips"})
    for _ in range(2):
        assert command(*day.arguments()).exit_code == 1
        statuses = sorted(row["status"] for row in rows_of(day.out / "photos.csv"))
        assert statuses == ["ok", "ok", "retake", "unreadable", "unreadable"]
    day.take({"x/e.jpg": "clear", "y/e.jpg": "clear"})
    assert command(*day.arguments()).exit_code == 0
    assert "unreadable" not in (day.out / "photos.csv").read_text()


def test_a_killed_run_resumes(day):
    day.take({f"{n // 5}/{n}.jpg": "caries" for n in range(400)})
    with start(day, "--people", "folders") as process:
        for _ in range(10):
            process.stdout.readline()
        process.kill()
    assert process.returncode == -signal.SIGKILL
    resumed = day.screen(people="folders")
    assert resumed.reused >= 10 and resumed.reused + resumed.screened == 400
    assert [person.triage.photos for person in day.people().values()] == [5] * 80


def test_a_full_disk_is_explained_and_the_run_resumes(day):
    day.take({f"{n}/a.jpg": "caries" for n in range(40)})
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (600_000, 600_000)); "
    with start(day, "--people", "folders", prelude=limit) as process:
        done, error = process.communicate()
    assert process.returncode == 2 and "check free space" in error and "Traceback" not in error
    resumed = day.screen(people="folders")
    assert 0 < resumed.reused == len(done.splitlines()) and resumed.total == 40
    assert set(day.urgencies().values()) == {"prompt"}


def test_two_processes_at_once_double_nothing(day):
    day.take({f"{n // 3}/{n}.jpg": "clear" for n in range(60)})
    processes = [start(day, "--people", "folders") for _ in range(2)]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], errors
    assert [len(person.photos) for person in day.people().values()] == [3] * 20


def test_a_preview_emptied_by_a_power_cut_is_made_again(day):
    day.take({"a.jpg": "clear"}).screen()
    (preview,) = day.previews()
    preview.write_bytes(b"")
    assert day.screen().screened == 1 and preview.stat().st_size


def test_a_second_day_adds_to_a_running_list(day):
    day.take({"day1/a.jpg": "clear", "day2/b.jpg": "caries", "day2/c.jpg": "clear"})
    day.screen("id,photo\n1,a.jpg", paths=[day.photos / "day1"])
    intake = day.screen("id,photo\n1,a.jpg\n1,c.jpg\n2,b.jpg", paths=[day.photos / "day2"])
    assert day.urgencies() == {"2": "prompt", "1": "none_seen"}
    assert day.people()["1"].triage.photos == 2 and len(intake.extended) == 1


def test_two_schools_that_number_alike_are_never_merged(day):
    day.take({"A/1/a.jpg": "clear", "A/2/a.jpg": "lips", "B/1/b.jpg": "caries"})
    day.take({"B/2/b.jpg": "clear"})
    first, second = ({"paths": [day.photos / name], "people": "folders"} for name in "AB")
    day.screen(**first)
    for options in ({}, {"site": "B"}, {"site": "B", "correct": True}):
        with pytest.raises(InputError, match="such as 1, are already in the survey"):
            day.screen(**second, **options)
    assert day.urgencies() == {"1": "none_seen", "2": "incomplete"}
    day.screen(**first, site="A", correct=True)
    day.screen(**second, site="B")
    assert day.urgencies() == {
        "1 at A": "none_seen",
        "2 at A": "incomplete",
        "1 at B": "prompt",
        "2 at B": "none_seen",
    }


def test_only_new_photos_join_a_known_id_by_name_by_site_or_on_the_user_s_word(day):
    day.take({f"{name}.jpg": "clear" for name in "abcdef"})
    day.screen("id,name,site,photo\n1,Ann,,a.jpg\n2,,North,b.jpg\n3,,,c.jpg")
    day.screen("id,name,site,photo\n1,Ann,,d.jpg\n2,,North,e.jpg")
    again = day.arguments("--people", day.sheet("id,photo\n3,f.jpg"))
    assert [command(*again, *flag).exit_code for flag in ([], ["--same-people"])] == [2, 0]
    assert [person.triage.photos for person in day.people().values()] == [2, 2, 2]


def test_a_lacking_view_lets_in_that_view_but_not_another_school(day):
    day.take({"A/1/front.jpg": "clear", "B/1/front.jpg": "clear", "later/1/upper.jpg": "clear"})
    day.screen(paths=[day.photos / "A"], people="folders", required_views="front,upper")
    with pytest.raises(InputError, match="--same-people"):
        day.screen(paths=[day.photos / "B"], people="folders")
    day.screen(paths=[day.photos / "later"], people="folders")
    assert day.urgencies() == {"1": "none_seen"}


def test_ids_that_lost_their_zeros_do_not_double_people(day):
    day.take({"a.jpg": "caries", "b.jpg": "clear"}).screen("id,photo\n007,a.jpg")
    with pytest.raises(InputError, match="lost their zeros"):
        day.screen("id,photo\n7,a.jpg")
    day.screen("id,photo\n7,b.jpg")
    assert day.urgencies() == {"007": "prompt", "7": "none_seen"}


def test_each_new_photo_makes_good_one_retake_that_is_no_longer_listed(day):
    first = "id,photo\n1,a.jpg\n1,b.jpg\n1,c.jpg"
    day.take({"a.jpg": "lips", "b.jpg": "lips", "c.jpg": "clear"}).screen(first)
    assert len(day.people()["1"].failed) == 2
    day.take({"d.jpg": "clear"}).screen("id,photo\n1,d.jpg")
    assert day.urgencies() == {"1": "incomplete"}
    day.take({"e.jpg": "clear"}).screen("id,photo\n1,e.jpg")
    day.screen(first)
    assert day.urgencies() == {"1": "none_seen"}


def test_a_photo_follows_a_corrected_sheet(day):
    day.take({"a.jpg": "caries", "b.jpg": "clear"}).screen("id,photo\n1,a.jpg\n2,b.jpg")
    day.screen("id,photo\n1,b.jpg\n2,a.jpg")
    assert list(day.urgencies().items()) == [("2", "prompt"), ("1", "none_seen")]


@pytest.mark.parametrize(("row", "erase"), [("3,no,b.jpg", False), ("3,yes,b.jpg", True)])
def test_a_photo_of_someone_left_out_is_no_longer_another_s_all_clear(day, row, erase):
    day.take({"a.jpg": "caries", "b.jpg": "clear"})
    day.screen("id,consent,photo\n1,yes,a.jpg\n2,yes,b.jpg" + "\n3,yes," * erase)
    if erase:
        command("erase", day.out, "3")
    sheet = f"id,consent,photo\n1,yes,a.jpg\n4,yes,\n{row}"
    with pytest.raises(InputError, match=r"b\.jpg for 2\. Nothing was changed"):
        day.screen(sheet)
    assert day.urgencies() == {"1": "prompt", "2": "none_seen"}
    run = command(*day.arguments("--people", day.sheet(sheet.replace("4,", "2,")), "--correct"))
    assert "b.jpg from 2, who is now incomplete" in run.output
    assert (day.urgencies(), len(day.previews())) == ({"1": "prompt", "2": "incomplete"}, 1)


def test_a_photo_that_is_no_longer_listed_is_pointed_out_and_can_be_removed(day):
    day.take({"a.jpg": "caries", "b.jpg": "clear", "ab.jpg": "clear"})
    day.screen("id,photo\n1,a.jpg\n1,ab.jpg\n2,b.jpg")
    arguments = day.arguments("--people", day.sheet("id,photo\n1,ab.jpg\n2,"))
    output = command(*arguments).output
    assert "a.jpg for 1" in output
    assert "b.jpg for 2" in output
    assert "Unclaimed" not in output

    assert command("erase", day.out, "1", "--photo", "b.jpg").exit_code == 2
    assert "now incomplete" in command("erase", day.out, "2", "--photo", "B.JPG").output
    assert list(day.urgencies().items()) == [("1", "prompt"), ("2", "incomplete")]
    assert len(day.previews()) == 2
    assert "Unclaimed photos, not screened" in command(*arguments).output


def test_a_later_sheet_gives_bare_photos_their_owners_or_removes_them(day):
    day.take({"a.jpg": "caries", "b.jpg": "clear"}).screen()
    intake = day.screen("id,consent,photo\n1,yes,a.jpg\n2,no,b.jpg")
    with day.survey() as survey:
        assert [photo.person for photo in survey.photos] == [day.people()["1"].key]
    assert (intake.screened, len(day.previews())) == (0, 1)


def test_another_model_replaces_results_but_never_a_review(day):
    day.take({"1/a.jpg": "caries"}).screen(people="folders")
    with day.survey() as survey:
        survey.reviews.add(survey.reviews.queue()[0].key, seen())
    other = Screener(write_model(day.folder / "other.onnx", figures={"other": 1}))
    assert day.screen(people="folders", screener=other).screened == 1
    (photo,) = day.people()["1"].photos
    assert (photo.model, photo.review) == (other.model.digest, seen())
    assert (photo.result.label, day.urgencies()) == ("caries", {"1": "none_seen"})


def test_required_views_hold_until_they_are_changed(day):
    day.take({"1/front.jpg": "clear"}).screen(people="folders", required_views="Front, upper")
    day.screen(people="folders")
    assert day.people()["1"].triage.missing_views == ["upper"]
    day.screen(people="folders", required_views="none")
    with day.survey() as survey:
        assert survey.people.counts()["none_seen"] == 1


def test_a_survey_among_the_photos_does_not_screen_its_own_previews(day):
    day.out = day.photos
    day.take({"a.jpg": "clear"}).screen()
    assert day.screen().total == 1


def test_a_new_survey_never_writes_over_the_user_s_sheet(day):
    day.out = day.folder
    with pytest.raises(InputError, match=r"write over the people\.csv"):
        day.take({"a.jpg": "clear"}).screen("id,photo\n1,a.jpg")


def test_a_model_of_other_conditions_is_refused(day):
    model = write_model(day.folder / "other.onnx", conditions=["caries", "ulcer", "calculus"])
    with pytest.raises(InputError, match="A survey needs a model of"):
        day.take({"a.jpg": "clear"}).screen(screener=Screener(model))


def test_the_command_says_what_a_health_worker_must_know(day):
    day.take({"a.jpg": "caries", "b.jpg": "clear", "stray.jpg": "clear"})
    sheet = day.sheet("id,consent,pain,photo\n1,y,n,a.jpg\n2,n,y,b.jpg\n3,y,n,gone.jpg")
    run = command(*day.arguments("--people", sheet))
    assert run.exit_code == 1
    for words in ("need care today: 2.", "stray.jpg", "gone.jpg", "1  prompt", "report.html"):
        assert words in run.output


def test_the_guide_s_practice_day(day):
    day.photos = Path(__file__).parents[2] / "examples"
    assert command(*day.arguments("--people", day.photos / "people.csv")).exit_code == 0
    assert sorted(day.urgencies().values()) == [
        *("incomplete", "none_seen", "prompt", "prompt", "urgent")
    ]
