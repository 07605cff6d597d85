"""Whom the photos show: sheets, folders, form exports and phones."""

import json

import pytest
from openpyxl import Workbook

from dentalscreen.errors import InputError
from dentalscreen.survey import Conflict, Person
from tests.survey.days import jpeg, write_zip

TWO = {"Front A.jpg": "clear", "b.jpg": "caries", "c.jpg": "clear"}


def views(person):
    return [photo.view for photo in person.photos]


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row.split(","))
    book.save(path)
    return path


@pytest.mark.parametrize(
    "sheet",
    [
        "id,name,age,sex,pain,front,upper\n007,Ann Roy,7,F,no,Front A.jpg,b.jpg\n7,,,,yes,c.jpg,",
        "\ufeffDay 1\n\nPerson;Name;Age (years);Gender;Tooth pain?;Photo Front;Photo Upper\n"
        "007;Ann Roy;7,0;female;N;FRONT A.JPG;B.jpg\n;;;;;;\n7;;n/a;;Y;c;\nTotal;;;;1;;",
        "Child ID,First name,Surname,age,sex,symptoms,view,file\n007,Ann,Roy,7 years,f,none,Front,"
        "Front A.jpg\n7,,,,,Pain,front,photos\\c.jpg\n007,,,,,,upper,C:\\old\\photos\\b.jpg",
    ],
)
def test_a_sheet_gives_the_same_people_however_it_is_laid_out(day, sheet):
    day.take(TWO).screen(sheet)
    people = day.people()
    assert day.urgencies() == {"7": "urgent", "007": "prompt"}
    assert people["007"].details == Person(id="007", name="Ann Roy", age=7, sex="female")
    assert (views(people["007"]), views(people["7"])) == (["front", "upper"], ["front"])


def test_one_cell_can_list_several_photos(day):
    day.take(TWO).screen('id,photos\n1,"Front A.jpg, b.jpg; c.jpg"')
    assert day.people()["1"].triage.photos == 3


def test_an_option_names_columns_that_headers_do_not(day):
    sheet = "Nº,Queixa,Aceita,Foto\n1,sim,sim,c.jpg\n2,não,não,b.jpg"
    with pytest.raises(InputError, match="--column id=HEADER"):
        day.take(TWO).screen(sheet)
    day.screen(sheet, columns=["id=Nº", "pain=queixa", "consent=Aceita"])
    assert day.urgencies() == {"1": "urgent"}


