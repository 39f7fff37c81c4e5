"""The four kinds of figure: from clips and a model to a table of stills."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from viewshift.clip import VIEWS, Clip
from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.errors import UserError
from viewshift.evaluation.metrics.view_measures import in_step
from viewshift.export.figure import automatic_selection, rooms
from viewshift.export.figure.page_layout import Block, Row, Still, Table
from viewshift.export.settings import WIDE, FigureSettings
from viewshift.geometry.schemes import title
from viewshift.models.fixed import FixedScheme
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model
from viewshift.models.references import flow_model, view_model
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_panels, camera_picture
from viewshift.panels.camera_room import SET_BACK, camera_room_panels
from viewshift.panels.contents import Picture, Scene3D, Views
from viewshift.panels.flows import FlowRun, flow_panels
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage_sources import Depth

if TYPE_CHECKING:
    from viewshift.models.references import ModelReference

_BOXES = (("source view, reconstructed", "source"), ("other view, predicted", "cross"))
_SIDES = (("left side", "left"), ("right side", "right"))


class Material:
    """What is slow to make. A preview keeps one, so that a change of label or colour reads and runs nothing again."""

    def __init__(self) -> None:
        self.progress: Progress = silent
        self.skeleton = lru_cache(32)(Clip.bodies)
        self.picture = lru_cache(8)(camera_picture)
        self.cameras = lru_cache(2)(camera_panels)
        self.views = lru_cache(64)(self._views)
        self.flows = lru_cache(4)(self._flows)

    def _views(self, clip: Clip, model: Model) -> Views:
        return builders.input_views(model, ModelInput(clip, self.skeleton(clip)))

    def _flows(self, clip: Clip, model: "ModelReference", depth: Depth) -> FlowRun:
        return deque(builders.flows(clip, model, depth, progress=self.progress), 1)[0]


@dataclass(frozen=True, eq=False)
class Order:
    """What to draw, with nothing left open but the frames."""

    clips: Sequence[Clip]
    frames: Sequence[Sequence[int]]  # for each clip, from 1; empty where they are to be picked
    rows: Sequence[str]
    model: "ModelReference"
    inches: float
    settings: FigureSettings
    material: Material


@dataclass(frozen=True, eq=False)
class KindResult:
    table: Table
    frames: Sequence[Sequence[int]]  # for each clip, from 0
    identity: str  # the model's name and hash; empty if none ran
    eye: OrbitCamera | None


def views(order: Order) -> KindResult:
    first, material, frames = order.clips[0], order.material, list[list[int]]()
    for clip, asked in zip(order.clips, order.frames, strict=True):
        skeleton = material.skeleton(clip)
        if asked:
            frames.append(automatic_selection.checked(asked, skeleton.frames, clip))
        elif not frames:
            frames.append([automatic_selection.telling_frame(skeleton)])
        elif clip in first.take and in_step(clip) and skeleton.present[frames[0][0] :][:1, 0].any():
            frames.append(frames[0])
        else:
            frames.append([automatic_selection.matching_frame(skeleton, material.skeleton(first), frames[0][0])])
    rows, made = (
        _SkeletonRows(order, "Transformed"),
        [(clip, own[0]) for clip, own in zip(order.clips, frames, strict=True)],
    )
    block = Block("", [_column_label(clip, order.clips) for clip in order.clips], rows.of(made))
    if len(order.clips) == 1:  # a single column would leave most of the width empty
        block = Block(
            "", [row.label for row in block.rows], [Row(block.labels[0], [row.stills[0] for row in block.rows], 80)]
        )
    return KindResult(Table([[block]], _SIDES, rows.notes()), frames, rows.identity, rows.eye)


def strip(order: Order) -> KindResult:
    rows, frames, bands = _SkeletonRows(order, "Learned view"), [], []
    for index, (clip, asked) in enumerate(zip(order.clips, order.frames, strict=True)):
        skeleton, count = order.material.skeleton(clip), min(round(2 + 0.9 * order.inches), 12)
        frames.append(
            own := automatic_selection.checked(asked, skeleton.frames, clip)
            if asked
            else automatic_selection.motion_frames(skeleton, count)
        )
        heading = f"({chr(ord('a') + index)}) {clip.action}" * (len(order.clips) > 1)
        bands.append([Block(heading, _times(own), rows.of([(clip, frame) for frame in own]))])
    return KindResult(Table(bands, _SIDES, rows.notes()), frames, rows.identity, rows.eye)


def camera(order: Order) -> KindResult:
    if len(order.clips) > 1:
        raise UserError("clip: a camera figure shows one clip, with the other cameras of its take")
    (clip,), (asked,) = order.clips, order.frames
    take = builders.adapt_take(clip, order.model)
    skeletons, viewer = take.skeletons, take.model
    rig = camera_room_panels(take)
    frames = (
        automatic_selection.checked(asked, skeletons[0].frames, clip)
        if asked
        else [automatic_selection.telling_frame(skeletons[0])]
    )
    room = rooms.annotated(rig.space)
    eye = order.settings.angled(rooms.clearest_eye(room, frames))
    own = [one for one in room.frusta if one.name.startswith(clip.camera_name)]
    alone = Scene3D(room.bodies)
    seen = [Still(alone, frame, rooms.facing(one, frame)) for frame in frames for one in own]
    scenes = Row("", [Still(room, frame, eye) for frame in frames], 170)
    blocks = {
        "scene": Block("", _times(frames) if len(frames) > 1 else [""], [scenes]),
        "through": Block("", [f"From {one.name}" for one in own] * len(frames), [Row("", seen, 84)]),
    }
    legend = f"{clip.camera_name}′ is the virtual camera of {clip.camera_name}, drawn {SET_BACK} m back along its axis."
    notes = [legend, *rig.notes, *_data_notes(order.clips), f"Model: {rig.model}."]
    return KindResult(Table([[blocks[row]] for row in order.rows], (), notes), [frames], _identity(viewer), eye)


def flow(order: Order) -> KindResult:
    material, settings, wide = order.material, order.settings, order.inches >= WIDE
    model = flow_model(order.model)  # not its path, which a run that is going writes anew
    runs = [material.flows(clip, model, settings.depth) for clip in order.clips]
    scale, frames, bands, notes = max(run.scale or 1 for run in runs), [], [], list[str]()
    for clip, asked, run in zip(order.clips, order.frames, runs, strict=True):
        assert run.predicted is not None
        source, panels = run.footage[0], flow_panels(clip, run, scale)
        motion = np.abs(run.predicted[0] if source.flow is None else source.flow).sum((1, 2, 3))
        count = max(round(1.35 * order.inches / (len(run.footage) if wide else 0.9)), 1)
        picked = automatic_selection.spread(motion, (np.arange(count) + 0.5) / count)
        frames.append(own := automatic_selection.checked(asked, len(motion), clip) if asked else picked)
        pictures = material.cameras(clip, settings.picture).pictures if "picture" in order.rows else {}
        has_truth = any(view.flow is not None for view in run.footage)
        shown, blocks = [pictures[view.camera] for view in run.footage if view.camera in pictures], []
        for view in run.footage:
            role, name = panels.predicted[view.camera].role, f"C{view.camera:03d}"
            films = {"picture": pictures, "true": panels.true, "predicted": panels.predicted}
            rows = []
            for row in [name for name in order.rows if name != "true" or has_truth] or order.rows:
                film = films[row].get(view.camera, Picture())
                stills = [
                    Still(replace(film, message="none"), at, border=role if row == "predicted" else None) for at in own
                ]
                rows.append(Row(_picture_label(shown) if row == "picture" else row.capitalize(), stills))
            heading = f"{name}, the source" if view is source else f"{name}, from C{source.camera:03d}"
            labels = _times(own) if wide or view is source else [""] * len(own)
            blocks.append(Block(f"{clip.action}: " * (len(runs) > 1) + heading, labels, rows))
            notes += [f"{name} has no true flow."] * (view.flow is None)
        bands += [blocks] if wide else [[block] for block in blocks]
        notes += _rendered_note(shown)
        notes.append("Depth and true flow are rendered." if source.rendered else "Recorded depth.")
    notes = [*_data_notes(order.clips), *dict.fromkeys(notes), f"Model: {runs[0].model}."]
    key = _BOXES[: max(len(run.footage) for run in runs)] * ("predicted" in order.rows)
    return KindResult(
        Table(bands, key, notes, scale),
        frames,
        _identity(model),
        None,
    )


class _SkeletonRows:
    """The rows that `views` and `strip` share: picture, original, fixed schemes and model."""

    def __init__(self, order: Order, learned: str) -> None:
        self._order, self._pictures, first = order, list[Picture](), order.clips[0]
        # Without the model's row, no model is loaded.
        choice = order.model if "model" in order.rows else "s-trans"
        self._viewer = view_model(choice, first, order.material.skeleton(first))
        self.identity = _identity(self._viewer) * ("model" in order.rows)
        self._labels = {
            "original": "Original",
            "model": self._viewer.name if isinstance(self._viewer, FixedScheme) else learned,
        }
        self._views = order.material.views(first, self._viewer)
        self.eye = order.settings.angled(home([self._views.before, self._views.after], 1))

    def of(self, moments: Sequence[tuple[Clip, int]]) -> list[Row]:
        """A column for each clip and frame."""
        order, rows = self._order, []
        for row in order.rows:
            if row == "picture":
                pictures = [self._picture(clip) for clip, _ in moments]
                stills = [Still(picture, frame) for picture, (_, frame) in zip(pictures, moments, strict=True)]
                rows.append(Row(_picture_label(pictures), stills))
            else:
                stills = [Still(self._space(clip, row), frame, self.eye) for clip, frame in moments]
                rows.append(Row(self._labels.get(row) or title(row), stills))
        return rows

    def notes(self) -> list[str]:
        model = [f"Model: {self._views.model}."] * ("model" in self._order.rows)
        return [*_data_notes(self._order.clips), *_rendered_note(self._pictures), *model]

    def _picture(self, clip: Clip) -> Picture:
        self._order.material.progress("Reading the pictures", 0, 1)
        self._pictures.append(picture := self._order.material.picture(clip, self._order.settings.picture))
        return picture

    def _space(self, clip: Clip, row: str) -> Scene3D:
        made = self._order.material.views(clip, self._viewer if row in self._labels else FixedScheme(row))
        return replace(made.before, frusta=()) if row == "original" else made.after


def _identity(model: Model) -> str:
    return f"{model.name} {model.weights_hash}".rstrip()


def _times(frames: Sequence[int]) -> list[str]:
    return [f"t = {frame + 1}" for frame in frames]


def _column_label(clip: Clip, clips: Sequence[Clip]) -> str:
    """What sets it apart from the others."""
    view = clip.camera_name + ("" if clip.view is None else f", {VIEWS[clip.view]}")
    if all(one in clip.take for one in clips):
        return view
    if any(one.action != clip.action for one in clips):
        return f"{clip.action}\n{view}"
    return f"{clip.take_name if clip.performer is None else f'Performer {clip.performer}'}\n{view}"


def _picture_label(pictures: Sequence[Picture]) -> str:
    kinds = {"rendered" if picture.rendered else picture.caption.rpartition(" ")[2] for picture in pictures}
    return (kinds.pop() if len(kinds) == 1 else "").capitalize() or "Picture"


def _rendered_note(pictures: Sequence[Picture]) -> list[str]:
    rendered = [picture.rendered for picture in pictures]
    return [f"{'Pictures' if all(rendered) else 'Mannequins'} are rendered from skeletons."] * any(rendered)


def _data_notes(clips: Sequence[Clip]) -> list[str]:
    notes = [
        "Motion made from key poses."
        if clip.dataset.key == "demo"
        else f"Data: {'rendered ' * clip.rendered}{clip.dataset.title}{', already turned' * clip.aligned}."
        for clip in clips
    ]
    return list(dict.fromkeys(notes))
