"""Telling from a body's own shape that its file means something else: confidences, another axis, another order."""

import numpy as np

from viewshift.geometry.layout_record import Layout

_REAL_MISFIT = 0.3  # the worst of 3,800 real clips has 0.26
_TANGLE_MISFIT = 0.4


def has_confidence_for_depth(body: np.ndarray, layout: Layout) -> bool:
    """Whether the third values of a body (N, J, 3) are a 2D pose estimator's confidences.

    Those lie between 0 and 1. A true depth that does so too keeps the bones' lengths steadier than x and y alone do.
    """
    third = body[..., 2]
    if ((third >= 0) & (third <= 1.05)).mean() < 0.98:  # some estimators' scores pass 1 a little
        return False
    with_third = bone_lengths(body, layout).std(0).sum()
    without = bone_lengths(body[..., :2], layout).std(0).sum()
    return bool(with_third >= 0.9 * without)


def order_fault(body: np.ndarray, layout: Layout) -> str | None:
    """Say why the joints of a body (N, J, 3) cannot be in the layout's order, or give None if they can."""
    if not layout.usual_lengths:
        return None
    misfit = _misfit(body, layout)
    if misfit <= _REAL_MISFIT:
        return None
    fault = f"has bones that do not fit layout {layout.name}"
    for name, order in layout.other_orders.items():
        if _misfit(body[:, order], layout) < min(_REAL_MISFIT, 0.6 * misfit):
            return f"{fault}; they fit the joint order of {name}, so save skeleton[..., {list(order)}, :]"
    if misfit > _TANGLE_MISFIT:
        return f"{fault}; put its joints in that layout's order: {', '.join(layout.joints)}"
    return None


def other_up_axis(body: np.ndarray, layout: Layout) -> str | None:
    """The axis, "-y", "z" or "-z", along which a body (N, J, 3) stands, if it never stands along y."""
    rise = body[:, layout.shoulders].mean(1) - body[:, layout.ankles].mean(1)
    _, y, z = (rise / np.linalg.norm(rise, axis=1, keepdims=True).clip(1e-9)).T
    if y.max() > 0.5:
        return None
    if np.median(y) < -0.7:
        return "-y"
    if abs(np.median(z)) > 0.9:
        return "z" if np.median(z) > 0 else "-z"
    return None


def bone_lengths(body: np.ndarray, layout: Layout) -> np.ndarray:
    """Measure the bones (N, bones) of a body (N, J, 3)."""
    parents, children = np.transpose(layout.bones)
    return np.linalg.norm(body[:, children] - body[:, parents], axis=-1)


def _misfit(body: np.ndarray, layout: Layout) -> float:
    """Measure, from 0 to 2, how far the bones' shares of their total length are from the usual. Lost ones aside."""
    lengths = np.median(bone_lengths(body, layout), 0)
    usual = np.array(layout.usual_lengths)[lengths > 0]
    lengths = lengths[lengths > 0]
    return float(np.abs(lengths / lengths.sum() - usual / usual.sum()).sum())