@pytest.mark.parametrize(
    ("sheet", "options", "cause"),
    [
        ("id,person,photo\n1,2,c.jpg", [], "several columns that could be the id"),
        ("id,pain,photo\n1,a bit,c.jpg", [], "row 2: 'a bit' under pain"),
        ("id,symptoms,photo\n1,no pain,c.jpg", [], "row 2: symptoms: 'no' is not one of"),
        ("id,age,photo\n1,seven,c.jpg", [], "row 2: the age 'seven'"),
        ("id,age,photo\n1,999,c.jpg", [], "row 2: age"),
        ("id,photo\n1,c.jpg\n,b.jpg", [], "row 3: the id is empty"),
        ("id,name,photo\n1,Ann,c.jpg\n1,Bo,b.jpg", [], "row 3: .*'Ann'.*'Bo'"),
        ("id,site,photo\n1,A,\n1,B,\n1,,c.jpg", [], "row 4: 1 has no site"),
        ("id,class,photo\n1,3A,c.jpg\n1,3B,b.jpg", [], "row 3: 1 is in another class"),
        ("id,Consent refused,photo\n1,yes,c.jpg", [], "may mean no consent"),
        ("id,consent,consent withdrawn,photo\n1,yes,yes,c.jpg", [], "may mean no consent"),
        ("id,Consentement retiré,photo\n1,oui,c.jpg", [], "may mean no consent"),
        ("id,Autorização negada,photo\n1,Sim,c.jpg", [], "about a symptom: autorização_negada"),
        ("id,Mal aux dents,photo\n1,O,c.jpg\n2,N,b.jpg", [], "about a symptom: mal_aux_dents"),
        ("id,consent,Widerruf,photo\n1,ja,ja,c.jpg", [], "about a symptom: widerruf"),
        ("id,pain,Sakit gigi,photo\n1,no,Ya,c.jpg", [], "about a symptom: sakit_gigi"),
        ("id,FIÈVRE,photo\n1,x,c.jpg", [], "about a symptom: fièvre"),
        ("id,Dolor de muelas,photo\n1,1,c.jpg", [], "about a symptom: dolor_de_muelas"),
        ("id,Ağrı,photo\n1,Evet,c.jpg", [], "about a symptom: ağrı"),  # noqa: RUF001
        ("id,दर्द,photo\n1,हाँ,c.jpg\n2,नहीं,b.jpg", [], "about a symptom: दर्द"),
        ("id,牙痛,photo\n1,1,c.jpg", [], "about a symptom: 牙痛"),
        ("id,Hurts?,photo\n1,yes,c.jpg", [], "about a symptom: hurts"),
        ("id,pain,HasAbscess,photo\n1,no,✓,c.jpg", [], "about a symptom: hasabscess"),
        ("id,Opted out,photo\n1,TRUE,c.jpg", [], "about a symptom: opted_out"),
        ("id,Accord,Mal,photo\n1,oui,oui,c.jpg", ["consent=Accord"], "about a symptom: mal\\."),
        ("id,Brosse,Mal,photo\n1,oui,oui,c.jpg", ["ignore=Brosse"], "about a symptom: mal\\."),
        ("id,Pain,Abscess,photo\n1,yes,no,c.jpg", ["pain=Abscess"], "about a symptom: pain\\."),
        ("id,Consent,Agrees,photo\n1,no,yes,c.jpg", ["consent=Agrees"], "a symptom: consent\\."),
        ("id,Refused,photo\n1,yes,c.jpg", ["consent=Refused"], "add --column 'refusal=refused'"),
        ("id,Hurts,photo\n1,a lot,c.jpg", [], "about a symptom: hurts"),
        ("id,pain,Notes,photo\n1,no,Swollen face,c.jpg", [], "about a symptom: notes"),
        ("id,Status,photo\n1,refused,c.jpg", [], "about a symptom: status"),
        ("id,Symptoms,,photo\n1,,swelling,c.jpg", [], "about a symptom: unnamed_column_3"),
        (",Toothache,,\nid,Yes,No,photo\n1,x,,c.jpg", [], "about a symptom: yes"),
        ("id,No pain,photo\n1,no,c.jpg", [], "may mean no pain"),
        ("id,name\n1,Ann", [], "no column of photo names"),
        ("id,photo\n", [], "lists nobody"),
        ("id,photo\n1,c.jpg", ["consent=agreed"], "no column agreed"),
        ("id,photo\n1,c.jpg", ["colour=x"], "ROLE=HEADER"),
    ],
)
def test_a_sheet_that_cannot_be_read_safely_stops_everything(day, sheet, options, cause):
    with pytest.raises(InputError, match=cause):
        day.take(TWO).screen(sheet, columns=options)
    assert not day.out.exists()


@pytest.mark.parametrize(
    ("headers", "cells", "urgencies"),
    [
        ("ConsentGiven", "no", {}),
        ("Consentimento", "não", {}),
        ("consent,Photo consent", "yes,no", {}),
        ("Consent given (yes/no),Consent date", "yes,2026-01-01", {"1": "none_seen"}),
        ("Brushes daily,Shirt", "yes,M", {"1": "none_seen"}),
        ("Teacher,Attached,Assigned,Nº,", "yes,yes,yes,4,Spain", {"1": "none_seen"}),
        ("Fever", "✓", {"1": "urgent"}),
        ("symptoms,symptoms/pain,symptoms/none", "pain,1,0", {"1": "urgent"}),
        ("HasPain", "yes", {"1": "urgent"}),
        ("pain,Pain when chewing", "no,yes", {"1": "urgent"}),
        ("pain,Pain notes", "no,none since May", {"1": "none_seen"}),
        ("symptoms", "Tooth pain Mouth sore", {"1": "urgent"}),
        ("Name of school", "North", {"1 at North": "none_seen"}),
    ],
)
def test_no_answer_is_overlooked_for_its_header(day, headers, cells, urgencies):
    day.take(TWO).screen(f"id,{headers},photo\n1,{cells},c.jpg")
    assert day.urgencies() == urgencies


