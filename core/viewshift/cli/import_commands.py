"""The command that makes a portable classifier of a network in the user's own repository."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import viewshift
from viewshift.cli.console import model_output_aside, print_json, print_table, say
from viewshift.cli.options import Json
from viewshift.errors import UserError
from viewshift.geometry.layouts import layout_named

_CONVENTIONS = "st-gcn, 2s-agcn, ctr-gcn, ctr-gcn-120, ctr-gcn-ucla, hpgnet, pyskl or sgn."
_CLASSES = "A text file with a name on each line; or ntu60, ntu120 or nucla."


def import_(
    config: Annotated[str, Argument(metavar="CONFIG.yaml", help="The config that you test with.", show_default=False)],
    weights: Annotated[str, Option(metavar="W.pt", help="Your checkpoint.", show_default=False)],
    out: Annotated[str, Option("--out", "-o", metavar="M.onnx", help="The file to write.", show_default=False)],
    classes: Annotated[str | None, Option(metavar="FILE", help=_CLASSES)] = None,
    convention: Annotated[str | None, Option(metavar="NAME", help=f"How clips are prepared: {_CONVENTIONS}")] = None,
    stream: Annotated[str | None, Option(metavar="NAME", help="joint, bone, joint-motion or bone-motion.")] = None,
    layout: Annotated[str | None, Option(metavar="NAME", help="The joint layout that it takes, as ntu25.")] = None,
    joints: Annotated[str | None, Option(metavar="0,1,...", help="Only these joints of the layout.")] = None,
    frames: Annotated[int | None, Option(metavar="N", help="The length of its input.")] = None,
    people: Annotated[int | None, Option(metavar="N", help="How many bodies its input has.")] = None,
    crop: Annotated[float | None, Option(metavar="SHARE", help="How much of a clip CTR-GCN's feeder keeps.")] = None,
    protocol: Annotated[str | None, Option(metavar="NAME", help="The split that it was trained on.")] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="What to call it, if not as the file.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it is there.")] = False,
    as_json: Json = False,
) -> None:
    """Write your ST-GCN, 2s-AGCN, CTR-GCN or the like as one file that opens as a model.

    Run it in your repository's top folder: it runs your network's code. Options say what the config does not.
    """
    say(f"Building the network of {config}, exporting it and checking the result. This can take a minute.")
    with model_output_aside():
        facts = viewshift.import_classifier(
            config,
            weights,
            out,
            classes=classes,
            convention=convention,
            stream=stream,
            layout=layout,
            joints=None if joints is None else _numbers(joints),
            frames=frames,
            people=people,
            crop=crop,
            protocol=protocol,
            name=name,
            overwrite=overwrite,
        )
    if as_json:
        print_json(facts)
        return
    from viewshift.models.external.classifiers.model import describe_classifier

    path, difference = Path(facts["path"]), facts["difference"]
    card = describe_classifier(path)
    layout_title = layout_named(card.layout).title
    print_table(
        [
            ("wrote", str(path)),
            ("model", f"{card.name}, {card.provenance}"),
            ("classes", f"{len(card.classes)}, from {card.classes[0]!r} to {card.classes[-1]!r}"),
            ("convention", f"{card.convention}, {card.stream} stream"),
            ("input", f"{card.frames} frames of {card.people} × {card.input_shapes[0][2]} joints of {layout_title}"),
            ("encoding", "the input of its last layer" if card.has_encoding else "none: no one layer gives its scores"),
            ("check", f"the file's outputs are within {difference:.0e} of the network's"),
        ]
    )


def _numbers(text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise UserError(f"--joints is {text!r}, but must be numbers with commas between them") from None


import_.__name__ = "import"  # the command's name, which Python keeps for itself
COMMANDS = (import_,)
