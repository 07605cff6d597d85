"""Time and peak memory of screening, the report, the exports and the review queue, by size."""

import sys
from shutil import rmtree

from benchmarks.inputs import SMALL, photo_folder
from benchmarks.measuring import (
    DENTALSCREEN,
    model_option,
    parser_for,
    print_growth,
    print_hardware,
    run,
)

OPEN_SURVEY = """
import sys
from dentalscreen.survey import Review, Survey
survey = Survey(sys.argv[1])
"""
WRITE_REPORT = f"""{OPEN_SURVEY}
from dentalscreen.reports import write_outputs
write_outputs(survey)
"""
REVIEW_A_THIRD = f"""{OPEN_SURVEY}
for _ in range(survey.photos.count() // 3):
    for photo in survey.reviews.queue()[:1]:
        found = {{name: seen.present for name, seen in photo.result.conditions.items()}}
        survey.reviews.add(photo.key, Review(reviewer="benchmark", conditions=found))
    survey.reviews.waiting()
"""


def measure(options, count):
    work, survey = options.work, options.work / "scale-survey"
    photos = photo_folder(options.corpus, work, SMALL, count)
    screen = [*DENTALSCREEN, "screen", photos, *model_option(options)]
    into_survey = [*screen, "--out", survey, "--people", "folders"]
    steps = {
        "`screen --json`": [*screen, "--json"],
        "`screen --out --people folders`": into_survey,
        "The same again, with nothing left to screen": into_survey,
        "The report and sheets alone": [sys.executable, "-c", WRITE_REPORT, survey],
        "Reviewing a third of the photos": [sys.executable, "-c", REVIEW_A_THIRD, survey],
        **{
            f"`export --to {kind}`": [*DENTALSCREEN, "export", survey, "--to", kind]
            for kind in ("letters", "fhir", "labels")
        },
    }
    rmtree(survey, ignore_errors=True)
    runs = {}
    for name, command in steps.items():
        runs[name] = run(*command, work=work)
        print(f"{count:,} photos, {name}: {runs[name]}", file=sys.stderr)
    return runs


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[3_000, 30_000])
    options = parser.parse_args()
    print_hardware()
    print_growth(options.sizes, *(measure(options, count) for count in options.sizes))


if __name__ == "__main__":
    main()