@pytest.mark.parametrize(
    ("option", "urgency"), [("pain=Jino linauma?", "urgent"), ("ignore=Jino linauma?", "none_seen")]
)
def test_an_option_settles_what_a_foreign_question_asks(day, option, urgency):
    day.take(TWO).screen("id,Jino linauma?,photo\n1,Ndiyo,c.jpg", columns=[option])
    assert day.urgencies() == {"1": urgency}


def test_only_a_clear_no_or_a_blank_under_a_refusal_is_screened(day):
    day.take({f"{id}.jpg": "clear" for id in "1234"})
    sheet = "id,Consent refused,photo\n1,no,1.jpg\n2,,2.jpg\n3,yes,3.jpg\n4,by mother,4.jpg"
    day.screen(sheet, columns=["refusal=Consent refused"])
    assert set(day.urgencies()) == {"1", "2"}


def test_photos_under_a_merged_header_are_all_read(day):
    day.take(TWO).screen("id,Photos,\n1,c.jpg,b.jpg")
    assert day.urgencies() == {"1": "prompt"}


def test_the_columns_that_were_not_read_are_listed(day):
    intake = day.take(TWO).screen(
        "id,Shirt,Fever shot,photo\n1,M,yes,c.jpg", columns=["ignore=Fever shot"]
    )
    assert day.urgencies() == {"1": "none_seen"}
    assert intake.notes[0].endswith(": id, photos (photo). Not read: shirt.")


def test_a_site_written_only_on_the_first_row_is_pointed_out(day):
    intake = day.take(TWO).screen("id,school,photo\n1,North,b.jpg\n2,,c.jpg")
    assert any("People with no site: 1." in note for note in intake.notes)


def test_one_id_at_two_sites_is_two_people(day):
    day.take(TWO).screen("id,site,photo\n007,North,b.jpg\n007,South,c.jpg\n007,NORTH,Front A.jpg")
    assert day.urgencies() == {"007 at North": "prompt", "007 at South": "none_seen"}


def test_worksheets_that_each_count_from_one_are_not_merged(day):
    path = workbook(day.folder / "a.xlsx", A=["id,photo", "1,b.jpg"], B=["id,photo", "1,c.jpg"])
    with pytest.raises(InputError, match="Add a site column"):
        day.take(TWO).screen(people=path)


@pytest.mark.parametrize("sheet", ["1,x.jpg\n2,c.jpg", "1,a/x.jpg\n3,A/X.JPG\n2,c.jpg"])
def test_an_ambiguous_name_is_never_guessed(day, sheet):
    day.take({"a/x.jpg": "clear", "b/X.jpg": "clear", "c.jpg": "clear"})
    day.screen(f"id,photo\n{sheet}")
    person = day.people()["1"]
    assert (person.triage.urgency, person.triage.photos) == ("incomplete", 0)
    assert "ambiguous" in person.photos[0].result.reason
    assert len(day.previews()) == 1


def test_missing_and_unclaimed_photos_are_listed_until_the_sheet_is_corrected(day):
    day.take({"a.jpg": "clear", "b.jpg": "clear"}).screen("id,photo\n1,a.jpg\n1,typo.jpg")
    assert day.people()["1"].triage.reasons == ["a photo is missing"]
    with day.survey() as survey:
        assert survey.unclaimed == [(day.photos / "b.jpg").as_posix()]
        day.screen("id,photo\n1,a.jpg\n1,b.jpg")
        assert survey.unclaimed == []
    assert day.urgencies() == {"1": "none_seen"}


def test_only_a_clear_yes_is_screened_or_stored(day):
    answers = ["Yes", "no", "", "maybe", "y", "no"]
    ids = [0, 1, 2, 3, 4, 4]
    day.take({f"{n}.jpg": "clear" for n in range(6)})
    rows = "".join(f"{ids[n]},{answer},{n}.jpg\n" for n, answer in enumerate(answers))
    intake = day.screen(f"id,Parent gave consent?,photo\n{rows}")
    assert list(day.people()) == ["0"]
    assert len(day.previews()) == 1
    assert [person.id for person in intake.without_consent] == ["1", "2", "3", "4"]
    assert intake.unclaimed == []


def test_a_folder_is_a_person(day):
    day.take({"007/Front.jpg": "clear", "007/again/x.jpg": "caries", "7/upper/1.jpg": "clear"})
    write_zip(day.photos / "8.zip", {"8/x.jpg": jpeg()})
    intake = day.take({"stray.jpg": "clear"}).screen(people="folders")
    assert day.urgencies() == {"007": "prompt", "7": "none_seen", "8": "none_seen"}
    assert (views(day.people()["007"]), views(day.people()["7"])) == (["front", None], ["upper"])
    assert len(intake.unclaimed) == 1


