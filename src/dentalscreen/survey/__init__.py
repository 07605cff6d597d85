"""People, their photos and a dentist's reviews in one folder; triage; figures."""

from dentalscreen.survey.database import EXPORTS, REPORTS
from dentalscreen.survey.intake import Intake, parse_views
from dentalscreen.survey.people import Arrival
from dentalscreen.survey.photos import prepare_photo
from dentalscreen.survey.prevalence import MIN_SAMPLE, Agreement, Share, Summary, share, summarise
from dentalscreen.survey.records import (
    Conflict,
    Erased,
    NewPhoto,
    NotFound,
    Person,
    Review,
    StoredPerson,
    StoredPhoto,
)
from dentalscreen.survey.reviews import QueueOrder
from dentalscreen.survey.store import Survey, check_model
from dentalscreen.survey.triage import (
    RULES_FILE,
    SYMPTOMS,
    URGENCIES,
    VIEWS,
    Evidence,
    Triage,
    Urgency,
    triage,
)

__all__ = [
    "EXPORTS",
    "MIN_SAMPLE",
    "REPORTS",
    "RULES_FILE",
    "SYMPTOMS",
    "URGENCIES",
    "VIEWS",
    "Agreement",
    "Arrival",
    "Conflict",
    "Erased",
    "Evidence",
    "Intake",
    "NewPhoto",
    "NotFound",
    "Person",
    "QueueOrder",
    "Review",
    "Share",
    "StoredPerson",
    "StoredPhoto",
    "Summary",
    "Survey",
    "Triage",
    "Urgency",
    "check_model",
    "parse_views",
    "prepare_photo",
    "share",
    "summarise",
    "triage",
]
