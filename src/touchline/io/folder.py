"""The results folder: written whole or not at all, and never over anything but earlier results."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from touchline.core.errors import OutputError

FORMAT = "touchline-session"
MANIFEST = "session.json"
RESULT_FILES = (
    MANIFEST,
    "summary.csv",
    "events.csv",
    "quality.csv",
    "tracks.parquet",
    "events.xml",
    "periods.toml",
    "report.html",
)


def holds_results(folder: Path) -> bool:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(manifest, dict) and manifest.get("format") == FORMAT


def is_earlier_result(file: Path) -> bool:
    return file.name in RESULT_FILES and holds_results(file.parent)


def check_destination(folder: Path) -> None:
    """Refuse a folder in which results would replace something else."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder}: is a file. Name a folder for the results.")
    for path in (folder / name for name in RESULT_FILES):
        if path.is_dir() or (path.exists() and not holds_results(folder)):
            raise OutputError(
                f"{path}: is not an earlier result, and would be replaced. Choose another folder."
            )


def write_folder(folder: Path, writers: Mapping[str, Callable[[Path], object]]) -> None:
    """Write each named file with its writer, then move them all into place."""
    check_destination(folder)
    try:
        with _scratch(folder) as scratch:
            new, old = scratch / "new", scratch / "old"
            new.mkdir()
            old.mkdir()
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(lambda name: writers[name](new / name), writers))
            if folder.exists():
                _swap(folder, new, old, sorted(writers, key=lambda name: name != MANIFEST))
            else:
                new.rename(folder)
    except OSError as error:
        raise OutputError(
            f"{folder}: results could not be written ({error.strerror or error}). Close any of them that is "
            "open in another program, and check the folder's permissions and free space."
        ) from error


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    # On the same disk as the destination, so that moving is renaming.
    home = folder if folder.exists() else folder.resolve().parent
    home.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".touchline-", dir=home))
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _swap(folder: Path, new: Path, old: Path, names: list[str]) -> None:
    """Replace the files in turn; if one cannot be (Excel locks what it opens), put all back."""
    moves: list[tuple[Path, Path]] = []
    try:
        for name in names:
            for source, target in ((folder / name, old / name), (new / name, folder / name)):
                if source.exists():
                    source.replace(target)
                    moves.append((source, target))
    except BaseException:
        for source, target in reversed(moves):
            target.replace(source)
        raise
