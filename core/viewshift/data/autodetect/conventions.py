"""How a file's numbers stand for joints, and turning them into viewshift's: metres, y up, right-handed."""

from dataclasses import dataclass, fields

import numpy as np

from viewshift.data.autodetect import array_axes, body_cues, picture_landmarks
from viewshift.data.autodetect.body_cues import sample_bodies, stature
from viewshift.errors import UserError
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import layout_named

# For each axis that may point up, where viewshift's x, y and z come from in a right-handed file. A camera's z still
# points away from it afterwards. A left-handed file has x reversed as well.
UP_AXES = {
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "-y": ((-1, 0, 0), (0, -1, 0), (0, 0, 1)),
    "z": ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
    "-z": ((-1, 0, 0), (0, 0, -1), (0, -1, 0)),
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-x": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}
HANDEDNESSES = ("right", "left")
METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
BODY_UNIT = "body"  # for numbers in no unit of length: each clip is scaled to make its first person of usual height
PICTURE_UNIT = "picture"  # for MediaPipe's picture landmarks: each axis gets a scale, and then the clip as above
UNITS = (*METRES_IN, BODY_UNIT, PICTURE_UNIT)
USUAL_STATURE = 1.7  # metres
OWN_ORDER = "own"
_STATURES = (0.95, 2.3)  # metres
_UNIT_WORDS = {
    "m": "metres",
    "cm": "centimetres",
    "mm": "millimetres",
    "in": "inches",
    BODY_UNIT: f"no unit (scaled to a person of {USUAL_STATURE} m)",
    PICTURE_UNIT: "MediaPipe's picture landmarks (approximate: scaled to the shape and size of a person)",
}


@dataclass(frozen=True)
class Convention:
    """What is known of how an array holds joints. Each field is text, or None where it is not known.

    Attributes:
        layout: The name of a joint layout.
        axes: The order of the array's axes, as `array_axes` writes it.
        up: The axis that points up, a key of `UP_AXES`.
        handedness: "right" or "left".
        unit: One of `UNITS`.
        joint_order: A key of the layout's `other_orders`, or "own" for the layout's own order. That is also what a
            layout that is stated without an order has.

    Raises:
        UserError: If a value is none of those that its field may have.
    """

    layout: str | None = None
    axes: str | None = None
    up: str | None = None
    handedness: str | None = None
    unit: str | None = None
    joint_order: str | None = None

    def __post_init__(self) -> None:
        if self.axes is not None:
            object.__setattr__(self, "axes", array_axes.parse(self.axes))
        choices = {"up": tuple(UP_AXES), "handedness": HANDEDNESSES, "unit": UNITS}
        if self.layout is not None:
            layout = layout_named(self.layout)
            object.__setattr__(self, "layout", layout.name)
            choices["joint_order"] = (OWN_ORDER, *layout.other_orders)
        for name, allowed in choices.items():
            value = getattr(self, name)
            if value is not None and value not in allowed:
                raise UserError(f"{name.replace('_', ' ')} is {value!r:.40}, not one of {', '.join(allowed)}")

    def known(self) -> dict[str, str]:
        """Give the fields that are known, as JSON can store them and as the constructor takes them."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def describe(self) -> str:
        """Put what is known in words, as "layout h36m17, axes T,J,C, y down, right-handed, metres"."""
        words = []
        if self.layout:
            words.append(f"layout {layout_named(self.layout).title}")
        if self.joint_order not in (None, OWN_ORDER):
            words.append(f"joints in the order of {self.joint_order}")
        if self.axes:
            words.append(
                f"axes {self.axes} (separate clips)" if array_axes.has_clips(self.axes) else f"axes {self.axes}"
            )
        if self.up:
            words.append(f"{self.up[1]} down" if self.up.startswith("-") else f"{self.up} up")
        if self.handedness:
            words.append(f"{self.handedness}-handed")
        if self.unit:
            words.append(_UNIT_WORDS[self.unit])
        return ", ".join(words)


@dataclass(frozen=True)
class Interpretation:
    """One way to read an array: a convention with nothing unknown. It suits any array that was written alike."""

    convention: Convention
    channels: int = 3  # the values that each joint has, of which the first three are x, y and z

    @property
    def layout(self) -> Layout:
        return layout_named(str(self.convention.layout))

    @property
    def reverses_x(self) -> bool:
        return bool(to_y_up(str(self.convention.up), str(self.convention.handedness))[0, 0] < 0)

    def describe(self) -> str:
        return self.convention.describe()

    def joints(self, array: np.ndarray) -> np.ndarray:
        """Turn an array into (T, P, J, 3) float32 metres with y up. A joint with a NaN becomes 0 0 0: it is lost."""
        with np.errstate(over="ignore", invalid="ignore"):
            joints = self._arranged(array)[..., :3].astype(np.float32)
            joints[~np.isfinite(joints).all(-1)] = 0
            if self.convention.unit == PICTURE_UNIT:
                joints = picture_landmarks.in_proportion(joints)
            if self._changes_size(joints):
                joints = body_cues.at_one_size(joints, self.layout)
            turn = to_y_up(str(self.convention.up), str(self.convention.handedness))
            return joints @ (turn.T * np.float32(self._metres_in_unit(joints)))

    def remarks(self, array: np.ndarray) -> list[str]:
        """Say what this interpretation leaves out of an array or changes in it, and why it has no unit."""
        remarks = []
        if extra := self._sizes(array)["J"] - len(self.layout.joints):
            remarks.append(f"the {extra} further joints are left out")
        if self.convention.unit == BODY_UNIT:
            bodies = sample_bodies(self._arranged(array)[..., :3], self.layout)
            if body_cues.changes_size(bodies, self.layout):
                remarks.append("the body changes size, as in a picture, so each frame is scaled to one size")
            if len(bodies) and body_cues.is_stretched(bodies, self.layout):
                remarks.append("the body lacks a person's proportions, as if each axis had another scale")
        return remarks

    def confidence(self, array: np.ndarray) -> np.ndarray | None:
        """Give the (T, P, J) confidences, if each joint has a fourth or also a fifth value.

        The fourth must be a score from 0 to 1, or a Kinect's state from 0 to 3.
        """
        if self.channels not in (4, 5):
            return None
        fourth = self._arranged(array)[..., 3]
        is_score = not ((fourth < 0).any() or (fourth > 1.05).any())
        if not (is_score or np.isin(np.nan_to_num(fourth), range(4)).all()) or not (fourth > 0).any():
            return None
        return fourth.astype(np.float32)

    def _arranged(self, array: np.ndarray) -> np.ndarray:
        values = array_axes.arranged(array, str(self.convention.axes), self._sizes(array))
        order = self.layout.other_orders.get(str(self.convention.joint_order))
        return values[:, :, : len(self.layout.joints)] if order is None else values[:, :, list(order)]

    def _sizes(self, array: np.ndarray) -> dict[str, int]:
        axes = str(self.convention.axes)
        for sizes in array_axes.sizes_for(array.shape, axes, len(self.layout.joints), self.layout.longer_lists):
            if sizes["C"] == self.channels:
                return sizes
        raise UserError(f"an array of shape {array.shape} does not have the axes {axes} of layout {self.layout.title}")

    def _changes_size(self, joints: np.ndarray) -> bool:
        has_no_unit = self.convention.unit not in METRES_IN
        return has_no_unit and body_cues.changes_size(sample_bodies(joints, self.layout), self.layout)

    def _metres_in_unit(self, joints: np.ndarray) -> float:
        if self.convention.unit in METRES_IN:
            return METRES_IN[str(self.convention.unit)]
        bodies = sample_bodies(joints, self.layout)
        height = stature(bodies, self.layout) if len(bodies) else 0
        return USUAL_STATURE / height if height else 1


def unit_for(height: float) -> str:
    """Choose the unit in which a person can be so tall."""
    for unit in ("m", "cm", "mm"):
        if _STATURES[0] <= height * METRES_IN[unit] <= _STATURES[1]:
            return unit
    return BODY_UNIT


def to_y_up(up: str, handedness: str) -> np.ndarray:
    """Give the (3, 3) matrix that takes a column of a file's coordinates to viewshift's."""
    matrix = np.array(UP_AXES[up], np.float32)
    if handedness == "left":
        matrix[0] *= -1
    return matrix
