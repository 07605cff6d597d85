import json
from collections import Counter

import pytest
from openpyxl import Workbook

from dentalscreen.datasets import Outline, load_dataset
from dentalscreen.errors import InputError
from tests.datasets.scenes import save

YOLO = "Caries_Gingivitus_ToothDiscoloration_Ulcer-yolo_annotated-Dataset"


def files(folder, *names):
    """Loading decodes nothing, so any bytes will do."""
    return save(folder, dict.fromkeys(names, b"photo"))


def sheet(folder, text):
    files(folder, "a.jpg", "b.jpg", "c.jpg", "d.jpg")
    (folder / "labels.csv").write_text(text)
    return load_dataset(folder)


def test_a_class_folder_says_only_its_own_condition_and_healthy_denies_all(tmp_path):
    names = ["healthy/1.jpg", "Ulcer/1.jpg", "calculus/1.jpg", "caries/1.png", "abscess/1.jpg"]
    dataset = load_dataset(files(tmp_path, *names, "caries/.DS_Store", "__MACOSX/._1.jpg"))
    assert dataset.classes == ("caries", "calculus", "abscess", "ulcer", "healthy")
    assert dataset.conditions == dataset.classes[:-1]
    found = {example.file: example for example in dataset.examples}
    assert sorted(found) == sorted(names)
    assert found["caries/1.png"].conditions == {"caries": True}
    assert found["healthy/1.jpg"].conditions == dict.fromkeys(dataset.conditions, False)
    assert all(example.teeth and example.path.is_file() for example in dataset.examples)


@pytest.mark.parametrize(
    "layout", ["{split}/{label}", "{label}/{split}", "set/set/{split}/{label}"]
)
def test_split_folders_may_be_above_or_below_the_classes(tmp_path, layout):
    splits = {"Training": "train", "valid": "val", "test_set": "test"}
    expected = {
        layout.format(split=folder, label=label) + "/1.jpg": (label, split)
        for folder, split in splits.items()
        for label in ("caries", "no caries")
    }
    dataset = load_dataset(files(tmp_path, *expected))
    assert {e.file: (e.label, e.split) for e in dataset.examples} == expected


def test_the_kaggle_download_is_read_as_it_unpacks(tmp_path):
    expected = {
        "Calculus/Calculus/(1).jpg": "calculus",
        "Data caries/Data caries/caries augmented data set/preview/1.jpeg": "caries",
        "Data caries/Data caries/caries orignal data set/done/1.jpg": "caries",
        "Mouth Ulcer/Mouth Ulcer/Mouth_Ulcer_augmented_DataSet/preview/1.jpeg": "mouth ulcer",
        "Tooth Discoloration/Tooth Discoloration /augmented/preview/1.jpeg": "discoloration",
        f"{YOLO}/{YOLO}/Data/images/train/1.jpg": None,
    }
    files(tmp_path / "archive", *expected, f"{YOLO}/{YOLO}/Data/labels/train/1.txt")
    examples = load_dataset(tmp_path).examples
    assert {e.file.removeprefix("archive/"): e.label for e in examples} == expected
    assert {example.split for example in examples} == {None}


def test_a_lone_class_folder_is_not_taken_for_a_wrapper(tmp_path):
    assert load_dataset(files(tmp_path, "caries/a/1.jpg", "caries/b/1.jpg")).classes == ("caries",)


def test_an_empty_cell_is_unknown_not_absent(tmp_path):
    a, b, c = sheet(
        tmp_path,
        "file,label,teeth,caries,calculus,source,Patient ID,split\n"
        "a.jpg,Caries,1,,,north,P1,Train\nb.jpg,,,NA,0,,p1,validation\nc.jpg,,0,,,,NA,\n",
    ).examples
    assert (a.label, a.conditions, a.source, a.split) == (
        "caries",
        {"caries": True},
        "north",
        "train",
    )
    assert (b.label, b.conditions, b.teeth, b.split) == (None, {"calculus": False}, None, "val")
    assert (c.conditions, c.teeth, c.split, c.person) == ({}, False, None, None)
    assert a.person == b.person == "p1"


def test_without_a_label_column_the_conditions_give_the_label(tmp_path):
    dataset = sheet(tmp_path, "file;abscess;ulcer\na.jpg;yes;no\nb.jpg;0;0\nc.jpg;1;1\nd.jpg;0;\n")
    assert [example.label for example in dataset.examples] == ["abscess", "healthy", None, None]
    assert dataset.examples[2].conditions == {"abscess": True, "ulcer": True}


