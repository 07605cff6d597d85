"""Print an evaluation."""

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from dentalscreen.evaluation.scoring import Evaluation
from dentalscreen.evaluation.tables import Cell, Table, cell_text, comparison_table, summary_tables

_MOST_COLUMNS_ON_ONE_LINE = 3


def print_summary(evaluation: Evaluation) -> None:
    """Print the main tables. Warnings come last, where they are seen."""
    _print(
        f"{evaluation.data}, {evaluation.protocol}: {sum(evaluation.photos.values())} photos.\n"
        "Each figure has its 95% interval and its number of photos, n.\n"
    )
    for table in summary_tables(evaluation):
        _print_table(table)
    for warning in evaluation.warnings:
        _print(f"Warning: {warning}", "yellow")


def print_comparison(before: Evaluation, after: Evaluation) -> None:
    """Print two models' main figures, measured on the same photos, side by side."""
    _print_table(comparison_table(before, after))


def _print(text: str, style: str = "") -> None:
    Console().print(Text(text, style), soft_wrap=True)


def _print_table(table: Table) -> None:
    separator = " " if len(table.header) <= _MOST_COLUMNS_ON_ONE_LINE else "\n"

    def text(cell: Cell) -> Text:
        figure, small_print = cell_text(cell, digits=2)
        return Text.assemble(figure, (small_print and separator + small_print, "dim"))

    grid = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False
    )
    for heading in table.header:
        grid.add_column(heading, overflow="fold")
    for row in table.rows:
        grid.add_row(*map(text, row))
    _print(table.title, "bold")
    Console().print(grid)
    _print(table.note and f"{table.note}\n", "dim")
