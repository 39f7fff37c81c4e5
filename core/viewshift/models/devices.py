"""Where, and at what precision, the networks run."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from viewshift.errors import UserError

_ADVICE = "docs/install.md says how to choose another build of torch"


def choose_device(name: str = "auto") -> torch.device:
    """Turn "auto", "cpu", "cuda" or "cuda:N" into a device that works.

    "auto" takes a GPU if torch can run on one, else the CPU. It says once, on standard error, why it passed over a GPU.

    Raises:
        UserError: If the named device is not on this machine, or torch cannot run on it.
    """
    if name == "cpu":
        return torch.device(name)
    gpus, unusable = devices()[:-1], unusable_gpus()
    if name == "auto":
        for gpu, cause in unusable.items():
            _say_once(f"Not using {gpu}: {cause}; {_ADVICE}")
        if not gpus:
            return torch.device("cpu")
    if name in ("auto", "cuda") and gpus:
        return torch.device("cuda" if gpus[0] == "cuda:0" else gpus[0])
    if name in gpus:
        return torch.device(name)
    if cause := unusable.get("cuda:0" if name == "cuda" else name, ""):
        raise UserError(f"device {name!r} cannot be used: {cause}; {_ADVICE}")
    raise UserError(f"device {name!r} is not on this machine, which has {', '.join(devices())}")


def devices() -> list[str]:
    """List the devices that torch can run on: the GPUs, then the CPU."""
    unusable = unusable_gpus()
    return [*(gpu for gpu in _installed_gpus() if gpu not in unusable), "cpu"]


def unusable_gpus() -> dict[str, str]:
    """Name each GPU that is installed but that this build of torch cannot run on, with the cause."""
    if not (gpus := _installed_gpus()):
        return {}
    build = f"torch {torch.__version__}"
    try:
        torch.cuda.init()
    except RuntimeError as error:
        first_sentence = " ".join(str(error).split()).split(". ")[0]
        return dict.fromkeys(gpus, f"{build} cannot start CUDA {torch.version.cuda} ({first_sentence})")
    built_for = [int(match[1]) for name in torch.cuda.get_arch_list() if (match := re.match(r"sm_(\d+)", name))]
    oldest = divmod(min(built_for, default=0), 10)  # "sm_75" is compute capability 7.5
    return {
        gpu: f"{build} needs compute capability {oldest[0]}.{oldest[1]}, and this GPU has {found[0]}.{found[1]}"
        for gpu in gpus
        if (found := torch.cuda.get_device_capability(gpu)) < oldest
    }


def _installed_gpus() -> list[str]:
    """List the GPUs that the driver reports. torch counts them even if that driver is too old for it."""
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


@cache
def _say_once(text: str) -> None:
    logging.getLogger("viewshift").warning(text)


def reduced_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)


@contextmanager
def enough_memory(advice: str = "free some of it, or choose the device cpu") -> Iterator[None]:
    """torch's own message is a paragraph on its allocator."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise UserError(f"the GPU is out of memory; {advice}") from None
