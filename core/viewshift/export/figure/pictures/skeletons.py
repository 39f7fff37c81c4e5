"""The figures `views` and `strip`: rows of pictures and skeletons, as recorded and as each model transforms them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.clip import VIEWS, Clip
from viewshift.data.checks import picture_faults
from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.errors import UserError
from viewshift.evaluation.metrics.view_measures import in_step, spread
from viewshift.export.figure import automatic_selection, wording
from viewshift.export.figure.pictures.contents import Caption, ColumnGroup, PictureTable, Row, Still
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.export.figure.settings import WIDE
from viewshift.geometry.schemes import title
from viewshift.models.fixed import FixedScheme
from viewshift.models.protocols import Model, can_adapt
from viewshift.panels.contents import Picture, side_key

_CENTRED = FixedScheme("s-trans")
_COMFORTABLE = 66  # points: the height of a row, below which clips had better stand side by side
_SPREAD = "Spread: the mean distance between the same joint as two cameras of the take saw it."


def views(request: FigureRequest) -> FigureContent:
    """Show one moment of each clip in a column: as recorded, and as each model transforms it."""
    left_out = []
    if not request.is_redrawn:
        clips = request.clips
        if len(clips) == 1:
            left_out = automatic_selection.skeleton_faults(clips[0].take)
            clips = automatic_selection.companions(clips[0], request.catalogue, 6 if request.inches >= WIDE else 3)
        request = replace(request, clips=clips, frames=_frame_of_each(len(clips), request.settings.frames))
    frames = _matching_frames(request)
    rows = _SkeletonRows(request)
    labels = [_column_label(clip, request.clips) for clip in request.clips]
    block = ColumnGroup("", labels, rows.of(list(zip(request.clips, frames, strict=True))))
    if len(request.clips) == 1:
        block = _on_its_side(block)
    content = rows.content([[block]], [[frame] for frame in frames])
    return replace(content, clips=request.clips, faults=[*left_out, *content.faults])


def _frame_of_each(clips: int, asked: Sequence[int]) -> list[Sequence[int]]:
    """Share out the frames that were asked for: one for all clips, or one for each."""
    if len(asked) < 2:
        return [asked] * clips
    if len(asked) != clips:
        raise UserError(f"frames: a views figure takes one frame, or one for each of its {clips} clips")
    return [[frame] for frame in asked]


def _on_its_side(block: ColumnGroup) -> ColumnGroup:
    """Turn the rows of a single column, which would leave most of the width empty, into columns."""
    drawn = [row for row in block.rows if row.stills]
    if not drawn:
        return block
    lines = [
        [row.captions[line][0] if line < len(row.captions) else Caption("") for row in drawn]
        for line in range(max(len(row.captions) for row in drawn))
    ]
    turned = Row(block.labels[0], [row.stills[0] for row in drawn], 80, lines)
    return ColumnGroup("", [row.label for row in drawn], [turned, *(row for row in block.rows if not row.stills)])


def _matching_frames(request: FigureRequest) -> list[int]:
    """Give each clip's frame: the one asked for, else that which shows the first clip's moment or posture."""
    first = request.clips[0]
    skeleton_of = request.skeleton
    tracked = [clip for clip in request.clips if not _is_shown_untracked(request, clip)]
    mates = [clip for clip in tracked if clip in first.take and in_step(clip)]
    frames: list[int] = []
    for clip, asked in zip(request.clips, request.frames, strict=True):
        length = _length(request, clip)
        if asked:
            frames += automatic_selection.checked(asked[:1], length, clip)
        elif clip not in tracked or first not in tracked:
            frames.append(min(frames[0], length - 1) if frames and clip in first.take else length // 2)
        elif not frames:
            others = [skeleton_of(mate) for mate in mates if mate is not clip]
            frames.append(automatic_selection.telling_frame(skeleton_of(clip), others))
        elif clip in mates and frames[0] < length and skeleton_of(clip).present[frames[0], 0]:
            frames.append(frames[0])
        else:
            frames.append(automatic_selection.matching_frame(skeleton_of(clip), skeleton_of(first), frames[0]))
    return frames


def strip(request: FigureRequest) -> FigureContent:
    """Show each clip over time, in a block of its own."""
    rows = _SkeletonRows(request)
    abreast = _clips_abreast(request, rows.count)
    count = round(min(2 + 0.9 * request.inches, 12) / abreast)
    all_frames = []
    blocks = []
    for index, (clip, asked) in enumerate(zip(request.clips, request.frames, strict=True)):
        length = _length(request, clip)
        if asked:
            frames = automatic_selection.checked(asked, length, clip)
        elif _is_shown_untracked(request, clip):
            frames = automatic_selection.spread(np.ones(length), (np.arange(count) + 0.5) / count)
        else:
            frames = automatic_selection.motion_frames(request.skeleton(clip), count)
        heading = wording.lettered(index, clip.action) if len(request.clips) > 1 else ""
        blocks.append(ColumnGroup(heading, wording.times(frames), rows.of([(clip, frame) for frame in frames])))
        all_frames.append(frames)
    return rows.content([blocks[start : start + abreast] for start in range(0, len(blocks), abreast)], all_frames)


def _clips_abreast(request: FigureRequest, rows: float) -> int:
    """Count the clips of a strip that stand side by side. They do so only where one below another would not fit."""
    clips = len(request.clips)
    if request.inches < WIDE or clips * rows * _COMFORTABLE <= request.settings.height_in_points:
        return 1
    abreast = 3 if clips % 3 == 0 else min(clips, 2)
    return abreast if abreast * max(map(len, request.frames)) <= 1.5 * request.inches else 1


def _is_shown_untracked(request: FigureRequest, clip: Clip) -> bool:
    """Tell whether the clip has no skeleton, in a figure that needs none."""
    return set(request.rows) == {"picture"} and not clip.has("skeleton")


def _length(request: FigureRequest, clip: Clip) -> int:
    if _is_shown_untracked(request, clip):
        return len(request.picture(clip))
    return request.skeleton(clip).frames


class _SkeletonRows:
    """The rows that `views` and `strip` share: picture, original, fixed schemes, and one for each model."""

    def __init__(self, request: FigureRequest) -> None:
        self._request = request
        self._pictures: list[Picture] = []
        self._tells_spread = False
        self._models = request.view_models() if "model" in request.rows else []
        self._labels = model_labels(self._models, request.settings) if self._models else []
        adapters = [model for model in self._models if can_adapt(model)]
        of_models = len(adapters) + len(self._models) / 4  # an answer is about a quarter as tall as a still
        self.count = sum(of_models if row == "model" else 1 for row in request.rows)
        self._orbit_camera: OrbitCamera | None = None
        if adapters or set(request.rows) - {"picture", "model"}:
            first = request.views(request.clips[0], adapters[0] if adapters else _CENTRED)
            self._orbit_camera = request.settings.angled(home([first.before, first.after], 1))

    def of(self, moments: Sequence[tuple[Clip, int]]) -> list[Row]:
        """Make the rows, with a column for each clip and frame."""
        rows = []
        for name in self._request.rows:
            if name == "picture":
                rows.append(self._picture_row(moments))
            elif name == "model":
                pairs = zip(self._labels, self._models, strict=True)
                rows += [self._model_row(label, model, moments) for label, model in pairs]
            elif name == "original":
                rows.append(self._model_row("Original", _CENTRED, moments))
            else:
                rows.append(self._model_row(title(name), FixedScheme(name), moments))
        return rows

    def content(self, bands: Sequence[Sequence[ColumnGroup]], frames: Sequence[Sequence[int]]) -> FigureContent:
        """Put the rows that were made in a table, and say where the data, the pictures and the transforms come from."""
        request = self._request
        abouts = [request.views(request.clips[0], model).model for model in self._models]
        notes = [*wording.data_notes(request.clips), *wording.rendered_notes(self._pictures)]
        notes += wording.model_notes(self._models, self._labels, abouts)
        if self._tells_spread:
            notes.append(_SPREAD)
        overlaid = request.settings.overlay and any(picture.bodies for picture in self._pictures)
        stills = [still for band in bands for block in band for row in block.rows for still in row.stills]
        key = side_key(still.panel.bodies for still in stills)
        table = PictureTable(bands, key if self._orbit_camera or overlaid else (), even=True)
        faults = picture_faults(request.clips) if "picture" in request.rows else ()
        return FigureContent(table, notes, self._models, frames, self._orbit_camera, faults)

    def _picture_row(self, moments: Sequence[tuple[Clip, int]]) -> Row:
        self._request.progress("Reading the pictures", 0, 1)
        pictures = [self._request.picture(clip) for clip, _ in moments]
        self._pictures += pictures
        pairs = zip(pictures, moments, strict=True)
        stills = [Still(picture, frame, rendered=picture.rendered) for picture, (_, frame) in pairs]
        return Row(wording.picture_label(pictures), stills)

    def _model_row(self, label: str, model: Model, moments: Sequence[tuple[Clip, int]]) -> Row:
        """Make the row of a model or a scheme: its skeletons if it has any, over its answers and its spread."""
        clips = list(dict.fromkeys(clip for clip, _ in moments))
        if len(clips) > 1:
            clips = [clip for clip, _ in moments]
        panels = {clip: self._request.views(clip, model) for clip in clips}
        answers = wording.answer_lines([panels[clip].scores for clip in clips])
        if not can_adapt(model):
            return Row(label, (), captions=answers or [[wording.NO_ANSWER]])
        assert self._orbit_camera
        stills = [
            Still(panels[clip].after, frame, self._orbit_camera, rendered=wording.is_of_studio(clip))
            for clip, frame in moments
        ]
        return Row(label, stills, captions=answers + self._spread_lines(model, clips), centred=len(clips) > 1)

    def _spread_lines(self, model: Model, clips: Sequence[Clip]) -> list[list[Caption]]:
        """Give a line with the spread of the clips' take, if they have one and there are models to compare by it."""
        first = clips[0]
        is_one_take = all(clip in first.take for clip in clips)
        if sum(map(can_adapt, self._models)) < 2 or not is_one_take or first.aligned or not in_step(first):
            return []
        metres = spread([self._request.take(first, model).results])
        if np.isnan(metres):
            return []
        self._tells_spread = True
        return [[Caption(f"spread {100 * metres:.1f} cm")]]


def _column_label(clip: Clip, clips: Sequence[Clip]) -> str:
    """Say what sets a clip apart from the figure's others."""
    view = clip.camera_name + ("" if clip.view is None else f", {VIEWS[clip.view]}")
    if all(one in clip.take for one in clips):
        return view
    if any(one.action != clip.action for one in clips):
        return f"{clip.action}\n{view}"
    who = clip.take_name if clip.performer is None else f"Performer {clip.performer}"
    return f"{who}\n{view}"
