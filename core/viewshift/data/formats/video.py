"""A plain video as a clip. Its joints are estimated when they are first needed, and then cached."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, DataSet, Modality, Skeleton
from viewshift.data.io.images import UNDECODABLE
from viewshift.data.io.timed_frames import duration, shown_size, timed_frames
from viewshift.errors import BadFile, UserError
from viewshift.geometry.layouts import MEDIAPIPE33
from viewshift.pose.estimate import FPS, Estimate
from viewshift.pose.tracker import Sighting, Tracker
from viewshift.progress import ambient, shown

MAX_SECONDS = 120
NOTE = "the joints are estimated from the video: one person, in approximate metres"
STEP_BACK = "Step back: joints out of the picture are guessed."
_CACHE = cache.Cache("poses", limit=2 * 10**9)
_VERSION = 2  # of the estimator
_OFTEN = 0.2  # of the frames


@dataclass(frozen=True, eq=False)
class VideoSource:
    """The source of a clip whose joints are estimated from its video."""

    path: Path
    is_mirrored: bool = False  # as a Kinect's video is, and some webcams' and front cameras'
    span: tuple[float, float] | None = None  # the seconds that make the clip, if not all do
    top_name: str = ""

    def pictures(self) -> Iterator[tuple[float, np.ndarray]]:
        """Read a picture, with its time, for each of the clip's frames."""
        self.declared_frames()
        frames = 0
        for frames, timed in enumerate(timed_frames(self.path, FPS, *self.span or ()), 1):
            if frames > (MAX_SECONDS + 1) * FPS:
                raise self._too_long("longer than its header says")
            yield timed
        if not frames:
            raise BadFile(self.path, UNDECODABLE)

    def size(self) -> tuple[int, int]:
        """Give the width and the height of the pictures."""
        return shown_size(self.path)

    def declared_frames(self) -> int:
        """Tell roughly how many frames the clip has, without decoding any.

        Raises:
            BadFile: If the video is too long, or ends before the chosen seconds.
        """
        seconds = duration(self.path)
        start, stop = self.span or (0, math.inf)
        if start >= seconds:
            raise BadFile(self.path, f"lasts {seconds:.1f} s, so it has nothing from {start:g} s on")
        if min(seconds, stop) - start > MAX_SECONDS + 0.5:
            raise self._too_long(f"{seconds:.0f} s")
        return max(round((min(seconds, stop) - start) * FPS), 1)

    def frames(self) -> int:
        """Count the clip's frames. Where no joints can be estimated, the header's count must do."""
        try:
            return len(self.estimate().times)
        except UserError:  # which is reported as the skeleton's fault
            return self.declared_frames()

    def estimate(self) -> Estimate:
        """Estimate the joints, or take them from the cache. Progress goes to `progress.ambient`."""
        with _STARTING:
            estimation = _estimation(cache.key(_VERSION, cache.identity(self.path), self.span))
        return estimation.finish(self)

    def skeleton(self) -> Skeleton:
        estimate = self.estimate()
        present = estimate.present
        if not present.any():
            raise BadFile(self.path, "nobody was found in this video; the head and the trunk must be in view")
        # Views show people as a Kinect's video does, which is mirrored. An ordinary video is flipped to agree.
        order = MEDIAPIPE33.mirror if self.is_mirrored else slice(None)
        joints = estimate.joints[:, order] * np.array([1 if self.is_mirrored else -1, -1, 1], np.float32)
        pixels = estimate.pixels[:, order].copy()
        if not self.is_mirrored:
            pixels[..., 0] = estimate.size[0] - pixels[..., 0]
        is_unseen = (estimate.is_outside | (estimate.visibility < 0.5))[:, order] & present[:, None]
        return Skeleton(
            np.nan_to_num(joints)[:, None],
            present[:, None],
            MEDIAPIPE33,
            colour_pixels=pixels[:, None] - 0.5,
            inferred=is_unseen[:, None],
            is_x_reversed=not self.is_mirrored,
        )

    def remarks(self) -> list[str]:
        """Say, in sentences, whatever limits this video's joints."""
        estimate = self.estimate()
        present = estimate.present
        remarks = []
        if estimate.has_several_people:
            remarks.append("Several people are in view, and only one is followed.")
        if present.any() and estimate.is_outside[present].any(1).mean() > _OFTEN:
            remarks.append(STEP_BACK)
        if present.any() and not present.all():
            remarks.append(f"Nobody was found in {(~present).sum():,} of {len(present):,} frames, which stay empty.")
        if self.span:
            remarks.append(f"Seconds {self.span[0]:g} to {round(self.span[0] + len(present) / FPS, 1):g} of the video.")
        if len(present) < 0.9 * self.declared_frames() - FPS:
            remarks.append(f"Only {len(present) / FPS:.1f} s of {self.declared_frames() / FPS:.1f} s could be decoded.")
        return remarks

    def _too_long(self, length: str) -> BadFile:
        remedy = "choose a part in the window's video options, or with `viewshift info FILE --seconds 0-60 --save`"
        return BadFile(self.path, f"joints are estimated for {MAX_SECONDS} s at most, and it lasts {length}; {remedy}")


