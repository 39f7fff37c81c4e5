"""The figure `orbit`: one moment's flow, as each model predicts it from a row of angles round the person."""

from collections.abc import Sequence

import numpy as np

from viewshift.clip import Clip
from viewshift.export.figure import automatic_selection, wording
from viewshift.export.figure.pictures.contents import ColumnGroup, PictureTable, Row, Still
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.export.figure.settings import WIDE
from viewshift.models.prediction import to_length
from viewshift.panels.any_camera import CameraFlow, EncodedSource, encoded_source
from viewshift.panels.contents import Picture
from viewshift.panels.flows import PAINTED, RENDERED_FLOW
from viewshift.panels.stage import angle_text

_WIDE_ANGLES = (-120, -60, 0, 60, 120, 180)
_NARROW_ANGLES = (-90, 90, 180)


def orbit(request: FigureRequest) -> FigureContent:
    """Show each clip's source, and beside it the flow from each angle."""
    settings = request.settings
    models = request.flow_models()
    labels = model_labels(models, settings)
    angles = settings.camera_angles or (_WIDE_ANGLES if request.inches >= WIDE else _NARROW_ANGLES)
    sources = [[request.once(encoded_source, clip, one, settings.depth) for one in models] for clip in request.clips]
    look = settings.flow_look
    scale = look.scale(max(own[0].own.scales[look.style] for own in sources))
    all_frames = [_frames(*given) for given in zip(request.clips, request.frames, sources, strict=True)]
    bands = [
        _band(request, list(zip(labels, own, strict=True)), angles, frame, scale)
        for own, frames in zip(sources, all_frames, strict=True)
        for frame in frames
    ]
    notes = [*wording.data_notes(request.clips), *dict.fromkeys(own[0].note for own in sources)]
    if "true" in request.rows:
        notes.append(RENDERED_FLOW)
    if look.style == "person":
        notes.append(PAINTED)
    notes += wording.model_notes(models, labels, [source.own.model for source in sources[0]])
    return FigureContent(PictureTable(bands, flow_scale=scale), notes, models, all_frames)


def _frames(clip: Clip, asked: Sequence[int], sources: Sequence[EncodedSource]) -> list[int]:
    """Give the frames asked for, else the one with the most motion, of those whose mannequin is whole if any is."""
    source = sources[0]
    if asked:
        return automatic_selection.checked(asked, source.frames, clip)
    own = source.own
    assert own.predicted is not None
    motion = np.abs(own.predicted[0] if own.crops[0].flow is None else own.crops[0].flow).sum((1, 2, 3))
    return [int(np.lexsort((motion, ~to_length(source.stage.glitches, source.frames)))[-1])]


def _band(
    request: FigureRequest, models: Sequence[tuple[str, EncodedSource]], angles: Sequence[float], frame: int, scale: int
) -> list[ColumnGroup]:
    """Make the block of the source and that of the angles. `models` has each one's label and its encoded source."""
    look = request.settings.flow_look
    first = models[0][1]
    window = first.stage.window_at(frame)

    def flow(source: EncodedSource, angle: float) -> CameraFlow:
        return request.once(EncodedSource.flow_at, source, angle, (frame,), window)

    rows: list[tuple[str, list[Picture]]] = []  # each begins with the source's picture
    for name in request.rows:
        if name == "true":
            rows.append(("Mannequin", [flow(first, angle).true_picture(scale, look) for angle in (0, *angles)]))
            continue
        for label, source in models:
            predicted = [flow(source, angle).predicted_picture(scale, look) for angle in angles]
            rows.append((label, [source.picture(scale, look), *predicted]))

    clip = first.stage.clip
    subject = clip.action if len(request.clips) > 1 else "Round the person"
    heading = f"{subject}, {wording.times([frame])[0]}"
    of_source = [Row(label, [Still(own, frame)]) for label, (own, *_) in rows]
    of_angles = [Row(label, [Still(one, frame) for one in others]) for label, (_, *others) in rows]
    return [
        ColumnGroup("Source", [clip.camera_name], of_source),
        ColumnGroup(heading, list(map(angle_text, angles)), of_angles),
    ]
