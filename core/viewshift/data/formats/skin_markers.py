"""Estimating a body's joints from markers on the skin, named in upper case and without "_".

The sets are Vicon's Plug-in Gait, the older one that CMU used, and the anatomical landmarks of Visual3D and Qualisys.

Plug-in Gait's names have L or R before them, and the landmarks are written as `L_IAS`.

- Hip: `ASI` (`FWT`) and `PSI` (`BWT`, or one `SACR`), or `IAS` and `IPS`, by the proportions of Bell et al. (1990).
- Knee and ankle: `KNE` and `ANK`, moved about 5 and 4 cm inwards; or between `FLE` and `FME`, and `FAL` and `TAM`.
- Foot: `TOE`, `FM2`, or `FM1` and `FM5`.
- Shoulder: `SHO`, `SAJ`, `CAJ` or `SAE`, moved about 4 cm down.
- Elbow: `ELB`, or between `HLE` and `HME`. Wrist: between `WRA` and `WRB`, or `RSP` and `USP` or `UHE`.
- Hand, head and neck are optional: `FIN` or `HM2`; `FHD` and `BHD`; `C7` and `CLAV`, or `CV7` and `SJN`.
"""

from collections.abc import Mapping

import numpy as np

from viewshift.data.own_layouts import layout_from_names
from viewshift.errors import UserError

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
# Plug-in Gait's marker, the landmarks on the outside and the inside, and the way from the outside to the joint.
_LEG = {"knee": ("KNE", "FLE", "FME", 0.22), "ankle": ("ANK", "FAL", "TAM", 0.16)}
_WRIST = ("*WRA *WRB", "*WRA", "*WRB", "*WRI", "*RSP *USP", "*RSP *UHE")  # "*" stands for the side
_BELOW_SHOULDER = 0.17


class _Markers:
    """One person's markers, each (T, 3) and NaN where it was not seen."""

    def __init__(self, markers: Mapping[str, np.ndarray]) -> None:
        self._markers = {name: places for name, places in markers.items() if np.isfinite(places).any()}
        self.missing: list[str] = []

    def between(self, outer: str, inner: str) -> np.ndarray | None:
        """Give the middle between the markers on the two sides of a joint, if both are there."""
        return self.mean(f"{outer} {inner}") if self._markers.keys() >= {outer, inner} else None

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
    return {"LKNE", "RKNE"} <= names or {"LFLE", "RFLE"} <= names


def joints_from(markers: Mapping[str, np.ndarray]) -> np.ndarray:
    """Estimate the (T, J, 3) joints of `LAYOUT`. One is NaN where a marker that it needs was not seen.

    Raises:
        UserError: If a marker that is needed is never seen.
    """
    found = _Markers(markers)
    front_left, front_right = (found.mean(f"{side}ASI", f"{side}FWT", f"{side}IAS") for side in "LR")
    front = (front_left + front_right) / 2
    back = found.mean("LPSI RPSI", "SACR", "LBWT RBWT", "LIPS RIPS")
    tops = {mark: found.mean(*(mark + name for name in ("SHO", "SAJ", "CAJ", "SAE"))) for mark in "LR"}
    shoulders = (tops["L"] + tops["R"]) / 2
    across = front_right - front_left
    width = np.linalg.norm(across, axis=-1, keepdims=True)
    up = _unit(np.cross(across, front - back)) * width
    forwards = _unit(np.cross(up, across)) * width
    down_trunk = _unit((front + back) / 2 - shoulders) * width
    joints = {}
    for side, mark, outwards in (("left", "L", -across), ("right", "R", across)):
        joints[f"{side} shoulder"] = tops[mark] + _BELOW_SHOULDER * down_trunk
        elbow = found.mean(f"{mark}ELB", f"{mark}HLE {mark}HME", f"{mark}HLE")
        wrist = found.mean(*(choice.replace("*", mark) for choice in _WRIST))
        joints[f"{side} elbow"] = elbow
        joints[f"{side} wrist"] = wrist
        joints[f"{side} hand"] = found.mean(f"{mark}FIN", f"{mark}HM2", otherwise=wrist + 0.28 * (wrist - elbow))
        joints[f"{side} hip"] = front + _HIP[0] * outwards + _HIP[1] * up + _HIP[2] * forwards
        for part, (name, outer, inner, inside) in _LEG.items():
            middle = found.between(mark + outer, mark + inner)
            if middle is None:
                middle = found.mean(mark + name, mark + outer) - inside * outwards
            joints[f"{side} {part}"] = middle
        joints[f"{side} foot"] = found.mean(f"{mark}TOE", f"{mark}FM2", f"{mark}FM1 {mark}FM5", f"{mark}FM1")
    joints["pelvis"] = (joints["left hip"] + joints["right hip"]) / 2
    joints["neck"] = found.mean("C7 CLAV", "CV7 SJN", otherwise=shoulders)
    joints["head"] = found.mean("LFHD RFHD LBHD RBHD", "LFHD RBHD", "RFHD LBHD", otherwise=shoulders - 0.9 * down_trunk)
    if found.missing:
        raise UserError(f"lacks the markers {', '.join(dict.fromkeys(found.missing))}; a whole body is needed")
    return np.stack([joints[name] for name in LAYOUT.joints], 1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
