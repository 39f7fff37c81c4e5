"""Comparing what two devices computed. Each array stands alone, as a large one would hide a small one's fault."""

import dataclasses

import numpy as np


def named_arrays(result, name=""):
    """Give the floating-point arrays of a result by their names, however deep they lie."""
    if isinstance(result, np.ndarray | float):
        return {name: np.asarray(result)} if np.asarray(result).dtype.kind == "f" else {}
    if dataclasses.is_dataclass(result):
        result = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    if isinstance(result, list | tuple):
        result = dict(enumerate(result))
    arrays = {}
    if isinstance(result, dict):
        for key, part in result.items():
            arrays |= named_arrays(part, f"{name}.{key}" if name else str(key))
    return arrays


def differences(ours, reference, floor=0.0):
    """Give, for each array of two results, the size of their difference over that of the reference's.

    An array that is zero but for rounding has no size to go by. So each counts as at least `floor` times the size of
    the median array. One that is missing, has another shape or is not finite differs infinitely.
    """
    ours, reference = named_arrays(ours), named_arrays(reference)
    if not reference:
        raise ValueError("there is no array to compare")
    least = floor * np.median([_size(array) for array in reference.values()])
    shares = {}
    for name in reference | ours:
        one, other = ours.get(name), reference.get(name)
        if one is None or other is None or one.shape != other.shape or not np.isfinite([one, other]).all():
            shares[name] = np.inf
        else:
            shares[name] = _size(one - other) / max(_size(other), least, 1e-30)
    return shares


def _size(array):
    """The root of the mean square."""
    return float(np.sqrt(np.mean(np.square(array, dtype=np.float64)))) if array.size else 0.0
