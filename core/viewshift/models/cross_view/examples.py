"""Where the windows of a cross-view or action run come from: prepared recordings, or the studio."""

from collections.abc import Mapping, Sequence

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError
from viewshift.evaluation.leakage import fingerprints
from viewshift.models.cross_view.batches import RecordedTake, Windows
from viewshift.models.cross_view.settings import EncoderSettings
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.progress import Progress
from viewshift.sceneflow.bulk import prepare_all
from viewshift.sceneflow.crop_sources import Depth
from viewshift.sceneflow.depth_crop import DepthCrop
from viewshift.sceneflow.prepared import Prepared, has_true_flow
from viewshift.sceneflow.recorded import has_depth
from viewshift.training.rendered_motions import read_motions, validation_crops
from viewshift.training.run_data import only_camera


class Examples:
    """The usable training and validation clips of a run, and the reason for each one that is left out."""

    def __init__(
        self,
        settings: EncoderSettings,
        spec: FlowSpec,
        train: Sequence[Clip],
        held: Sequence[Clip],
        progress: Progress,
    ) -> None:
        self._spec = spec
        self._alone = bool(spec.classes)  # a classifier needs no other camera
        self._flow = not self._alone or spec.input == "flow"
        self._colour = spec.input == "colour"
        self.recorded = settings.depth == "recorded" or (settings.depth == "auto" and bool(self._usable(train)))
        takes = []
        mannequins = []
        if self.recorded:
            takes = self._prepare_takes(train, held, progress)
        else:
            motions = read_motions(train, held, progress)
            self.clips = motions.clips
            self.problems = motions.problems
            self.fingerprints = set(motions.fingerprints)
            self._held = motions.held
            mannequins = motions.mannequins
        if not self.clips:
            raise UserError(f"none of the {len(train)} training clips can be used: this needs {self._needs()}")
        self.rendered = not self.recorded or self.clips[0].rendered
        self.windows = Windows(spec, settings, takes, mannequins, [clip.label for clip in self.clips])

    def _prepare_takes(self, train: Sequence[Clip], held: Sequence[Clip], progress: Progress) -> list[RecordedTake]:
        """Keep the clips whose recordings can be used, and give the take of each training clip."""
        wanted = [*self._usable(train), *self._usable(held)]
        faults: list[Problem] = []
        spec = self._spec
        found = prepare_all(wanted, spec.size, spec.gap, self._colour, self._flow, progress, left_out=faults.append)
        prepared: dict[Clip, Prepared] = {}
        for clip, one in found.items():
            if self._enough(one.has_colour, one.has_flow):
                prepared[clip] = one
            else:
                faults.append(Problem(clip.name, f"{clip.name}: {one.lacks}"))
        self.clips = self._usable([clip for clip in train if clip in prepared])
        self._held = self._usable([clip for clip in held if clip in prepared])
        used = {*self.clips, *self._held}
        by_name = {fault.clip: fault for fault in faults}
        self.problems = [self._why_not(clip, by_name) for clip in (*train, *held) if clip not in used]
        self.fingerprints = set(fingerprints(self.clips, progress).values())

        targets = set() if self._alone else set(self.clips)  # a test camera must not be a training target
        takes = []
        for clip in self.clips:
            mates = [other for other in clip.take if other is not clip and other in targets]
            takes.append(RecordedTake([prepared[one] for one in (clip, *mates)], clip.view))
        return takes

    @property
    def _pictures(self) -> str:
        return "depth and colour" if self._flow or self._colour else "depth"

    def _needs(self) -> str:
        return self._pictures if self._alone else f"two cameras of a take with {self._pictures}"

    def _why_not(self, clip: Clip, faults: Mapping[str, Problem]) -> Problem:
        """Say why a clip is not used, given the faults that preparing the clips met, by clip name."""
        if not self._has_files(clip):
            return Problem(clip.name, f"{clip.name} lacks files: this model needs {self._pictures}")
        if clip.name in faults:
            return faults[clip.name]
        return only_camera(clip.name)

    def _has_files(self, clip: Clip) -> bool:
        return has_depth(clip) and self._enough(clip.has("colour"), has_true_flow(clip))

    def _enough(self, colour: bool, flow: bool) -> bool:
        return (colour or not self._colour) and (flow or not self._flow)

    def _usable(self, clips: Sequence[Clip]) -> list[Clip]:
        """Keep the clips with the files that the model needs. Unless it is a classifier, a mate must have them too."""
        whole = {clip for clip in clips if self._has_files(clip)}
        return [clip for clip in clips if clip in whole and (self._alone or len(whole.intersection(clip.take)) > 1)]

    def validation(self, most: int, progress: Progress) -> dict[Clip, list[DepthCrop]]:
        """Load the depth crops of up to `most` validation clips."""
        depth: Depth = "recorded" if self.recorded else "rendered"
        return validation_crops(self._held, self._spec.crop_format, most, progress, depth, self._alone)
