"""What any motion capture file gives, and making people of its named points: skin markers, or the joints themselves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewshift.data.autodetect.conventions import METRES_IN, Convention
from viewshift.data.formats import skin_markers
from viewshift.data.limits import check_bodies
from viewshift.data.own_layouts import layout_from_names
from viewshift.errors import BadFile, UserError
from viewshift.geometry.joint_names import KNOWN, understood
from viewshift.geometry.layout_record import Layout

_Points = dict[str, np.ndarray]  # for each name, (T, 3) places that are NaN where the point was not seen


@dataclass(frozen=True, eq=False)
class Capture:
    """The joints of a file, in its own axes and unit. The body settles what the file does not state."""

    joints: np.ndarray  # (T, P, J, 3), zero where a joint was not seen
    stated: Convention
    fps: float
    note: str = ""  # what was estimated or left out, for the user


def checked_rate(path: Path, fps: float) -> float:
    """Refuse an impossible frame rate, and undo the rounding that makes 120 frames a second 120.005."""
    if not 1 <= fps <= 2000:
        raise BadFile(path, f"its frame rate is {fps:.4g}, not between 1 and 2000")
    return float(round(fps)) if abs(fps - round(fps)) < 5e-4 * fps else round(fps, 3)


def capture_of(path: Path, labels: Sequence[str], places: np.ndarray, fps: float, unit: str) -> Capture:
    """Find the joints of each whole person among places (T, points, 3). Names such as "Ann:LKNE" tell people apart."""
    if not labels or not places.shape[1]:
        raise BadFile(path, "has no named points")
    is_seen = (np.abs(places) < 1e12).all(-1, keepdims=True) & places.any(-1, keepdims=True)
    places = np.where(is_seen, places, np.nan).astype(float)
    subjects: dict[str, _Points] = defaultdict(dict)
    for column, label in enumerate(labels[: places.shape[1]]):
        subject, _, name = label.strip().rpartition(":")
        subjects[subject].setdefault(name, places[:, column])
    joints, layout, note = _people(path, subjects)
    unit = unit.strip(" \0").lower()
    stated = Convention(layout.name, "T,P,J,C", handedness="right", unit=unit if unit in METRES_IN else None)
    return Capture(np.where(np.isfinite(joints).all(-1, keepdims=True), joints, 0), stated, fps, note)


def shortfall(path: Path, frames: int, promised: int) -> str:
    """Remark on a file that is one frame short of its header, as some writers count. One that lacks more is cut."""
    if frames + 1 < promised:
        raise BadFile(path, f"is cut short: it has {frames:,} of its {promised:,} frames")
    return "it has one frame fewer than its header says" if frames < promised else ""


def _people(path: Path, subjects: dict[str, _Points]) -> tuple[np.ndarray, Layout, str]:
    """Give the (T, P, J, 3) joints of the subjects that have a body like the first one's, with a note for the user."""
    bodies = {}
    faults = []
    for subject, points in sorted(subjects.items(), key=lambda item: -len(item[1])):
        try:
            bodies[subject] = _body(points)
        except UserError as error:
            faults.append(str(error))
    if not bodies:
        raise BadFile(path, faults[0])
    layout = next(iter(bodies.values()))[1]
    people = [subject for subject in subjects if subject in bodies and bodies[subject][1] == layout]
    check_bodies(path, 0, len(people))
    notes = ["its joints are estimated from markers on the skin"] if layout is skin_markers.LAYOUT else []
    unused = len(subjects[people[0]]) - len(layout.joints)
    if layout is not skin_markers.LAYOUT and unused:
        notes.append(f"{unused} further points are left out")
    left_out = [subject for subject in subjects if subject and subject not in people]
    if left_out:
        notes.append(f"left out, as not a whole body: {', '.join(left_out):.200}")
    return np.stack([bodies[subject][0] for subject in people], 1), layout, "; ".join(notes)


def _body(points: _Points) -> tuple[np.ndarray, Layout]:
    markers = {name.upper().replace("_", ""): places for name, places in points.items()}
    if skin_markers.is_marker_set(set(markers)):
        return skin_markers.joints_from(markers), skin_markers.LAYOUT
    joints = dict(zip(understood(list(points)), points.values(), strict=True))
    names = [name for name in joints if name in KNOWN]
    try:
        layout = layout_from_names(names)
    except UserError:
        raise UserError(
            f"its points ({', '.join(list(points)[:6]):.80}, ...) are neither markers such as LKNE or L_FLE, "
            "nor the joints of a whole body, such as LeftKnee"
        ) from None
    return np.stack([joints[name] for name in names], 1), layout
