"""A printable page for each person. All of its words come from a file that can be translated."""

import tomllib
from pathlib import Path
from typing import Any

from dentalscreen.errors import InputError
from dentalscreen.reports.templating import render
from dentalscreen.survey import Survey

LETTER_TEXT = Path(__file__).with_name("letters.toml")


def write_letters(survey: Survey, target: Path, *, text: Path = LETTER_TEXT) -> int:
    """One HTML file, ordered by site and id for handing out. Returns the number of letters."""
    words = _read(text)
    _check(text, words, _read(LETTER_TEXT))
    render("letters.html", target, text=words, people=survey.people.by_site())
    return survey.people.count()


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a TOML file in UTF-8: {error}.") from None


def _check(path: Path, words: dict[str, Any], english: dict[str, Any], section: str = "") -> None:
    """A gap in a translation would leave advice out of a letter unnoticed."""
    for key, model in english.items():
        value: Any = words.get(key)
        if type(value) is not type(model) or (model and not value):
            raise InputError(f"{path} needs text for '{key}'{section}, as in {LETTER_TEXT}.")
        if isinstance(model, dict):
            _check(path, words[key], model, f" under [{key}]")
        elif "{count}" in str(model) and "{count}" not in words[key]:
            raise InputError(f"In {path}, '{key}' must keep the word {{count}}.")
