"""Saving a recording from the webcam."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from viewshift.data.io.images import opencv
from viewshift.data.recorder import HeldVideo
from viewshift.pose.estimate import FPS
from viewshift.progress import Progress
from viewshift_app.export.save_location import ask_where
from viewshift_app.state.session import Session


def save_recording(parent: QWidget, session: Session, recording: HeldVideo | None) -> None:
    """Ask where to, and write the recording as the camera gave it, with its faces. It opens as any video does."""
    if recording is None:
        session.status.emit("Nothing has been recorded.")
        return
    path = ask_where(parent, "Save the recording, with its faces", f"{recording.path}.mp4", "Videos (*.mp4)", ())
    if path is None:
        return

    def write(progress: Progress) -> Iterator[str]:
        from viewshift.export.video.encoder import Segment, encode  # which launch need not wait for

        cv2 = opencv()
        frames = (cv2.cvtColor(picture, cv2.COLOR_BGR2RGBA) for _, picture in recording.pictures())
        encode([Segment(frames, recording.frames())], recording.size(), FPS, path, progress)
        yield f"Saved {path}"

    session.jobs.start(("recording", path), write, session.status.emit, session.error.emit)
