"""Tables of text, as programs and spreadsheets write them: a header if there is one, and cells that may be empty."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.text import MAX_WORDS, read_start, read_text
from viewshift.errors import BadFile

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE | re.ASCII)
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_NO_VALUE = frozenset(["", "na", "n/a", "#n/a", "null", "none", "-"])
_ROWS_AT_ONCE = 32
_ROWS_JUDGED = 50  # to tell the separator
_BRACKETS = " []()<>"
_MOST_COLUMNS = 100_000
_MOST_ROWS_ABOVE = 20_000  # the first that has numbers
_START = 8192  # bytes


@dataclass(frozen=True, eq=False)
class Table:
    """The rows below a table's header, all of one width."""

    path: Path
    header: list[str]  # empty if there is none
    rows: list[list[str]]
    lines: list[int]  # of each row, as an editor shows it
    column_numbers: list[int]  # of each column in the file, from 1
    has_decimal_comma: bool = False  # as it may, where commas do not part the cells
    row_word: str = "line"

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def name_of(self, row: int) -> str:
        return f"{self.row_word} {self.lines[row]}"

    @cached_property
    def is_empty(self) -> np.ndarray:
        """For each row, whether none of its cells has a value."""
        return np.array([not any(map(_has_value, row)) for row in self.rows])

    def without_empty_rows(self) -> "Table":
        if not self.is_empty.any():
            return self
        kept = np.flatnonzero(~self.is_empty).tolist()
        return replace(self, rows=[self.rows[row] for row in kept], lines=[self.lines[row] for row in kept])

    def words(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.rows]

    @cached_property
    def numeric_columns(self) -> list[int]:
        """List the columns that hold mostly numbers, or nothing."""
        sample = _fullest(self.rows)
        return [c for c in range(self.width) if 2 * sum(_is_text(row[c]) for row in sample) < len(sample)]

    def numbers(self, columns: Sequence[int], kind: type = np.float32) -> np.ndarray:
        """Give those columns as (rows, columns), with NaN where a cell has no value."""
        values = np.empty((len(self.rows), len(columns)))
        for start in range(0, len(self.rows), _ROWS_AT_ONCE):
            rows = self.rows[start : start + _ROWS_AT_ONCE]
            try:
                block = [float(row[column]) for row in rows for column in columns]
            except ValueError:
                block = [value for at, row in enumerate(rows, start) for value in self._row(at, row, columns)]
            values[start : start + len(rows)] = np.array(block).reshape(len(rows), -1)
        with np.errstate(over="ignore"):
            return values.astype(kind)

    def _row(self, place: int, row: list[str], columns: Sequence[int]) -> list[float]:
        try:
            return [float(row[column]) for column in columns]
        except ValueError:
            return [self._number(place, row[column]) for column in columns]

    def _number(self, row: int, cell: str) -> float:
        cell = cell.strip()
        if cell.lower() in _NO_VALUE:
            return np.nan
        if not _NUMBER.fullmatch(cell) or ("," in cell and not self.has_decimal_comma):
            raise BadFile(self.path, f"{self.name_of(row)} has {cell[:20]!r} where a number should be")
        return float(cell.replace(",", "."))


