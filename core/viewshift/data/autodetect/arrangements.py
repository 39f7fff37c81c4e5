"""The ways to see an array as the joints of a layout, and how like a person each makes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from viewshift.data.autodetect import array_axes, body_cues
from viewshift.data.autodetect.conventions import OWN_ORDER, Convention
from viewshift.geometry.anatomy import has_confidence_for_depth
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import LAYOUTS, layout_named

FITS = 0.31  # the most misfit that a layout is taken with
FITS_IF_STATED = 0.45
NO_FIT = 2
LINE = 0.05  # a body that is narrower than this share of its length is no body
_FLAT = 0.004  # one that is thinner than this has no depth


@dataclass(frozen=True)
class Arrangement:
    """One way to see an array as joints of a layout, with a sample of the bodies that it gives."""

    convention: Convention
    layout: Layout
    values: np.ndarray  # (T, P, J, C), a view of the array
    bodies: np.ndarray  # (N, J, 3), with a depth of zero if the array has none
    misfit: float


def layouts_under(stated: Convention) -> list[Layout]:
    return list(LAYOUTS.values()) if stated.layout is None else [layout_named(stated.layout)]


def orders_under(stated: Convention, shape: tuple[int, ...]) -> list[str]:
    return list(array_axes.orders_for(shape)) if stated.axes is None else [stated.axes]


def arrangements(array: np.ndarray, stated: Convention) -> Iterator[Arrangement]:
    """List the arrangements that the array's shape allows, and that agree with what is stated."""
    for axes, layout in product(orders_under(stated, array.shape), layouts_under(stated)):
        joint_orders = [OWN_ORDER, *layout.other_orders]
        if stated.layout or stated.joint_order:
            joint_orders = [name for name in joint_orders if name == (stated.joint_order or OWN_ORDER)]
        for sizes in array_axes.sizes_for(array.shape, axes, len(layout.joints), layout.longer_lists):
            values = array_axes.arranged(array, axes, sizes)[:, :, : len(layout.joints)]
            sample = body_cues.sample_bodies(values[..., :3], layout)
            if sizes["C"] == 2:
                sample = np.dstack([sample, np.zeros(sample.shape[:2])])
            for name in joint_orders:
                bodies = sample if name == OWN_ORDER else sample[:, list(layout.other_orders[name])]
                misfit = body_cues.misfit(bodies, layout) if len(bodies) else NO_FIT
                if misfit <= FITS_IF_STATED and body_cues.extents(bodies)[1] < LINE:
                    misfit = NO_FIT
                yield Arrangement(Convention(layout.name, axes, joint_order=name), layout, values, bodies, misfit)


def fitting(found: list[Arrangement], stated: Convention) -> list[Arrangement]:
    """Keep the arrangements that make a person in three dimensions, the best first."""
    limit = FITS if stated.layout is None else FITS_IF_STATED
    return sorted((one for one in found if one.misfit <= limit and not lack_of_depth(one)), key=lambda one: one.misfit)


def least_misfit(array: np.ndarray, stated: Convention) -> float:
    """Give the misfit of the best arrangement that makes a person, or `NO_FIT` if none does."""
    return min((one.misfit for one in fitting(list(arrangements(array, stated)), stated)), default=NO_FIT)


def lack_of_depth(found: Arrangement) -> str | None:
    """Say why an arrangement's bodies are not in three dimensions, or give None if they are."""
    bodies = found.bodies
    spans = np.median(np.ptp(bodies, axis=1), 0)
    if not spans.all():
        return "has no depth"
    if _has_confidences(found):
        return "has confidences from 0 to 1 in place of depth"
    return "has no depth" if spans.min() < _FLAT * spans.max() else None


def _has_confidences(found: Arrangement) -> bool:
    """Whether the third values are from 0 to 1, and do nothing for the bones' steadiness or their proportions."""
    bodies = found.bodies
    third = bodies[..., 2]
    if third.min() < 0 or third.max() > 1.05:
        return False
    if np.ptp(bodies[..., :2], axis=1).max() > 4:  # pixels
        return True
    if np.median(third) < 0.35:  # the heights of someone who lies on the floor
        return False
    if len(bodies) > 2 and has_confidence_for_depth(bodies, found.layout):
        return True
    return body_cues.misfit(bodies * [1, 1, 0], found.layout) < found.misfit
