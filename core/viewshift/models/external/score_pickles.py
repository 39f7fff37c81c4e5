"""The test scores that the ST-GCN family saves: a pickled dict from each clip's name, or its row, to its logits.

Keys that are clips' file names, as 2s-AGCN's and Shift-GCN's, match those clips. CTR-GCN's `test_0`, `test_1`, ...
match the rows of the opened `.npz`, and also NTU's own files if the pickle is a whole published test side. Plain
numbers, as CTR-GCN's on N-UCLA, cannot be matched. The logits go through a softmax. On NTU, 60 or 120 scores are NTU's
classes; on a user's data they take the names in its `classes.txt`.
"""

import pickletools
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from viewshift import cache
from viewshift.clip import Clip
from viewshift.data.discovery.clip_names import FILE_ENDING, safe_name
from viewshift.data.formats import ntu
from viewshift.data.io.arrays import in_npz
from viewshift.data.io.pickles import read_pickle
from viewshift.errors import BadFile, Unfit
from viewshift.models.external import ntu_test_order
from viewshift.models.external.result_validation import numbered_classes
from viewshift.models.external.user_model import ExternalModel, NoResult
from viewshift.models.results import ClassScores

PICKLE_SUFFIXES = (".pkl", ".pickle")
_ROW = re.compile(r"test_(\d+)")  # CTR-GCN's name for a row of its test array
_CLIP_OF_ROW = re.compile(r".+_test_(\d{5,})")  # and viewshift's
_HEAD_BYTES = 1000


class ScoreModel(ExternalModel):
    """A score pickle as a model. All the clips that it covers are test clips."""

    def __init__(self, path: Path) -> None:
        self._table = _ScoreTable(path)
        super().__init__(path.name, self._table.scores_of, self._table.result(0, is_ntu=False), stored=True)

    def require_one_clip_a_row(self, clips: Iterable[Clip]) -> None:
        """Refuse data in which two clips have the name of one row, as only one of them can have been scored."""
        owners: dict[int, Clip] = {}
        for clip in clips:
            row = self._table.row_of(clip)
            if row is not None and (first := owners.setdefault(row, clip)) is not clip:
                files = " and ".join(dict.fromkeys(str(one.files["skeleton"]) for one in (first, clip)))
                raise Unfit(
                    f"{self.name} has one row for both {first.name} and {clip.name}, which have the same name in "
                    f"{files}; open only the file that the model was tested on"
                )


def is_score_pickle(path: Path) -> bool:
    """Tell scores from pickled data by how the file starts: with a dict, whose first value is a NumPy array."""
    if path.suffix.lower() not in PICKLE_SUFFIXES or not path.is_file():
        return False
    steps = []
    with suppress(ValueError, OSError), path.open("rb") as file:  # the head ends in the middle of a step
        for opcode, argument, _ in pickletools.genops(file.read(_HEAD_BYTES)):
            if opcode.name in ("EMPTY_DICT", "DICT", "EMPTY_LIST", "LIST") or isinstance(argument, str):
                steps.append(opcode.name if argument is None else argument)
    return bool(steps) and steps[0].endswith("DICT") and any(step.startswith("numpy") for step in steps[1:3])


def score_model(path: Path) -> ScoreModel:
    """Open a score pickle as a stored model. A file that has not changed gives the same object again."""
    return _score_model(path, cache.identity(path))


@lru_cache(maxsize=4)
def _score_model(path: Path, file_identity: tuple[Any, ...]) -> ScoreModel:
    return ScoreModel(path)


