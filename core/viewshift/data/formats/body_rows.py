"""Putting a file's rows, each of one body, in their frames and with their people.

Frame numbers group and place the rows. Without them the rows keep their order. No row is dropped.
The frames' times give the frame rate, and show where frames are clearly missing.

A skipped number is an empty frame, unless the counter always skips as many. A number that one body has twice in a row
gives two frames. With neither numbers nor times, a row of empty cells is a frame without a body, unless such rows come
at even steps throughout. An ID that starts after another has ended continues it.

Times may be dates, times of day, or numbers of seconds, ms, µs, 100 ns ticks or ns. Unless the heading ends with the
unit, as `time_us` does, the one that gives a rate nearest to 30 is taken.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.stored_joints import StoredJoints
from viewshift.data.io.field_names import layout_by_names
from viewshift.data.limits import MAX_BODIES, check_frames, check_values
from viewshift.errors import BadFile

# Seconds, by the words that name a unit.
_UNITS = {
    "s|secs?|seconds": 1.0,
    "ms|msecs?|millis|milliseconds": 1e-3,
    "us|usecs?|micros|microseconds": 1e-6,
    "ticks|100ns": 1e-7,
    "ns|nanos|nanoseconds": 1e-9,
}
_TIME_OF_DAY = re.compile(r"(?<![\d:])(?:(\d{1,2}):)?(\d{1,2}):(\d\d(?:[.,]\d+)?)(?![\d:])")
_CLOCKS_ERROR = 0.0163  # seconds: Windows' clock ticks every 15.6 ms, and times are often rounded to 1 ms
_LONG_STEP = 1.75  # usual steps


@dataclass(frozen=True, eq=False)
class Timing:
    """The place of each frame in its clip, and the frames a second if the times tell them."""

    places: np.ndarray
    fps: float | None = None
    note: str = ""


def seconds_in(text: str) -> float:
    """Read the time of day in a date, or one such as "01:02.5". Gives NaN if there is none."""
    match = _TIME_OF_DAY.search(text)
    if match is None:
        return math.nan
    return 3600 * int(match[1] or 0) + 60 * int(match[2]) + float(match[3].replace(",", "."))


def timing(times: np.ndarray, name: str, places: np.ndarray | None = None) -> Timing:
    """Place frames in the order given, unless a counter has given them their `places`, and measure their rate.

    A clock may be coarse or uneven, and may start again. The `name` of the times may end with their unit.
    """
    is_counted = places is not None
    places = np.arange(len(times)) if places is None else places
    steps = np.diff(times) / np.diff(places)
    is_forward = np.isfinite(steps) & (steps >= 0)
    changes = np.flatnonzero(is_forward & (steps > 0))
    if not len(changes):
        return Timing(places)
    usual = np.median(steps[is_forward])
    if not usual:  # the clock ticks only every few frames
        between = slice(changes[0] + 1, changes[-1] + 1)
        step = steps[between][is_forward[between]].mean() if len(changes) > 1 else 0
        unit = _unit_for(step, name)
        return Timing(places, _rounded(1 / (step * unit), 0.03) if unit else None)
    unit = _unit_for(usual, name)
    if unit is None:
        return Timing(places)

    jitter = np.abs(steps[is_forward & (steps < _LONG_STEP * usual)] - usual).max()
    is_gap = is_forward & (steps - usual > max((_LONG_STEP - 1) * usual, 3 * jitter, _CLOCKS_ERROR / unit))
    is_ordinary = is_forward & ~is_gap
    mean = steps[is_ordinary].mean()
    # A line through all the times is far less swayed by an uneven clock than the first and the last are.
    evened = np.cumsum([0, *np.where(is_ordinary, steps, mean) * np.diff(places)])
    centred = places - places.mean()
    step = centred @ evened / (centred @ centred)
    fps = _rounded(1 / (step * unit), np.ptp(steps[is_ordinary]) / evened[-1])
    if not is_counted:
        places = np.cumsum([0, *np.where(is_gap, steps / mean, 1).round().clip(1, 1e9)]).astype(int)
    return Timing(places, fps, "its clock starts again, and the rows keep their order" if (steps < 0).any() else "")


def _unit_for(step: float, name: str) -> float | None:
    """Give the seconds in the unit that the name states, or else in the one that makes the rate nearest to 30."""
    if not step > 1e-30:
        return None
    rates = {unit: 1 / (step * unit) for unit in _UNITS.values()}
    for words, unit in _UNITS.items():
        if re.fullmatch(words, name.rpartition("_")[2]) and 1 <= rates[unit] <= 1000:
            return unit
    possible = [unit for unit, fps in rates.items() if 2 <= fps < 1000]
    return min(possible, key=lambda unit: abs(math.log(rates[unit] / 30)), default=None)


def _rounded(fps: float, error: float) -> float:
    """Take a round rate if one is within the measurement's relative error."""
    for whole in (5 * round(fps / 5), round(fps)):
        if abs(whole / fps - 1) < min(max(error, 0.01), 0.03):
            return float(whole)
    return round(float(fps), 2)


