"""Writing a user's torch network as a classifier file, once that file gives the network's own answers."""

import copy
import logging
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile, UserError
from viewshift.files import refuse_existing, write_whole
from viewshift.models.external.classifiers import onnx_file
from viewshift.models.external.classifiers.card import ClassifierCard
from viewshift.models.external.classifiers.conventions import CONVENTIONS, network_inputs
from viewshift.models.external.classifiers.legacy_code import OnCpu, reported_as

_FILE_AXES = "NTMVC"  # clips, frames, people, joints and coordinates, in the letters of ST-GCN
_TOLERANCE = 1e-3  # as a share of the largest output. Rounding gives about 1e-6
_LAST_LAYERS = (nn.Linear, nn.Conv1d, nn.Conv2d)
_SGNS_CODES = ("spa", "tem")  # of the joints and the frames. SGN repeats them for a fixed batch, and the file takes one


class _Adapter(nn.Module):
    """Gives a user's network the inputs and the outputs that `onnx_file` describes.

    Attributes:
        last_layer: The name of the layer whose input is given as the encoding. None for no encoding.
        gives_probabilities: Whether the network ends in a softmax, which must then be undone.
    """

    def __init__(self, network: nn.Module, axes: str, class_count: int) -> None:
        super().__init__()
        self.network = network
        self.last_layer: str | None = None
        self.gives_probabilities = False
        self._axes = [[_FILE_AXES.index(letter) for letter in group] for group in _axis_groups(axes)]
        self._class_count = class_count

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        with _recording(self.network) as calls:
            scores = self.scores(inputs)
        logits = scores.clamp(min=1e-30).log() if self.gives_probabilities else scores
        if self.last_layer is None:
            return (logits,)
        return logits, calls[self.last_layer][0].reshape(1, -1)

    def arranged(self, given: Tensor) -> Tensor:
        """Copy one of the file's inputs into the network's own axes."""
        ordered = given.permute([axis for group in self._axes for axis in group])
        shape = [math.prod(given.shape[axis] for axis in group) for group in self._axes]
        return ordered.clone(memory_format=torch.contiguous_format).reshape(shape)

    def scores(self, inputs: Sequence[Tensor]) -> Tensor:
        """Give the network's own scores (1, classes) for one clip."""
        ordered = [self.arranged(given) for given in inputs]
        with OnCpu():
            answer = self.network(ordered[0] if len(ordered) == 1 else ordered)
        outputs = _tensors_in(answer)
        fitting = [output for output in outputs if output.numel() == self._class_count]
        if len(fitting) != 1:
            shapes = " and ".join(str(tuple(output.shape)) for output in outputs) or "no tensor"
            raise UserError(
                f"the network gives {shapes} for one clip, and must give one row of {self._class_count} scores"
            )
        return fitting[0].reshape(1, -1)

    def study(self, clips: Sequence[Sequence[Tensor]]) -> None:
        """Set `gives_probabilities` and `last_layer` from what the network does with some clips."""
        with _recording(self.network) as calls:
            scores = torch.cat([self.scores(inputs) for inputs in clips])
        self.gives_probabilities = bool(scores.min() >= 0 and (scores.sum(1) - 1).abs().max() < 1e-4)
        for name, (_, output) in calls.items():
            row = output.flatten()
            if len(row) == self._class_count:
                forms = (row, row.softmax(0), row.log_softmax(0))
                if any(torch.allclose(form, scores[-1], atol=1e-6) for form in forms):
                    self.last_layer = name


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse a place that a classifier cannot be written to."""
    if path.suffix != onnx_file.SUFFIX:
        raise BadFile(path, f"an imported classifier's name ends in {onnx_file.SUFFIX}")
    refuse_existing(path, overwrite)


def write_classifier(
    network: nn.Module, card: ClassifierCard, path: Path, axes: str | None = None, overwrite: bool = False
) -> tuple[ClassifierCard, float]:
    """Export a network, check the result against it, and only then write the file. The network is left as it is.

    Returns:
        The card as it was written, and the largest difference of the file's outputs from the network's, as a share.
    """
    check_destination(path, overwrite)
    axes = axes or CONVENTIONS[card.convention].axes
    with reported_as("the network could not be copied"):
        adapter = _Adapter(_plain_copy(network), axes, len(card.classes)).eval()
    clips = _trial_clips(card)
    example = clips[0]
    shape = tuple(adapter.arranged(example[0]).shape)
    with reported_as(f"the network failed on an input of {shape} ({axes})"), torch.no_grad():
        adapter.study(clips)
        expected = [adapter(*inputs) for inputs in clips]
    if not all(output.isfinite().all() for outputs in expected for output in outputs):
        raise UserError("the network gives values that are not numbers; check its weights")

    card = card.model_copy(update={"has_encoding": adapter.last_layer is not None})
    if _is_untrained(adapter):
        card = card.model_copy(update={"provenance": "imported, untrained", "protocol": ""})
    with reported_as("the network could not be exported to ONNX"):
        content = onnx_file.file_content(_exported(adapter, example), card)
        onnx_file.checked_card(path, content)
        difference = _difference(onnx_file.OnnxNetwork(content), clips, expected)
    if not difference <= _TOLERANCE:
        cause = "it may draw random numbers, or keep state from one call to the next"
        raise UserError(f"the export differs from the network by {difference:.1%}, so nothing was written; {cause}")
    write_whole(path, content)
    return card, difference


def _axis_groups(axes: str) -> list[str]:
    """Give the letters of each axis of a network's input: "NT(MVC)" has "N", "T" and "MVC"."""
    groups = [group.strip("()") for group in re.findall(r"\(\w+\)|.", axes)]
    if not all(groups) or sorted("".join(groups)) != sorted(_FILE_AXES):
        raise UserError(
            f"axes is {axes!r}, but must be the letters N, C, T, V and M in the order of the network's input, "
            'with brackets round those that share an axis, as in "NT(MVC)"'
        )
    return groups


