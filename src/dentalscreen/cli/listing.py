"""Print results as they arrive, so that a run of any length needs no more memory than a page."""

import io
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal

import typer

from dentalscreen.screening import (
    NOT_A_DIAGNOSIS,
    NOT_CHECKED,
    UNCERTAIN,
    Condition,
    Result,
    nothing_seen,
    percent,
)

_NOTHING_SEEN = "nothing seen"
_ROWS_THAT_SET_THE_WIDTH = 50


def list_results(
    results: Iterable[Result],
    *,
    total: int,
    conditions: list[str],
    style: Literal["table", "problems", "json"],
) -> int:
    """Print every result, or only the unusable photos. Returns how many were unreadable."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows code page lacks most alphabets.
        sys.stdout.reconfigure(errors="backslashreplace")
    tally: Counter[str] = Counter()
    arriving = _counted(_with_progress(results, total), tally)
    if style == "json":
        lines: Iterable[str] = (json.dumps(result.model_dump()) for result in arriving)
    elif style == "problems":
        lines = (f"{_name(r)}  {_verdict(r)}" for r in arriving if r.status != "ok")
    else:
        lines = chain(_table(arriving, conditions), _summary(tally, total, conditions))
    for line in lines:
        typer.echo(line, file=sys.stdout)
    return tally["unreadable"]


def _with_progress(results: Iterable[Result], total: int) -> Iterator[Result]:
    if not sys.stderr.isatty():
        yield from results
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        yield from progress.track(results, total=total, description="Screening")


def _counted(results: Iterable[Result], tally: Counter[str]) -> Iterator[Result]:
    for result in results:
        if result.status != "ok":
            tally[result.status] += 1
        else:
            tally.update(_present(result) or ([] if result.uncertain else [_NOTHING_SEEN]))
            tally["uncertain"] += result.uncertain
        yield result


def _table(results: Iterator[Result], conditions: list[str]) -> Iterator[str]:
    first = list(islice(results, _ROWS_THAT_SET_THE_WIDTH))
    width = max([len("Photo"), *(len(_name(result)) for result in first)])
    headers = [name.capitalize().rjust(4) for name in conditions]
    yield typer.style("  ".join(["Photo".ljust(width), *headers, "Result"]), bold=True)
    for result in chain(first, results):
        width = max(width, len(_name(result)))
        cells = [
            _percent(result.conditions.get(name)).rjust(len(header))
            for name, header in zip(conditions, headers, strict=True)
        ]
        yield "  ".join([_name(result).ljust(width), *cells, _verdict(result)])


def _summary(tally: Counter[str], total: int, conditions: list[str]) -> Iterator[str]:
    kinds = [*conditions, "uncertain", _NOTHING_SEEN, "retake", "unreadable"]
    counts = ", ".join(f"{tally[kind]:,} {kind}" for kind in kinds if tally[kind])
    yield f"\n{total:,} photo{'' if total == 1 else 's'}: {counts}."
    if tally[_NOTHING_SEEN]:
        yield f"{_NOTHING_SEEN.capitalize()}: {nothing_seen(conditions).lower()}"
    if tally["uncertain"]:
        yield UNCERTAIN
    yield NOT_CHECKED
    yield NOT_A_DIAGNOSIS


def _name(result: Result) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in result.file or "")


def _present(result: Result) -> list[str]:
    return [name for name, condition in result.conditions.items() if condition.present]


def _percent(condition: Condition | None) -> str:
    return "-" if condition is None else percent(condition.probability)


def _verdict(result: Result) -> str:
    if result.status != "ok":
        return f"{typer.style(result.status, fg='yellow')}: {result.reason}"
    parts = [
        typer.style(name, fg="red", bold=True) + _where(result.conditions[name])
        for name in sorted(_present(result), key=lambda name: name != result.label)
    ]
    if result.uncertain:
        parts.append(typer.style("uncertain", fg="yellow"))
    return "; ".join(parts) or _NOTHING_SEEN


def _where(condition: Condition) -> str:
    if not condition.regions:
        return ""
    (left, top, right, bottom), others = condition.regions[0].box, len(condition.regions) - 1
    place = f" at x={(left + right) // 2} y={(top + bottom) // 2}"
    return f"{place} and {others} more" if others else place
