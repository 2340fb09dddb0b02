"""The command line: arguments, progress and messages."""

from touchline.cli.commands import main

__all__ = ["main"]