@dataclass(frozen=True, eq=False)
class RowFacts:
    """What a file says of each of its rows, besides the joints."""

    path: Path
    name_of: Callable[[int], str]  # a row in words, as "line 7"
    numbers: np.ndarray | None = None  # of the frames
    times: np.ndarray | None = None
    time_name: str = ""
    ids: Sequence[np.ndarray] = ()  # each of these may tell people apart
    fps: float | None = None

    def at(self, rows: np.ndarray) -> "RowFacts":
        """Keep those rows, in that order."""
        return replace(
            self,
            name_of=lambda row: self.name_of(int(rows[row])),
            numbers=None if self.numbers is None else self.numbers[rows],
            times=None if self.times is None else self.times[rows],
            ids=[ids[rows] for ids in self.ids],
        )


def placed(facts: RowFacts, values: np.ndarray, confidence: np.ndarray | None = None) -> StoredJoints:
    """Arrange the rows (N, ...) of `values` and of `confidence` as (frames, people, ...), with zeros for nobody."""
    flat = np.nan_to_num(values.reshape(len(values), -1), posinf=0, neginf=0)
    frame, person, timed = _in_file_order(facts, flat) if facts.numbers is None else _by_number(facts, flat)
    shape = (int(timed.places[-1]) + 1, int(person.max()) + 1)
    check_frames(facts.path, shape[0])
    check_values(facts.path, shape[0] * shape[1] * flat.shape[1])

    def spread(rows: np.ndarray) -> np.ndarray:
        array = np.zeros((*shape, *rows.shape[1:]), np.float32)
        array[timed.places[frame], person] = rows
        return array

    joints = spread(values)
    empty = int((~np.nan_to_num(joints).reshape(shape[0], -1).any(1)).sum())
    note = "; ".join(filter(None, [timed.note, f"no body in {empty:,} of its frames" if empty else ""]))
    return StoredJoints(joints, fps=timed.fps, confidence=None if confidence is None else spread(confidence), note=note)


def with_joint_names(stored: StoredJoints, joints: list[str]) -> StoredJoints:
    """State the axes of what `placed` made of rows (N, J, 3), and the layout that the joints' names give."""
    return replace(stored, stated=Convention(layout_by_names(joints), "T,P,J,C"))


