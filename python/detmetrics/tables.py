"""Workbooks, Parquet and data frames as CSV text, in which tables reach the one reader in C++."""

import io
import os
import warnings
from pathlib import Path
from typing import Any, Protocol

from detmetrics import _core


class DataFrame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


def as_table(table: object, role: str) -> tuple[Path, str]:
    """A name for messages, and the table's text unless it is a CSV file of that name."""
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        if path.suffix.lower() == ".parquet":
            return path, _parquet_text(path)
        return path, _workbook_text(path) if path.suffix.lower() in (".xlsx", ".xlsm") else ""
    if hasattr(table, "write_csv"):
        return Path(f"the data frame of {role}"), table.write_csv()
    if hasattr(table, "to_csv") and hasattr(table, "index"):
        return Path(f"the data frame of {role}"), table.to_csv(index=_has_own_index(table.index))
    raise _core.Error(f"{role} must be a path or a data frame, not a {type(table).__name__}")


def _has_own_index(index: Any) -> bool:
    return any(index.names) or index.dtype.kind != "i"


def _parquet_text(path: Path) -> str:
    try:
        import polars
    except ImportError:
        raise _core.Error(
            f"{path}: reading Parquet needs Polars. Run pip install 'detmetrics[tables]'"
        ) from None
    try:
        # Given a name, Polars would take it for a pattern or a URL.
        return polars.read_parquet(path.read_bytes()).write_csv()
    except OSError as error:
        raise _core.Error(f"{path}: {error.strerror or error}") from None
    except polars.exceptions.PolarsError as error:
        raise _core.Error(f"{path}: this is not a readable Parquet table ({error})") from None


def _workbook_text(path: Path) -> str:
    """The fullest sheet, since notes often have one of their own."""
    import csv

    try:
        import openpyxl
    except ImportError:
        raise _core.Error(
            f"{path}: reading a workbook needs openpyxl. Run pip install 'detmetrics[tables]', "
            "or save the sheet as CSV"
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which do not matter here.
            sheets = openpyxl.load_workbook(path, data_only=True).worksheets
    except OSError as error:
        raise _core.Error(f"{path}: {error.strerror or error}") from None
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise _core.Error(f"{path}: this is not a readable .xlsx workbook ({error})") from None
    tables = [_sheet_rows(sheet) for sheet in sheets if sheet.sheet_state == "visible"]
    rows = max(tables, key=lambda rows: sum(map(any, rows)), default=[])
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows or [[""]])
    return text.getvalue()


def _sheet_rows(sheet: Any) -> list[list[str]]:
    rows = [["" if value is None else str(value) for value in row] for row in sheet.values]
    # A cell merged down several rows holds for each of them.
    for merged in sheet.merged_cells.ranges:
        column = merged.min_col - 1
        for row in rows[merged.min_row : merged.max_row]:
            row[column] = rows[merged.min_row - 1][column]
    return rows
