"""Commands for scene flow and the cache."""

import io
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

import viewshift
from viewshift.cache import size_text
from viewshift.cli.console import ProgressBars, print_json, print_table, say
from viewshift.cli.options import ClipName, Device, Json, Paths
from viewshift.data.io import images
from viewshift.errors import BadFile
from viewshift.files import refuse_existing, write_whole


def flow(
    paths: Paths,
    out: Annotated[Path | None, Option("--out", "-o", metavar="DIR", help="In place of the cache folder.")] = None,
    clip: ClipName = None,
    colour: Annotated[bool, Option(help="Keep the colour crops too, for models that take colour.")] = True,
    device: Device = "auto",
    workers: Annotated[int | None, Option(min=1, help="Processes; by default one for each core.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what it would take.")] = False,
    as_json: Json = False,
) -> None:
    """Compute the scene flow of clips with colour and depth, for training and the window. Run it again to resume."""
    with ProgressBars() as bars:
        facts = viewshift.prepare_flow(
            paths,
            out,
            clip=clip,
            colour=colour,
            device=device,
            workers=workers,
            dry_run=dry_run,
            progress=bars,
            say=bars.say,
        )
    if as_json:
        print_json(facts)


def flow_pair(
    picture1: Annotated[Path, Argument(metavar="I1", help="The first picture, 8-bit colour or grey.")],
    depth1: Annotated[Path, Argument(metavar="Z1", help="Its 16-bit depth, on the same pixel grid.")],
    picture2: Annotated[Path, Argument(metavar="I2", help="The second picture.")],
    depth2: Annotated[Path, Argument(metavar="Z2", help="Its depth.")],
    fov: Annotated[float, Option(metavar="DEG", help="The horizontal field of view.")],
    depth_scale: Annotated[float, Option(metavar="N", help="The stored depth of one metre.")],
    out: Annotated[Path, Option("--out", "-o", metavar="F.npy", help="The file to write.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace that file if it exists.")] = False,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Compute one pair's scene flow at half its size: (H, W, 3) metres right, down and away."""
    if out.suffix.lower() != ".npy":
        raise BadFile(out, "the flow is a NumPy array; give a name that ends in .npy")
    refuse_existing(out, overwrite)
    result = viewshift.flow_pair(picture1, depth1, picture2, depth2, fov=fov, depth_scale=depth_scale, device=device)
    buffer = io.BytesIO()
    np.save(buffer, result)
    write_whole(out, buffer.getvalue())
    say(f"Wrote {out}: {result.shape[1]}x{result.shape[0]} pixels, metres right, down and away")
    stored = images.decode(depth1, images.opencv().IMREAD_UNCHANGED)
    missing = int((stored == 0).sum())
    total = stored.size
    if missing:
        say(f"{missing} of the {total} pixels of {depth1} have no depth; the flow is written as zero there")
    if as_json:
        print_json({"file": str(out), "shape": result.shape, "pixels": total, "pixels_without_depth": missing})


def cache(
    clear: Annotated[bool, Option("--clear", help="Empty the caches, but for prepared clips.")] = False,
    clear_all: Annotated[bool, Option("--clear-all", help="Also delete the prepared clips.")] = False,
    as_json: Json = False,
) -> None:
    """Say where the caches are and how large, or empty them. VIEWSHIFT_CACHE names another folder for them."""
    if clear or clear_all:
        say(f"Freed {size_text(viewshift.clear_cache(prepared=clear_all))}")
    facts = viewshift.cache_info()
    if as_json:
        print_json(facts)
        return
    print(facts["folder"])
    print_table([("cache", "size"), *((name, size_text(size)) for name, size in facts["bytes"].items())])
    for place in facts["elsewhere"]:
        print(f"Prepared clips are also read from {place}")


COMMANDS = (flow, flow_pair, cache)
