"""Time whole commands, as a user runs them, and print Markdown tables."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from dentalscreen.photos import cores

DENTALSCREEN = (sys.executable, "-m", "dentalscreen")


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: Path

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_mb:.0f} MB"


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="the folder that holds labels.csv")
    parser.add_argument("--model", type=Path, help="a model other than the default")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "dentalscreen-benchmarks"),
        help="where inputs are made, and kept for the next run (default: %(default)s)",
    )
    return parser


def model_option(options: argparse.Namespace) -> list[object]:
    return ["--model", options.model] if options.model else []


def run(*command: object, work: Path) -> Run:
    """Run a command to its end. Linux or macOS only, for `wait4`.

    A child's peak memory starts at its parent's, so callers must stay small themselves.
    """
    work.mkdir(parents=True, exist_ok=True)
    output, errors = work / f"{os.getpid()}.out", work / f"{os.getpid()}.err"
    with output.open("w") as stdout, errors.open("w") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=stdout, stderr=stderr)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"{' '.join(process.args)} failed:\n{errors.read_text()[-3000:]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, output)


def print_hardware() -> None:
    processor, info = platform.processor(), Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else ():
        if line.startswith("model name"):
            processor = line.partition(": ")[2]
    print(
        f"{processor}, {cores()} cores, {platform.system()}, Python {platform.python_version()}, "
        f"ONNX Runtime {version('onnxruntime')}, Pillow {version('pillow')}."
    )


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_growth(sizes: list[int], small: dict[str, Run], large: dict[str, Run]) -> None:
    print_table(
        ["Time, peak memory", *(f"{count:,} photos" for count in sizes), "Time grows", "CPU grows"],
        (
            [
                name,
                small[name],
                large[name],
                f"{large[name].seconds / small[name].seconds:.1f}×",
                f"{large[name].cpu_seconds / small[name].cpu_seconds:.1f}×",
            ]
            for name in small
        ),
    )
