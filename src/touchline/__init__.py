"""Open, vendor-neutral athlete monitoring for the football codes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from touchline.core.errors import OutputError, RecordingError, SettingsError, TouchlineError, UsageError
from touchline.core.version import __version__

if TYPE_CHECKING:
    from touchline.api.analysis import analyse, analyze
    from touchline.api.demonstration import demo
    from touchline.api.inspection import Inspection, inspect, read
    from touchline.api.results import Results

__all__ = [
    "Inspection",
    "OutputError",
    "RecordingError",
    "Results",
    "SettingsError",
    "TouchlineError",
    "UsageError",
    "__version__",
    "analyse",
    "analyze",
    "demo",
    "inspect",
    "read",
]

# Loaded on first use, so that `touchline --help` does not wait for NumPy and Polars.
_HOMES = {
    "analyse": "analysis",
    "analyze": "analysis",
    "demo": "demonstration",
    "inspect": "inspection",
    "Inspection": "inspection",
    "read": "inspection",
    "Results": "results",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'touchline' has no attribute {name!r}")
    return getattr(import_module(f"touchline.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
