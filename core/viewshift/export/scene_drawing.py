"""Drawing pictures and 3D scenes as the marks of a display list, with the same projection as the window's."""

from dataclasses import replace

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from viewshift.drawing import projection
from viewshift.drawing.display_list import Clipped, Fill, Image, Lines, Mark, corners, fitted, middle
from viewshift.drawing.labels import scene_labels
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.projection import INFERRED_GIRTH, INFERRED_OPACITY
from viewshift.drawing.style import Style, mixed
from viewshift.export.faces import faceless
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import GLITCH, Picture, Scene3D

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_COAT = 2 / projection.DISCS  # the opacity of each disc of the floor
_NUDGE = np.array([(0, 0), (0.01, 0)])  # a line of no length is not drawn everywhere


def picture_box(picture: Picture, box: Box) -> Box:
    """Give the part of `box` that a picture fills."""
    return fitted(box, 1 if picture.frames is None else picture.frames.shape[2] / picture.frames.shape[1])


def picture_marks(picture: Picture, frame: int, box: Box, style: Style, overlay: bool, hide_faces: bool) -> list[Mark]:
    """Draw one frame of a picture, with its skeleton if `overlay`. After its last frame, it stays as it was then."""
    box = picture_box(picture, box)
    if picture.frames is None:
        words = style.scaled(0.85).paragraph(picture.message, fitted(box, 1.2), "muted")
        return [Fill(corners(box), style.palette["floor"], 0.5), *words]
    frame = min(frame, len(picture) - 1)
    marks: list[Mark] = [
        Image(faceless(picture, frame) if hide_faces and picture.faces else picture.pixels(frame), box),
        *frame_marks(picture, frame, box, style),
    ]
    bodies = picture.bodies
    if overlay and bodies and frame < len(bodies.points):
        points = bodies.points[frame] * [box.width, box.height] + [box.left, box.top]
        inferred = bodies.inferred_in(frame)
        bones: dict[tuple[str, bool], list[np.ndarray]] = {}
        for person, joints in enumerate(points):
            for parent, child in bodies.layout.bones:
                bones.setdefault((bodies.colour_name(person, child), inferred[person, child]), []).append(
                    joints[[parent, child]]
                )
        width = box.height / 110
        lines = []
        for (colour_name, is_inferred), ends in bones.items():
            colour = mixed(
                style.palette[colour_name], _WHITE, 0.3
            )  # print's colours are dark, and would be lost on dark clothes
            if is_inferred:
                lines.append(Lines(np.array(ends), INFERRED_GIRTH * width, colour, INFERRED_OPACITY))
            else:
                lines.append(Lines(np.array(ends), width, colour))
        marks.append(Clipped(box, lines))
    return marks


def frame_marks(picture: Picture, frame: int, box: Box, style: Style) -> list[Mark]:
    """Draw what lies over one frame of a picture that fills the box: a flow's arrows, and word of a glitch."""
    marks: list[Mark] = []
    if picture.patch_map and len(arrows := picture.patch_map.arrows(frame)):
        lines = arrows * box.width + [box.left, box.top]
        marks.append(Clipped(box, [Lines(lines, box.width / 190, style.palette["text"], 0.9)]))
    if picture.has_glitch(frame):
        small = style.scaled(0.75).fitting(GLITCH, 0.9 * box.width)
        tag = replace(box, left=box.right - 1.1 * small.length(GLITCH), bottom=box.top + small.leading)
        marks += [Fill(corners(tag), style.palette["background"], 0.85), small.text(GLITCH, *middle(tag))]
    return marks


def border(box: Box, style: Style, colour_name: str) -> Lines:
    """Draw a frame just inside a box."""
    width = style.size / 6
    inner = Box(box.left + width / 2, box.top + width / 2, box.right - width / 2, box.bottom - width / 2)
    return Lines(corners(inner)[None], 1.15 * width, style.palette[colour_name])


