"""GPUs for a machine that has none: `cuda:0`, `cuda:1` and `mps`.

A tensor that is sent to one stays in the CPU's memory, with a mark on its storage. It then reports that device, and
must keep a GPU's rules. This cannot see a GPU's own kernels, cuDNN, NCCL, `torch.compile`, or inside a backward pass,
and bfloat16 is the CPU's.
"""

import threading
from collections import Counter
from contextlib import contextmanager

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from viewshift.models import devices, loading

CPU = torch.device("cpu")
_ACROSS_DEVICES = {"copy_", "_foreach_copy_", "_has_compatible_shallow_copy_type", "__set__"}
_Generator = torch.Generator
_autocast = torch.autocast


class BrokenRule(Exception):
    """What a real GPU would refuse. It is no RuntimeError, so that no handler of the product hides it."""


class Gpus:
    """What a test can ask of the pretended GPUs, and do to them."""

    def __init__(self):
        self.calls = Counter()  # how many of torch's functions ran on each, by its name
        self.room = float("inf")  # the calls that they can take in all before their memory is full
        self.faulty = {}  # the name of one of torch's functions, and what a GPU wrongly does to its result
        self.capabilities = [(9, 0), (9, 0)]
        self._thread = threading.local()

    def fill(self, after=0):
        """Let the memory run out after that many more calls."""
        self.room = self.calls.total() + after

    def current(self):
        return getattr(self._thread, "index", 0)

    @contextmanager
    def making_current(self, device):
        before = self.current()
        self._thread.index = self.whole_name(device).index
        try:
            yield
        finally:
            self._thread.index = before

    def whole_name(self, device):
        device = torch.device("cuda", device) if isinstance(device, int) else torch.device(device)
        if device.type in ("cuda", "mps") and device.index is None:
            return torch.device(device.type, self.current() if device.type == "cuda" else 0)
        return device


class _Rules(TorchFunctionMode):
    def __init__(self, gpus):
        super().__init__()
        self.gpus = gpus

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        keywords = dict(keywords or {})
        name = function.__name__
        if name == "__get__":
            return _attribute(function, arguments[0])
        if name == "pin_memory":
            if _place(arguments[0]) != CPU:
                raise BrokenRule("only the CPU's tensors can be pinned")
            return arguments[0].clone()
        if name in ("to", "cpu", "cuda"):
            return self._moved(name, arguments, keywords)

        given = _tensors([arguments, list(keywords.values())])
        place = CPU if name in _ACROSS_DEVICES else _common_place(name, arguments, given)
        if keywords.get("device") is not None:
            place = self.gpus.whole_name(keywords["device"])
            keywords["device"] = CPU if _is_gpu(place) else place
        if keywords.get("generator") is not None and keywords["generator"].device.type != place.type:
            raise BrokenRule(f"{name} on {place} got a generator of {keywords['generator'].device}")
        if not _is_gpu(place):
            return function(*arguments, **keywords)

        if name in ("numpy", "__array__"):
            raise BrokenRule(f"NumPy cannot read a tensor on {place}")
        result = function(*arguments, **keywords)
        if name == "adaptive_avg_pool2d" and place.type == "mps":
            sides = zip(given[0].shape[-2:], result.shape[-2:], strict=True)
            if any(before % after for before, after in sides):
                raise BrokenRule("mps pools only into sizes that divide the input's")
        if name in self.gpus.faulty:
            result = self.gpus.faulty[name](result)
        return self._put(result, place, given)

    def _moved(self, name, arguments, keywords):
        tensor, *others = arguments
        copy = keywords.pop("copy", False)
        if name == "to":
            target, dtype, _, memory_format = torch._C._nn._parse_to(*others, **keywords)
            if others and isinstance(others[0], Tensor) and _is_gpu(_place(others[0])):
                target = _place(others[0])
        else:
            target, dtype, memory_format = next(iter(others), name), None, None
        source = _place(tensor)
        target = source if target is None else self.gpus.whole_name(target)
        moved = tensor.to(
            CPU if _is_gpu(target) else target,
            dtype or tensor.dtype,
            copy=copy or target != source,
            memory_format=memory_format or torch.preserve_format,
        )
        return self._put(moved, target, [tensor]) if _is_gpu(target) else moved

    def _put(self, result, place, given):
        """Mark a result's new tensors as being on that GPU."""
        old = [tensor.untyped_storage() for tensor in given]
        new = [tensor for tensor in _tensors([result]) if not any(tensor.untyped_storage() is one for one in old)]
        if new:
            if self.gpus.calls.total() >= self.gpus.room:
                raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 MiB.")
            self.gpus.calls[str(place)] += 1
        for tensor in new:
            if tensor.dtype == torch.float64:
                raise BrokenRule("float64 is slow on most GPUs, and mps has none")
            tensor.untyped_storage().pretended = place
        return result


