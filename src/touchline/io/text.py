"""A text file as blocks of whole UTF-8 lines, so that memory does not grow with the file."""

import io
from collections.abc import Iterator
from typing import IO

from charset_normalizer import from_bytes

from touchline.core.errors import RecordingError
from touchline.io.limits import MAX_FILE_BYTES, MAX_LINE_BYTES

HEAD_BYTES = 1 << 16
_BLOCK_BYTES = 6 << 20


def decode(data: bytes) -> tuple[str, str]:
    """The text and its encoding, among those that vendors' software and Excel write."""
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    return (str(best), best.encoding) if best else ("", "utf_8")


def read_head(stream: IO[bytes]) -> tuple[str, str]:
    """The start of the file as text, and its encoding."""
    head = stream.read(HEAD_BYTES)
    # Stop between characters, in UTF-8 and UTF-16 alike.
    while (len(head) % 2 or head[-1:] > b"\x7f") and len(head) < 2 * HEAD_BYTES and (byte := stream.read(1)):
        head += byte
    stream.seek(0)
    return decode(head)


def read_blocks(stream: IO[bytes], skip_lines: int, head: str, encoding: str) -> Iterator[bytes]:
    """The file below its first `skip_lines` lines."""
    lines: IO[bytes] | IO[str] = stream
    if encoding != "utf_8" or head.count("\r") > head.count("\r\n") + 1:
        lines = io.TextIOWrapper(stream, encoding, errors="replace", newline=None)
    with lines:
        for _ in range(skip_lines):
            lines.readline(MAX_LINE_BYTES)
        size = 0
        while start := lines.read(_BLOCK_BYTES):
            rest = lines.readline(MAX_LINE_BYTES)
            size += len(start)
            if len(rest) == MAX_LINE_BYTES:
                raise RecordingError(f"a line is over {MAX_LINE_BYTES:,} characters long. Export it again.")
            if size > MAX_FILE_BYTES:
                raise RecordingError(f"holds over {MAX_FILE_BYTES >> 30} GB. Export a file for each player.")
            yield _utf8(start) + _utf8(rest)


def _utf8(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text
