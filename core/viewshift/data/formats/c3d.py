"""C3D motion capture: named points, which are markers on the skin or the joints themselves."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import c3d
import numpy as np

from viewshift.data.formats import c3d_markers
from viewshift.data.formats.capture import Capture, checked_rate
from viewshift.data.limits import check_bodies, check_frames
from viewshift.errors import BadFile, UserError
from viewshift.geometry.conventions import METRES_IN, Convention
from viewshift.geometry.joint_names import KNOWN, understood
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.own_layouts import layout_from_names

_Points = dict[str, np.ndarray]  # for each name, (T, 3) places that are NaN where the point was not seen


def frame_rate(path: Path) -> float:
    """Read the frames a second, without reading the motion."""
    with _reader(path) as reader:
        return checked_rate(path, float(reader.point_rate))


def read(path: Path) -> Capture:
    """Read the joints of each whole person. Names such as "Ann:LKNE" tell people apart."""
    with _reader(path) as reader:
        fps = checked_rate(path, float(reader.point_rate))
        frames = int(reader.frame_count)
        check_frames(path, frames)
        if not reader.point_used or reader.get("POINT:LABELS") is None:
            raise BadFile(path, "has no named points")
        labels = [str(label).strip() for label in np.ravel(reader.point_labels)][: reader.point_used]
        units = reader.get("POINT:UNITS")
        unit = "" if units is None else units.string_value.strip(" \0").lower()
        points = [frame[: len(labels), :4].copy() for _, frame, _ in reader.read_frames(False, analog_transform=False)]
    if len(points) < frames:
        raise BadFile(path, f"is cut short: it has {len(points):,} of its {frames:,} frames")
    values = np.array(points, float)
    is_seen = (values[..., 3:] >= 0) & values[..., :3].any(-1, keepdims=True)
    places = np.where(is_seen, values[..., :3], np.nan)
    subjects: dict[str, _Points] = defaultdict(dict)
    for column, label in enumerate(labels):
        subject, _, name = label.rpartition(":")
        subjects[subject].setdefault(name, places[:, column])
    joints, layout, note = _people(path, subjects)
    stated = Convention(layout.name, "T,P,J,C", handedness="right", unit=unit if unit in METRES_IN else None)
    return Capture(np.where(np.isfinite(joints).all(-1, keepdims=True), joints, 0), stated, fps, note)


@contextmanager
def _reader(path: Path) -> Iterator[c3d.Reader]:
    """Open a file for the library, which warns of what does not matter here and fails in many ways on a damaged one."""
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            yield c3d.Reader(file)
    except UserError:
        raise
    except OSError as error:
        raise BadFile(path, error.strerror or str(error)) from None
    except Exception as error:
        raise BadFile(path, f"is damaged, or no C3D file ({' '.join(str(error).split()):.80})") from None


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
    notes = ["its joints are estimated from markers on the skin"] if layout is c3d_markers.LAYOUT else []
    left_out = [subject for subject in subjects if subject and subject not in people]
    if left_out:
        notes.append(f"left out, as not a whole body: {', '.join(left_out):.200}")
    return np.stack([bodies[subject][0] for subject in people], 1), layout, "; ".join(notes)


def _body(points: _Points) -> tuple[np.ndarray, Layout]:
    markers = {name.upper(): places for name, places in points.items()}
    if c3d_markers.is_marker_set(set(markers)):
        return c3d_markers.joints_from(markers), c3d_markers.LAYOUT
    joints = dict(zip(understood(list(points)), points.values(), strict=True))
    names = [name for name in joints if name in KNOWN]
    try:
        layout = layout_from_names(names)
    except UserError:
        raise UserError(
            f"its points ({', '.join(list(points)[:6]):.80}, ...) are neither Plug-in Gait's markers, such as LKNE, "
            "nor the joints of a whole body, such as LeftKnee"
        ) from None
    return np.stack([joints[name] for name in names], 1), layout
