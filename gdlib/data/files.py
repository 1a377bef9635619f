"""From a CSV, TSV or xlsx file to a grid of cells. pandas does the parsing."""

import csv
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import pandas as pd
import webencodings
from python_calamine import CalamineError

from gdlib.data.cells import GAPS, is_gap, proven_marks, read_number
from gdlib.data.layout import HEAD_ROWS, Rows, find_header, split_head

MOST_BYTES = 4 * 10**9
MOST_CELLS = 250 * 10**6
MOST_COLUMNS = 2_000
_HEAD_BYTES = 2**20
_CELLS_AT_A_TIME = 2**20
_GAP_SPELLINGS = sorted(GAPS | {gap.upper() for gap in GAPS} | {"NaN", "None"})


@dataclass
class Grid:
    """The cells below the header, indexed by row number as a spreadsheet shows it."""

    header: list[str]
    cells: pd.DataFrame
    separator: str = ""  # none in a workbook
    marks: set[str] = field(default_factory=set)  # the decimal marks proven so far
    notes: list[str] = field(default_factory=list)


def require_within(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"It has about {count:,.0f} {what}, and the limit is {limit:,}.")


def read_text(
    file: BinaryIO,
    size: int,
    encoding: str,
    decimal: str | None,
    advance: Callable[[float], object],
) -> Grid:
    """Columns of plain numbers arrive as numbers. Any other column keeps its text."""
    text, codec = webencodings.decode(file.read(_HEAD_BYTES), encoding)
    try:
        separator, head = split_head(text)
    except csv.Error:
        raise ValueError(
            "It is not a table of text, or a quotation mark is never closed."
        ) from None
    top = find_header(head)
    width = max(map(len, head[top:])) + 1  # the spare column catches rows with a cell too many
    require_within(width - 1, MOST_COLUMNS, "columns")
    marks, settled, wordy = _survey(head[top + 1 :], width)
    mark = decimal or ("," if marks == {","} and separator != "," else ".")
    if decimal or len(marks) == 1 or (separator == "," and not marks):
        settled = set(range(width)) if mark in (marks or mark) or decimal else set()

    def parse(**options: Any) -> pd.DataFrame:
        file.seek(0)
        chunks, rows = [], 0
        for chunk in pd.read_csv(
            file,
            sep=separator,
            decimal=mark,
            encoding=codec.codec_info.name,
            encoding_errors="replace",
            names=range(width),
            index_col=False,
            skiprows=top + 1,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=_GAP_SPELLINGS,
            float_precision="round_trip",
            low_memory=False,
            chunksize=_CELLS_AT_A_TIME // width,
            **options,
        ):
            chunks.append(chunk)
            rows += len(chunk)
            require_within(rows * (width - 1) * size / file.tell(), MOST_CELLS, "cells")
            advance(file.tell() / size)
        return pd.concat(chunks)

    try:
        cells = parse(dtype=dict.fromkeys(wordy, object))
        doubtful = [
            j for j in range(width) if j not in wordy and _needs_text(cells[j], j in settled)
        ]
        if doubtful:
            cells[doubtful] = parse(dtype=dict.fromkeys(doubtful, object))[doubtful]
    except pd.errors.ParserError as error:
        raise ValueError(_explain(str(error), len(head[top]))) from None
    cells.index += top + 2
    return Grid(head[top], cells, separator, marks, _title_note(head, top))


def _survey(rows: Rows, width: int) -> tuple[set[str], set[int], set[int]]:
    """The marks that the first rows prove, the columns that prove a point, and those with words."""
    marks: set[str] = set()
    pointed, wordy = set(), set()
    for j in range(width):
        cells = [row[j] for row in rows if j < len(row) and not is_gap(row[j])]
        numbers = [number for number in map(read_number, cells) if number]
        if len(numbers) < len(cells) or any(number.unit for number in numbers):
            wordy.add(j)
        if len(numbers) > len(cells) / 2:
            proven = proven_marks(numbers)
            marks |= proven
            if proven == {"."}:
                pointed.add(j)
    return marks, pointed, wordy


def _needs_text(column: "pd.Series[Any]", mark_is_settled: bool) -> bool:
    if column.dtype.kind not in "iuf":
        return True
    return not mark_is_settled and column.dtype.kind == "f" and bool(column.notna().any())


def _explain(error: str, names: int) -> str:
    if found := re.search(r"in line (\d+), saw (\d+)", error):
        return too_many_cells(int(found[1]), int(found[2]), names)
    if found := re.search(r"EOF inside string starting at row (\d+)", error):
        return f"Row {int(found[1]) + 1} opens a quotation mark that is never closed."
    return f"It could not be read as a table: {error}"


def too_many_cells(row: int, cells: int, names: int) -> str:
    return (
        f"Row {row} has a value in column {cells}, but the header names only {names} columns. "
        "If a cell holds the separator, as 1,250 may, put the cell in quotation marks."
    )


def _title_note(head: Rows, top: int) -> list[str]:
    has_title = any(cell.strip() for row in head[:top] for cell in row)
    return [f"The column names are in row {top + 1}. What is above was skipped."] * has_title


def read_workbook(file: BinaryIO, sheet: str | None) -> Grid:
    """The named sheet, or else the first one that holds a table."""
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
        require_within(unpacked, MOST_BYTES, "bytes when unpacked")
        file.seek(0)
        with pd.ExcelFile(file, engine="calamine") as book:
            names = [str(name) for name in book.sheet_names]
            if sheet is not None and sheet not in names:
                raise ValueError(f"It has no sheet {sheet!r}. Its sheets: {', '.join(names)}.")
            faults = []
            for name in names if sheet is None else [sheet]:
                try:
                    grid = _sheet_grid(book, name)
                except ValueError as fault:
                    faults.append(f"Sheet {name!r}: {fault}")
                    continue
                if len(names) > 1:
                    grid.notes.append(f"Read sheet {name!r}. The sheets are: {', '.join(names)}.")
                return grid
            raise ValueError(" ".join(faults[:3]))
    except (zipfile.BadZipFile, CalamineError) as error:
        raise ValueError(f"It is not a readable xlsx workbook: {error}.") from None


def _sheet_grid(book: pd.ExcelFile, name: str) -> Grid:
    cells = pd.read_excel(book, name, header=None, dtype=object, keep_default_na=False)
    require_within(cells.shape[1], MOST_COLUMNS, "columns")
    head = [[str(cell) for cell in row] for row in cells.head(HEAD_ROWS).to_numpy()]
    top = find_header(head)
    cells.index += 1
    return Grid(head[top], cells.iloc[top + 1 :], notes=_title_note(head, top))
