"""Somewhere to put players' samples between steps, so that memory does not grow with the squad."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable
from typing import IO, TypeVar

from touchline.core.errors import OutputError

T = TypeVar("T")
Kept = Callable[[], T]

_IN_MEMORY_BYTES = 100 << 20  # a usual squad's match, which then never touches the disk


class Shelf:
    """Keeps the first values in memory, and the rest in a nameless temporary file of its own."""

    def __init__(self) -> None:
        self._room = _IN_MEMORY_BYTES
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None

    def put(self, value: T, size_bytes: float) -> Kept[T]:
        """Returns a function that gives the value back."""
        with self._lock:
            self._room -= int(size_bytes)
            if self._room >= 0:
                return lambda: value
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile()  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                place = self._file.seek(0, 2)
                pickle.dump(value, self._file, protocol=5)
                self._file.flush()
            except OSError as error:
                raise OutputError(
                    f"{tempfile.gettempdir()}: no room for working files ({error.strerror}). Free some space."
                ) from error
            file = self._file

        def fetch() -> T:
            with self._lock:
                file.seek(place)
                return pickle.load(file)

        return fetch
