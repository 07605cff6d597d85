"""Photos a second, beside the paper's network. Prints the first tables of docs/performance.md."""

import sys
from pathlib import Path
from shutil import rmtree
from statistics import median

from benchmarks import inputs
from benchmarks.inputs import LARGE, SMALL, photo_folder, zipped
from benchmarks.measuring import (
    DENTALSCREEN,
    model_option,
    parser_for,
    print_hardware,
    print_table,
    run,
)
from dentalscreen.photos import cores

COUNTS = (1200, 480)
NATIONAL_SURVEY = 250_000

KERAS, ONNX = "The paper's network in Keras", "The same in ONNX Runtime"
JSON, PYTHON, OUT = "`screen --json`", "`Screener.screen_many`", "`screen --out`"
LIMIT = "Decoding alone"

SCREEN_MANY = """
import sys, time
from dentalscreen import Screener
screener, start = Screener(*sys.argv[2:]), time.perf_counter()
statuses = [result.status for result in screener.screen_many(sys.argv[1])]
print(len(statuses) / (time.perf_counter() - start))
assert "unreadable" not in statuses
"""
DECODE_ONLY = """
import sys, time
from dentalscreen.photos import decode, find_photos, parallel_map
photos, start = find_photos(sys.argv[1]), time.perf_counter()
for _ in parallel_map(lambda photo: decode(photo, max_side=1536).size, photos):
    pass
print(len(photos) / (time.perf_counter() - start))
"""


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "--baselines",
        type=Path,
        required=True,
        metavar="PYTHON",
        help="the Python of an environment that has benchmarks/baselines.txt installed",
    )
    parser.add_argument("--rounds", type=int, default=3, help="each figure is their median")
    options = parser.parse_args()
    work = options.work
    folders = [
        photo_folder(options.corpus, work, kind, count)
        for kind, count in zip((SMALL, LARGE), COUNTS, strict=True)
    ]

    def screen(*words):
        return run(*DENTALSCREEN, "screen", *words, *model_option(options), work=work)

    def printed_rates(*command):
        return [float(line) for line in run(*command, work=work).output.read_text().splitlines()]

    def baseline(engine):
        script = Path(__file__).with_name("baselines.py")
        return printed_rates(
            options.baselines, script, engine, work, cores(), *map(_cached, folders)
        )

    def in_python(script, *words):
        return [printed_rates(sys.executable, "-c", script, _cached(f), *words)[0] for f in folders]

    def with_start_up(go):
        return [n / go(_cached(f)).seconds for f, n in zip(folders, COUNTS, strict=True)]

    def into_survey(folder):
        rmtree(work / "survey", ignore_errors=True)
        return screen(folder, "--out", work / "survey")

    def one_round():
        return {
            KERAS: baseline("keras"),
            ONNX: baseline("onnx"),
            JSON: with_start_up(lambda folder: screen(folder, "--json")),
            PYTHON: in_python(SCREEN_MANY, *model_option(options)[1:]),
            OUT: with_start_up(into_survey),
            LIMIT: in_python(DECODE_ONLY),
        }

    print_hardware()
    rounds = [one_round() for _ in range(options.rounds)]
    rates = {name: [median(r[name][size] for r in rounds) for size in (0, 1)] for name in rounds[0]}

    sizes = ["640×480 JPEG", f"12 MP JPEG, {_megabytes(folders[1])} MB"]
    print_table(
        ["Photos a second", *sizes],
        ([name, *(f"{rate:.1f}" for rate in pair)] for name, pair in rates.items()),
    )
    print_table(["Ratio (least–most)", *sizes], _ratios(rounds))
    print_table(
        [f"{NATIONAL_SURVEY:,} photos take", *sizes],
        (
            [name, *(f"{NATIONAL_SURVEY / rate / 3600:.1f} h" for rate in rates[name])]
            for name in (KERAS, JSON, OUT)
        ),
    )

    def other_input(name, kind, count, pack=lambda folder: folder):
        folder = photo_folder(options.corpus, work, kind, count)
        timed = screen(pack(_cached(folder)), "--json")
        rate = len(timed.output.read_text().splitlines()) / timed.seconds
        busy = timed.cpu_seconds / timed.seconds
        return (
            f"{name}, {_megabytes(folder)} MB",
            f"{rate:.1f}",
            f"{busy:.1f}",
            round(timed.peak_mb),
        )

    print_table(
        ["Input", "Photos a second", "Cores busy", "Peak memory, MB"],
        [
            other_input("1280×960 JPEG", inputs.FORWARDED, 500),
            other_input("16 MP JPEG", inputs.LARGER, 200),
            other_input("12 MP JPEG, turned and in Display P3", inputs.WIDE_COLOUR, 200),
            other_input("12 MP JPEG in a ZIP", LARGE, 200, zipped),
            other_input("12 MP HEIC", inputs.HEIC, 40),
            other_input("12 MP PNG", inputs.PNG, 40),
        ],
    )

    small, large = (min(folder.glob("*/*")) for folder in folders)
    starts = {
        "`dentalscreen --help`": lambda: run(*DENTALSCREEN, "--help", work=work),
        "`screen` on one 640×480 photo": lambda: screen(small),
        "`screen` on one 12 MP photo": lambda: screen(large),
    }
    print_table(
        ["A new process, median of 5", "Seconds"],
        ([name, f"{median(go().seconds for _ in range(5)):.2f}"] for name, go in starts.items()),
    )


def _cached(folder: Path) -> Path:
    """Read beforehand, so that no contender pays for the disk."""
    for photo in folder.glob("*/*"):
        photo.read_bytes()
    return folder


def _ratios(rounds):
    """Within each round, because a machine's speed drifts."""

    def row(title, above, below, form):
        cells = ([r[above][size] / r[below][size] for r in rounds] for size in (0, 1))
        return [title, *(form.format(median(c), min(c), max(c)) for c in cells)]

    times, share = "{:.2f}× ({:.2f}–{:.2f})", "{:.0%} ({:.0%}–{:.0%})"
    for name in (JSON, PYTHON):
        yield row(f"{name} to Keras", name, KERAS, times)
        yield row(f"{name} to ONNX Runtime", name, ONNX, times)
    yield row("`--out` to `--json`", OUT, JSON, share)
    yield row("`--json` to decoding alone", JSON, LIMIT, share)
    yield row("Decoding alone to Keras", LIMIT, KERAS, times)
    yield row("Decoding alone to ONNX Runtime", LIMIT, ONNX, times)


def _megabytes(folder: Path) -> str:
    sizes = [photo.stat().st_size for photo in folder.glob("*/*")]
    return f"{sum(sizes) / len(sizes) / 1e6:.1f}"


if __name__ == "__main__":
    main()
