"""The order of an array's axes, written as in "T,J,C": frames (T), people (P), joints (J) and coordinates (C).

Commas part the array's axes. Letters that stand together share one axis, so "T,JC" is a table with a row for each
frame, and the columns x, y and z of the first joint, then of the second. "1" is an axis of length 1 that means nothing.
A first axis "N", as in "N,T,J,C", has a whole clip in each place.
"""

from collections.abc import Collection, Iterator
from itertools import permutations

import numpy as np

from viewshift.errors import UserError

MAX_SLOTS = 6  # the people that an array may have room for
_MAX_CHANNELS = 12  # values for each joint, of which the first three are x, y and z
_SHARED_CHANNELS = (3, 4, 2)  # the numbers of values that are tried where joints and coordinates share an axis
_OTHER_LETTERS = str.maketrans("VM", "JP")  # as ST-GCN names the joints and the people
_FORMS = (
    *("T,J,C", "T,P,J,C", "T,JC", "T,CJ", "T,PJC", "TJ,C", "T,P,JC", "T,PJ,C"),
    *("J,C", "JC", "CJ", "P,J,C", "PJC"),  # one frame
)


def parse(text: str) -> str:
    """Write an order of axes in its one usual way. Without commas, as in "CTVM", each letter is an axis.

    Raises:
        UserError: If it is no order of axes.
    """
    letters = text.upper().translate(_OTHER_LETTERS).replace(" ", "").strip("()")
    groups = letters.split(",") if "," in letters else list(letters)
    of_one_clip = groups[1:] if groups[:1] == ["N"] else groups
    used = "".join(group for group in of_one_clip if group != "1")
    if not all(groups) or len(set(used)) < len(used) or not {"J", "C"} <= set(used) <= set("TPJC"):
        raise UserError(
            f"{text!r:.40} is no order of axes; write one as T,J,C or C,T,J,P or T,JC, "
            "with T for frames, P for people, J for joints and C for coordinates, and a first N for several clips"
        )
    return ",".join(groups)


def has_clips(axes: str | None) -> bool:
    """Whether an order of axes starts with one of whole clips."""
    return axes is not None and axes.startswith("N,")


def fitted_to(shape: tuple[int, ...], axes: str | None) -> str | None:
    """Leave out the axis of clips for an array that lacks it, as each one of those clips does."""
    if axes and has_clips(axes) and axes.count(",") == len(shape):
        return axes.removeprefix("N,")
    return axes


def orders_for(shape: tuple[int, ...]) -> Iterator[str]:
    """List the orders that an array of this shape might have, the more usual first."""
    long_axes = [axis for axis, length in enumerate(shape) if length != 1]
    short_axes = [axis for axis, length in enumerate(shape) if length == 1]
    for form in _FORMS:
        groups = form.split(",")
        lacks_room_for_frames = "T" not in form and form != "J,C" and not short_axes
        if len(groups) != len(long_axes) or lacks_room_for_frames:
            continue
        for order in permutations(groups):
            named = dict(zip(long_axes, order, strict=True))
            if "T" not in form and short_axes:
                named[short_axes[0]] = "T"
            yield ",".join(named.get(axis, "1") for axis in range(len(shape)))


def sizes_for(shape: tuple[int, ...], axes: str, joints: int, longer: Collection[int] = ()) -> Iterator[dict[str, int]]:
    """List the ways to give each letter a length, so that an array of this shape has that many joints.

    An axis that is the joints' alone may also have one of the `longer` lengths.
    """
    groups = axes.split(",")
    if len(groups) != len(shape) or 0 in shape:
        return
    if "J" in groups and shape[groups.index("J")] in longer:
        joints = shape[groups.index("J")]
    for channels in (shape[groups.index("C")],) if "C" in groups else _SHARED_CHANNELS:
        sizes = {"J": joints, "C": channels, "1": 1}
        for group, length in zip(groups, shape, strict=True):
            unknown = [letter for letter in group if letter not in sizes]
            known = 1
            for letter in group:
                known *= sizes.get(letter, 1)
            if length % known or len(unknown) > 1 or (not unknown and length != known):
                break
            sizes.update(dict.fromkeys(unknown, length // known))
        else:
            has_idle_letter = any(sizes.get(letter) == 1 and letter not in groups for letter in "TP")
            if 2 <= channels <= _MAX_CHANNELS and sizes.get("P", 1) <= MAX_SLOTS and not has_idle_letter:
                yield sizes


def arranged(array: np.ndarray, axes: str, sizes: dict[str, int]) -> np.ndarray:
    """Rearrange an array with these axes, whose lengths `sizes_for` gave, as (T, P, J, C).

    Of several clips, that gives the first.
    """
    if has_clips(axes):
        array = array[0]
    letters = [letter for letter in axes if letter in "TPJC"]
    letters += [letter for letter in "TP" if letter not in letters]
    split = array.reshape([sizes.get(letter, 1) for letter in letters])
    return split.transpose([letters.index(letter) for letter in "TPJC"])
