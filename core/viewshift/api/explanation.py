"""`viewshift.explain`, and its result."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from viewshift import inline
from viewshift.api.arguments import ModelLike, as_models
from viewshift.checking import checked
from viewshift.evaluation import explanation
from viewshift.geometry.limbs import limbs
from viewshift.models.model_input import ClipLike, ModelInput, as_clip
from viewshift.panels.explanation import IMPORTANCE, importance_map, resolution_note
from viewshift.panels.sheets import Cell, Sheet, across
from viewshift.panels.views import before_scene, remark
from viewshift.progress import Progress, shown

if TYPE_CHECKING:
    import pandas as pd


@checked
def explain(
    model: ModelLike,
    clip: "ClipLike",
    *,
    explained: str | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> "JointImportance":
    """Measure which joints, in which frames, a classifier's answer rests on, as `predict --explain` does.

    Args:
        model: A classifier of skeletons, as for `evaluate`, as are `device` and `progress`.
        clip: A clip, a `Skeleton` or an array of joints.
        explained: The class. By default the clip's label, or the model's answer if that is none of its classes.
    """
    given = ModelInput(as_clip(clip))
    (loaded,) = as_models(model, device, [given.clip])
    with shown(progress) as progress:
        return JointImportance(explanation.explain(loaded, given, explained, progress), given, loaded.about(given))


class JointImportance:
    """What `explain` measured: what each joint's motion in each frame adds to a class's log-odds. It plays inline.

    Attributes:
        explained: The class.
        importance: (frames, people, joints). It is negative where a motion speaks against the class.
        recorded: The class's log-odds for the clip as it is.
        frozen: Its log-odds with every joint frozen. The importance sums to `recorded - frozen`.
    """

    def __init__(self, found: explanation.Explanation, given: ModelInput, model: str) -> None:
        self.explained = found.explained
        self.importance = found.importance
        self.recorded = found.recorded
        self.frozen = found.frozen
        self._found = found
        self._clip = given.clip
        self._skeleton = given.skeleton()
        self._model = model

    @cached_property
    def per_frame(self) -> "pd.DataFrame":
        """A row for each `frame`, `person` and `joint`, with its `limb` and `importance`. Both count from 0."""
        import pandas as pd

        layout = self._skeleton.layout
        limb_of = {joint: limb.name for limb in limbs(layout) for joint in limb.joints}
        frame, person, joint = np.nonzero(np.broadcast_to(self._skeleton.present[..., None], self.importance.shape))
        names = {"joint": np.array(layout.joints)[joint], "limb": list(map(limb_of.get, joint.tolist()))}
        values = self.importance[frame, person, joint]
        return pd.DataFrame({"frame": frame, "person": person, **names, "importance": values})

    @cached_property
    def per_joint(self) -> "pd.DataFrame":
        """A row for each `person` and `joint`, with its `limb` and its summed `importance`, the highest first."""
        totals = self.per_frame.groupby(["person", "joint", "limb"], dropna=False)["importance"].sum()
        return totals.sort_values(ascending=False).reset_index()

    def __repr__(self) -> str:
        odds = f"log-odds {self.recorded:+.1f}, and {self.frozen:+.1f} with every joint frozen"
        return f"<JointImportance for {self.explained!r} in {self._clip.name}: {odds}>"

    def _repr_html_(self) -> str:
        from viewshift.api.previews import played

        chart = importance_map(self._found, self._skeleton)
        scene = before_scene(self._clip, [self._skeleton])
        assert scene.bodies
        scene = replace(scene, bodies=replace(scene.bodies, heat=chart.heat), frusta=())
        cells = across(Cell(scene, f"What speaks for “{self.explained}”"), Cell(chart), weights=(2, 3))
        whole = f"The log-odds are {self.recorded:+.1f}, and {self.frozen:+.1f} with every joint frozen."
        notes = [f"{self._clip.name}{remark(self._clip)}, by {self._model}. {whole}"]
        notes.append(f"{IMPORTANCE} {resolution_note(self._found)}.")
        return played(Sheet(cells, fps=self._clip.dataset.fps), (900, 480)) + inline.html(notes)