def test_a_folder_of_folders_is_a_site(day):
    day.take({"North/1/a.jpg": "caries", "South/1/a.jpg": "clear"}).screen(people="folders")
    assert day.urgencies() == {"1 at North": "prompt", "1 at South": "none_seen"}


def test_a_sheet_without_photo_names_gives_details_to_folders(day):
    day.take({"1/a.jpg": "caries", "2/a.jpg": "clear"}).screen("id,consent\n1,yes\n2,no\n3,yes")
    assert day.urgencies() == {"1": "prompt", "3": "incomplete"}


ODK = {
    "form.csv": "SubmissionDate,child-id,child-name,school-name,child-consent,child-signature,"
    "health-pain,meta-instanceID,KEY,SubmitterID,SubmitterName,DeviceID,ReviewState\n"
    "2026-01-01,007,Ann,North,yes,sign.png,no,uuid:a,uuid:a,5,Nurse,d,\n"
    "2026-01-01,008,Bo,North,no,,no,uuid:b,uuid:b,5,Nurse,d,\n"
    "2026-01-01,007,Typo,North,yes,,no,uuid:c,uuid:c,5,Nurse,d,rejected\n",
    "form-photos.csv": "view,picture,PARENT_KEY,KEY\n"
    "front,1.jpg,uuid:a,uuid:a/photos[1]\nupper,2.jpg,uuid:a,uuid:a/photos[2]\n"
    "front,3.jpg,uuid:b,uuid:b/photos[1]\n",
}


@pytest.mark.parametrize("how", ["alone", "named", "unpacked", "unpacked alone", "by instance"])
def test_an_odk_export_is_taken_as_downloaded(day, how):
    kinds = {"a/1.jpg": "clear", "a/2.jpg": "caries", "b/3.jpg": "clear", "a/sign.png": "lips"}
    media = {
        f"files/uuid{name}" if how == "by instance" else f"media/{name[2:]}": jpeg(kind)
        for name, kind in kinds.items()
    }
    export = write_zip(day.folder / "form.zip", ODK | media)
    if how.startswith("unpacked"):
        day.take(media | {name: text.encode() for name, text in ODK.items()})
        day.screen(people=day.photos / "form.csv" if how == "unpacked" else None)
    else:
        day.screen(paths=[export], people=export if how == "named" else None)
    (person,) = day.people().values()
    assert person.details == Person(id="007", site="North", name="Ann")
    assert (person.triage.urgency, views(person)) == ("prompt", ["front", "upper"])
    assert len(day.previews()) == 2


def test_an_odk_export_is_read_from_inside_its_folder(day, monkeypatch):
    day.take({name: text.encode() for name, text in ODK.items()})
    day.take({f"media/{n}.jpg": "clear" for n in (1, 2, 3)})
    monkeypatch.chdir(day.photos)
    day.screen(paths=["."])
    assert (day.urgencies(), len(day.previews())) == ({"007 at North": "none_seen"}, 2)


def test_a_kobo_export_finds_cleaned_names_in_each_submission_s_own_folder(day):
    sheet = workbook(
        day.folder / "kobo.xlsx",
        form=[
            "child/id,symptoms,symptoms/pain,front,front_URL,_id,_uuid,_index",
            "1,,0,image (1).jpg,https://example.org/image_1.jpg,901,aaa,1",
            "2,pain,1,image (1).jpg,https://example.org/image_1.jpg,902,bbb,2",
            "3,,0,more.jpg,,903,ccc,3",
        ],
        extra=["photo,_index,_parent_table_name,_parent_index", "more.jpg,1,form,2"],
    )
    kinds = {"aaa/image_1.jpg": "caries", "bbb/image_1.jpg": "clear", "bbb/more.jpg": "clear"}
    media = {f"user/attachments/form/{name}": jpeg(kind) for name, kind in kinds.items()}
    day.screen(paths=[write_zip(day.folder / "media.zip", media)], people=sheet)
    assert day.urgencies() == {"2": "urgent", "1": "prompt", "3": "incomplete"}
    assert [person.triage.photos for person in day.people().values()] == [2, 1, 0]