def _by_number(facts: RowFacts, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, Timing]:
    """Give each row's frame and person, and the frames' timing, from a counter."""
    assert facts.numbers is not None
    unknown = np.flatnonzero(~np.isfinite(facts.numbers))
    if len(unknown):
        raise BadFile(facts.path, f"{facts.name_of(unknown[0])} has no frame number")
    numbers, tick = np.unique(_unwrapped(facts.numbers), return_inverse=True)
    ids = next((ids for ids in facts.ids if _share_a_frame(ids, tick)), None)
    person = _people(facts, ids, tick)
    repeat = _repeats(facts, values, tick, person)
    _, first, frame = np.unique(tick * len(values) + repeat, return_index=True, return_inverse=True)

    steps = np.diff(numbers)
    usual = float(np.sort(steps)[(len(steps) - 1) // 2]) if len(steps) else 1  # only every so many may be kept
    counted = np.cumsum([0, *np.floor(steps / usual + 0.25).clip(1, 1e9)]).astype(int)[tick[first]]
    in_turn = np.arange(len(first))
    places = np.maximum.accumulate(counted - in_turn) + in_turn  # a repeated number moves the next ones on
    timed = Timing(places) if facts.times is None else timing(facts.times[first], facts.time_name, places)
    fps = timed.fps or (facts.fps and facts.fps / max(usual, 1))
    again = np.flatnonzero(repeat)
    note = ""
    if len(again):
        note = f"rows that repeat a frame number are kept: {len(again):,}, from {facts.name_of(again[0])} on"
    return frame, person, Timing(places, fps, note)


def _unwrapped(numbers: np.ndarray) -> np.ndarray:
    """Carry on a counter that overflows once, as from 255 to 0."""
    back = np.flatnonzero(np.diff(numbers) < 0)
    if len(back) != 1 or numbers[back[0] + 1] > 1 or numbers[0] - numbers[-1] <= 1:
        return numbers
    return numbers + (np.arange(len(numbers)) > back[0]) * (numbers[back[0]] + 1 - numbers[back[0] + 1])


def _in_file_order(facts: RowFacts, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, Timing]:
    """Give each row's frame and person, and the frames' timing, where no counter numbers the frames."""
    times = facts.times
    frame = np.arange(len(values))
    person = np.zeros(len(values), int)
    for ids in facts.ids:
        if times is not None and _share_a_frame(ids, times):
            each_rises = all((np.diff(times[rows]) > 0).all() for rows in _rows_of(ids))
            frame = np.unique(times, return_inverse=True)[1] if each_rises else _until_repeated(ids, times)
        elif _take_turns(ids, values):
            frame = _until_repeated(ids, np.zeros(len(ids)))
        else:
            continue
        person = _people(facts, ids, frame)
        break
    else:
        if times is not None:
            _refuse_second_body(facts, values, frame, np.diff(times) == 0)
    first = np.unique(frame, return_index=True)[1]
    timed = Timing(np.arange(len(first))) if times is None else timing(times[first], facts.time_name)
    return frame, person, replace(timed, fps=timed.fps or facts.fps)


def _rows_of(ids: np.ndarray) -> list[np.ndarray]:
    """List the rows of each ID."""
    order = np.argsort(ids, kind="stable")
    return np.split(order, np.flatnonzero(ids[order][1:] != ids[order][:-1]) + 1)


def _share_a_frame(ids: np.ndarray, moments: np.ndarray) -> bool:
    """Whether two IDs are ever there at one moment. Rows without an ID have no body."""
    named = (ids != "") & np.isfinite(moments)
    return len(set(zip(ids[named].tolist(), moments[named].tolist(), strict=True))) > len(np.unique(moments[named]))


def _take_turns(ids: np.ndarray, values: np.ndarray) -> bool:
    """Whether the rows go back and forth between IDs whose bodies are different ones."""
    own = np.concatenate([np.stack([rows[:-1], rows[1:]]) for rows in _rows_of(ids)], 1)
    before, after = own[:, own[1] - own[0] > 1]
    is_seen = values[before].any(1) & values[before + 1].any(1)
    return _is_another_body(values, before[is_seen], before[is_seen] + 1, after[is_seen])


def _is_another_body(values: np.ndarray, rows: np.ndarray, others: np.ndarray, later: np.ndarray) -> bool:
    """Whether `others` are usually much further from `rows` than the `later` ones are. One body moves on steadily."""
    if not len(rows):
        return False
    to_other, to_later = (np.abs(values[rows].astype(float) - values[some]).mean(1) for some in (others, later))
    return bool(np.median(to_other - 3 * to_later) > 0)


def _until_repeated(ids: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Number the frames, each of which ends where the time changes or an ID comes again."""
    frames = np.zeros(len(ids), int)
    seen: set[str] = set()
    for row, one in enumerate(ids.tolist()):
        if row and (one in seen or times[row] != times[row - 1]):
            frames[row] = 1
            seen = set()
        seen.add(one)
    return np.cumsum(frames)


def _people(facts: RowFacts, ids: np.ndarray | None, frame: np.ndarray) -> np.ndarray:
    """Number each row's person from 0, in the order that they first appear.

    A tracker that loses someone gives them a new ID, so an ID takes the number of the one that ended last.
    """
    person = np.zeros(len(frame), int)
    last_frames = [-1] * MAX_BODIES
    tracks = [] if ids is None else [rows for rows in _rows_of(ids) if ids[rows[0]] != ""]
    for rows in sorted(tracks, key=lambda rows: (frame[rows].min(), rows[0])):
        free = [number for number, last in enumerate(last_frames) if last < frame[rows].min()]
        if not free:
            raise BadFile(facts.path, f"has over {MAX_BODIES} people at once, more than a clip may have")
        person[rows] = number = max(free, key=last_frames.__getitem__)
        last_frames[number] = frame[rows].max()
    return person


def _repeats(facts: RowFacts, values: np.ndarray, tick: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Count, for each row, the earlier ones of its person that have its frame number. They must come just before it."""
    repeat = np.zeros(len(tick), int)
    for rows in _rows_of(person):
        seen: dict[int, int] = defaultdict(int)
        ticks = tick[rows].tolist()
        for place, one in enumerate(ticks):
            if seen[one] and ticks[place - 1] != one:
                raise _second_time(facts, rows[place])
            repeat[rows[place]] = seen[one]
            seen[one] += 1
        _refuse_second_body(facts, values, rows, np.diff(ticks) == 0)
    return repeat


def _refuse_second_body(facts: RowFacts, values: np.ndarray, rows: np.ndarray, is_repeat: np.ndarray) -> None:
    """Refuse rows that have the moment of the row before, if they are someone else's and not the next frame."""
    starts = np.flatnonzero(np.append(True, ~is_repeat))
    again = np.flatnonzero(is_repeat) + 1
    moment = starts.searchsorted(again) - 1
    neighbour = np.where(moment + 1 < len(starts), moment + 1, moment - 1)
    if len(starts) > 1 and _is_another_body(values, rows[starts[moment]], rows[again], rows[starts[neighbour]]):
        raise _second_time(facts, rows[again[0]])


def _second_time(facts: RowFacts, row: int) -> BadFile:
    remedy = "keep one clip in a file, and tell people apart by a column or key named person"
    return BadFile(facts.path, f"{facts.name_of(row)} gives a frame's joints a second time; {remedy}")
