"""From a name, a run folder or a file to a model that can predict."""

from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from viewshift import cache
from viewshift.models.card import locate
from viewshift.models.checkpoint import load_checkpoint, network_on_cpu
from viewshift.models.devices import choose_device
from viewshift.models.placement import GpuFull, GpuModel, Placement
from viewshift.models.protocols import Model
from viewshift.models.registry import family_of
from viewshift.models.trained import TrainedModel


def load_model(name: str | Path, device: str = "auto") -> TrainedModel:
    """Load a bundled model, a run folder or a checkpoint, on CUDA where there is one."""
    network, card = load_checkpoint(locate(name), choose_device(device))
    return family_of(card.architecture).predictor(network, card)


def placed_model(path: Path, placement: Placement) -> Model:
    """Give a checkpoint's model on the placement's device, or on the CPU if that is full. The last few stay loaded."""
    device = str(choose_device(placement.device))
    if device == "cpu":
        return _kept(path, cache.identity(path), device)
    try:
        return cast(Model, GpuModel(_kept(path, cache.identity(path), device), placement, _kept_copy_on_cpu))
    except GpuFull:
        placement.leave_gpu()
    return placed_model(path, placement)


def require_device(name: str) -> None:
    """Raise a `UserError` if no model can be loaded on that device."""
    choose_device(name)


@lru_cache(maxsize=8)
def _kept(path: Path, file_identity: tuple[Any, ...], device: str) -> TrainedModel:
    return load_model(path, device)


@lru_cache(maxsize=8)
def _kept_copy_on_cpu(model: TrainedModel) -> TrainedModel:
    """Copy the weights from the GPU. Their file may hold a later step by now."""
    spec = model.card.architecture
    return family_of(spec).predictor(network_on_cpu(model.network, spec), model.card)
