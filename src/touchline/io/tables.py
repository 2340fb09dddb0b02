"""CSV, Parquet and workbooks behind one interface: a header, then blocks of rows."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO

import polars as pl

from touchline.core.declaration import Declaration
from touchline.core.errors import NotARecording, RecordingError
from touchline.io.cells import CellReader
from touchline.io.header import Header, find_header
from touchline.io.layout import check_layout, match_layout
from touchline.io.limits import MAX_ROWS, MAX_WORKBOOK_BYTES
from touchline.io.sources import Source
from touchline.io.text import read_blocks, read_head
from touchline.io.unknown import explain_unknown

_BLOCK_ROWS = 500_000
_POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
Formats = Mapping[str, Declaration]
Witness = Callable[[bytes], object]  # is shown the bytes as they are read, to take their fingerprint


@dataclass(frozen=True)
class Table:
    header: Header
    blocks: Callable[[CellReader, Witness], Iterator[pl.DataFrame]]
    sheet: str | None = None


def open_tables(source: Source, stream: IO[bytes], formats: Formats) -> list[Table]:
    """The recognised tables in a file: one, or one for each sheet of a workbook."""
    magic = stream.read(4)
    stream.seek(0)
    if magic == b"PAR1":
        return [_parquet(source, stream, formats)]
    if magic == b"PK\x03\x04":
        return _sheets(source, stream, formats)
    head, encoding = read_head(stream)
    table = _text(stream, head, encoding, formats)
    if table is None:
        raise explain_unknown(source.inner_name, head, empty=not magic)
    return [table]


def _text(
    stream: IO[bytes], head: str, encoding: str, formats: Formats, sheet: str | None = None
) -> Table | None:
    header = find_header(head, formats)
    if header is None:
        return None

    def blocks(cells: CellReader, witness: Witness) -> Iterator[pl.DataFrame]:
        return map(cells.parse, read_blocks(stream, header.line, head, encoding, witness))

    return Table(header, blocks, sheet)


def _parquet(source: Source, stream: IO[bytes], formats: Formats) -> Table:
    data = _whole(stream)
    try:
        rows = pl.scan_parquet(io.BytesIO(data))
        names = rows.collect_schema().names()
        count = rows.select(pl.len()).collect().item()
    except _POLARS_ERRORS as error:
        raise RecordingError("the Parquet file is cut short or damaged. Export it again.") from error
    if count > MAX_ROWS:
        raise RecordingError(f"has over {MAX_ROWS:,} rows. Export a file for each player.")
    layout = match_layout(names, formats)
    if layout is None:
        raise explain_unknown(source.inner_name, ",".join(names) + ("\n" + ",".join("0" * len(names))))
    check_layout(layout)

    def blocks(cells: CellReader, witness: Witness) -> Iterator[pl.DataFrame]:
        witness(data)
        wanted = [pl.nth(index).alias(str(index)) for index in {c.index for c in layout.columns.values()}]
        try:
            for start in range(0, count, _BLOCK_ROWS):
                yield cells.convert(rows.select(wanted).slice(start, _BLOCK_ROWS).collect())
        except _POLARS_ERRORS as error:
            raise RecordingError(
                "a Parquet column is damaged or of the wrong type. Export it again."
            ) from error

    return Table(Header(layout), blocks)


def _sheets(source: Source, stream: IO[bytes], formats: Formats) -> list[Table]:
    import fastexcel

    data = _whole(stream)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            if source.inner_name.suffix.lower() == ".zip":
                raise RecordingError("is an archive inside an archive. Unpack it first.")
            raise NotARecording("not a recording")
        if sum(info.file_size for info in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise RecordingError(f"unpacks to over {MAX_WORKBOOK_BYTES >> 30} GB. Save it as CSV.")
    try:
        book = fastexcel.read_excel(data)
        sheets = {
            name: book.load_sheet(name, header_row=None, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise RecordingError("the workbook is damaged. Save it again, or as CSV.") from error
    tables, heads = [], [""]
    for name, sheet in sheets.items():
        if not sheet.is_empty():
            # As text, a sheet takes the same path as any CSV: title rows, units, spellings of time.
            text = io.BytesIO(sheet.write_csv(include_header=False, separator="\t").encode())
            heads.append(read_head(text)[0])
            if table := _text(text, heads[-1], "utf_8", formats, name):
                tables.append(table)
    if not tables:
        raise explain_unknown(source.inner_name, max(heads, key=len))
    return tables


def _whole(stream: IO[bytes]) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(1 << 24):
        data.write(chunk)
        if data.tell() > MAX_WORKBOOK_BYTES:
            raise RecordingError(f"is over {MAX_WORKBOOK_BYTES >> 30} GB. Export a file for each player.")
    return data.getvalue()
