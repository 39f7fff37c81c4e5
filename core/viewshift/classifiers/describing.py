"""From what a user says of their classifier to its card."""

import os
from collections.abc import Sequence

from pydantic import ValidationError

from viewshift.classifiers.card import DATA_SETS, ClassifierCard, Convention, card_fault
from viewshift.classifiers.conventions import CONVENTIONS
from viewshift.data.formats.ntu import NTU
from viewshift.data.formats.nucla import NUCLA
from viewshift.data.io.text import read_text
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path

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
