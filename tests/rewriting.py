"""Writing a known motion as another program might: in any layout, order of axes, up axis, handedness and unit."""

import numpy as np

from viewshift.data.autodetect.conventions import Convention
from viewshift.geometry.layouts import LAYOUTS, convert

# The file's coordinates, from viewshift's x, y and z. Each is a rotation.
TURNS = {
    "y": lambda x, y, z: (x, y, z),
    "-y": lambda x, y, z: (-x, -y, z),
    "z": lambda x, y, z: (-x, z, y),
    "-z": lambda x, y, z: (-x, -z, -y),
    "x": lambda x, y, z: (y, -x, z),
    "-x": lambda x, y, z: (-y, x, z),
}
PER_METRE = {"m": 1, "cm": 100, "mm": 1000}
FOR_ONE = ("T,J,C", "C,T,J", "J,C,T", "T,C,J", "T,JC", "T,CJ", "1,T,J,C")
FOR_TWO = ("T,P,J,C", "P,T,J,C", "C,T,J,P", "T,PJC")


def written(joints, convention):
    """Write (T, P, J, 3) metres, which are in the convention's layout already."""
    x, y, z = np.moveaxis(joints, -1, 0)
    if convention.handedness == "left":
        x = -x
    values = np.stack(TURNS[convention.up](x, y, z), -1) * PER_METRE[convention.unit]
    sizes = {**dict(zip("TPJC", values.shape, strict=True)), "1": 1}
    order = [letter for letter in convention.axes if letter in "TPJC"]
    order += [letter for letter in "TPJC" if letter not in order]
    shape = [int(np.prod([sizes[letter] for letter in group])) for group in convention.axes.split(",")]
    return values.transpose(["TPJC".index(letter) for letter in order]).reshape(shape)


def rewritten(joints, layout, rng, ups=("y", "-y", "z")):
    """Give an array in a random convention, that convention, and the joints that it stands for."""
    target = LAYOUTS[rng.choice(list(LAYOUTS))]
    truth = Convention(
        layout=target.name,
        axes=str(rng.choice(FOR_ONE if joints.shape[1] == 1 else FOR_TWO)),
        up=str(rng.choice(ups)),
        handedness=str(rng.choice(["right", "left"])),
        unit=str(rng.choice(list(PER_METRE))),
    )
    expected = convert(joints, layout, target)
    return written(expected, truth), truth, expected