class _ScoreTable:
    """A score pickle's probabilities, and which clip each of its rows belongs to."""

    def __init__(self, path: Path) -> None:
        self._path = path
        names, self._scores = _read(path)
        self._is_numbered = all(map(_ROW.fullmatch, names))
        self._rows = {_clip_name(name): row for row, name in enumerate(names)}
        if len(self._rows) < len(names):
            raise BadFile(path, "has two sets of scores for one clip")
        if self._is_numbered and self._rows.keys() != {f"test_{row}" for row in range(len(names))}:
            raise BadFile(path, f"its {len(names):,} rows are not test_0 to test_{len(names) - 1}")
        self._protocol = ntu_test_order.PROTOCOLS.get(self._scores.shape) if self._is_numbered else None
        if self._protocol:
            for number, name in enumerate(ntu_test_order.names_in_order(self._protocol)):
                self._rows[name.lower()] = self._rows[f"test_{number}"]

    def scores_of(self, clip: Clip) -> ClassScores:
        """Give a clip's scores. Raises `NoResult` if it has none, and `Unfit` if the rows' clips are not known."""
        row = self.row_of(clip)
        if row is None:
            raise NoResult(f"{self._path.name} has no scores for {clip.name}")
        return self.result(row, clip.dataset.key == ntu.NTU.key)

    def row_of(self, clip: Clip) -> int | None:
        """Find a clip's row. One that was renamed, as several of the user's files have its name, is a test clip's."""
        row = self._rows.get(self._key(clip))
        if row is None and not self._is_numbered and clip.dataset.is_users_own and clip.group == "test":
            return self._rows.get(clip.split_key.lower())
        return row

    def result(self, row: int, is_ntu: bool) -> ClassScores:
        """Give one row. The file does not name its classes, but on NTU their order is known."""
        count = self._scores.shape[1]
        classes = ntu.NTU.classes[:count] if is_ntu and count in (60, 120) else numbered_classes(count)
        provenance = f"taken as the test side of {self._protocol} in CTR-GCN's order" if self._protocol else ""
        return ClassScores(self._path.name, self._scores[row], classes, provenance=provenance)

    def _key(self, clip: Clip) -> str:
        if not self._is_numbered or (self._protocol and ntu.NAME.fullmatch(clip.name)):
            return clip.name.lower()
        count = len(self._scores)
        array_file = clip.files.get("skeleton")
        is_array = array_file is not None and array_file.suffix.lower() == ".npz"
        shape = _test_shape(array_file, cache.identity(array_file)) if array_file and is_array else ()
        if array_file is None or not shape:
            raise Unfit(
                f"{self._path.name} names its {count:,} clips only by their rows, test_0 and so on, and they are not a "
                "whole test side of NTU; open the .npz that the model was tested on"
            )
        if shape != self._scores.shape[: len(shape)]:
            raise Unfit(
                f"{self._path.name} has {count:,} rows of {self._scores.shape[1]} classes, but the test labels of "
                f"{array_file.name} have the shape {shape}; open the .npz that the model was tested on"
            )
        match = _CLIP_OF_ROW.fullmatch(clip.split_key or clip.name)
        return f"test_{int(match[1])}" if match else ""


@lru_cache(maxsize=8)
def _test_shape(path: Path, file_identity: tuple[Any, ...]) -> tuple[int, ...]:
    """Count the test clips in one of CTR-GCN's arrays, and its classes if the labels are one-hot."""
    labels = in_npz(path).get("y_test")
    return (labels.shape[:1] if labels.shape[1:] == (1,) else labels.shape) if labels else ()


def _read(path: Path) -> tuple[list[str], np.ndarray]:
    """Give the names, and the probabilities (clips, classes)."""
    content = read_pickle(path)
    if not isinstance(content, dict) or not content:
        raise BadFile(path, "is not a dict from clips' names to their scores")
    if not all(isinstance(name, str | bytes) for name in content):
        raise BadFile(path, "numbers its clips in an order that only its feeder knows; use their names as the keys")
    try:
        logits = np.array([np.asarray(row, np.float32).ravel() for row in content.values()])
    except (TypeError, ValueError):
        raise BadFile(path, "is not a dict from clips' names to equally long arrays of scores") from None
    if logits.shape[1] < 2 or not np.isfinite(logits).all():
        raise BadFile(path, "needs a finite score for each of two or more classes")
    names = [name.decode("latin1") if isinstance(name, bytes) else name for name in content]
    if logits.min() >= 0 and np.allclose(logits.sum(1), 1, atol=0.01):  # they are probabilities already
        return names, logits
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return names, odds / odds.sum(1, keepdims=True)


def _clip_name(stored: str) -> str:
    """Give the name that viewshift has for a clip's file, in lower case."""
    match = ntu.NAME.search(stored)
    return (match[0] if match else safe_name(FILE_ENDING.sub("", stored))).lower()