def floor_marks(scene: Scene3D, camera: OrbitCamera, view: Box, style: Style, transparent: bool = False) -> list[Mark]:
    """Draw a scene's floor. `view` is where the camera's whole picture falls on the page."""
    floor = projection.floor(scene, camera, view.width, view.height)
    corner = [view.left, view.top]
    marks: list[Mark] = []
    for index, disc in enumerate(floor.discs):
        if transparent:
            marks.append(Fill(disc + corner, style.palette["floor"], _COAT))
            continue
        # Coat upon coat would be most of an orbit's work. A ring that reaches under the next leaves no seam.
        holes = [np.concatenate([hole[:1], hole[::-1]]) for hole in floor.discs[index + 2 : index + 3]]
        colour = mixed(style.palette["floor"], style.palette["background"], (1 - _COAT) ** (index + 1))
        marks.append(Fill(np.concatenate([disc, disc[:1], *holes]) + corner, colour))
    return marks + [
        Lines(floor.lines[floor.opacity == opacity] + corner, style.size / 22, style.palette["grid"], opacity)
        for opacity in np.unique(floor.opacity).tolist()
    ]


def scene_marks(scene: Scene3D, frame: int, camera: OrbitCamera, view: Box, style: Style) -> list[Mark]:
    """Draw what stands on a scene's floor in one frame, from far to near."""
    flat = projection.shapes(scene, frame, camera, view.width, view.height)
    corner = [view.left, view.top]
    marks: list[Mark] = []
    if len(flat.shadows.colour_names):
        marks.append(Lines(flat.shadows.ends + corner, float(np.median(flat.shadows.widths)), style.palette["shadow"]))
    if len(flat.dots):
        marks.append(Lines(flat.dots[:, None] + corner + _NUDGE, flat.dot_width, style.palette["faint"]))
    marks += [Fill(facet.corners + corner, facet.colour(style.palette), facet.opacity) for facet in flat.facets]
    strokes = flat.strokes
    colours = strokes.colours(style.palette)
    edges = {colour: mixed(colour, _BLACK, 0.5) for colour in set(colours)}
    rim = 0.18 * np.median(strokes.widths[strokes.solid]) if strokes.solid.any() else 0
    lines = strokes.ends + corner + _NUDGE
    parts = zip(lines, strokes.widths.tolist(), colours, strokes.solid, strokes.faded, strict=True)
    for ends, width, colour, solid, faded in parts:
        if faded:  # a dark rim would make it stand out again
            marks.append(Lines(ends[None], width, colour))
        elif solid:  # the rim shows which of two limbs is in front
            marks += [
                Lines(ends[None], width + rim / 2, edges[colour]),
                Lines(ends[None], max(width - rim, 0), colour),
            ]
        else:
            marks.append(Lines(ends[None], max(width, style.size / 16), colour))
    return [*marks, *_names(flat, view, style)]


def trimmed(mark: Mark, box: Box) -> Mark:
    """Cut a fill or straight lines at a box. Some viewers of SVG know no clipping, and would let floors spill."""
    low, high = np.array([(box.left, box.top), (box.right, box.bottom)])
    if isinstance(mark, Fill):
        inside = Path(mark.points).clip_to_bbox(Bbox([low, high])).to_polygons()
        return replace(mark, points=np.asarray(inside[0]) if inside else mark.points[:0])
    if not isinstance(mark, Lines):
        return mark
    start, along = mark.points[:, 0], mark.points[:, 1] - mark.points[:, 0] + 1e-9
    crossings = np.sort([(low - start) / along, (high - start) / along], 0)
    shares = np.stack([crossings[0].max(1).clip(min=0), crossings[1].min(1).clip(max=1)], 1)
    return replace(mark, points=(start[:, None] + shares[..., None] * along[:, None])[shares[:, 0] < shares[:, 1]])


def _names(flat: projection.Shapes, view: Box, style: Style) -> list[Mark]:
    """Write the cameras' names, each on a plate."""
    style = style.scaled(0.85)
    placed = scene_labels(flat.labels, view, style)
    ends = [(one.x - style.length(one.text) / 2, one.y, one.x + style.length(one.text) / 2, one.y) for one in placed]
    ground = mixed(style.palette["floor"], style.palette["background"], 0.3)  # over the wires that cross a name
    plates = [Lines(np.reshape(ends, (-1, 2, 2)), style.size, ground, 0.85)] if placed else []
    return [*plates, *placed]
