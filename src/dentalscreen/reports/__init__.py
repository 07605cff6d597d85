"""Views of a survey: tables, the HTML report, letters, FHIR and a labelled data set."""

from dentalscreen.reports.fhir import write_fhir
from dentalscreen.reports.labels import write_labels
from dentalscreen.reports.letters import LETTER_TEXT, write_letters
from dentalscreen.reports.outputs import closing_lines, remove_outputs, write_outputs
from dentalscreen.reports.report import write_report
from dentalscreen.reports.tables import write_people_csv, write_people_xlsx, write_photos_csv

__all__ = [
    "LETTER_TEXT",
    "closing_lines",
    "remove_outputs",
    "write_fhir",
    "write_labels",
    "write_letters",
    "write_outputs",
    "write_people_csv",
    "write_people_xlsx",
    "write_photos_csv",
    "write_report",
]