def test_another_yes_or_no_column_does_not_become_a_class(tmp_path):
    dataset = sheet(tmp_path, "file,caries,consent\na.jpg,1,yes\nb.jpg,0,yes\n")
    assert [example.label for example in dataset.examples] == ["caries", "healthy"]


def test_a_cell_may_hold_several_labels(tmp_path):
    dataset = sheet(tmp_path, 'file,label\na.jpg,"caries, calculus"\n')
    assert dataset.classes == ("caries", "calculus")
    assert dataset.examples[0].label is None


def test_a_workbook_beside_its_photo_folder_with_windows_paths(tmp_path):
    files(tmp_path, "photos/x/1.jpg", "other/x/2.jpg")
    book = Workbook()
    for row in (["Labels"], [], ["Filename", "Class"], ["x\\1.jpg", "caries"]):
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    (example,) = load_dataset(tmp_path / "mine.xlsx").examples
    assert (example.file, example.path) == ("x/1.jpg", tmp_path / "photos/x/1.jpg")


def test_regions_become_fractions_of_the_photo(tmp_path):
    annotation = {"image_id": 7, "category_id": 1, "bbox": [20, 50, 200, 25]}
    coco = {
        "images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 100}],
        "categories": [{"id": 1, "name": "Caries"}],
        "annotations": [
            annotation | {"segmentation": [[20, 50, 100, 50, 100, 75]]},
            annotation | {"segmentation": {"counts": "abc", "size": [100, 200]}},
        ],
    }
    (tmp_path / "regions.json").write_text(json.dumps(coco))
    a, b = sheet(tmp_path, "file,label\na.jpg,caries\nb.jpg,caries\n").examples
    box = (0.1, 0.5, 1.0, 0.75)
    polygon = (0.1, 0.5, 0.5, 0.5, 0.5, 0.75)
    assert a.outlines == (Outline("caries", box, (polygon,)), Outline("caries", box))
    assert b.outlines == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,label\na.jpg,caries", "no column named file"),
        ("file,label\n", "no photos"),
        ("file,label\nz.jpg,caries", "z.jpg, which is not in"),
        ("file,label\na.jpg,caries\n,caries", "row 3: it names no file"),
        ("file,label\na.jpg,caries\n./a.jpg,healthy", "row 3: a.jpg is listed twice"),
        ("file,split\na.jpg,holdout", "row 2: the split is 'holdout'"),
        ("file,caries\na.jpg,maybe", "row 2: caries is 'maybe'"),
        ("file,label,caries\na.jpg,caries,0", "row 2: the label is caries, but"),
        ("file,label,caries\na.jpg,healthy,1", "row 2: the photo is both healthy and caries"),
    ],
)
def test_a_faulty_sheet_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        sheet(tmp_path, text)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["notes.txt"], "no photos"),
        (["caries/1.jpg", "more.zip"], "Unpack more.zip"),
        (["regions.json"], "not a COCO file"),
    ],
)
def test_a_faulty_folder_is_refused_with_the_cause(tmp_path, names, message):
    files(tmp_path, *names)
    with pytest.raises(InputError, match=message):
        sheet(tmp_path, "file\na.jpg") if "regions.json" in names else load_dataset(tmp_path)


def test_the_real_sets_load_with_their_splits(shared_data):
    corpus = load_dataset(shared_data / "corpus")
    assert corpus.classes == ("caries", "calculus", "discoloration", "healthy")
    assert Counter(e.split for e in corpus.examples) == {"train": 4015, "val": 713, "test": 855}
    sheet_paths = {e.path for e in load_dataset(shared_data / "paper-groups.csv").examples}
    assert sheet_paths == {e.path for e in load_dataset(shared_data / "paper").examples}


def test_without_healthy_photos_classes_of_ones_own_exclude_one_another(tmp_path):
    for name in ("caries", "crowded", "spaced"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.jpg").touch()

    assert [example.conditions for example in load_dataset(tmp_path).examples] == [
        {"caries": True, "crowded": False, "spaced": False},
        {"crowded": True, "spaced": False},
        {"crowded": False, "spaced": True},
    ]