def _plain_copy(network: nn.Module) -> nn.Module:
    """Copy a network to the CPU, without the wrappers of training."""
    if not isinstance(network, nn.Module):
        raise UserError(f"the network must be a torch.nn.Module, and this is a {type(network).__name__}")
    if isinstance(network, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return _plain_copy(network.module)
    children = dict(network.named_children())
    if "_orig_mod" in children:  # torch.compile
        return _plain_copy(children["_orig_mod"])
    is_recognizer = any(base.__name__ == "BaseRecognizer" for base in type(network).__mro__)
    if is_recognizer:  # of pyskl or MMAction2, whose own forward wants labels and gives NumPy arrays
        network = nn.Sequential(*(children[name] for name in ("backbone", "neck", "cls_head") if name in children))
    network = copy.deepcopy(network).cpu().float()
    for name in _SGNS_CODES:
        if isinstance(codes := vars(network).get(name), Tensor) and (codes == codes[:1]).all():
            setattr(network, name, codes[:1].cpu())
    return network


def _trial_clips(card: ClassifierCard) -> list[tuple[Tensor, ...]]:
    """Prepare three of the demo's clips, the last of which has two people."""
    demo = open_catalogue("demo")
    skeletons = [demo[name].bodies() for name in ("throw-p1-c1", "sit-down-p1-c2", "two-people-meeting-p1-c3")]
    return [tuple(torch.tensor(array)[None] for array in network_inputs(skeleton, card)) for skeleton in skeletons]


def _exported(adapter: _Adapter, example: tuple[Tensor, ...]) -> Any:
    """Give the ONNX model, without the exporter's remarks on its own workings."""
    outputs = ["logits"] if adapter.last_layer is None else ["logits", "encoding"]
    inputs = ["skeleton", "motion"][: len(example)]
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            program = torch.onnx.export(
                adapter, example, input_names=inputs, output_names=outputs, dynamo=True, verbose=False
            )
    finally:
        logger.setLevel(level)
    assert program
    return program.model_proto


def _difference(
    exported: onnx_file.OnnxNetwork, clips: Sequence[Sequence[Tensor]], expected: Sequence[Sequence[Tensor]]
) -> float:
    """Give the largest difference between two outputs, as a share of the largest value in the network's."""
    shares = []
    for inputs, outputs in zip(clips, expected, strict=True):
        answers = exported(*(given.numpy() for given in inputs))
        for answer, output in zip(answers, outputs, strict=False):  # there may be no encoding
            shares.append(np.abs(answer - output.numpy()).max() / max(float(output.abs().max()), 1e-6))
    return float(np.max(shares))


def _is_untrained(network: nn.Module) -> bool:
    """Tell whether the network has batch norms, and none of them has ever seen a batch."""
    means = [buffer for name, buffer in network.named_buffers() if name.endswith("running_mean")]
    return bool(means) and not any(mean.any() for mean in means)


def _tensors_in(answer: object) -> list[Tensor]:
    """List the tensors in what a network returned, which may be a tuple or a dict."""
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, tuple | list):
        return [tensor for part in answer for tensor in _tensors_in(part)]
    return [answer] if isinstance(answer, Tensor) else []


@contextmanager
def _recording(network: nn.Module) -> Iterator[dict[str, tuple[Tensor, Tensor]]]:
    """Keep, by name, the latest input and output of each layer that could be the network's last."""
    calls = {}
    layers = {name: layer for name, layer in network.named_modules() if isinstance(layer, _LAST_LAYERS)}

    def record(name: str, layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        if inputs:  # a layer that is called with a keyword has none
            calls[name] = (inputs[0], output)

    # A hook is told its name, as the exporter calls it with a stand-in for the layer if some layers are shared.
    hooks = [layer.register_forward_hook(partial(record, name)) for name, layer in layers.items()]
    try:
        yield calls
    finally:
        for hook in hooks:
            hook.remove()
