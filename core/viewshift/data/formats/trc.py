"""TRC, the table of named points that OpenSim reads, and that OpenCap and Pose2Sim write."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from viewshift.data.formats import motion_capture
from viewshift.data.formats.body_rows import RowFacts, placed
from viewshift.data.formats.motion_capture import Capture, checked_rate
from viewshift.data.io.tables import Table
from viewshift.data.io.text import MAX_WORDS, read_start, read_text
from viewshift.data.limits import check_frames
from viewshift.errors import BadFile

_HEADER = 8192  # bytes, which hold the lines that state the rate


def frame_rate(path: Path) -> float:
    """Read the frames a second, without reading the motion."""
    return _rate(path, _facts(path, read_start(path, _HEADER)))


def read(path: Path) -> Capture:
    """Read the joints of each whole person. A cell is empty where a point was not seen."""
    text = read_text(path)
    if text.count("\t") + text.count("\n") > MAX_WORDS:
        raise BadFile(path, f"has over {MAX_WORDS:,} values or lines, too many for one clip")
    facts = _facts(path, text[:_HEADER])
    rows = [(number, _cells(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    heading = next((at for at, (_, row) in enumerate(rows[:20]) if row[0].lower().startswith("frame")), None)
    if heading is None:
        raise BadFile(path, "lacks the line of TRC that starts with Frame# and names the points")
    labels = [label for label in rows[heading][1][2:] if label]
    table = _table(path, rows[heading + 2 :], 2 + 3 * len(labels))
    values = table.numbers(range(table.width), np.float64)
    stored = placed(RowFacts(path, table.name_of, values[:, 0]), values[:, 2:].clip(-1e12, 1e12))
    places = stored.values.reshape(len(stored.values), -1, 3)
    capture = motion_capture.capture_of(path, labels, places, _rate(path, facts), facts.get("units", ""))
    promised = int(facts["numframes"]) if facts.get("numframes", "").isdecimal() and len(facts["numframes"]) < 10 else 0
    notes = [capture.note, motion_capture.shortfall(path, len(places), promised), stored.note]
    return replace(capture, note="; ".join(filter(None, notes)))


def _cells(line: str) -> list[str]:
    return [cell.strip(' "') for cell in line.split("\t")] if "\t" in line else line.split()


def _table(path: Path, rows: list[tuple[int, list[str]]], width: int) -> Table:
    check_frames(path, len(rows))
    for line, row in rows:
        # Some writers leave out the tabs of unseen points at the end of a line.
        if any(row[width:]) or (len(row) < width and (len(row) - 2) % 3 and row[-1]):
            raise BadFile(path, f"line {line} has {len(row)} values, not {width}")
    cells = [[*row, *[""] * (width - len(row))][:width] for _, row in rows]
    return Table(path, [], cells, [line for line, _ in rows], list(range(1, width + 1)), has_decimal_comma=True)


def _facts(path: Path, start: str) -> dict[str, str]:
    """Read the line of values below the one that starts with DataRate, by their names in lower case."""
    lines = [line.lower().replace('"', "").split() for line in start.split("\n") if line.strip()]
    for names, values in pairwise(lines):
        if names[:1] == ["datarate"]:
            return dict(zip(names, values, strict=False))
    raise BadFile(path, "is no TRC file: it lacks the line that starts with DataRate, with tabs between its cells")


def _rate(path: Path, facts: dict[str, str]) -> float:
    try:
        return checked_rate(path, float(facts["datarate"].replace(",", ".")))
    except (KeyError, ValueError):
        raise BadFile(path, f"its DataRate is {facts.get('datarate', '')!r:.40}, not a number") from None
