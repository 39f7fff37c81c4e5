"""The four kinds of figure: from clips and a model to a table of stills."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from viewshift.clip import VIEWS, Clip
from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.metrics.view_measures import in_step
from viewshift.export.figure import automatic_selection, rooms
from viewshift.export.figure.page_layout import ColumnGroup, Row, Still, Table
from viewshift.export.settings import WIDE, FigureSettings
from viewshift.geometry.schemes import title
from viewshift.models.fixed import FixedScheme
from viewshift.models.model_input import ModelInput
from viewshift.models.prediction import no_camera_message
from viewshift.models.protocols import Model, can_adapt
from viewshift.models.references import ModelReference, flow_model, view_model
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_panels, camera_picture
from viewshift.panels.camera_room import SET_BACK, camera_room_panels
from viewshift.panels.contents import Picture, Scene3D, Views
from viewshift.panels.flows import FlowRun, flow_panels
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage_sources import Depth

_BOXES = (("source view, reconstructed", "source"), ("other view, predicted", "cross"))
_SIDES = (("left side", "left"), ("right side", "right"))


class FigureCache:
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

    def _flows(self, clip: Clip, model: Model, depth: Depth) -> FlowRun:
        *_, finished = builders.flows(clip, model, depth, progress=self.progress)
        return finished


@dataclass(frozen=True, eq=False)
class FigureRequest:
    """What to draw, with nothing left open but the frames."""

    clips: Sequence[Clip]
    frames: Sequence[Sequence[int]]  # for each clip, from 1; empty where they are to be picked
    rows: Sequence[str]
    model: ModelReference
    inches: float
    settings: FigureSettings
    cache: FigureCache


@dataclass(frozen=True, eq=False)
class FigureContent:
    """A figure's table of stills, and the choices behind it that its recipe records."""

    table: Table
    frames: Sequence[Sequence[int]]  # for each clip, from 0
    model: Model | None  # None if none ran
    orbit_camera: OrbitCamera | None  # of the 3D views


def views(request: FigureRequest) -> FigureContent:
    """Show one moment of each clip in a column: as recorded, and as the model transforms it."""
    frames = _matching_frames(request)
    rows = _SkeletonRows(request, "Transformed")
    labels = [_column_label(clip, request.clips) for clip in request.clips]
    block = ColumnGroup("", labels, rows.of(list(zip(request.clips, frames, strict=True))))
    if len(request.clips) == 1:  # a single column would leave most of the width empty
        stills = [row.stills[0] for row in block.rows]
        block = ColumnGroup("", [row.label for row in block.rows], [Row(labels[0], stills, 80)])
    table = Table([[block]], _SIDES, rows.notes())
    return FigureContent(table, [[frame] for frame in frames], rows.model, rows.orbit_camera)


def _matching_frames(request: FigureRequest) -> list[int]:
    """Give each clip's frame: the one asked for, else that which shows the first clip's moment or posture."""
    first = request.clips[0]
    frames: list[int] = []
    for clip, asked in zip(request.clips, request.frames, strict=True):
        skeleton = request.cache.skeleton(clip)
        if asked:
            frames += automatic_selection.checked(asked[:1], skeleton.frames, clip)
        elif not frames:
            frames.append(automatic_selection.telling_frame(skeleton))
        elif clip in first.take and in_step(clip) and frames[0] < skeleton.frames and skeleton.present[frames[0], 0]:
            frames.append(frames[0])
        else:
            frames.append(automatic_selection.matching_frame(skeleton, request.cache.skeleton(first), frames[0]))
    return frames


def strip(request: FigureRequest) -> FigureContent:
    """Show each clip over time, in a band of its own."""
    rows = _SkeletonRows(request, "Learned view")
    count = min(round(2 + 0.9 * request.inches), 12)
    all_frames = []
    bands = []
    for index, (clip, asked) in enumerate(zip(request.clips, request.frames, strict=True)):
        skeleton = request.cache.skeleton(clip)
        if asked:
            frames = automatic_selection.checked(asked, skeleton.frames, clip)
        else:
            frames = automatic_selection.motion_frames(skeleton, count)
        heading = f"({chr(ord('a') + index)}) {clip.action}" if len(request.clips) > 1 else ""
        bands.append([ColumnGroup(heading, _times(frames), rows.of([(clip, frame) for frame in frames]))])
        all_frames.append(frames)
    return FigureContent(Table(bands, _SIDES, rows.notes()), all_frames, rows.model, rows.orbit_camera)


