"""A model's answers to the changed versions of one clip. They are cached under the joints that they were given for."""

import json
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, Skeleton
from viewshift.evaluation.robustness.changes import Condition
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Classifies, can_embed

UNCHANGED = Condition("yaw", 0)
_STORE = cache.Cache("robustness", limit=10**9)
_ENTRY_VERSION = 2  # raise it when a change, or a model's preparing of a skeleton, computes something else
_BATCH = 17  # versions of a clip. A stop has to wait for one batch
_ENCODING = "encoding"


class CachedAnswers:
    """Asks one model. One without a hash of its weights, such as a user's own object, is asked anew every time."""

    def __init__(self, model: Classifies) -> None:
        self._model = model
        card = model.card.model_dump(mode="json") if model.card else None
        self._model_key = cache.key(version("viewshift"), _ENTRY_VERSION, model.name, model.weights_hash, card)

    def top_classes(
        self, clip: Clip, skeleton: Skeleton, conditions: Sequence[Condition], report: Callable[[], None]
    ) -> list[str]:
        """Give the model's top class for the clip under each condition. `report` is called before each batch."""
        key = self._key(clip, skeleton)
        entry = self._read(key)
        missing = list({one.title: one for one in conditions if one.title not in entry}.values())
        given = ModelInput(clip, skeleton)
        for start in range(0, len(missing), _BATCH):
            report()
            batch = missing[start : start + _BATCH]
            answers = self._model.classify([given.with_skeleton(one.applied(skeleton)) for one in batch])
            entry |= {one.title: answer.top_class for one, answer in zip(batch, answers, strict=True)}
            self._write(key, entry)
        return [entry[one.title] for one in conditions]

    def encoding(self, clip: Clip, skeleton: Skeleton) -> np.ndarray:
        """Give the unchanged clip's encoding (D,), of a model that has them."""
        assert can_embed(self._model)
        key = self._key(clip, skeleton)
        entry = self._read(key)
        if _ENCODING not in entry:
            entry[_ENCODING] = self._model.embed([ModelInput(clip, skeleton)])[0].tolist()
            self._write(key, entry)
        return np.array(entry[_ENCODING], np.float32)

    def _key(self, clip: Clip, skeleton: Skeleton) -> str:
        arrays = (skeleton.joints, skeleton.present, skeleton.lost, skeleton.inferred, skeleton.as_stored)
        return cache.key(
            self._model_key, clip.dataset.key, clip.dataset.fps, clip.aligned, skeleton.layout.name, arrays
        )

    def _read(self, key: str) -> dict[str, Any]:
        stored = _STORE.get(key) if self._model.weights_hash else None
        return json.loads(stored) if stored else {}

    def _write(self, key: str, entry: dict[str, Any]) -> None:
        if self._model.weights_hash:
            _STORE.put(key, json.dumps(entry).encode())
