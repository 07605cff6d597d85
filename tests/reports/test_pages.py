"""The report and the letters in a real browser."""

import json
import re
import shutil
import tomllib

import pytest

from dentalscreen.reports import LETTER_TEXT, report, write_report
from dentalscreen.survey import RULES_FILE, URGENCIES
from tests.survey.days import Day, command, seen


def test_the_report_stands_alone_and_outlines_findings_where_they_are(day, survey, page):
    write_report(survey, day.out / "report.html")
    page.goto(shutil.copy(day.out / "report.html", day.folder / "alone.html").as_uri())
    assert page.locator("#referrals ~ .scroll").first.locator("a").all_inner_texts() == [
        "7",
        "=1+1",
    ]
    assert page.get_by_text("Zoë <b>Bold</b>").count() == 2
    assert "stray.jpg" in page.inner_text("#unclaimed ~ details")
    assert "33% (10–70), 2 of 6" in page.locator(".shares").first.inner_text()
    assert page.get_by_text("Estimated prevalence").count() == 0
    answers = " ".join(page.get_by_text("Model: ").all_text_contents())
    assert "caries" in answers and not re.search(r" (0|100)%", answers)

    person = day.people()["=1+1 at North"]
    page.get_by_role("link", name="=1+1").click()
    frame = page.locator(f"#person-{person.key} .frame").first
    assert frame.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)") == 320
    drawn = frame.evaluate(
        """frame => {
            const [picture, box] = ['img', '.caries rect'].map(
                name => frame.querySelector(name).getBoundingClientRect());
            return ['left', 'top'].map(side => (box[side] - picture[side]) * 320 / picture.width);
        }"""
    )
    box = person.photos[0].result.conditions["caries"].regions[0].box
    assert drawn == pytest.approx(box[:2], abs=4)


def test_reviews_bring_an_estimate_and_remove_rejected_outlines(day, survey, page):
    for photo in survey.reviews.queue():
        survey.reviews.add(photo.key, seen())
    write_report(survey, day.out / "report.html")
    page.goto((day.out / "report.html").as_uri())
    assert page.get_by_text("Estimated prevalence").count() == 1
    assert page.locator(".frame .outline").count() == 0


def test_a_large_report_links_to_further_pages_of_photos(day, survey, page, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(report, "PHOTOS_PER_PAGE", 3)
        write_report(survey, day.out / "report.html")
    page.goto((day.out / "report.html").as_uri())
    page.get_by_role("link", name="8", exact=True).click()
    assert "report-pages/2.html" in page.url
    assert "Needs review" in page.locator(":target").text_content()
    page.get_by_role("link", name="Back to the start").click()
    assert page.locator("#referrals").count() == 1
    write_report(survey, day.out / "report.html")
    assert not list(day.out.glob("report-pages/*"))


def test_a_report_of_bare_photos_shows_each_one(tmp_path, screener, page):
    day = Day(tmp_path, screener).take({"<i>.jpg": "caries", "b.jpg": "lips", "c.jpg": b""})
    command(*day.arguments())
    page.goto((day.out / "report.html").as_uri())
    captions = page.locator("figcaption").all_text_contents()
    assert len(captions) == 3 and "<i>.jpg" in captions[0] and "Signs of caries" in captions[0]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_letter_is_one_page_and_only_one_says_nothing_was_seen(day, page, paper):
    command("export", day.out, "--to", "letters")
    page.goto((day.out / "exports" / "letters.html").as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 7
    letters = page.locator("article").all_text_contents()
    (clear,) = [letter for letter in letters if "No tooth decay" in letter]
    assert "Zoë <b>Bold</b>" in clear
    assert all("were not checked" in letter and "fluoride" in letter for letter in letters)
    assert "Amadou" in letters[2] and "dentist or doctor today" in letters[2]


def test_every_word_of_a_letter_comes_from_the_text_file(day, page):
    english = LETTER_TEXT.read_text("utf-8")
    words = day.folder / "words.toml"
    words.write_text(re.sub(r'"[A-Z][^"\n]*"', '"Ж {count}"', english), "utf-8")
    command("export", day.out, "--to", "letters", "--text", words)
    page.goto((day.out / "exports" / "letters.html").as_uri())
    latin = set(re.findall("[A-Za-z]{4,}", page.locator("body").text_content()))
    assert latin == {"count", "Bold", "Amadou", "North", "South"}

    words.write_text(english.replace("\nurgent =", "\ndringend ="), "utf-8")
    run = command("export", day.out, "--to", "letters", "--text", words)
    assert run.exit_code == 2 and "'urgent' under [actions]" in run.output


def test_the_letter_has_words_for_every_rule():
    words = tomllib.loads(LETTER_TEXT.read_text("utf-8"))
    assert set(words["facts"]) == {r["fact"] for r in json.loads(RULES_FILE.read_text())["rules"]}
    assert set(words["actions"]) == set(URGENCIES)
