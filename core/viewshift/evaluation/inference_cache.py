"""What data-set inference keeps on disk: the rows of each chunk of clips, and a large data set's finished results."""

import io
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, ClipTable
from viewshift.evaluation.clip_measures import ClipMeasurer, ClipRow
from viewshift.progress import Progress

_STORE = cache.Cache("surveys", limit=10**9)
_VERSION = 5
MANY = 2000  # clips, from which reading their chunks takes longer than a user should wait
_SAMPLED = 64  # clips


def cached_rows(measurer: ClipMeasurer, chunk: Sequence[Clip], progress: Progress) -> list[ClipRow]:
    """Measure the clips, or read their rows from the cache. Only known weights and clips with files have keys."""
    have_files = all((clip.files and not clip.dataset.is_unsaved) or clip.dataset.is_demo for clip in chunk)
    if not (measurer.key and have_files):
        return measurer.measure(chunk, progress)
    # The other takes of a setup place the studio's cameras.
    files = [(clip.name, len(clip.neighbours), list(map(cache.identity, clip.files.values()))) for clip in chunk]
    key = _key(measurer, files, [clip.interpretation_key() for clip in chunk])
    if stored := _get(key):
        rows = _unpacked(stored, len(chunk))
        if _still_fail(measurer, [clip for clip, row in zip(chunk, rows, strict=True) if "fault" in row], progress):
            return rows
    rows = measurer.measure(chunk, progress)
    _put(key, _packed(rows))
    return rows


class FinishedEntry:
    """One model's finished results on many skeleton files, as named arrays and facts.

    Making every `Clip` of NTU takes seconds, so the entry lists the files, and holds while none of them has changed.
    """

    def __init__(self, measurer: ClipMeasurer, clips: ClipTable) -> None:
        self._measurer = measurer
        self._clips = clips
        self._key = ""
        if len(clips) >= MANY and measurer.key and not measurer.model.crop_format:
            sample = clips[:: len(clips) // _SAMPLED or 1]  # which tells two copies of a data set apart
            files = [(list(map(cache.identity, clip.files.values())), clip.interpretation_key()) for clip in sample]
            self._key = _key(measurer, files, clips.name, clips.modalities, clips.label, clips.dataset)
        self._stamps: dict[str, tuple[int, ...]] = {}

    def note(self, chunk: Sequence[Clip]) -> None:
        """Take note of some clips' files, before they are read."""
        for clip in chunk if self._key else ():
            path = clip.files.get("skeleton")
            if clip.source or (clip.has("skeleton") and not (path and path.is_file())):
                self._key = ""  # its joints can change while no file does
            elif path:
                self._stamps.setdefault(str(path.absolute()), _stamp(str(path)))

    def put(self, arrays: dict[str, np.ndarray], facts: dict[str, Any]) -> None:
        if self._key:
            text = json.dumps([facts, list(self._stamps)]).encode()
            _put(
                self._key,
                arrays | {"text": np.frombuffer(text, np.uint8), "stamps": np.array([*self._stamps.values()])},
            )

    def get(self, progress: Progress) -> tuple[dict[str, np.ndarray], dict[str, Any]] | None:
        """Give what was put, if it still holds. Its array `usable` tells the clips that had no fault."""
        arrays = _get(self._key) if self._key else None
        if not arrays:
            return None
        facts, paths = json.loads(arrays.pop("text").tobytes())
        if not np.array_equal([_stamp(path) for path in paths], arrays.pop("stamps")):
            return None
        return (arrays, facts) if _still_fail(self._measurer, self._clips.where(~arrays["usable"]), progress) else None


def _stamp(path: str) -> tuple[int, ...]:
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116  # a Path would take longer than the call
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return 0, 0, 0


def _still_fail(measurer: ClipMeasurer, failed: Sequence[Clip], progress: Progress) -> bool:
    """Try the clips again. The cause of a fault, such as a full GPU, may be gone."""
    return all("fault" in row for row in measurer.measure(failed, progress))


def _key(measurer: ClipMeasurer, *inputs: Any) -> str:
    return cache.key(version("viewshift"), _VERSION, measurer.key, *inputs)


def _get(key: str) -> dict[str, np.ndarray] | None:
    stored = _STORE.get(key)
    if not stored:
        return None
    with np.load(io.BytesIO(stored)) as file:
        return dict(file)


def _put(key: str, arrays: dict[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    _STORE.put(key, buffer.getvalue())


def _packed(rows: list[ClipRow]) -> dict[str, np.ndarray]:
    """Turn rows into two arrays for each name: the values, and the numbers of the rows that have them."""
    arrays = {}
    for name in {name for row in rows for name in row}:
        arrays[name] = np.array([row[name] for row in rows if name in row])
        arrays[f"{name} at"] = np.flatnonzero([name in row for row in rows])
    return arrays


def _unpacked(arrays: dict[str, np.ndarray], count: int) -> list[ClipRow]:
    rows: list[ClipRow] = [{} for _ in range(count)]
    for name, values in arrays.items():
        if f"{name} at" in arrays:
            for at, value in zip(arrays[f"{name} at"], values, strict=True):
                rows[at][name] = value
    return rows
