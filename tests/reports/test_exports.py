import json

import pytest
from fhir.resources.R4B.bundle import Bundle as R4BBundle
from fhirclient.models.bundle import Bundle as R4Bundle

from dentalscreen.datasets import load_dataset
from dentalscreen.survey import Review
from tests.survey.days import command, seen


@pytest.fixture
def bundle(day):
    assert command("export", day.out, "--to", "fhir").exit_code == 0
    return json.loads((day.out / "exports" / "fhir.json").read_text("utf-8"))


def test_two_independent_libraries_accept_the_bundle(bundle):
    assert R4Bundle(bundle, strict=True).as_json() == bundle
    assert len(R4BBundle.model_validate(bundle).entry) == len(bundle["entry"])


def test_a_report_points_to_its_own_person_s_findings(bundle):
    resources = {entry["fullUrl"]: entry["resource"] for entry in bundle["entry"]}
    assert len(resources) == len(bundle["entry"])
    found = {}
    for report in (r for r in resources.values() if r["resourceType"] == "DiagnosticReport"):
        observations = [resources[result["reference"]] for result in report["result"]]
        assert all(observation["subject"] == report["subject"] for observation in observations)
        assert {resource["status"] for resource in (report, *observations)} == {"preliminary"}
        caries = observations[0].get("valueCodeableConcept") or observations[0]["dataAbsentReason"]
        id = resources[report["subject"]["reference"]]["identifier"][0]["value"]
        found[id] = caries["coding"][0]["code"]
    not_detected = dict.fromkeys(("007", "7", "9"), "260415000")
    unknown = dict.fromkeys(("10", "11"), "unknown")
    assert found == {"=1+1": "80967001", "8": "42425007", **not_detected, **unknown}


def test_labels_are_the_dentist_s_and_load_as_a_data_set(day, survey):
    assert command("export", day.out, "--to", "labels").exit_code == 2
    people = day.people()
    caries, clear = people["=1+1 at North"].photos
    survey.reviews.add(caries.key, seen())
    survey.reviews.add(clear.key, seen("caries", "calculus"))
    other = people["8 at South"].photos[0]
    survey.reviews.add(other.key, seen("caries"))
    survey.reviews.add(people["9 at South"].photos[0].key, Review(usable=False))
    command("export", day.out, "--to", "labels")

    folder = day.out / "exports" / "labels"
    examples = {example.label: example for example in load_dataset(folder).examples}
    assert set(examples) == {"healthy", None, "caries"}
    assert examples[None].conditions == {"caries": True, "calculus": True, "discoloration": False}
    assert examples["healthy"].path.read_bytes() == caries.preview.read_bytes()
    assert examples["healthy"].group == examples[None].group != examples["caries"].group

    survey.reviews.undo(other.key)
    command("export", day.out, "--to", "labels")
    assert len(list(folder.glob("photos/*"))) == 2


def test_labels_never_write_over_another_data_set(day):
    (day.folder / "labels.csv").write_text("file,label\n")
    run = command("export", day.out, "--to", "labels", "--out", day.folder)
    assert run.exit_code == 2 and "another data set" in run.output