def camera(request: FigureRequest) -> FigureContent:
    """Show the room with a take's real and virtual cameras, and the person as the clip's two cameras see them."""
    if len(request.clips) > 1:
        raise UserError("clip: a camera figure shows one clip, with the other cameras of its take")
    clip = request.clips[0]
    take = builders.adapt_take(clip, request.model)
    panels = camera_room_panels(take)
    if request.frames[0]:
        frames = automatic_selection.checked(request.frames[0], take.skeletons[0].frames, clip)
    else:
        frames = [automatic_selection.telling_frame(take.skeletons[0])]
    room = rooms.annotated(panels.scene)
    orbit_camera = request.settings.angled(rooms.clearest_viewpoint(room, frames))
    own = [frustum for frustum in room.frusta if frustum.camera == clip.camera_name]
    person = Scene3D(room.bodies)
    through = Row("", [Still(person, frame, rooms.facing(frustum, frame)) for frame in frames for frustum in own], 84)
    scenes = Row("", [Still(room, frame, orbit_camera) for frame in frames], 170)
    blocks = {
        "scene": ColumnGroup("", _times(frames) if len(frames) > 1 else [""], [scenes]),
        "through": ColumnGroup("", [f"From {frustum.name}" for _ in frames for frustum in own], [through]),
    }
    legend = f"{clip.camera_name}′ is the virtual camera of {clip.camera_name}, drawn {SET_BACK} m back along its axis."
    notes = [legend, *panels.notes, *_data_notes(request.clips), f"Model: {panels.model}."]
    return FigureContent(Table([[blocks[row]] for row in request.rows], (), notes), [frames], take.model, orbit_camera)


def flow(request: FigureRequest) -> FigureContent:
    """Show the true and the predicted flow of each camera of each clip's take, on one scale."""
    model = flow_model(request.model)  # not its path, which a run that is going writes anew
    runs = [request.cache.flows(clip, model, request.settings.depth) for clip in request.clips]
    scale = max(run.scale or 1 for run in runs)
    all_frames = []
    bands = []
    notes = _data_notes(request.clips)
    for clip, asked, run in zip(request.clips, request.frames, runs, strict=True):
        frames = _flow_frames(request, clip, asked, run)
        pictures = {}
        if "picture" in request.rows:
            every_camera = request.cache.cameras(clip, request.settings.picture).pictures
            pictures = {view.camera: every_camera[view.camera] for view in run.footage if view.camera in every_camera}
        blocks = _flow_blocks(request, clip, run, pictures, frames, scale)
        bands += [blocks] if request.inches >= WIDE else [[block] for block in blocks]
        all_frames.append(frames)
        notes += [f"C{view.camera:03d} has no true flow." for view in run.footage if view.flow is None]
        notes += _rendered_notes(list(pictures.values()))
        notes.append(_depth_note(run))
    notes = [*dict.fromkeys(notes), f"Model: {runs[0].model}."]
    key = _BOXES[: max(len(run.footage) for run in runs)] if "predicted" in request.rows else ()
    return FigureContent(Table(bands, key, notes, scale), all_frames, model, None)


def _flow_frames(request: FigureRequest, clip: Clip, asked: Sequence[int], run: FlowRun) -> list[int]:
    """Give the frames asked for, else as many as fit, with equally much motion between them."""
    assert run.predicted is not None
    source_flow = run.footage[0].flow
    motion = np.abs(run.predicted[0] if source_flow is None else source_flow).sum((1, 2, 3))
    if asked:
        return automatic_selection.checked(asked, len(motion), clip)
    side_by_side = len(run.footage) if request.inches >= WIDE else 0.9
    count = max(round(1.35 * request.inches / side_by_side), 1)
    return automatic_selection.spread(motion, (np.arange(count) + 0.5) / count)


def _flow_blocks(
    request: FigureRequest, clip: Clip, run: FlowRun, pictures: dict[int, Picture], frames: Sequence[int], scale: int
) -> list[ColumnGroup]:
    """Make a block for each camera of the run."""
    panels = flow_panels(clip, run, scale)
    films = {"picture": pictures, "true": panels.true, "predicted": panels.predicted}
    labels = {"picture": _picture_label(list(pictures.values())), "true": "True", "predicted": "Predicted"}
    has_truth = any(view.flow is not None for view in run.footage)
    names = [name for name in request.rows if name != "true" or has_truth] or request.rows
    source = run.footage[0]
    blocks = []
    for view in run.footage:
        rows = []
        for name in names:
            film = replace(films[name].get(view.camera, Picture()), message="none")
            border = film.role if name == "predicted" else None
            rows.append(Row(labels[name], [Still(film, frame, border=border) for frame in frames]))
        heading = f"C{view.camera:03d}"
        if view.rendered and not source.rendered:
            heading += " (rendered)"
        heading += ", the source" if view is source else f", from C{source.camera:03d}"
        if len(request.clips) > 1:
            heading = f"{clip.action}: {heading}"
        times = _times(frames) if request.inches >= WIDE or view is source else [""] * len(frames)
        blocks.append(ColumnGroup(heading, times, rows))
    return blocks


