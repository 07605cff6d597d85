"""The phone app's third-party scripts, fetched from npm when the app is built."""

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from dentalscreen.errors import InputError


@dataclass(frozen=True)
class Library:
    name: str
    version: str
    integrity: str
    """As `npm view NAME@VERSION dist.integrity` prints it."""
    files: dict[str, str]
    """Path in the site, to path in the package."""


LIBRARIES = (
    Library(
        "onnxruntime-web",
        "1.31.1",
        "sha512-5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g"
        "0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw==",
        {
            # Named .js, because some hosts serve .mjs with a type that browsers refuse to run.
            "vendor/onnxruntime.js": "dist/ort.wasm.bundle.min.mjs",
            # The package's only plain WebAssembly build. The app runs it on one thread.
            "vendor/onnxruntime.wasm": "dist/ort-wasm-simd-threaded.wasm",
        },
    ),
    Library(
        "client-zip",
        "2.5.1",
        "sha512-yOvNSBsQX1B7wtdvIVXJEIIShrlPiX+adhli7sWvQhsx"
        "3nX1DjvpSt+AwOxaX+3DCsT/Yx0nRy5hIjRLIYfebw==",
        {"vendor/client-zip.js": "index.js", "vendor/client-zip-license.txt": "LICENSE.txt"},
    ),
)


def subresource_integrity(content: bytes) -> str:
    """The hash by which npm names a package, and a browser checks a download."""
    return "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()


def fetch_libraries() -> dict[str, bytes]:
    """Each file's content by its path in the site. No package's install scripts are run."""
    files = {}
    with tempfile.TemporaryDirectory() as folder:
        _npm_pack(Path(folder))
        for library in LIBRARIES:
            archive = Path(folder, f"{library.name}-{library.version}.tgz")
            if subresource_integrity(archive.read_bytes()) != library.integrity:
                raise InputError(
                    f"npm gave a {library.name} {library.version} that is not the pinned one. "
                    "Check which registry it uses: npm config get registry"
                )
            with tarfile.open(archive) as package:
                for target, source in library.files.items():
                    member = package.extractfile(f"package/{source}")
                    assert member is not None
                    files[target] = member.read()
    return files


def _npm_pack(folder: Path) -> None:
    npm = shutil.which("npm")
    wanted = [f"{library.name}@{library.version}" for library in LIBRARIES]
    if npm is None:
        raise InputError(
            f"npm was not found. build-app needs it to fetch {' and '.join(wanted)}. "
            "Install Node.js, which includes npm, and run this again."
        )
    command = [npm, "pack", "--prefer-offline", "--loglevel=error", *wanted]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"npm could not fetch {' and '.join(wanted)}:\n{done.stderr.strip()}")
