"""Write an audit as `groups.csv`, `audit.json` and `audit.html`."""

import csv
from pathlib import Path

from dentalscreen.datasets.audit.findings import Audit
from dentalscreen.datasets.audit.shortcuts import FOLDS
from dentalscreen.datasets.label_sheet import GROUPS_FILE
from dentalscreen.datasets.pages import page_templates
from dentalscreen.errors import InputError
from dentalscreen.sheets import read_sheet

_COLUMNS = ["file", "group"]


def prepare_folder(folder: Path) -> None:
    """Fail before the long search if the folder cannot take the results."""
    folder.mkdir(parents=True, exist_ok=True)
    existing = folder / GROUPS_FILE
    if existing.exists() and read_sheet(existing, columns=_COLUMNS).columns != _COLUMNS:
        raise InputError(f"{existing} has columns of its own, which would be lost. Move it.")


def write_audit(audit: Audit, folder: Path) -> Path:
    """Returns the page. It holds its previews, so it opens anywhere."""
    prepare_folder(folder)
    with (folder / GROUPS_FILE).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        writer.writerows((_never_a_formula(name), group) for name, group in audit.groups.items())
    (folder / "audit.json").write_text(audit.model_dump_json(indent=1), encoding="utf-8")

    template = page_templates(__package__).get_template("audit.html")
    html = template.render(audit=audit, summary=summary(audit), folds=FOLDS)
    page = folder / "audit.html"
    page.write_text(html, encoding="utf-8")
    return page


def summary(audit: Audit) -> dict[str, str]:
    """A heading and a sentence for each kind of finding."""
    repeats = sum(len(copies.files) - 1 for copies in audit.copies)
    exact = sum(copies.exact for copies in audit.copies)
    return {
        "Photographs": f"{audit.photographs:,} distinct, in {audit.files:,} files",
        "Copies": f"{repeats:,}, of which {exact:,} exact" if repeats else "none found",
        "Conflicting labels": _count(len(audit.conflicts), "photograph"),
        "Leaks": _leaks(audit),
        "Unreadable": _count(len(audit.unreadable), "file"),
        "Shortcuts": _shortcuts(audit),
    }


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number > 1)}" if number else "none found"


def _leaks(audit: Audit) -> str:
    if len(audit.split_sizes) < 2:
        return "no split is given"
    if not audit.leaks:
        return "none found"
    shares = [
        f"{audit.leaked(split):,} of {audit.split_sizes[split]:,} {split} files"
        for split in ("val", "test")
        if split in audit.split_sizes
    ]
    return (
        f"{_count(len(audit.leaks), 'group')} in more than one split; "
        f"{' and '.join(shares)} share a group with train"
    )


def _shortcuts(audit: Audit) -> str:
    if not audit.shortcuts:
        return f"not measured: that needs two classes of at least {FOLDS} groups each"
    found = [f"{s.clue} {s.balanced_accuracy:.0%}" for s in audit.shortcuts if s.found]
    if not found:
        return "none clearly above chance"
    return f"{', '.join(found)} (balanced accuracy; chance is {audit.shortcuts[0].chance:.0%})"


def _never_a_formula(file: str) -> str:
    """The same path, in a form that a spreadsheet shows as text."""
    return f"./{file}" if file.startswith(("=", "+", "-", "@", "\t", "\r", " ")) else file
