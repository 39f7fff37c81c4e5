"""The batches of cross-view and action runs, as NumPy arrays. Free of torch, as the workers import it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from viewshift.models.cross_view.settings import EncoderSettings
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.models.cross_view.windows import TrainingWindow, recorded_window, rendered_window
from viewshift.sceneflow.prepared import Prepared
from viewshift.studio.mannequin import Mannequin

NO_VIEW = -1


class FlowBatch(NamedTuple):
    """B windows of W frames from a source camera, and N frames of the same moments from other cameras.

    The arrays are tensors once the network takes them.
    """

    pictures: Any  # (B W, C, size, size) what the encoder sees
    source_depth: Any  # (B W, 1, size, size); None if that is the first channel of `pictures`
    source_flow: Any  # (B W, 28, 28, 3) metres per frame
    source_headings: Any  # (B W, 2); None for recorded clips
    views: Any  # (B W,) index into VIEWS, or NO_VIEW
    other_depth: Any  # (N, 1, size, size)
    other_flow: Any  # (N, 28, 28, 3)
    other_headings: Any  # (N, 2); None for recorded clips
    source_frames: Any  # (N,) which of the source's frames shows the same moment
    decoded: int  # frames of a window from each other camera


class ActionBatch(NamedTuple):
    """B windows of W frames with their classes. The arrays are tensors once the network takes them."""

    pictures: Any  # (B, W, C, size, size)
    labels: Any  # (B,)


@dataclass(frozen=True, eq=False)
class RecordedTake:
    """A training clip, and the other cameras of its take whose flow is to be predicted."""

    cameras: list[Prepared]  # the clip's own first
    view: int | None  # of the clip; index into VIEWS


@dataclass(frozen=True, eq=False)
class Windows:
    """Cuts or renders random windows of the training clips, and joins them into batches.

    A window's draws depend only on the seed, the step and the clip. So the methods leave the generator that they are
    given alone, and a run is the same however many processes share its batches.
    """

    spec: FlowSpec
    settings: EncoderSettings
    takes: list[RecordedTake]  # one for each clip, if they are recorded
    mannequins: list[Mannequin]  # or else these, for the studio
    labels: list[int | None]

    def window(self, example: int, step: int) -> TrainingWindow:
        """Make the window that the clip with that index gives at that step."""
        rng = np.random.default_rng([self.settings.seed, 2, step, example])
        if self.takes:
            take = self.takes[example]
            return recorded_window(take.cameras, take.view, self.spec, self.settings, rng)
        partner = self.mannequins[rng.integers(len(self.mannequins))]
        other_cameras = 0 if self.spec.classes else 2
        return rendered_window(self.mannequins[example], partner, self.spec, self.settings, other_cameras, rng)

    def action_batch(self, examples: np.ndarray, step: int, rng: np.random.Generator) -> ActionBatch:
        """Make a batch for the action classifier."""
        pictures = np.stack([self.window(example, step).pictures for example in examples])
        return ActionBatch(pictures, np.array([self.labels[example] for example in examples], np.int64))

    def flow_batch(self, examples: np.ndarray, step: int, rng: np.random.Generator) -> FlowBatch:
        """Make a batch for the cross-view network."""
        windows = [self.window(example, step) for example in examples]
        length = self.spec.window
        sources = [window.source for window in windows]
        others = [shot for window in windows for shot in window.others]
        frames = [index * length + shot.moments for index, window in enumerate(windows) for shot in window.others]
        views = [NO_VIEW if window.view is None else window.view for window in windows]
        return FlowBatch(
            pictures=_joined([window.pictures for window in windows]),
            source_depth=None if self.spec.input == "depth" else _joined([shot.depth for shot in sources]),
            source_flow=_joined([shot.flow for shot in sources]),
            source_headings=_joined([shot.headings for shot in sources]),
            views=np.array(views, np.int64).repeat(length),
            other_depth=_joined([shot.depth for shot in others]),
            other_flow=_joined([shot.flow for shot in others]),
            other_headings=_joined([shot.headings for shot in others]),
            source_frames=np.concatenate(frames, dtype=np.int64),
            decoded=len(others[0].moments),
        )


def _joined(arrays: Sequence[np.ndarray | None]) -> np.ndarray | None:
    """Join arrays end to end as float32, or give None if there are none."""
    known = [array for array in arrays if array is not None]
    return np.concatenate(known, dtype=np.float32) if known else None
