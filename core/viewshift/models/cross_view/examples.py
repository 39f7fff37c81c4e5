"""Where the windows of a cross-view or action run come from: prepared recordings, or the studio."""

from collections.abc import Container, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError
from viewshift.evaluation.leakage import fingerprints
from viewshift.models.cross_view.settings import EncoderSettings
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.models.cross_view.windows import TrainingWindow, recorded_window, rendered_window
from viewshift.progress import Progress
from viewshift.sceneflow.bulk import prepare_all
from viewshift.sceneflow.footage import Footage
from viewshift.sceneflow.footage_sources import Depth
from viewshift.sceneflow.prepared import has_true_flow
from viewshift.sceneflow.recorded import has_depth
from viewshift.training.left_out import only_camera
from viewshift.training.rendered_motions import read_motions, validation_footage


class Examples:
    def __init__(
        self,
        settings: EncoderSettings,
        spec: FlowSpec,
        train: Sequence[Clip],
        held: Sequence[Clip],
        progress: Progress,
    ) -> None:
        self._settings, self._spec = settings, spec
        self._alone = bool(spec.classes)  # a classifier needs no other camera
        self._flow, self._colour = not self._alone or spec.input == "flow", spec.input == "colour"
        self.recorded = settings.depth == "recorded" or (settings.depth == "auto" and bool(self._usable(train)))
        if self.recorded:
            wanted = [*self._usable(train), *self._usable(held)]
            wanted_clips = set(wanted)
            prepared = prepare_all(wanted, spec.size, spec.gap, self._colour, self._flow, progress)
            prepared = {clip: one for clip, one in prepared.items() if self._enough(one.has_colour, one.has_flow)}
            self.clips, self._held = (self._usable([c for c in side if c in prepared]) for side in (train, held))
            used = {*self.clips, *self._held}
            self.problems = [
                self._why_not(clip, wanted_clips, prepared) for clip in (*train, *held) if clip not in used
            ]
            # Only the training side: a test camera must not be a training target.
            self._prepared = {clip: prepared[clip] for clip in self.clips}
            self.fingerprints = set(fingerprints(self.clips, progress).values())
        else:
            motions = read_motions(train, held, progress)
            self.clips = motions.clips
            self.problems = motions.problems
            self.fingerprints = set(motions.fingerprints)
            self._held = motions.held
            self._mannequins = motions.mannequins
        if not self.clips:
            raise UserError(f"none of the {len(train)} training clips can be used: this needs {self._needs()}")
        self.rendered = not self.recorded or self.clips[0].rendered

    @property
    def _pictures(self) -> str:
        return "depth and colour" if self._flow or self._colour else "depth"

    def _needs(self) -> str:
        return self._pictures if self._alone else f"two cameras of a take with {self._pictures}"

    def _why_not(self, clip: Clip, tried: Container[Clip], prepared: Container[Clip]) -> Problem:
        """Why a clip is not used, given those whose preparation was tried, and those for which it worked."""
        if not self._has_files(clip):
            return Problem(clip.name, f"{clip.name} lacks files: this model needs {self._pictures}")
        if clip in tried and clip not in prepared:
            return Problem(clip.name, f"{clip.name}: its {self._pictures} cannot be used; `viewshift flow` says why")
        return only_camera(clip.name)

    def _has_files(self, clip: Clip) -> bool:
        return has_depth(clip) and self._enough(clip.has("colour"), has_true_flow(clip))

    def _enough(self, colour: bool, flow: bool) -> bool:
        return (colour or not self._colour) and (flow or not self._flow)

    def _usable(self, clips: Sequence[Clip]) -> list[Clip]:
        """Those that have the files that the model needs, and unless it is a classifier, a mate that has them too."""
        whole = {clip for clip in clips if self._has_files(clip)}
        return [clip for clip in clips if clip in whole and (self._alone or len(whole.intersection(clip.take)) > 1)]

    def validation(self, most: int, progress: Progress) -> dict[Clip, list[Footage]]:
        """Some of the clips that were set aside: at most that many, and no more than memory holds with ease."""
        depth: Depth = "recorded" if self.recorded else "rendered"
        return validation_footage(self._held, self._spec.footage_format, most, progress, depth, self._alone)

    def window(self, example: int, step: int) -> TrainingWindow:
        # Its draws depend on nothing else in the batch, so it is the same whichever process or thread makes it.
        rng = np.random.default_rng([self._settings.seed, 2, step, example])
        if not self.recorded:
            partner = self._mannequins[rng.integers(len(self._mannequins))]
            others = 0 if self._alone else 2
            return rendered_window(self._mannequins[example], partner, self._spec, self._settings, others, rng)
        clip = self.clips[example]
        mates = [] if self._alone else [other for other in clip.take if other is not clip and other in self._prepared]
        take = [self._prepared[one] for one in (clip, *mates)]
        return recorded_window(take, clip.view, self._spec, self._settings, rng)


def joined(arrays: Iterable[np.ndarray | None], device: torch.device) -> Tensor:
    """End to end, on the device."""
    return torch.from_numpy(np.concatenate([array for array in arrays if array is not None])).to(device)
