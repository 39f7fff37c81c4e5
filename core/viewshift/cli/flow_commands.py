"""Commands for scene flow and the cache."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from viewshift import cache as caches
from viewshift.cli.console import ProgressBars, print_json, print_table, say
from viewshift.cli.options import ClipName, Device, Json, Paths
from viewshift.cores import MOST_PROCESSES, cores
from viewshift.data.catalogue import Problem, open_catalogue
from viewshift.data.io import images
from viewshift.errors import BadFile, UserError
from viewshift.files import refuse_existing, refuse_inside, write_whole
from viewshift.sceneflow.prepared_store import PreparedStore, places, remember

_NAMED = 20  # problems of one kind that get a line each; a folder may hold thousands of clips without colour
_WORKERS_PER_GPU = 16  # decoding video for one keeps about that many cores busy
_WORKER_GPU_BYTES = 6 * 10**9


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
    from viewshift.sceneflow import bulk

    if workers is not None and workers > MOST_PROCESSES:
        raise UserError(f"--workers is {workers}, and this system takes {MOST_PROCESSES} at most")
    store = PreparedStore(place=out)
    refuse_inside(store.folder, tuple(paths))
    if store.folder.is_file():
        raise BadFile(store.folder, "is a file; give a folder for the prepared clips")
    catalogue = open_catalogue(*paths)
    given = catalogue.clips if clip is None else [catalogue[clip]]
    lacking = {}
    for one in given:
        if problem := bulk.without_flow(one):
            lacking[one] = problem
    clips = [one for one in given if one not in lacking]
    _name_problems(catalogue.problems, "in listing the data")
    if not clips:
        raise UserError(f"{clip or catalogue.title}: true flow needs a clip with both colour and masked depth")
    _name_problems(list(lacking.values()), "left out")
    slots = _slots(device, workers)
    faults = []
    with ProgressBars() as bars, _enough_memory(slots[0], "run again with fewer --workers"):
        work = bulk.plan(clips, colour, True, store, bars)
        size = caches.size_text(work.size)
        free = caches.size_text(store.free())
        bars.say(f"{len(work.clips)} of {len(clips)} clips to prepare: about {size} in {store.folder}, {free} free")
        if not dry_run:
            if work.clips:
                store.require_room(work.size)
            if out:
                remember(out)
            for fault in bulk.prepare_apart(catalogue, work.clips, colour, store, slots[: len(work.clips) or 1], bars):
                faults.append(fault)
                if len(clips) > 1:
                    bars.say(f"left out: {fault.cause}")
    if len(faults) == len(clips):
        raise UserError(faults[0].cause)

    to_prepare = len(work.clips) if dry_run else 0
    with_flow = len(clips) - len(faults) - to_prepare
    problems = [*catalogue.problems, *lacking.values(), *sorted(faults, key=lambda fault: fault.clip)]
    summary = f"{with_flow} of {len(given)} clips have their flow"
    if lacking or faults:
        summary += f"; left out: {len(lacking) + len(faults)}"
    if catalogue.problems:
        summary += f"; problems in listing the data: {len(catalogue.problems)}"
    say(summary)
    if as_json:
        counts = {"clips": len(given), "with_flow": with_flow, "to_prepare": to_prepare}
        print_json({**counts, "folder": str(store.folder), "problems": list(map(asdict, problems))})


def _name_problems(problems: Sequence[Problem], heading: str) -> None:
    for problem in problems[:_NAMED]:
        say(f"{heading}: {problem.cause}")
    if len(problems) > _NAMED:
        say(f"{heading}: {len(problems) - _NAMED} more, which --json names")


def _gpus(device: str) -> list[str]:
    """List the GPUs that `--device` stands for: one, all that work, or none."""
    if device == "cpu":
        return []
    if device == "mps":
        raise UserError("--device mps: scene flow is solved on CUDA or on the CPU")
    from viewshift.models.devices import choose_device, devices

    choose_device(device)  # refuses a device that cannot be used, and says why "auto" passes over one
    return [name for name in devices() if name.startswith("cuda") and device in ("auto", "cuda", name)]


def _enough_memory(gpu: str | None, advice: str) -> AbstractContextManager[None]:
    if gpu is None:
        return nullcontext()
    from viewshift.models.devices import enough_memory

    return enough_memory(advice)


def _slots(device: str, workers: int | None) -> list[str | None]:
    """Give each worker its GPU, or None for the CPU."""
    most = min(cores(), MOST_PROCESSES)
    gpus = _gpus(device)
    if not gpus:
        return [None] * (workers or most)
    import torch

    fitting = min(torch.cuda.get_device_properties(gpu).total_memory for gpu in gpus) // _WORKER_GPU_BYTES
    count = workers or min(most, len(gpus) * min(max(fitting, 1), _WORKERS_PER_GPU))
    return [gpus[index % len(gpus)] for index in range(count)]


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
    from viewshift.sceneflow.pair import pair_flow

    if out.suffix.lower() != ".npy":
        raise BadFile(out, "the flow is a NumPy array; give a name that ends in .npy")
    refuse_existing(out, overwrite)
    gpu = next(iter(_gpus(device)), None)
    with _enough_memory(gpu, "use --device cpu"):
        result = pair_flow((picture1, depth1, picture2, depth2), fov, depth_scale, gpu)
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
        freed = caches.clear()
        if clear_all:
            freed += caches.clear(kept=True)
        say(f"Freed {caches.size_text(freed)}")
    sizes = caches.sizes() | caches.sizes(kept=True)
    if as_json:
        print_json({"folder": str(caches.folder()), "bytes": sizes, "elsewhere": list(map(str, places()))})
        return
    print(caches.folder())
    print_table([("cache", "size"), *((name, caches.size_text(size)) for name, size in sizes.items())])
    for place in places():
        print(f"Prepared clips are also read from {place}")


COMMANDS = (flow, flow_pair, cache)