def _is_gpu(device):
    return device.type in ("cuda", "mps")


def _place(tensor):
    return getattr(tensor.untyped_storage(), "pretended", tensor.device)


def _tensors(things):
    found = []
    for thing in things:
        if isinstance(thing, Tensor):
            found.append(thing)
        elif isinstance(thing, list | tuple):
            found += _tensors(thing)
    return found


def _attribute(getter, tensor):
    name = getattr(getter.__self__, "__name__", "")
    if name == "device":
        return _place(tensor)
    if name in ("is_cpu", "is_cuda", "is_mps"):
        return name == f"is_{_place(tensor).type}"
    value = getter(tensor)
    if name == "grad" and value is not None and _is_gpu(_place(tensor)):  # which the backward pass made unseen
        value.untyped_storage().pretended = _place(tensor)
    return value


def _common_place(name, arguments, given):
    """Give the device that a function runs on. A GPU takes single numbers from the CPU, and indices."""
    gpus = {place for place in map(_place, given) if _is_gpu(place)}
    if not gpus:
        return CPU
    is_indexing = name in ("__getitem__", "__setitem__")
    is_in_place = name.endswith("_") and not name.endswith("__")
    must_be_there = [] if is_indexing else [tensor for tensor in given if tensor.ndim]
    if is_indexing or is_in_place:
        must_be_there += _tensors(arguments[:1])
    places = gpus | set(map(_place, must_be_there))
    if len(places) > 1:
        raise BrokenRule(f"{name} got tensors on {' and '.join(sorted(map(str, places)))}")
    return gpus.pop()


class _AnyGenerator(_Generator):
    device = CPU

    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self.device = torch.device(device)


def _autocast_on_cpu(device_type, *others, **keywords):
    return _autocast("cpu", *others, **keywords)


@contextmanager
def pretended_gpus():
    """Give this thread the pretended GPUs for a block, and every thread that is started within it."""
    gpus = Gpus()
    run_thread = threading.Thread.run

    def run_by_the_rules(thread):
        with _Rules(gpus):
            run_thread(thread)

    def capability(device=None):
        return gpus.capabilities[gpus.whole_name("cuda" if device is None else device).index]

    of_cuda = {
        "device_count": lambda: len(gpus.capabilities),
        "init": lambda: None,
        "get_arch_list": lambda: ["sm_75", "sm_90"],
        "get_device_capability": capability,
        "get_device_name": lambda device: "a pretended GPU",
        "is_bf16_supported": lambda including_emulation=True: including_emulation or capability() >= (8, 0),
        "set_sync_debug_mode": lambda mode: None,
        "device": gpus.making_current,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, stand_in in of_cuda.items():
            patch.setattr(torch.cuda, name, stand_in)
        patch.setattr(torch.backends.cuda, "is_built", lambda: True)
        patch.setattr(torch.backends.mps, "is_available", lambda: True)
        patch.setattr(torch.backends.cudnn, "is_acceptable", lambda tensor: False)
        patch.setattr(torch.accelerator, "synchronize", lambda device: None)
        patch.setattr(torch, "Generator", _AnyGenerator)
        patch.setattr(torch, "autocast", _autocast_on_cpu)
        patch.setattr(torch, "compile", lambda function, **_: function)
        patch.setattr(threading.Thread, "run", run_by_the_rules)
        _forget_devices()
        try:
            with _Rules(gpus):
                yield gpus
        finally:
            _forget_devices()


def _forget_devices():
    loading._kept.cache_clear()
    devices._say_once.cache_clear()
