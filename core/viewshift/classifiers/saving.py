"""`viewshift.save_classifier`. This module imports nothing heavy until it is called."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from viewshift.files import typed_path

if TYPE_CHECKING:
    from torch import nn


def save_classifier(
    module: "nn.Module",
    path: str | Path,
    *,
    classes: str | os.PathLike[str] | Sequence[str],
    convention: str,
    stream: str = "joint",
    layout: str = "ntu25",
    joints: Sequence[int] = (),
    frames: int | None = None,
    people: int | None = None,
    crop: float | None = None,
    axes: str | None = None,
    protocol: str = "",
    name: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write a skeleton classifier as one `.onnx` file, which opens wherever a model does.

    The file is checked against the module before it is written. What is None takes the convention's usual value.

    Args:
        module: The network, with its weights. It is left as it is.
        path: The file to write.
        classes: "ntu60", "ntu120" or "nucla"; or the names; or a text file with a name on each line.
        convention: How its clips were prepared: "st-gcn", "2s-agcn", "ctr-gcn", "ctr-gcn-120", "ctr-gcn-ucla",
            "hpgnet", "pyskl" or "sgn".
        stream: "joint", "bone", "joint-motion" or "bone-motion".
        layout: The joint layout that it takes.
        joints: The joints of that layout that it takes, counted from 0, if it does not take all in their order.
        frames: The length of its input.
        people: How many bodies its input has.
        crop: The share of a clip that CTR-GCN's conventions for NTU keep.
        axes: The order of its input's axes, as "NCTVM": clips, coordinates, frames, joints and people. Brackets
            merge axes, as in "NT(MVC)".
        protocol: The split that it was trained on, such as "ntu60-xview".
        name: What lists and figures call it. By default, the file's name.
        overwrite: Whether to replace a file that is there.
    """
    from viewshift.classifiers.describing import new_card
    from viewshift.classifiers.exporting import write_classifier

    path = typed_path(path)
    card = new_card(
        path.stem if name is None else name,
        classes=classes,
        convention=convention,
        stream=stream,
        layout=layout,
        joints=joints,
        frames=frames,
        people=people,
        crop=crop,
        protocol=protocol,
    )
    write_classifier(module, card, path, axes, overwrite)
