"""Write a file whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
