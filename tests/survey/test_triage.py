import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dentalscreen.screening import CONDITIONS
from dentalscreen.survey import RULES_FILE, URGENCIES, VIEWS, Evidence, triage

CASES = json.loads(Path(__file__).with_name("triage_cases.json").read_text())
RULES = json.loads(RULES_FILE.read_text())["rules"]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_cases_shared_with_the_phone_app(case):
    photos = [
        Evidence(
            *(photo["status"], photo["view"], photo["uncertain"]),
            present=[name for name, found in photo["conditions"].items() if found["present"]],
            strong=[name for name, found in photo["conditions"].items() if found["strong"]],
        )
        for photo in case["photos"]
    ]
    outcome = triage(photos, case["symptoms"], case["required_views"])
    assert outcome.model_dump(include=set(case["expected"])) == case["expected"]


def test_the_cases_reach_every_rule():
    reached = {fact for case in CASES for fact in case["expected"]["facts"]}
    assert reached == {rule["fact"] for rule in RULES}


def test_the_rules_stand_in_order_of_urgency():
    ranks = [list(URGENCIES).index(rule["urgency"]) for rule in RULES]
    assert ranks == sorted(ranks)


evidence = st.builds(
    Evidence,
    status=st.sampled_from(["ok", "ok", "ok", "retake", "unreadable", "missing"]),
    view=st.sampled_from([None, *VIEWS]),
    uncertain=st.sampled_from([False, False, True]),
    present=st.sets(st.sampled_from(CONDITIONS), max_size=1),
)


@given(st.lists(evidence, max_size=3))
def test_none_seen_needs_a_usable_photo_and_no_flag(photos):
    usable = [photo for photo in photos if photo.status == "ok"]
    if not usable or any(photo.present or photo.uncertain for photo in usable):
        assert triage(photos).urgency != "none_seen"
    assert triage(photos) == triage(reversed(photos))
