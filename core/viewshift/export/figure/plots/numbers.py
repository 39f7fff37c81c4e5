"""A plot's numbers as a CSV file."""

import csv
import io
import math

from viewshift.export.figure.plots.contents import Numbers, Value
from viewshift.file_names import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(numbers: Numbers) -> bytes:
    """Write the table in UTF-8, with the mark that tells a spreadsheet so. Text is quoted, and numbers are not."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_cell(value) for value in row] for row in (numbers.columns, *numbers.rows))
    return text.getvalue().encode("utf-8-sig")


def _cell(value: Value) -> Value:
    """Round a number to six digits. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return value
