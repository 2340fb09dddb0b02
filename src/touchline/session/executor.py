"""Where a job's independent pieces run."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")
Progress = Callable[[str, int, int], None]  # what is being done, pieces finished, pieces in all

_MOST_THREADS = 3  # each holds a file's samples, and Polars already spreads parsing over every core


class Executor(Protocol):
    def map(self, work: Callable[[Item], Done], items: Sequence[Item], doing: str) -> list[Done]:
        """The result for each item, in order."""


@dataclass(frozen=True)
class LocalExecutor:
    """Threads: NumPy and Polars release the interpreter, and nothing has to be copied or started."""

    progress: Progress | None = None

    def map(self, work: Callable[[Item], Done], items: Sequence[Item], doing: str) -> list[Done]:
        results = []
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        try:
            for result in pool.map(work, items):
                results.append(result)
                if self.progress:
                    self.progress(doing, len(results), len(items))
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the queue
        return results
