"""Reading the text files of a data set."""

from pathlib import Path

import numpy as np

from viewshift.errors import BadFile

MAX_BYTES = 200_000_000


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadFile(path, f"larger than {MAX_BYTES // 10**6} MB, too large for one clip")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadFile(path, "not UTF-8 text") from None
    except OSError as error:
        raise BadFile(path, error.strerror or str(error)) from None


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number from 1."""
    return [(number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip()]


def read_table(path: Path, lines: list[tuple[int, str]], columns: int) -> np.ndarray:
    """(len(lines), columns) from lines of numbers with white space between them."""
    if not lines:
        return np.zeros((0, columns))
    try:
        return np.loadtxt([line for _, line in lines], ndmin=2, comments=None).reshape(len(lines), columns)
    except ValueError:
        raise BadFile(path, _first_fault(lines, columns)) from None


def _first_fault(lines: list[tuple[int, str]], columns: int) -> str:
    for number, line in lines:
        if len(fields := line.split()) != columns:
            return f"line {number} has {len(fields)} values, not {columns}"
        for value in fields:
            try:
                float(value)
            except ValueError:
                return f"line {number} has {value[:20]!r} where a number should be"
    return "not a table of numbers"
