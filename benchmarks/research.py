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


def measure(options, count):
    data, out = labelled_set(options.corpus, options.work, count), options.work / "research"
    start = options.model or "default"
    steps = {
        "audit": [],
        "evaluate": ["--split", "all", *model_option(options)],
        "train": ["--from", start, "--epochs", "1"],
    }
    rmtree(out, ignore_errors=True)
    runs = {}
    for name in options.only or steps:
        target = out / ("model.onnx" if name == "train" else name)
        timed = run(*DENTALSCREEN, name, data, "--out", target, *steps[name], work=options.work)
        print(f"{count:,} photos, {name}: {timed}", file=sys.stderr)
        runs[f"`{name}`"] = timed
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
