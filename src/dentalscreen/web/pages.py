"""Render the pages. The station serves them, and the phone app writes the capture page to disk."""

import json
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, PackageLoader, StrictUndefined

from dentalscreen.screening import (
    CONDITIONS,
    NOT_A_DIAGNOSIS,
    NOT_CHECKED,
    UNCERTAIN,
    nothing_seen,
)
from dentalscreen.survey.triage import RULES_FILE

STATIC = Path(__file__).with_name("static")

CONTENT_POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; "
    "connect-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'"
)
"""Holds each page to its own site, so that a photo cannot be sent anywhere else."""

templates = Environment(
    loader=PackageLoader("dentalscreen.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.policies["json.dumps_kwargs"] = {}  # Unsorted: urgencies are listed most urgent first.


def render(page: str, backend: Literal["station", "phone"], **settings: Any) -> str:
    """A page's HTML. Its scripts read `settings`, along with the triage table and the wording."""
    settings |= {
        "triage": json.loads(RULES_FILE.read_bytes()),
        "conditions": CONDITIONS,
        "nothingSeen": nothing_seen(),
        "notChecked": NOT_CHECKED,
        "uncertain": UNCERTAIN,
    }
    return templates.get_template(f"{page}.html").render(
        page=page,
        backend=backend,
        settings=settings,
        content_policy=CONTENT_POLICY,
        not_a_diagnosis=NOT_A_DIAGNOSIS,
    )
