"""Read examples from class folders."""

from pathlib import Path, PurePosixPath

from dentalscreen import photos
from dentalscreen.datasets.dataset import Example
from dentalscreen.datasets.names import KNOWN_CLASSES, class_name, split_name
from dentalscreen.errors import InputError


def read_folders(root: Path) -> list[Example]:
    """The topmost folder that names no split is a photo's class, however deep the photo lies."""
    files = [PurePosixPath(photo.relative) for photo in photos.find_photos(root)]
    for file in files:
        if archive := next((p for p in file.parts if p.lower().endswith(".zip")), None):
            raise InputError(f"Unpack {archive}, or move it out of {root}.")

    folders = {file.parent for file in files}
    wrappers = _wrapper_depth([folder.parts for folder in folders])
    meanings = {folder: _label_and_split(root, folder, wrappers) for folder in folders}
    examples = []
    for file in files:
        label, split = meanings[file.parent]
        examples.append(Example(str(file), root / file, label=label, teeth=True, split=split))
    return examples


def _wrapper_depth(folders: list[tuple[str, ...]]) -> int:
    """How many folders only wrap the whole data set, as unpacking an archive leaves them."""
    depth = 0
    while folders and all(len(parts) > depth + 1 for parts in folders):
        name, *others = {parts[depth] for parts in folders}
        if others or split_name(name) or class_name(name) in KNOWN_CLASSES:
            break
        depth += 1
    return depth


def _label_and_split(
    root: Path, folder: PurePosixPath, wrappers: int
) -> tuple[str | None, str | None]:
    if any(
        p.name == "images" and (root / p.parent / "labels").is_dir() for p in (folder / "_").parents
    ):
        return None, None  # A YOLO export, as in the Kaggle download: its folders are no classes.
    names = folder.parts[wrappers:]
    label = next((class_name(name) for name in names if not split_name(name)), None)
    return label, next(filter(None, map(split_name, names)), None)