def source_of(clip: Clip) -> VideoSource | None:
    """Give a clip's source if its joints are estimated from video."""
    return clip.source if isinstance(clip.source, VideoSource) else None


def estimated_dataset(dataset: DataSet) -> DataSet:
    """Make the data set of some clips whose joints are estimated. It equals no other, so the two are never mixed."""
    title = "own videos" if dataset.is_users_own else dataset.title
    return replace(dataset, title=f"{title} (estimated joints)", fps=FPS)


def with_source(clip: Clip, source: VideoSource) -> Clip:
    """Copy a clip with a video, and the joints that are estimated from it, in place of all that it had."""
    files: dict[Modality, Path] = {"skeleton": source.path, "colour": source.path}
    return replace(clip, files=files, read_skeleton=source.skeleton, source=source, note=NOTE, aligned=False)


class _Estimation:
    """The work on one video. Every thread that needs the result takes its turn at the next frame.

    So each of them can report progress, and one that is cancelled leaves its frames to the others.
    """

    def __init__(self, key: str) -> None:
        self._key = key
        self._turn = threading.Lock()
        self._steps: Iterator[tuple[int, int]] | None = None
        self._result: Estimate | None = None

    def finish(self, source: VideoSource) -> Estimate:
        what = f"Estimating joints in {source.path.name}"
        total = 0
        with shown(ambient.get()) as progress:
            while step := self._step(source):
                done, total = step
                progress(what, done, total)
            if total:
                progress(what, total, total)
        assert self._result is not None
        return self._result

    def _step(self, source: VideoSource) -> tuple[int, int] | None:
        """Do one frame, or give None once there is a result."""
        with self._turn:
            if self._result:
                return None
            steps, self._steps = self._steps or self._work(source), None  # after an error, it starts anew
            step = next(steps, None)
            self._steps = steps
            return step

    def _work(self, source: VideoSource) -> Iterator[tuple[int, int]]:
        """Set the result. On the way, yield how many frames are done, and of how many."""
        if stored := _CACHE.get(self._key):
            self._result = Estimate.from_bytes(stored)
            return
        total = source.declared_frames()
        tracker = Tracker()
        times: list[float] = []
        sightings: list[Sighting] = []
        for time, picture in source.pictures():
            sightings.append(sightings[-1] if times and time == times[-1] else tracker(picture))
            times.append(time)
            yield len(times), max(total, len(times) + 1)
        self._result = Estimate.of(picture.shape[1::-1], times, sightings)
        _CACHE.put(self._key, self._result.to_bytes())


_STARTING = threading.Lock()
_estimation = lru_cache(maxsize=8)(_Estimation)
