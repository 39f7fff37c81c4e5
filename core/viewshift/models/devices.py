"""Where, and at what precision, the networks run."""

import logging
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import torch

from viewshift.errors import UserError
from viewshift.models.placement import GpuFull, device_name

_ADVICE = "install a build of torch that suits it"
# Only torch's own allocator raises OutOfMemoryError. The driver, cuBLAS, cuDNN and mps raise errors with these words.
_LACK_OF_MEMORY = re.compile(r"(CUDA error:|MPS backend) out of memory|CU(BLAS|DNN|SOLVER)_STATUS_\w*ALLOC\w*_FAILED")


def choose_device(name: str = "auto") -> torch.device:
    """Turn "auto", "cpu", "cuda", "cuda:N" or "mps" into a device that works.

    "auto" takes a GPU if torch can run on one, else the CPU. It says once, on standard error, why it passed over a GPU.
    It never takes Apple's "mps", on which nothing here has been tested.

    Raises:
        UserError: If the named device is not on this machine, or torch cannot run on it.
    """
    name = device_name(name)
    if name == "cpu":
        return torch.device(name)
    if name == "mps" and torch.backends.mps.is_available():
        _say_once("Device mps is untested; compare a result with the CPU's before you rely on it")
        return torch.device(name)
    gpus = devices()[:-1]
    unusable = unusable_gpus()
    if name == "auto":
        for gpu, cause in unusable.items():
            _say_once(f"Not using {gpu}: {cause}; {_ADVICE}")
        if not gpus:
            return torch.device("cpu")
    if name in ("auto", "cuda") and gpus:
        return torch.device("cuda" if gpus[0] == "cuda:0" else gpus[0])
    if name in gpus:
        return torch.device(name)
    cause = unusable.get("cuda:0" if name == "cuda" else name, "")
    if name.startswith("cuda") and not torch.backends.cuda.is_built():
        cause = _without_cuda()
    if cause:
        raise UserError(f"device {name!r} cannot be used: {cause}; {_ADVICE}")
    raise UserError(f"device {name!r} is not on this machine, which has {', '.join(devices())}")


def devices() -> list[str]:
    """List the tested devices that torch can run on: the CUDA GPUs, then the CPU."""
    unusable = unusable_gpus()
    return [*(gpu for gpu in _installed_gpus() if gpu not in unusable), "cpu"]


def unusable_gpus() -> dict[str, str]:
    """Name each GPU that is installed but that this build of torch cannot run on, with the cause."""
    if not torch.backends.cuda.is_built():  # such a build counts no GPU, but NVIDIA's driver comes with this program
        return {"the GPU": _without_cuda()} if shutil.which("nvidia-smi") else {}
    gpus = _installed_gpus()
    if not gpus:
        return {}
    build = f"torch {torch.__version__}"
    try:
        torch.cuda.init()
    except RuntimeError as error:
        first_sentence = " ".join(str(error).split()).split(". ")[0]
        return dict.fromkeys(gpus, f"{build} cannot start CUDA {torch.version.cuda} ({first_sentence})")
    built_for = [int(number) for number in re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))]
    oldest = divmod(min(built_for, default=0), 10)  # "sm_75" is compute capability 7.5
    needs = f"{build} needs compute capability {oldest[0]}.{oldest[1]}"
    causes = {}
    for gpu in gpus:
        major, minor = torch.cuda.get_device_capability(gpu)
        if (major, minor) < oldest:
            causes[gpu] = f"{needs}, and this GPU has {major}.{minor}"
    return causes


def _without_cuda() -> str:
    return f"torch {torch.__version__} is a build without CUDA"


def _installed_gpus() -> list[str]:
    """List the GPUs that the driver reports. torch counts them even if that driver is too old for it."""
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


@cache
def _say_once(text: str) -> None:
    logging.getLogger("viewshift").warning(text)


def reduced_precision(device: torch.device, wanted: bool) -> AbstractContextManager[object]:
    """Run a block in bfloat16 if it is wanted and the hardware has it. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        with torch.cuda.device(device):  # both of these calls ask the current GPU
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return torch.autocast("cuda", torch.bfloat16, enabled=wanted and native)
    if device.type == "cpu":
        return torch.autocast("cpu", torch.bfloat16, enabled=wanted and torch.cpu._is_avx512_bf16_supported())
    return nullcontext()


class _LstmPrecision:
    """cuDNN has one precision for the whole process, so it is put back only when the last thread is done with it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._before = ""

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = torch.backends.cudnn.rnn.fp32_precision  # type: ignore[attr-defined]
                torch.backends.cudnn.rnn.fp32_precision = "ieee"  # type: ignore[attr-defined]
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                torch.backends.cudnn.rnn.fp32_precision = self._before  # type: ignore[attr-defined]


_LSTM_PRECISION = _LstmPrecision()


def full_precision_lstms() -> AbstractContextManager[None]:
    """Run a block's LSTMs in full float32. On a GPU they default to TF32, whose three digits lose millimetres."""
    return _LSTM_PRECISION


@contextmanager
def enough_memory(advice: str = "free some of it, or choose the device cpu") -> Iterator[None]:
    """Turn a GPU's lack of memory into a short message with that advice. torch's own is a paragraph."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or _LACK_OF_MEMORY.search(str(error)):
            raise GpuFull(f"the GPU is out of memory; {advice}") from None
        raise
