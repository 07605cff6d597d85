"""Find the one file that a name in a sheet stands for. An ambiguous name is never guessed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from dentalscreen.photos import PhotoFile
from dentalscreen.survey.roster.entries import Claim

MISSING = "The photo is listed but was not found. Check its name, or take it again."


class FileIndex:
    """`submissions` are the ids of all the form submissions, which may name folders."""

    def __init__(self, files: Iterable[PhotoFile], submissions: Iterable[str] = ()) -> None:
        known = {_submission(name) for name in submissions}
        here = Path.cwd()
        self._parts: dict[PhotoFile, list[str]] = {}
        self._files: dict[tuple[str, str, str], list[PhotoFile]] = defaultdict(list)
        for file in files:
            *_, folder, name = self._parts[file] = _parts((here / file.name).as_posix())
            owner = _submission(folder) if _submission(folder) in known else ""
            for spelling in {name, f"cleaned/{_cleaned(name)}", f"stem/{name.rpartition('.')[0]}"}:
                for place in {folder, ""}:
                    self._files[owner, place, spelling].append(file)

    def claim(self, name: str, view: str | None, submissions: list[str]) -> Claim:
        """A file in another submission's folder is never taken."""
        found = self.matches(name, submissions)
        listed = "/".join([*map(_submission, submissions[:1]), name]) if submissions else name
        if len(found) == 1:
            return Claim(listed, view, found[0])
        problem = MISSING
        if found:
            problem = (
                f"The name is ambiguous: {len(found)} photos have it, such as {found[0].name} "
                f"and {found[1].name}. Write its folder before it in the sheet."
            )
        return Claim(listed, view, problem=problem)

    def matches(self, name: str, submissions: list[str]) -> list[PhotoFile]:
        parts = _parts(name)
        if re.match(r"[/\\]|\w:", name):  # A full path, perhaps on another computer.
            parts = parts[-2:]
        *folders, base = parts
        place = folders[-1] if folders else ""
        for owner in (*map(_submission, submissions), ""):
            for spelling in (base, f"cleaned/{_cleaned(base)}", f"stem/{base}"):
                found = self._files.get((owner, place, spelling), [])
                if len(folders) > 1:
                    found = [f for f in found if self._parts[f][-len(parts) : -1] == folders]
                if len(found) == 2 and self._parts[found[0]] == self._parts[found[1]]:
                    # Only letter case tells these two apart.
                    found = [f for f in found if f.name.endswith(name)] or found
                if found:
                    return found
        return []


def _parts(path: str) -> list[str]:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", path).casefold())
    return [part for part in parts[:-1] if part not in (".", "..")] + parts[-1:]


def _cleaned(name: str) -> str:
    """As KoboToolbox stores it: `image (1).jpg` becomes `image_1.jpg`."""
    return re.sub(r"[^-\w.]", "", name.replace(" ", "_"))


def _submission(name: str) -> str:
    return re.sub("^uuid[:_-]?", "", name.casefold())
