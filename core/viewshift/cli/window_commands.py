"""The command that opens the window."""

from typing import Annotated

from typer import Option

from viewshift.cli.options import Device, Paths
from viewshift.launch_window import show


def open_window(
    paths: Paths,
    clip: Annotated[str | None, Option(metavar="NAME", help="Start on this clip.")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="M", help="A model, or results. A second of one kind is compared.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Open the window on some data, on results, on a saved session or on an exported figure."""
    show(*paths, clip=clip, models=model or (), device=device)