def read_table(path: Path, start_only: bool = False) -> Table:
    """Read a table whose cells are parted by commas, semicolons, tabs or spaces. Lines above its header are skipped."""
    text = (read_start(path, _START) if start_only else read_text(path)).replace("\N{MINUS SIGN}", "-")
    sample = [line for line in text[:100_000].splitlines()[:_ROWS_JUDGED] if line.strip()]
    separator = next((mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) > len(sample)), " ")
    if text.count(separator) + text.count("\n") > MAX_WORDS:
        raise BadFile(path, f"has over {MAX_WORDS:,} values or lines, too many for one clip")
    rows = _rows(path, text, separator)
    widths = Counter(len(row) for _, row in rows if any(map(str.strip, row)))
    if not widths:
        raise Unrelated(path, "the file is empty")
    width = widths.most_common(1)[0][0]
    if width > _MOST_COLUMNS:
        raise BadFile(path, f"has {width:,} columns; a table has at most {_MOST_COLUMNS:,}")
    full = _fullest([row for _, row in rows if len(row) == width])
    sizes = [max(len(_numbers_in(row[column])) for row in full) for column in range(width)]
    start = _first_row_of_values([row for _, row in rows], sizes)
    if start is None:
        raise Unrelated(path, "is no table of numbers")
    header = _header([row for _, row in rows[:start]], width)
    body = _without_spacers([(line, row) for line, row in rows[start:] if not _is_comment(row)])
    for line, row in body:
        if (len(row) < width and any(map(str.strip, row))) or any(map(str.strip, row[width:])):
            cause = "cut short: " if line == body[-1][0] and len(row) < width else ""
            raise BadFile(path, f"{cause}line {line} has {len(row)} values, not {width}")
        row.extend([""] * (width - len(row)))
    if _SUMMARY.fullmatch(body[-1][1][0].strip()) and body[-1][1][0] != body[0][1][0]:
        raise BadFile(path, f"line {body[-1][0]} sums up the others, and is no frame; delete it")
    # A spreadsheet leaves empty columns at the sides.
    is_used = [any(row[column].strip() for _, row in body) for column in range(width)]
    if header:
        is_used = [used or bool(name) for used, name in zip(is_used, header, strict=True)]
    used = slice(is_used.index(True), width - is_used[::-1].index(True))
    numbers = list(range(1, width + 1))[used]
    table = Table(
        path, header[used], [row[used] for _, row in body], [line for line, _ in body], numbers, separator != ","
    )
    return _with_cells_split(table, sizes[used]) if max(sizes) > 1 else table


