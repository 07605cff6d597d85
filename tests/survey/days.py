"""A screening day in a temporary folder."""

import csv
import itertools
import zipfile
from functools import cache

from typer.testing import CliRunner

from dentalscreen.cli.main import app
from dentalscreen.screening import CONDITIONS
from dentalscreen.survey import Intake, Review, Survey
from tests.support import SLIGHT, TRACE, draw_mouth, draw_no_teeth, encoded

_serial = itertools.count()


@cache
def _drawn(kind):
    if kind == "lips":
        return encoded(draw_no_teeth(size=(320, 240)).image)
    if kind in ("weak", "uncertain"):
        return encoded(draw_mouth("caries", extent=SLIGHT if kind == "weak" else TRACE).image)
    return encoded(draw_mouth(*{kind} - {"clear"}, size=(320, 240)).image)


def jpeg(kind="clear"):
    """A file unlike any other, of a condition, or `clear`, `weak`, `uncertain` or `lips`."""
    return _drawn(kind) + str(next(_serial)).encode()


def seen(*conditions, reviewer="Dr A"):
    return Review(conditions={name: name in conditions for name in CONDITIONS}, reviewer=reviewer)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


class Day:
    def __init__(self, folder, screener):
        self.folder, self.screener = folder, screener
        self.photos, self.out = folder / "photos", folder / "survey"
        self.photos.mkdir()

    def take(self, kinds):
        """Write photos, given as `{name: kind}`."""
        for name, kind in kinds.items():
            (self.photos / name).parent.mkdir(parents=True, exist_ok=True)
            (self.photos / name).write_bytes(jpeg(kind) if isinstance(kind, str) else kind)
        return self

    def sheet(self, text):
        path = self.folder / "people.csv"
        path.write_text(text, encoding="utf-8")
        return path

    def screen(self, sheet=None, *, paths=None, screener=None, **options):
        if sheet is not None:
            options["people"] = self.sheet(sheet)
        paths, screener = paths or [self.photos], screener or self.screener
        with Intake(paths, self.out, screener, **options) as intake:
            list(intake)
        return intake

    def arguments(self, *options):
        model = self.screener.model.path
        return ["screen", self.photos, "--out", self.out, "--model", model, *options]

    def survey(self):
        return Survey(self.out)

    def people(self):
        with self.survey() as survey:
            return {str(person.details): person for person in survey.people}

    def urgencies(self):
        return {who: person.triage.urgency for who, person in self.people().items()}

    def previews(self):
        return list(self.out.glob("previews/*/*"))
