"""What a table's other columns say of its rows: their frames, their times and their people."""

import re
from dataclasses import replace

import numpy as np

from viewshift.data.body_rows import RowFacts
from viewshift.data.field_names import (
    FRAME,
    PERSON,
    RATE,
    TIME,
    column_named,
    columns_named,
)
from viewshift.data.formats import table_columns
from viewshift.data.frame_clock import seconds_in
from viewshift.data.io.tables import Table
from viewshift.data.limits import MAX_BODIES, check_frames


def row_facts(table: Table, names: list[str], columns: list[int] | None = None) -> tuple[Table, RowFacts]:
    """Read what some `columns` with these names say of the rows. By default they are the table's, in turn.

    An empty row is a frame without a body, unless frame numbers or times tell which frames there are.
    """

    def named(pattern: re.Pattern[str]) -> dict[int, str]:
        return {columns[at] if columns else at: names[at] for at in columns_named(names, pattern)}

    counter = next((column for column in named(FRAME) if column in table.numeric_columns), None)
    if counter is not None or named(TIME):
        table = table.without_empty_rows()
    facts = RowFacts(table.path, table.name_of, fps=stated_rate(table, names[: table.width]))
    if counter is not None:
        facts = replace(facts, numbers=table.numbers([counter], np.float64)[:, 0])
    for column, name in named(TIME).items():
        is_numeric = column in table.numeric_columns
        times = table.numbers([column], np.float64)[:, 0] if is_numeric else _seconds(table, column)
        if np.isfinite(times).any():
            times[~np.isfinite(times)] = np.nan
            facts = replace(facts, times=times, time_name=name if is_numeric else "seconds")
            break
    ids = {column: table.words(column) for column in named(PERSON)}
    # A plain "id" that never comes again only numbers the rows.
    kept = [
        words for column, words in ids.items() if named(PERSON)[column] != "id" or 2 * len(set(words)) <= len(words)
    ]
    return table, replace(facts, ids=[np.array(words, object) for words in kept])


def names_of_leading(table: Table, columns: list[int], rows_a_body: int = 1) -> list[str]:
    """Name unnamed columns that come before the joints: frame numbers, times, and what may be a person's ID."""
    names = []
    for column in columns:
        is_numeric = column in table.numeric_columns
        values = (table.numbers([column], np.float64)[:, 0] if is_numeric else _seconds(table, column))[::rows_a_body]
        if table_columns.counts(values):
            steps = np.diff(values)
            is_frame = is_numeric and not (np.nan_to_num(values) % 1).any() and np.median(steps[steps > 0]) < 8
            names.append("frame" if is_frame else "time")
        else:
            names.append("id")
    return names


def _seconds(table: Table, column: int) -> np.ndarray:
    return np.array([seconds_in(word) for word in table.words(column)])


def stated_rate(table: Table, names: list[str]) -> float | None:
    """Give the frame rate in a column named "fps", if there is one."""
    column = column_named(names, RATE)
    if column is None or column not in table.numeric_columns:
        return None
    rates = table.numbers([column])
    fps = round(float(np.median(rates[np.isfinite(rates)])), 2) if np.isfinite(rates).any() else 0
    return fps if 1 <= fps <= 1000 else None


def refuse_too_many(facts: RowFacts, bodies: int) -> None:
    """Refuse a table with too many frames before its joints are converted."""
    check_frames(facts.path, -(-bodies // MAX_BODIES) if facts.ids else bodies)
