"""Scene flow from colour and depth, and the caches that hold it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from typing import Any

import numpy as np

from viewshift import cache as caches
from viewshift.api.arguments import Place, as_paths
from viewshift.checking import checked
from viewshift.cores import MOST_PROCESSES, cores
from viewshift.data.catalogue import Problem, open_catalogue
from viewshift.errors import BadFile, UserError
from viewshift.files import refuse_inside, typed_path
from viewshift.progress import Progress, shown
from viewshift.sceneflow.prepared_store import PreparedStore, places, remember

_NAMED = 20  # problems of one kind that get a line each; a folder may hold thousands of clips without colour
_WORKERS_PER_GPU = 16  # decoding video for one keeps about that many cores busy
_WORKER_GPU_BYTES = 6 * 10**9


@checked
def prepare_flow(
    data: Place | Sequence[Place],
    out: Place | None = None,
    *,
    clip: str | None = None,
    colour: bool = True,
    device: str = "auto",
    workers: int | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    say: Callable[[str], None] = print,
) -> dict[str, Any]:
    """Compute the scene flow of clips with colour and depth, as the command `flow` does, and give its JSON.

    The keywords are that command's options, and `say` is given each line that it would print. Call it again to carry
    on. It starts processes that import your script, so in a script call it under `if __name__ == "__main__":`.
    """
    from viewshift.sceneflow import bulk

    if workers is not None and workers < 1:
        raise UserError(f"workers is {workers}, but must be 1 or more")
    if workers is not None and workers > MOST_PROCESSES:
        raise UserError(f"--workers is {workers}, and this system takes {MOST_PROCESSES} at most")
    paths = as_paths(data)
    place = None if out is None else typed_path(out)
    store = PreparedStore(place=place)
    refuse_inside(store.folder, paths)
    if store.folder.is_file():
        raise BadFile(store.folder, "is a file; give a folder for the prepared clips")
    catalogue = open_catalogue(*paths)
    given = catalogue.clips if clip is None else [catalogue[clip]]
    lacking = {}
    for one in given:
        if problem := bulk.without_flow(one):
            lacking[one] = problem
    clips = [one for one in given if one not in lacking]
    _name_problems(catalogue.problems, "in listing the data", say)
    if not clips:
        raise UserError(f"{clip or catalogue.title}: true flow needs a clip with both colour and masked depth")
    _name_problems(list(lacking.values()), "left out", say)
    slots = _slots(device, workers)
    faults = []
    with shown(progress) as progress, _enough_memory(slots[0], "run again with fewer --workers"):
        work = bulk.plan(clips, colour, True, store, progress)
        size = caches.size_text(work.size)
        free = caches.size_text(store.free())
        say(f"{len(work.clips)} of {len(clips)} clips to prepare: about {size} in {store.folder}, {free} free")
        if not dry_run:
            if work.clips:
                store.require_room(work.size)
            if place:
                remember(place)
            for fault in bulk.prepare_apart(
                catalogue, work.clips, colour, store, slots[: len(work.clips) or 1], progress
            ):
                faults.append(fault)
                if len(clips) > 1:
                    say(f"left out: {fault.cause}")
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
    counts = {"clips": len(given), "with_flow": with_flow, "to_prepare": to_prepare}
    return {**counts, "folder": str(store.folder), "problems": list(map(asdict, problems))}


def _name_problems(problems: Sequence[Problem], heading: str, say: Callable[[str], None]) -> None:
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


@checked
def flow_pair(
    picture1: Place,
    depth1: Place,
    picture2: Place,
    depth2: Place,
    *,
    fov: float,
    depth_scale: float,
    device: str = "cpu",
) -> np.ndarray:
    """Compute the scene flow between two pictures, at half their size: (H, W, 3) metres right, down and away.

    Each is a file of 8-bit colour or grey, with its 16-bit depth on the same grid. `fov` is the horizontal field of
    view in degrees, and `depth_scale` the stored depth of one metre. The flow is zero where there is no depth.
    """
    from viewshift.sceneflow.pair import pair_flow

    files = (typed_path(picture1), typed_path(depth1), typed_path(picture2), typed_path(depth2))
    gpu = next(iter(_gpus(device)), None)
    with _enough_memory(gpu, "use --device cpu"):
        return pair_flow(files, fov, depth_scale, gpu)


def cache_info() -> dict[str, Any]:
    """Give the caches' `folder`, the `bytes` of each, and the folders `elsewhere` that prepared clips are read from."""
    sizes = caches.sizes() | caches.sizes(kept=True)
    return {"folder": str(caches.folder()), "bytes": sizes, "elsewhere": list(map(str, places()))}


@checked
def clear_cache(*, prepared: bool = False) -> int:
    """Empty the caches, and with `prepared` delete the prepared clips too. Gives the bytes that were freed."""
    return caches.clear() + (caches.clear(kept=True) if prepared else 0)
