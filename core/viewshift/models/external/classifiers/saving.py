"""`viewshift.save_classifier`, and the card that it makes from what a user says of their classifier."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import ValidationError

from viewshift.checking import checked
from viewshift.data.formats.ntu import NTU
from viewshift.data.formats.nucla import NUCLA
from viewshift.data.io.text import read_text
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path
from viewshift.models.external.classifiers.card import DATA_SETS, ClassifierCard, Convention, card_fault
from viewshift.models.external.classifiers.conventions import CONVENTIONS

if TYPE_CHECKING:
    from torch import nn

# A known list's name, the path of a text file with a name on each line, or the names themselves.
Classes = str | os.PathLike[str] | Sequence[str]

# Each with its data set's key and its names. A protocol's name begins with that of its list.
KNOWN_CLASSES = {
    "ntu60": (NTU.key, NTU.classes[:60]),
    "ntu120": (NTU.key, NTU.classes),
    "nucla": (NUCLA.key, NUCLA.classes),
}


def new_card(
    name: str,
    *,
    classes: Classes,
    convention: str,
    stream: str = "joint",
    layout: str = "ntu25",
    joints: Sequence[int] = (),
    frames: int | None = None,
    people: int | None = None,
    crop: float | None = None,
    protocol: str = "",
) -> ClassifierCard:
    """Make a card. What is None takes the value that the convention's authors use."""
    recipe = CONVENTIONS[convention_named(convention)]
    if isinstance(classes, str) and classes in KNOWN_CLASSES:
        dataset, names = KNOWN_CLASSES[classes]
        protocols = [known.name for known in DATA_SETS[dataset].protocols if known.name.startswith(f"{classes}-")]
        if protocol and protocol not in protocols:
            raise UserError(f"the protocol is {protocol!r}, but those of {classes} are {', '.join(protocols)}")
        provenance = f"imported, trained on {DATA_SETS[dataset].title} ({protocol or 'split unknown'})"
    else:
        if protocol:
            raise UserError(f"a protocol goes only with the classes {', '.join(KNOWN_CLASSES)}")
        dataset = ""
        names = _class_names(classes)
        provenance = "imported, trained on its author's own classes"
    fields = {
        "name": name,
        "classes": names,
        "layout": layout,
        "joints": tuple(joints),
        "convention": convention.lower(),
        "stream": stream,
        "frames": recipe.frames if frames is None else frames,
        "people": recipe.people if people is None else people,
        "crop": recipe.crop if crop is None else crop,
        "dataset": dataset,
        "protocol": protocol,
        "provenance": provenance,
    }
    try:
        return ClassifierCard.model_validate(fields)
    except ValidationError as error:
        raise UserError(card_fault(error)) from None


def convention_named(name: str) -> Convention:
    """Check the name of a convention, in any case."""
    for convention in CONVENTIONS:
        if convention == name.lower():
            return convention
    raise UserError(f"unknown convention {name!r}; the conventions are {', '.join(CONVENTIONS)}")


def _class_names(classes: Classes) -> tuple[str, ...]:
    if not isinstance(classes, str | os.PathLike):
        return tuple(classes)
    path = typed_path(os.fspath(classes))
    if not path.is_file():
        raise BadFile(path, f"no such file of class names, and not one of {', '.join(KNOWN_CLASSES)}")
    names = tuple(line.strip() for line in read_text(path).splitlines() if line.strip())
    if len(names) < 2:
        raise BadFile(path, "must name two or more classes, each on a line of its own")
    return names


@checked
def save_classifier(
    module: "nn.Module",
    path: str | os.PathLike[str],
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
    from viewshift.models.external.classifiers.exporting import write_classifier  # which imports torch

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
