"""Classifiers that other programs trained, as models: imported ONNX files, and HPGNet's checkpoints."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from viewshift import cache
from viewshift.data import splits
from viewshift.errors import Unfit
from viewshift.models.card import NO_PROTOCOL, Training
from viewshift.models.external.classifiers import hpgnet_file, onnx_file
from viewshift.models.external.classifiers.card import DATA_SETS, ClassifierCard
from viewshift.models.external.classifiers.conventions import network_inputs
from viewshift.models.model_input import ClipLike, ModelInput, as_clip, computed_once
from viewshift.models.results import ClassScores
from viewshift.models.spec import Capability

# From a batch of each of `network_inputs` to the logits (N, classes) and the encodings (N, D), where D may be 0.
Network = Callable[..., tuple[np.ndarray, np.ndarray]]

SUFFIXES = (onnx_file.SUFFIX, ".pt", ".pth", ".ckpt")
_CHUNK = 32  # clips that are prepared at once


class _Output(NamedTuple):
    scores: np.ndarray  # (classes,) probabilities
    encoding: np.ndarray  # (D,) what they come from


class ImportedClassifier:
    """A model with the capability `classify`, and `embed` if its network gives encodings. It takes any layout.

    Attributes:
        description: What its file says of it. It has no `card`, which describes a network that viewshift can build.
    """

    card = None
    crop_format = None
    stored = False

    def __init__(self, network: Network, description: ClassifierCard, weights_hash: str) -> None:
        self._network = network
        self.description = description
        self.weights_hash = weights_hash

    @property
    def name(self) -> str:
        return self.description.name

    @property
    def identity(self) -> str:
        """Its name and the hash of its file, as results store them."""
        return f"{self.name} {self.weights_hash}"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.description.classes

    @property
    def capabilities(self) -> frozenset[Capability]:
        return capabilities_of(self.description)

    @property
    def training(self) -> Training | None:
        """The data set and the split that it was trained on, as a card would give them. None if they are unknown."""
        if not self.description.dataset:
            return None
        dataset = DATA_SETS[self.description.dataset]
        return Training(
            dataset=dataset.key,
            title=dataset.title,
            protocol=self.description.protocol or NO_PROTOCOL,
            fold=1,
            clips=0,
            performers=(),
            rendered=False,
            step=1,
            steps=1,
            command="",
            split_rule=splits.RULE,
        )

    def about(self, given: ModelInput) -> str:
        return f"{self.name}, {self.description.provenance}"

    def classify(self, inputs: Sequence[ModelInput]) -> list[ClassScores]:
        return [
            ClassScores(self.identity, output.scores, self.classes, provenance=self.description.provenance)
            for output in computed_once(self, inputs, self._run)
        ]

    def embed(self, inputs: Sequence[ModelInput]) -> np.ndarray:
        return np.stack([output.encoding for output in computed_once(self, inputs, self._run)])

    def __repr__(self) -> str:
        return f"<Model {self.name}, {self.description.provenance}>"

    def predict(self, clip: ClipLike) -> ClassScores:
        """Score one clip, a `Skeleton` or an array of joints."""
        return self.classify([ModelInput(as_clip(clip))])[0]

    def _run(self, inputs: Sequence[ModelInput]) -> list[_Output]:
        outputs = []
        for start in range(0, len(inputs), _CHUNK):
            chunk = inputs[start : start + _CHUNK]
            prepared = [network_inputs(given.skeleton(), self.description, given.clip.dataset.fps) for given in chunk]
            logits, encodings = self._network(*(np.stack(arrays) for arrays in zip(*prepared, strict=True)))
            for given, row, encoding in zip(chunk, logits, encodings, strict=True):
                if not np.isfinite(row).all():
                    raise Unfit(f"{self.name} gives scores that are not numbers for {given.clip.name}")
                odds = np.exp(row - row.max())
                outputs.append(_Output(odds / odds.sum(), encoding))
        return outputs


def is_classifier_file(path: Path) -> bool:
    """Tell by its name whether a file is for `describe_classifier` and `load_classifier` to open or to refuse."""
    return path.suffix.lower() in SUFFIXES and path.is_file()


def capabilities_of(description: ClassifierCard) -> frozenset[Capability]:
    """Tell what a classifier can do, without loading it."""
    return frozenset({"classify", "embed"}) if description.has_encoding else frozenset({"classify"})


def describe_classifier(path: Path) -> ClassifierCard:
    """Read what a file says of its classifier. Loads neither torch nor the network.

    Raises:
        BadFile: If it cannot be opened. For another program's checkpoint, the message gives the `import` command.
    """
    return _describe(path, cache.identity(path))


def load_classifier(path: Path) -> ImportedClassifier:
    """Load a classifier, to run on the CPU. A file that has not changed gives the same object again."""
    return _load(path, cache.identity(path))


@lru_cache(maxsize=64)
def _describe(path: Path, file_identity: tuple[Any, ...]) -> ClassifierCard:
    if path.suffix.lower() == onnx_file.SUFFIX:
        return onnx_file.read_card(path)
    return hpgnet_file.read_card(path)


@lru_cache(maxsize=8)
def _load(path: Path, file_identity: tuple[Any, ...]) -> ImportedClassifier:
    description = describe_classifier(path)
    network: Network
    if path.suffix.lower() == onnx_file.SUFFIX:
        network = onnx_file.load_network(path)
    else:
        from viewshift.models.external.classifiers.hpgnet import load_hpgnet

        network = load_hpgnet(path)
    return ImportedClassifier(network, description, hashlib.sha256(path.read_bytes()).hexdigest()[:12])