def _rows(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Split text into the cells of each line that is not blank, with its number."""
    if separator == " ":
        return [(number, line.split()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, row) for row in reader if len(row) > 2 or any(map(str.strip, row))]
    except csv.Error as error:
        raise Unrelated(path, f"is no table: line {reader.line_num}: {error}") from None


def _without_spacers(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Leave out the rows without numbers that are no frames. Any others are frames in which nobody was seen.

    They are a row of units at the top that is like no other, and empty rows that come at even steps throughout.
    """
    (_, top), *others = rows
    filled = {(column, cell) for column, cell in enumerate(top) if cell.strip()}
    has_numbers = any(re.search(r"\d", cell) or _NUMBER.fullmatch(cell.strip()) for cell in top)
    if filled and others and not has_numbers and all(filled.isdisjoint(enumerate(row)) for _, row in others):
        rows = others
    is_empty = [not any(map(_has_value, row)) for _, row in rows]
    empty = np.flatnonzero(is_empty)
    steps = set(np.diff(empty).tolist())
    is_even = len(empty) > 2 and len(steps) == 1 and min(steps) > 1
    if is_even and max(empty[0], len(rows) - 1 - empty[-1]) < min(steps):
        return [row for row, is_spacer in zip(rows, is_empty, strict=True) if not is_spacer]
    return rows


def _fullest(rows: list[list[str]]) -> list[list[str]]:
    """Choose a few rows that have few empty cells, from all over a table."""
    spread = rows[:: -1 - len(rows) // 50]
    fewest = min(row.count("") for row in spread[:-1] or spread)  # the last may be the header
    full = [row for row in spread if row.count("") <= fewest + len(row) // 4]
    return full[:: 1 + len(full) // 6]


def _first_row_of_values(rows: list[list[str]], sizes: list[int]) -> int | None:
    """Find where the values start. Rows just above the first full one may be frames in which nobody was seen."""
    width = len(sizes)
    split = rows if max(sizes) == 1 else ([part for cell in row for part in _numbers_in(cell)] for row in rows)
    start = next((at for at, row in enumerate(islice(split, _MOST_ROWS_ABOVE)) if _is_data(row, width)), None)
    if start is None:
        return None

    def is_like_first(row: list[str]) -> bool:
        filled = [(cell, below) for cell, below in zip(row, rows[start], strict=False) if _has_value(cell)]
        is_sparse = len(row) >= width and 2 * len(filled) < width and not _is_comment(row)
        return is_sparse and all(_is_text(cell) == _is_text(below) for cell, below in filled)

    first = start
    while first and is_like_first(rows[first - 1]):
        first -= 1
    if first and not _header(rows[:first], width):  # empty rows below a title are only space
        first = next(at for at in range(first, start + 1) if any(map(str.strip, rows[at])))
    return first


def _numbers_in(cell: str) -> list[str]:
    """Split a cell that holds a point, as "1 2 3" or "(1, 2, 3)". Any other is left whole."""
    if " " not in cell and cell.count(",") < 2:
        return [cell]
    inner = cell.strip(_BRACKETS)
    parts = re.split(r"[,;]?\s+" if " " in inner else ",", inner, maxsplit=4)
    return parts if len(parts) in (3, 4) and all(map(_NUMBER.fullmatch, parts)) else [cell]


def _with_cells_split(table: Table, sizes: list[int]) -> Table:
    """Give each value of a cell that holds a point a column of its own. `sizes` counts each column's values."""
    rows = []
    for place, row in enumerate(table.rows):
        cells = []
        for cell, size in zip(row, sizes, strict=True):
            parts = [cell] if size == 1 else _numbers_in(cell) if _has_value(cell.strip(_BRACKETS)) else [""] * size
            if len(parts) != size:
                raise BadFile(table.path, f"{table.name_of(place)} has {cell[:30]!r} where {size} numbers should be")
            cells += parts
        rows.append(cells)
    header = [
        f"{name} {value}".strip() if name else ""
        for name, size in zip(table.header, sizes, strict=False)
        for value in (("x", "y", "z", "confidence")[:size] if size > 1 else [""])
    ]
    return replace(table, header=header, rows=rows, column_numbers=np.repeat(table.column_numbers, sizes).tolist())


def _has_value(cell: str) -> bool:
    return cell.strip().lower() not in _NO_VALUE


def _is_text(cell: str) -> bool:
    return _has_value(cell) and not _NUMBER.fullmatch(cell.strip())


def _is_comment(row: list[str]) -> bool:
    """A spreadsheet's errors, such as #DIV/0!, start as comments do, but stand among numbers."""
    return row[0].lstrip().startswith("#") and 2 * sum(map(_is_text, row)) > len(row)


def _is_data(row: list[str], width: int) -> bool:
    """Whether a row holds values: it is no title, no header of names, and no header that only numbers the columns."""
    cells = [cell.strip() for cell in row if cell.strip()]
    texts = sum(map(_is_text, cells))
    if 2 * len(row) <= width or 2 * texts > len(cells) or _is_comment(row):
        return False
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    is_numbering = len(numbers) > 2 and any(
        numbers == [str(first + n) for n in range(len(numbers))] for first in (0, 1)
    )
    return not is_numbering and len(numbers) > (2 if texts else 0)


def _header(rows: list[list[str]], width: int) -> list[str]:
    """Name the columns from the rows above the values. A row of x, y and z is joined to one of joints above it."""
    names = [[cell.strip() for cell in [*row, *[""] * width][:width]] for row in rows]
    names = [row for row in names if sum(map(bool, row)) > 2]
    if not names:
        return []
    last = names[-1]
    if len(names) < 2 or [name.lower() for name in last].count("x") < 2:
        return max(reversed(names), key=lambda row: len(set(row)))  # a row of units repeats itself
    joined = []
    joint = ""
    for above, below in zip(names[-2], last, strict=True):
        joint = above or joint  # a joint's name may stand over the first of its columns only
        joined.append(f"{joint} {below}".strip())
    return joined
