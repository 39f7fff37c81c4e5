"""Estimating a body's joints from the skin markers of Vicon's Plug-in Gait, or of the older set that CMU used."""

from collections.abc import Mapping

import numpy as np

from viewshift.errors import UserError
from viewshift.geometry.own_layouts import layout_from_names

LAYOUT = layout_from_names(
    ["pelvis", "neck", "head"]
    + [
        f"{side} {part}"
        for side in ("left", "right")
        for part in ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "foot")
    ]
)
# Lengths are in distances between the two markers at the front of the pelvis, about 24 cm.
_HIP = (0.36, -0.30, -0.19)  # outwards, up and forwards from between those markers (Bell et al., 1990)
_INSIDE = {"knee": 0.22, "ankle": 0.16}  # from a marker on the outside of the leg to the joint
_BELOW_SHOULDER = 0.17


class _Markers:
    """One person's markers, each (T, 3) and NaN where it was not seen."""

    def __init__(self, markers: Mapping[str, np.ndarray]) -> None:
        self._markers = {name: places for name, places in markers.items() if np.isfinite(places).any()}
        self.missing: list[str] = []

    def mean(self, *choices: str, otherwise: np.ndarray | None = None) -> np.ndarray:
        """Average the first choice of markers, such as "LWRA LWRB", that is all there."""
        for choice in choices:
            if all(name in self._markers for name in choice.split()):
                return np.mean([self._markers[name] for name in choice.split()], 0)
        if otherwise is not None:
            return otherwise
        self.missing += [name for name in choices[0].split() if name not in self._markers]
        return np.full((1, 3), np.nan)


def is_marker_set(names: set[str]) -> bool:
    return {"LKNE", "RKNE"} <= names


def joints_from(markers: Mapping[str, np.ndarray]) -> np.ndarray:
    """Estimate the (T, J, 3) joints of `LAYOUT`. One is NaN where a marker that it needs was not seen.

    Raises:
        UserError: If a marker that is needed is never seen.
    """
    found = _Markers(markers)
    front_left, front_right = (found.mean(f"{side}ASI", f"{side}FWT") for side in "LR")
    front = (front_left + front_right) / 2
    back = found.mean("LPSI RPSI", "SACR", "LBWT RBWT")
    shoulders = found.mean("LSHO RSHO")
    across = front_right - front_left
    width = np.linalg.norm(across, axis=-1, keepdims=True)
    up = _unit(np.cross(across, front - back)) * width
    forwards = _unit(np.cross(up, across)) * width
    down_trunk = _unit((front + back) / 2 - shoulders) * width
    joints = {}
    for side, mark, outwards in (("left", "L", -across), ("right", "R", across)):
        joints[f"{side} shoulder"] = found.mean(f"{mark}SHO") + _BELOW_SHOULDER * down_trunk
        elbow = found.mean(f"{mark}ELB")
        wrist = found.mean(f"{mark}WRA {mark}WRB", f"{mark}WRA", f"{mark}WRB", f"{mark}WRI")
        joints[f"{side} elbow"] = elbow
        joints[f"{side} wrist"] = wrist
        joints[f"{side} hand"] = found.mean(f"{mark}FIN", otherwise=wrist + 0.28 * (wrist - elbow))
        joints[f"{side} hip"] = front + _HIP[0] * outwards + _HIP[1] * up + _HIP[2] * forwards
        joints[f"{side} knee"] = found.mean(f"{mark}KNE") - _INSIDE["knee"] * outwards
        joints[f"{side} ankle"] = found.mean(f"{mark}ANK") - _INSIDE["ankle"] * outwards
        joints[f"{side} foot"] = found.mean(f"{mark}TOE")
    joints["pelvis"] = (joints["left hip"] + joints["right hip"]) / 2
    joints["neck"] = found.mean("C7 CLAV", otherwise=shoulders)
    joints["head"] = found.mean("LFHD RFHD LBHD RBHD", "LFHD RBHD", "RFHD LBHD", otherwise=shoulders - 0.9 * down_trunk)
    if found.missing:
        raise UserError(f"lacks the markers {', '.join(dict.fromkeys(found.missing))}; a whole body is needed")
    return np.stack([joints[name] for name in LAYOUT.joints], 1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
