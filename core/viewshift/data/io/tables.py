"""Tables of text, as programs and spreadsheets write them: a header if there is one, and cells that may be empty."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.text import MAX_WORDS, read_start, read_text
from viewshift.errors import BadFile

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE | re.ASCII)
_NO_VALUE = frozenset(["", "na", "n/a", "#n/a", "null", "none", "-"])
_ROWS_JUDGED = 50  # to tell the separator and the header
_MOST_COLUMNS = 100_000
_START = 8192  # bytes


@dataclass(frozen=True, eq=False)
class Table:
    """The rows below a table's header, all of one width."""

    path: Path
    header: list[str]  # empty if there is none
    rows: list[list[str]]
    lines: list[int]  # of each row, as an editor shows it
    has_decimal_comma: bool  # as it may, where commas do not part the cells

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def line(self, row: int) -> int:
        return self.lines[row]

    def words(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.rows]

    @cached_property
    def numeric_columns(self) -> list[int]:
        """List the columns that hold mostly numbers, or nothing."""
        sample = self.rows[:: 1 + len(self.rows) // 5]
        return [c for c in range(self.width) if 2 * sum(_is_text(row[c]) for row in sample) < len(sample)]

    def numbers(self, columns: Sequence[int], kind: type = np.float32) -> np.ndarray:
        """Give those columns as (rows, columns), with NaN where a cell has no value."""
        values = np.empty((len(self.rows), len(columns)))
        for place, row in enumerate(self.rows):
            try:
                values[place] = [float(row[column]) for column in columns]
            except ValueError:
                values[place] = [self._number(place, row[column]) for column in columns]
        with np.errstate(over="ignore"):
            return values.astype(kind)

    def _number(self, row: int, cell: str) -> float:
        cell = cell.strip()
        if cell.lower() in _NO_VALUE:
            return np.nan
        if not _NUMBER.fullmatch(cell) or ("," in cell and not self.has_decimal_comma):
            raise BadFile(self.path, f"line {self.lines[row]} has {cell[:20]!r} where a number should be")
        return float(cell.replace(",", "."))


def read_table(path: Path, start_only: bool = False) -> Table:
    """Read a table whose cells are parted by commas, semicolons, tabs or spaces. Lines above its header are skipped."""
    text = (read_start(path, _START) if start_only else read_text(path)).replace("\N{MINUS SIGN}", "-")
    sample = [line for line in text[:100_000].splitlines()[:_ROWS_JUDGED] if line.strip()]
    separator = next((mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) > len(sample)), " ")
    if text.count(separator) + text.count("\n") > MAX_WORDS:
        raise BadFile(path, f"has over {MAX_WORDS:,} values or lines, too many for one clip")
    rows = _rows(path, text, separator)
    if not rows:
        raise Unrelated(path, "the file is empty")
    width = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    if width > _MOST_COLUMNS:
        raise BadFile(path, f"has {width:,} columns; a table has at most {_MOST_COLUMNS:,}")
    start = next((at for at, (_, row) in enumerate(rows[:_ROWS_JUDGED]) if _is_data(row, width)), None)
    if start is None:
        raise Unrelated(path, "is no table of numbers")
    header = _header([row for _, row in rows[:start]], width)
    body = [(line, row) for line, row in rows[start:] if not _is_comment(row)]
    for line, row in body:
        if len(row) < width or any(cell.strip() for cell in row[width:]):
            cause = "cut short: " if line == body[-1][0] and len(row) < width else ""
            raise BadFile(path, f"{cause}line {line} has {len(row)} values, not {width}")
    # A spreadsheet leaves empty columns at the sides.
    is_used = [any(row[column].strip() for _, row in body) for column in range(width)]
    if header:
        is_used = [used or bool(name) for used, name in zip(is_used, header, strict=True)]
    used = slice(is_used.index(True), width - is_used[::-1].index(True))
    return Table(path, header[used], [row[used] for _, row in body], [line for line, _ in body], separator != ",")


def _rows(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Split text into the cells of each row that is not empty, with its line's number."""
    if separator == " ":
        return [(number, line.split()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise Unrelated(path, f"is no table: line {reader.line_num}: {error}") from None


def _is_text(cell: str) -> bool:
    return cell.strip().lower() not in _NO_VALUE and not _NUMBER.fullmatch(cell.strip())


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
