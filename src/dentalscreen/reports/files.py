"""Write a file whole or not at all, and fill HTML templates."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dentalscreen.screening import percent

PARTIAL_FILES = ".*.part"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `target` once the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(PARTIAL_FILES.replace("*", secrets.token_hex(4)))
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def render(template: str, target: Path, **values: Any) -> None:
    """Streams, so that a long page is never in memory. Every value is escaped."""
    with replacing(target) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(_environment().get_template(template).generate(**values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    return environment
