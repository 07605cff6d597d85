"""Fill HTML templates."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dentalscreen.files import replacing
from dentalscreen.screening import percent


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
