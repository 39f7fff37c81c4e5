"""What the times of a clip's frames tell: its frame rate, and where frames are clearly missing."""

import math
import re
from dataclasses import dataclass

import numpy as np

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
