"""The picture of a clip whose joints are estimated from it, with those joints in their places."""

from dataclasses import dataclass, field

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data.formats.video import VideoSource
from viewshift.data.pictures import colour_frames
from viewshift.data.recorder import LiveFrame
from viewshift.errors import UserError
from viewshift.geometry.cameras import Box
from viewshift.geometry.layouts import MEDIAPIPE33
from viewshift.panels.contents import Bodies, Picture
from viewshift.panels.picture_frames import Look, cropped, stacked, within
from viewshift.pose.estimate import DOUBT_FRAMES
from viewshift.pose.tracker import may_show_another_face
from viewshift.progress import Progress

_MARGIN = 1.3  # the side of the crop, in units of the person's reach


@dataclass(frozen=True, eq=False)
class VideoPicture(Picture):
    """A picture whose `bodies` are estimates, which tell where the faces are in some frames only."""

    faces_are_placed: np.ndarray = field(kw_only=True)  # (T,) bool, as far as the estimate knows
    _doubts: dict[int, bool] = field(default_factory=dict, kw_only=True)  # of the frames that have been searched

    def has_only_placed_face(self, frame: int) -> bool:
        """Tell whether the only face in a frame is at the estimated head.

        Estimating looks for other people only now and then, so this frame and those around it are searched here.
        """
        around = range(max(frame - DOUBT_FRAMES, 0), min(frame + DOUBT_FRAMES + 1, len(self)))
        return bool(self.faces_are_placed[frame : frame + 1].any()) and not any(map(self._is_in_doubt, around))

    def _is_in_doubt(self, frame: int) -> bool:
        assert self.bodies
        if frame not in self._doubts:
            picture = self.pixels(frame)[..., ::-1]
            joints = self.bodies.points[frame, 0] * picture.shape[1::-1]
            try:
                self._doubts[frame] = may_show_another_face(picture, joints)
            except UserError:  # the joints came from the cache, and the networks are gone
                return True
        return self._doubts[frame]


def video_picture(
    clip: Clip, source: VideoSource, skeleton: Skeleton | None, look: Look, progress: Progress
) -> Picture:
    """Read the clip's video. Without a skeleton, as when nobody is in it, it is shown whole and bare."""
    size = source.size()
    box = Box(0, 0, *size)
    bodies = None
    placed = np.zeros(0, bool)
    if skeleton and skeleton.colour_pixels is not None:
        if not look.whole:
            box = _around(skeleton.colour_pixels[skeleton.present], box)
        points = within(skeleton.colour_pixels, skeleton.present, box)
        bodies = Bodies(points, skeleton.layout, (False,), inferred=skeleton.inferred)
        placed = source.estimate().faces_are_placed()
    crops = cropped(colour_frames(clip, "colour"), box, size, look.side(len(placed) or source.declared_frames()))
    return VideoPicture(
        stacked((crop[..., ::-1] for crop in crops), progress),
        caption="video" if source.is_mirrored else "video, shown mirrored",
        detail=str(source.path),
        bodies=bodies,
        faces=True,
        stream="colour",
        faces_are_placed=placed,
    )


def preview_picture(preview: LiveFrame) -> Picture:
    """Make the webcam's picture, as in a mirror. Nobody has looked ahead for other people, so no face is placed."""
    picture, pose = preview.picture, preview.sighting.pose
    bodies = None
    if pose:
        shares = pose.pixels / picture.shape[1::-1] * [-1, 1] + [1, 0]
        bodies = Bodies(shares[None, None], MEDIAPIPE33, (False,), inferred=(pose.visibility < 0.5)[None, None])
    frames = picture[None, :, ::-1, ::-1]
    return VideoPicture(frames, caption="webcam", bodies=bodies, faces=True, faces_are_placed=np.zeros(1, bool))


def _around(pixels: np.ndarray, whole: Box) -> Box:
    """Find a square within the picture that holds the joints (N, J, 2), or else as much of them as is in view."""
    size = np.array([whole.width, whole.height])
    low, high = np.percentile(pixels.reshape(-1, 2), [0.2, 99.8], axis=0).clip(0, size)
    sides = np.minimum(max(_MARGIN * (high - low).max(), 16), size).round()
    corner = ((low + high - sides) / 2).clip(0, size - sides).round()
    return Box(*np.concatenate([corner, corner + sides]).astype(int).tolist())
