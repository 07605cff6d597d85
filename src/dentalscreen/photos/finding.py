"""List the photos in files, nested folders and ZIP archives, without decoding them."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NoReturn

from dentalscreen.errors import InputError
from dentalscreen.photos import archives
from dentalscreen.photos.formats import EXTENSIONS, UnreadablePhoto, check_file_size, open_image

AnyPath = str | os.PathLike[str]

_SYSTEM_FOLDERS = ("__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir")
_SURVEY_FILE = "survey.sqlite"  # Its folder holds previews of photos, not further photos.


@dataclass(frozen=True, slots=True)
class PhotoFile:
    """A photo that has been found but not read."""

    name: str
    """The path as the user gave it, then the rest, with `/`: `day1/forms.zip/media/1.jpg`."""
    relative: str
    """The end of `name`, below the folder or archive that the user gave."""
    read: Callable[[], bytes] = field(repr=False, compare=False)
    """Returns the file's bytes or raises `UnreadablePhoto`. Any thread may call it."""


def find_photos(
    paths: AnyPath | Iterable[AnyPath], *, exclude: Iterable[AnyPath] = ()
) -> list[PhotoFile]:
    """Every photo under `paths`, once each, in name order, leaving out the `exclude` folders.

    Hidden files, nested surveys and files that are not images are passed over. An archive or folder
    that cannot be opened is listed as one item whose `read` says why, so it is never missed.
    """
    roots = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(p) for p in paths]
    for root in roots:
        if not root.exists():
            raise InputError(f"{root} does not exist. Give a photo, a folder or a ZIP archive.")
    visited = {Path(folder).resolve() for folder in exclude}
    found: dict[str, PhotoFile] = {}
    for root in roots:
        if root.is_dir():
            photos = _in_folder(root, "", visited)
        else:
            photos = _in_file(root, "" if _is_zip(root.name) else root.name)
        found.update((photo.name, photo) for photo in photos)
    return list(found.values())


def is_collection(path: Path) -> bool:
    """Whether the path is a folder or an archive."""
    return path.is_dir() or (_is_zip(path.name) and path.exists())


def read_file(path: AnyPath) -> bytes:
    try:
        check_file_size(Path(path).stat().st_size)
        return Path(path).read_bytes()
    except OSError as error:
        raise UnreadablePhoto(_cannot_open("file", error)) from error


def _in_folder(folder: Path, relative: str, visited: set[Path]) -> Iterator[PhotoFile]:
    if folder.resolve() in visited:  # Given twice, excluded, or a link that loops.
        return
    visited.add(folder.resolve())
    try:
        is_folder = {child.name: child.is_dir() for child in folder.iterdir()}
    except OSError as error:
        yield _item(folder, relative, partial(_refuse, _cannot_open("folder", error)))
        return
    if relative and _SURVEY_FILE in is_folder:
        return
    for child in sorted(is_folder):
        if _is_hidden(child):
            continue
        path, inside = folder / child, f"{relative}/{child}".lstrip("/")
        yield from _in_folder(path, inside, visited) if is_folder[child] else _in_file(path, inside)


def _in_file(path: Path, relative: str) -> Iterator[PhotoFile]:
    if path.name.startswith("._"):
        return
    if _is_zip(path.name):
        yield from _in_archive(path, relative)
    elif _has_photo_extension(path.name) or (
        path.is_file() and _holds_a_photo(lambda: path.open("rb"))
    ):
        yield _item(path, relative, partial(read_file, str(path)))


def _in_archive(path: Path, relative: str) -> Iterator[PhotoFile]:
    try:
        members = archives.list_members(path)
    except UnreadablePhoto as error:
        yield _item(path, relative, partial(_refuse, str(error)))
        return
    for member in members:
        if any(_is_hidden(part) for part in PurePosixPath(member.name).parts):
            continue
        read: Callable[[], bytes] = member.read
        if _is_zip(member.name):
            read = partial(_refuse, "This archive is inside another. Unpack the outer one first.")
        elif not (_has_photo_extension(member.name) or _holds_a_photo(member.head)):
            continue
        yield _item(path / member.name, f"{relative}/{member.name}".lstrip("/"), read)


def _item(path: Path, relative: str, read: Callable[[], bytes]) -> PhotoFile:
    return PhotoFile(printable(path.as_posix()), printable(relative or path.name), read)


def printable(path: AnyPath) -> str:
    """A name in an old encoding holds surrogates, which JSON and SQLite refuse."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in _SYSTEM_FOLDERS


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _has_photo_extension(name: str) -> bool:
    return name.lower().endswith(EXTENSIONS)


def _holds_a_photo(open_stream: Callable[[], IO[bytes]]) -> bool:
    try:
        with open_stream() as stream:
            open_image(stream)
    except Exception:  # Whatever no codec can make a header of is some other kind of file.
        return False
    return True


def _cannot_open(kind: str, error: OSError) -> str:
    return f"The {kind} cannot be opened ({error.strerror}). Check its name and permissions."


def _refuse(reason: str) -> NoReturn:
    raise UnreadablePhoto(reason)
