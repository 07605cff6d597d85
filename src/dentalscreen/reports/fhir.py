"""A FHIR R4 bundle: for each person a Patient, preliminary Observations and a DiagnosticReport."""

import json
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dentalscreen.files import replacing
from dentalscreen.screening import CONDITIONS, NOT_A_DIAGNOSIS, NOT_CHECKED
from dentalscreen.survey import URGENCIES, StoredPerson, Survey

Json = dict[str, Any]

_SNOMED = "http://snomed.info/sct"
_ICD_10 = "http://hl7.org/fhir/sid/icd-10"
_HL7 = "http://terminology.hl7.org/CodeSystem"
_LOCAL = "urn:dentalscreen:codes"

_MOUTH_FINDINGS = ("http://loinc.org", "8704-9")
_AGE = ("http://loinc.org", "30525-0")
_NOT_DETECTED, _EQUIVOCAL = (_SNOMED, "260415000"), (_SNOMED, "42425007")
_FINDINGS = {
    "caries": ((_SNOMED, "80967001"), (_ICD_10, "K02.9")),
    "calculus": ((_SNOMED, "18755003"), (_ICD_10, "K03.6")),
    "discoloration": ((_LOCAL, "discoloration"),),
}


def write_fhir(survey: Survey, target: Path) -> int:
    """Ids stay the same from one export to the next. Returns the number of people."""
    people = 0
    with replacing(target) as partial, partial.open("w", encoding="utf-8") as file:
        file.write('{"resourceType": "Bundle", "type": "collection"')
        separator = ', "entry": [\n'  # FHIR forbids an empty list.
        for person in survey.people:
            people += 1
            for resource in _resources(person, uuid.UUID(survey.uid)):
                entry = {"fullUrl": f"urn:uuid:{resource['id']}", "resource": resource}
                file.write(separator + json.dumps(entry, ensure_ascii=False))
                separator = ",\n"
        file.write("\n]}\n" if people else "}\n")
    return people


def _resources(person: StoredPerson, survey: uuid.UUID) -> Iterator[Json]:
    def resource(kind: str, name: str, fields: Json) -> Json:
        id = str(uuid.uuid5(survey, f"{person.key}/{name}"))
        return {"resourceType": kind, "id": id, **fields}

    patient = resource("Patient", "patient", _patient(person, survey))
    common = {
        "status": "preliminary",
        "subject": _reference(patient),
        "effectiveDateTime": person.updated,
    }
    observations = [
        resource("Observation", name, common | fields) for name, fields in _observations(person)
    ]
    triage, level = person.triage, URGENCIES[person.triage.urgency]
    report = {
        "code": _concept("Dental screening from photos", _MOUTH_FINDINGS),
        "result": [_reference(observation) for observation in observations],
        "conclusion": (
            f"{level.title}: {'; '.join(triage.reasons)}. Usable photos: {triage.photos}. "
            f"{NOT_CHECKED} {NOT_A_DIAGNOSIS}"
        ),
        "conclusionCode": [_concept(level.title, (_LOCAL, triage.urgency))],
    }
    yield patient
    yield from observations
    yield resource("DiagnosticReport", "report", common | report)


def _patient(person: StoredPerson, survey: uuid.UUID) -> Json:
    details = person.details
    # An id is unique only within its site, so each site is an identifier system of its own.
    system = uuid.uuid5(survey, f"site/{details.site.casefold()}").urn
    patient: Json = {"identifier": [{"system": system, "value": details.id}]}
    if details.site:
        patient["identifier"][0]["assigner"] = {"display": details.site}
    if details.name:
        patient["name"] = [{"text": details.name}]
    if details.sex in ("female", "male", "other"):
        patient["gender"] = details.sex
    return patient


def _observations(person: StoredPerson) -> Iterator[tuple[str, Json]]:
    models = ", ".join(sorted({photo.model for photo in person.photos})) or "none"
    method = (
        f"Photo screening by dentalscreen (model: {models}). Usable photos: "
        f"{person.triage.photos}, of which a dentist reviewed {person.reviewed}."
    )
    for name in CONDITIONS:
        code = _concept(f"{name.capitalize()} in photos", _MOUTH_FINDINGS, (_LOCAL, f"{name}-seen"))
        category = _concept("Exam", (f"{_HL7}/observation-category", "exam"))
        fields = {"category": [category], "code": code, "method": {"text": method}}
        yield name, fields | _value(person, name)
    for name in person.details.symptoms:
        code = _concept(f"{name.capitalize()} reported", (_LOCAL, f"{name}-reported"))
        yield name, {"code": code, "valueBoolean": True}
    if (age := person.details.age) is not None:
        years = {"value": age, "unit": "years", "system": "http://unitsofmeasure.org", "code": "a"}
        yield "age", {"code": _concept("Age", _AGE), "valueQuantity": years}


def _value(person: StoredPerson, name: str) -> Json:
    """`Not detected` only where a whole set of clear photos shows nothing."""
    triage = person.triage
    if f"strong {name}" in triage.facts:
        return {"valueCodeableConcept": _concept(f"Signs of {name}", *_FINDINGS[name])}
    if name in triage.findings or "uncertain photo" in triage.facts:
        return {"valueCodeableConcept": _concept("Equivocal", _EQUIVOCAL)}
    if person.failed or triage.missing_views or not triage.photos:
        reason = _concept("The photos are incomplete", (f"{_HL7}/data-absent-reason", "unknown"))
        return {"dataAbsentReason": reason}
    return {"valueCodeableConcept": _concept("Not seen in the photos", _NOT_DETECTED)}


def _concept(text: str, *codes: tuple[str, str]) -> Json:
    return {"coding": [{"system": system, "code": code} for system, code in codes], "text": text}


def _reference(resource: Json) -> Json:
    return {"reference": f"urn:uuid:{resource['id']}"}
