"""Read ZIP archives in place: nothing is unpacked to disk."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from dentalscreen.photos.formats import UnreadablePhoto, check_file_size

MAX_MEMBERS = 300_000
MAX_EXPANSION = 50
"""Photos hardly compress. This applies to archives that unpack to more than the size below."""
_ALWAYS_ALLOWED_BYTES = 200_000_000

_HEAD_BYTES = 16_000_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True, slots=True)
class Member:
    """One file in an archive."""

    name: str
    archive: Path
    modified: int
    entry: ZipInfo

    def read(self) -> bytes:
        check_file_size(self.entry.file_size)
        return self._read(self.entry.file_size + 1)

    def head(self) -> BytesIO:
        """Enough of the file to tell whether it is a photo."""
        return BytesIO(self._read(_HEAD_BYTES))

    def _read(self, count: int) -> bytes:
        if self.entry.flag_bits & _ENCRYPTED:
            raise UnreadablePhoto("The archive has a password. Unpack it, then screen the folder.")
        try:
            with _open(self.archive, self.modified).open(self.entry) as stream:
                return stream.read(count)
        except Exception as error:  # Each compression method has exception types of its own.
            raise UnreadablePhoto(
                f"The file cannot be unpacked ({error}). Copy or download the archive again."
            ) from error


def list_members(path: Path) -> list[Member]:
    """The files in name order. Raises `UnreadablePhoto` for damage or a passed limit."""
    try:
        status = path.stat()
        entries = _open(path, status.st_mtime_ns).infolist()
    except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise UnreadablePhoto(
            f"The archive is cut off or damaged ({error}). Copy or download it again."
        ) from error
    if len(entries) > MAX_MEMBERS:
        raise UnreadablePhoto(
            f"The archive holds more than {MAX_MEMBERS:,} files. Unpack it, then screen the folder."
        )
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * status.st_size):
        raise UnreadablePhoto(
            f"The archive unpacks to more than {MAX_EXPANSION} times its size, which photos do "
            "not. If you trust it, unpack it, then screen the folder."
        )
    members = (Member(_name(e), path, status.st_mtime_ns, e) for e in entries if not e.is_dir())
    return sorted(members, key=lambda member: member.name)


@lru_cache(maxsize=8)
def _open(path: Path, modified: int) -> ZipFile:
    """Only a few stay open, since a folder can hold an archive for each of thousands of people."""
    return ZipFile(path)


def _name(entry: ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so.
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").lstrip("/")