def phone(path, uid, photos, *, version=1, **details):
    listed = [{"view": view, "file": f"photos/{view}.jpg"} for view in photos]
    record = {"uid": uid, "id": "007", "consent": True, "photos": listed, **details}
    manifest = json.dumps({"format_version": version, "people": [record]})
    files = {f"photos/{view}.jpg": data for view, data in photos.items()}
    return write_zip(path, {"dentalscreen-phone.json": manifest, **files})


def test_the_same_id_from_two_phones_is_two_people(day):
    front = jpeg()
    phone(day.photos / "a.zip", "a", {"front": front})
    phone(day.photos / "b.zip", "b", {"front": jpeg("caries")})
    assert [stored.id for _, stored in day.screen().renamed] == ["007 (2)"]
    phone(day.photos / "later.zip", "a", {"front": front, "upper": jpeg()}, symptoms=["pain"])
    day.screen()
    day.screen(paths=[day.photos / "a.zip"])
    assert day.urgencies() == {"007": "urgent", "007 (2)": "prompt"}
    assert [person.triage.photos for person in day.people().values()] == [2, 1]


def test_a_phone_s_erased_or_unwilling_person_is_not_taken(day):
    phone(day.photos / "a.zip", "a", {"front": jpeg()})
    phone(day.photos / "b.zip", "b", {"front": jpeg()}, consent=False)
    day.screen()
    with day.survey() as survey:
        survey.erase("007")
    day.screen()
    assert (day.people(), day.previews()) == ({}, [])


@pytest.mark.parametrize(
    ("details", "cause"), [({"version": 2}, "later phone app"), ({"age": "x"}, "damaged .age")]
)
def test_a_phone_export_that_cannot_be_read_says_why(day, details, cause):
    phone(day.photos / "a.zip", "a", {"front": jpeg()}, **details)
    with pytest.raises(InputError, match=cause):
        day.screen()


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        ("id,site,name,photo\n1,A,Bo,c.jpg", "'Ann'.*'Bo'"),
        ("id,site,age,photo\n1,A,9,c.jpg", "age 7, but now comes with 9"),
        ("id,photo\n1,c.jpg", "once with a site and once without"),
        ("id,site,consent,photo\n1,A,no,c.jpg", "dentalscreen erase"),
        ("id,consent,photo\n1,no,c.jpg", "dentalscreen erase"),
    ],
)
def test_a_known_id_with_other_details_changes_nothing(day, later, cause):
    day.take(TWO).screen("id,site,name,age,photo\n1,A,Ann,7,b.jpg")
    before = day.people()
    header, row = later.split("\n")
    with pytest.raises(Conflict, match=cause):
        day.screen(f"{header}\n2{row[1:].replace('no', 'yes').replace('c.jpg', '')}\n{row}")
    assert day.people() == before


def test_a_correction_changes_only_what_the_sheet_says(day):
    day.take(TWO).screen("id,name,age,pain,fever,photo\n1,Anm,7,yes,yes,c.jpg")
    day.screen("id,pain,photo\n1,no,c.jpg")
    assert day.people()["1"].details.symptoms == ("pain", "fever")
    day.screen("id,name,pain,photo\n1,Ann,no,c.jpg", correct=True, site="A")
    assert day.people()["1 at A"].details == Person(
        id="1", site="A", name="Ann", age=7, symptoms=("fever",)
    )


def test_one_folder_name_under_two_paths_is_not_guessed_to_be_one_person(day):
    day.take({"a/1/x.jpg": "clear", "b/1/x.jpg": "caries"})
    with pytest.raises(InputError, match="its own --site"):
        day.screen(people="folders", paths=[day.photos / "a", day.photos / "b"])
    for site in "ab":
        day.screen(people="folders", paths=[day.photos / site], site=site)
    assert day.urgencies() == {"1 at b": "prompt", "1 at a": "none_seen"}


def test_a_cut_off_phone_export_is_reported_and_nothing_of_it_is_stored(day):
    path = phone(day.photos / "a.zip", "a", {"front": jpeg()})
    path.write_bytes(path.read_bytes()[100:])
    with pytest.raises(InputError, match="damaged"):
        day.screen()
    path.write_bytes(path.read_bytes()[:-100])
    day.screen()
    with day.survey() as survey:
        assert [photo.status for photo in survey.photos] == ["unreadable"]
