"""Which columns of a table hold the joints, and what the others say of each row: its frame, time and person.

Named joints may come in any order, and numbered ones such as `x0` are in their layout's. Columns such as `world_x` are
preferred to plain `x`, and a cell may hold a whole point as `x y z`. Commas, semicolons, tabs or spaces separate the
cells, and a decimal comma is read where commas do not.

`frame` places the rows. `time`, `timestamp`, `seconds` or `fps` gives the frame rate, and `person`, `body_id` or `id`
tells people apart. Without a header, counters, times and labels are left out, and so are up to two other columns at the
sides if the rest then makes a body.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from viewshift.data.autodetect import array_axes
from viewshift.data.autodetect.arrangements import NO_FIT, layouts_under, least_misfit
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.joints_in import Unlocated
from viewshift.data.formats.body_rows import RowFacts, seconds_in
from viewshift.data.io.field_names import FRAME, PERSON, RATE, TIME, column_named, columns_named
from viewshift.data.io.tables import Table
from viewshift.data.limits import MAX_BODIES, check_frames

_MOST_BESIDE = 4  # columns before the joints, and after them, that count or name something
_MOST_UNEXPLAINED = 2  # columns of other numbers
_RIVAL = 1.5  # other columns stay in question up to this many times the misfit of the best

Columns = tuple[int, ...]


def joint_columns(path: Path, values: np.ndarray, numbers: list[int], stated: Convention) -> Columns:
    """Choose the columns of (rows, columns) that make the best body. Without any, give all but leading counters.

    First only columns that cannot be coordinates are left out: counters, times and whole numbers. If that gives no
    body, one or two others at the sides are tried.

    Raises:
        Unlocated: If two choices are about as good. The message gives the columns' `numbers`.
    """
    width = values.shape[1]
    everything = tuple(range(width))
    if _may_be_bodies(len(values), stated) and least_misfit(values, replace(stated, axes="JC,T")) < NO_FIT:
        return everything  # the table lies on its side, with a column for each frame
    seen = values[np.isfinite(values).mean(1) > 0.5]
    sample = seen[:: 1 + len(seen) // 64]
    is_whole = (np.nan_to_num(values, posinf=0, neginf=0) % 1 == 0).all(0)
    if is_whole.mean() > 0.9:  # such as millimetres
        is_whole = (sample == sample[:1]).all(0)
    is_aside = is_whole.copy()
    is_aside[:_MOST_BESIDE] |= [_is_clock(values, column) for column in range(_MOST_BESIDE)]
    for choices, is_explained in ((_without(is_aside, is_whole), True), (_trimmed(is_aside), False)):
        possible = [choice for choice in dict.fromkeys(choices) if _may_be_bodies(len(choice), stated)]
        possible = [choice for choice in possible if choice == everything or _has_sound_ends(choice, is_whole)]
        if is_explained and len(possible) == 1 and not (len(possible[0]) % 3 or is_aside[possible[0][0]]):
            return possible[0]  # the usual case
        misfits = {choice: least_misfit(sample[:, choice], stated) for choice in possible}
        best, *others = sorted((one for one in possible if misfits[one] < NO_FIT), key=misfits.__getitem__) or [()]
        rivals = [one for one in others if misfits[one] < _RIVAL * misfits[best] and one[0] != best[0]]
        if rivals:
            ranges = " or ".join(f"{numbers[one[0]]}-{numbers[one[-1]]}" for one in (best, rivals[0]))
            raise Unlocated(path, f"may have its joints in the columns {ranges}; say which with --joints-in")
        if best:
            return max((one for one in (best, *others) if misfits[one] == misfits[best]), key=len)
    leading = 0
    while leading < _MOST_BESIDE and counts(values[:, leading]) and (width - leading) % 3:
        leading += 1
    return tuple(range(leading, width))


def counts(column: np.ndarray) -> bool:
    """Whether a column nearly always rises, as frame numbers and times do. Several people may share each value."""
    steps = np.diff(column[np.isfinite(column)])
    return bool(len(steps) > 1 and (steps < 0).sum() <= len(steps) // 10 and (steps > 0).mean() > 0.15)


def _is_clock(values: np.ndarray, column: int) -> bool:
    """Whether a column counts, and not as the x of someone who walks does: the next joint's then rises as much."""
    if not counts(values[:, column]):
        return False
    own, *next_joints = (np.nansum(np.diff(values[:, column + step])) for step in (0, 3, 4))
    return not any(abs(rise - own) < 0.25 * abs(own) for rise in next_joints)


def _has_sound_ends(choice: Columns, is_whole: np.ndarray) -> bool:
    """Whether a whole number at either end can belong to a joint: to one at the origin, or as its state."""
    kinds = is_whole[list(choice)]
    return bool((not kinds[0] or kinds[2]) and (not kinds[-1] or kinds[-2] or kinds[-5]))


def _without(is_aside: np.ndarray, is_whole: np.ndarray) -> Iterator[Columns]:
    """List the choices that leave out only such columns: those at the sides, or the whole numbers throughout."""
    width = len(is_aside)
    for before, after in product(range(_MOST_BESIDE + 1), repeat=2):
        if is_aside[:before].all() and is_aside[width - after :].all():
            yield tuple(range(before, width - after))
            if not after:
                yield tuple(column for column in range(before, width) if not is_whole[column])


def _trimmed(is_aside: np.ndarray) -> Iterator[Columns]:
    width = len(is_aside)
    for before, after in product(range(_MOST_BESIDE + 1), repeat=2):
        if (~is_aside[:before]).sum() + (~is_aside[width - after :]).sum() <= _MOST_UNEXPLAINED:
            yield tuple(range(before, width - after))


def _may_be_bodies(width: int, stated: Convention) -> bool:
    counts = [len(layout.joints) * values for layout in layouts_under(stated) for values in (3, 4)]
    return any(width % count == 0 and 0 < width // count <= array_axes.MAX_SLOTS for count in counts)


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
        if counts(values):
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
