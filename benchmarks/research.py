"""Time and peak memory of `audit`, `evaluate` and an epoch of training, by size."""

import sys
from shutil import rmtree

from benchmarks.inputs import labelled_set
from benchmarks.measuring import (
    DENTALSCREEN,
    model_option,
    parser_for,
    print_growth,
    print_hardware,
    run,
)

# The `dentalscreen` command, with a stopwatch on the training batches.
WATCHING_THE_LOADER = """
from time import perf_counter
from dentalscreen.cli.main import app
from dentalscreen.training.default.batches import Epochs

def watched(epoch, unwatched=Epochs.__iter__):
    start, waited, batches = perf_counter(), 0, unwatched(epoch)
    for step in range(len(epoch), 0, -1):
        asked = perf_counter()
        batch = next(batches)
        waited += perf_counter() - asked
        if step == 1:
            seconds = perf_counter() - start
            print(f"\\nThe epoch took {seconds:.0f} s and waited {waited:.1f} s for batches.")
        yield batch

Epochs.__iter__ = watched
app()
"""


def measure(options, count):
    data, out = labelled_set(options.corpus, options.work, count), options.work / "research"
    commands = {
        "audit": [*DENTALSCREEN, "audit", data, "--out", out / "audit"],
        "evaluate": [
            *(*DENTALSCREEN, "evaluate", data, "--out", out / "evaluation"),
            *("--split", "all", *model_option(options)),
        ],
        "train": [
            *(sys.executable, "-c", WATCHING_THE_LOADER, "train", data, "--out", out / "m.onnx"),
            *("--from", options.model or "default", "--epochs", 1),
        ],
    }
    rmtree(out, ignore_errors=True)
    runs = {}
    for name in options.only or commands:
        runs[f"`{name}`"] = timed = run(*commands[name], work=options.work)
        epochs = [line for line in timed.output.read_text().splitlines() if "epoch took" in line]
        print(f"{count:,} photos, {name}: {timed}.", *epochs, file=sys.stderr)
    return runs


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[500, 5_000])
    parser.add_argument("--only", nargs="+", choices=["audit", "evaluate", "train"])
    options = parser.parse_args()
    print_hardware()
    print_growth(options.sizes, *(measure(options, count) for count in options.sizes))


if __name__ == "__main__":
    main()
