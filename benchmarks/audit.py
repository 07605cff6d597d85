"""How well `audit` agrees with paper-groups.csv, and how its cost grows tenfold."""

import argparse
import csv
import tempfile
from collections import Counter
from math import comb
from pathlib import Path

from benchmarks.measuring import DENTALSCREEN, print_growth, print_hardware, print_table, run


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def pairs(groups) -> int:
    return sum(comb(size, 2) for size in Counter(groups).values())


def agreement(data: Path, work: Path) -> None:
    timing = run(*DENTALSCREEN, "audit", data / "paper", "--out", work, work=work)
    ours = {row["file"]: row["group"] for row in read_rows(work / "groups.csv")}
    theirs = {row["file"]: row["group"] for row in read_rows(data / "paper-groups.csv")}
    shared = pairs((ours[file], group) for file, group in theirs.items())
    precision, recall = (shared / pairs(groups.values()) for groups in (ours, theirs))
    print_table(
        ["Files", "Pair precision", "Pair recall", "Time, peak memory", "CPU"],
        [[len(ours), f"{precision:.3f}", f"{recall:.3f}", timing, f"{timing.cpu_seconds:.0f} s"]],
    )
    print(f"\n{timing.output.read_text()}")


def growth(corpus: Path, work: Path) -> None:
    """On the corpus, where few photos are copies and so no comparison can be skipped."""
    rows = read_rows(corpus / "labels.csv")
    samples = [rows[: len(rows) // 10 * 10 : step] for step in (10, 1)]
    runs = []
    for sample in samples:
        sheet = work / f"{len(sample)}.csv"
        with sheet.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["file", "label"])
            writer.writerows([corpus.resolve() / row["file"], row["label"]] for row in sample)
        folder = work / sheet.stem
        runs.append({"audit": run(*DENTALSCREEN, "audit", sheet, "--out", folder, work=folder)})
    print_growth([len(sample) for sample in samples], *runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds paper/, paper-groups.csv and corpus/")
    parser.add_argument("--only", choices=["agreement", "growth"])
    options = parser.parse_args()
    work = Path(tempfile.gettempdir(), "dentalscreen-benchmarks", "audit")
    work.mkdir(parents=True, exist_ok=True)
    print_hardware()
    if options.only != "growth":
        agreement(options.data, work / "paper")
    if options.only != "agreement":
        growth(options.data / "corpus", work)