def _depth_note(run: FlowRun) -> str:
    rendered = [f"C{view.camera:03d}" for view in run.footage if view.rendered]
    if not rendered:
        return "Recorded depth."
    if len(rendered) == len(run.footage):
        return "Depth and true flow are rendered."
    return f"Recorded depth; the depth and true flow of {' and '.join(rendered)} are rendered."


class _SkeletonRows:
    """The rows that `views` and `strip` share: picture, original, fixed schemes and model."""

    def __init__(self, request: FigureRequest, learned: str) -> None:
        """`learned` labels the row of a model that is not a fixed scheme. Without that row, no model is loaded."""
        self._request = request
        self._pictures: list[Picture] = []
        first = request.clips[0]
        self.model: Model | None = None
        if "model" in request.rows:
            self.model = view_model(request.model, first, request.cache.skeleton(first))
            if not can_adapt(self.model):
                raise Unfit(f"{no_camera_message(self.model)}, so leave its row out of the figure")
        self._adapter = self.model or FixedScheme("s-trans")
        is_fixed = isinstance(self._adapter, FixedScheme)
        self._labels = {"original": "Original", "model": self._adapter.name if is_fixed else learned}
        self._views = request.cache.views(first, self._adapter)
        self.orbit_camera = request.settings.angled(home([self._views.before, self._views.after], 1))

    def of(self, moments: Sequence[tuple[Clip, int]]) -> list[Row]:
        """Make the rows, with a column for each clip and frame."""
        rows = []
        for row in self._request.rows:
            if row == "picture":
                pictures = [self._picture(clip) for clip, _ in moments]
                stills = [Still(picture, frame) for picture, (_, frame) in zip(pictures, moments, strict=True)]
                rows.append(Row(_picture_label(pictures), stills))
            else:
                stills = [Still(self._scene(clip, row), frame, self.orbit_camera) for clip, frame in moments]
                rows.append(Row(self._labels.get(row) or title(row), stills))
        return rows

    def notes(self) -> list[str]:
        """Say where the data, the pictures so far and the transform come from."""
        notes = [*_data_notes(self._request.clips), *_rendered_notes(self._pictures)]
        if self.model:
            notes.append(f"Model: {self._views.model}.")
        return notes

    def _picture(self, clip: Clip) -> Picture:
        cache = self._request.cache
        cache.progress("Reading the pictures", 0, 1)
        picture = cache.picture(clip, self._request.settings.picture)
        self._pictures.append(picture)
        return picture

    def _scene(self, clip: Clip, row: str) -> Scene3D:
        panels = self._request.cache.views(clip, self._adapter if row in self._labels else FixedScheme(row))
        return replace(panels.before, frusta=()) if row == "original" else panels.after


def _times(frames: Sequence[int]) -> list[str]:
    return [f"t = {frame + 1}" for frame in frames]


def _column_label(clip: Clip, clips: Sequence[Clip]) -> str:
    """Say what sets a clip apart from the figure's others."""
    view = clip.camera_name + ("" if clip.view is None else f", {VIEWS[clip.view]}")
    if all(one in clip.take for one in clips):
        return view
    if any(one.action != clip.action for one in clips):
        return f"{clip.action}\n{view}"
    who = clip.take_name if clip.performer is None else f"Performer {clip.performer}"
    return f"{who}\n{view}"


def _picture_label(pictures: Sequence[Picture]) -> str:
    """Name what the pictures of a row are, if they are all alike."""
    kinds = {"rendered" if picture.rendered else picture.stream for picture in pictures}
    if len(kinds) != 1 or "" in kinds:
        return "Picture"
    return kinds.pop().capitalize()


def _rendered_notes(pictures: Sequence[Picture]) -> list[str]:
    rendered = [picture.rendered for picture in pictures]
    if not any(rendered):
        return []
    return [f"{'Pictures' if all(rendered) else 'Mannequins'} are rendered from skeletons."]


def _data_notes(clips: Sequence[Clip]) -> list[str]:
    return list(dict.fromkeys(map(_data_note, clips)))


def _data_note(clip: Clip) -> str:
    if clip.dataset.is_demo:
        return "Motion made from key poses."
    data = f"rendered {clip.dataset.title}" if clip.rendered else clip.dataset.title
    return f"Data: {data}, already turned." if clip.aligned else f"Data: {data}."
