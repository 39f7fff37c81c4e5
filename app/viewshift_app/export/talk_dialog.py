"""The dialog that exports the bookmarks as a PowerPoint file, a PDF or one MP4."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from viewshift.export.talk.slides import FPS, Slide, checked_slide, naming_bookmark, slide_shot
from viewshift.export.talk.writing import write_talk
from viewshift.export.video.settings import talk_options
from viewshift.export.video.shots import FilmShot
from viewshift.files import refuse_inside
from viewshift.progress import Progress
from viewshift.session_file import SavedScene
from viewshift.workspaces.registry import workspace_named
from viewshift_app.export.writing_dialog import WritingDialog
from viewshift_app.state.session import OpenData, Session
from viewshift_app.widgets.controls import combo

_FORMS = "PowerPoint (*.pptx);;PDF (*.pdf);;MP4 (*.mp4)"


class TalkDialog(WritingDialog):
    """Exports one or more scenes as a talk, with a preview of any of its slides."""

    def __init__(self, session: Session, scenes: Sequence[SavedScene], parent: QWidget) -> None:
        super().__init__(session, parent, "Export the talk")
        self._scenes = scenes
        self._data = dict(session.held)
        if session.data:
            self._data[session.catalogue.paths] = session.data
        self._previewed: dict[int, FilmShot] = {}  # the last slide's alone, so that a change of theme computes nothing
        titles = [workspace_named(scene.choices.workspace).title for scene in self._scenes]
        self.slide = combo("The slide in the preview", [(f"{at + 1}. {title}", at) for at, title in enumerate(titles)])
        self.slide.activated.connect(lambda _: self.touch())
        self.form.addRow("Preview", self.slide)
        self.add_options(talk_options())
        self.ready(600)

    def redraw(self) -> None:
        settings = self.settings()
        if settings is None:
            return
        chosen = self.slide.currentIndex()

        def find(progress: Progress) -> tuple[FilmShot, str]:
            if chosen not in self._previewed:
                self._previewed = {chosen: slide_shot(self._slide(chosen), progress)[0]}
            shot = self._previewed[chosen]
            return (
                shot,
                f"Slide {chosen + 1} of {len(self._scenes)}; in an MP4 it lasts {shot.length / FPS:.1f} seconds.",
            )

        self.say(f"Computing slide {chosen + 1}…")
        self.draw_preview(settings, find, 1)

    def save(self) -> None:
        settings = self.settings()
        path = self.where("talk", _FORMS)
        if settings is None or path is None:
            return

        def work(progress: Progress) -> str:
            for scene in self._scenes:
                refuse_inside(path, scene.paths)
            slides = [self._slide(index) for index in range(len(self._scenes))]
            faults = write_talk(slides, path, settings, progress)
            return " ".join([f"Saved {path}.", *(f"{fault.removesuffix('.')}." for fault in faults)])

        self.write(work)

    def _slide(self, index: int) -> Slide:
        """Open a bookmark's data, unless it is open. Call this in the dialog's queue."""
        scene = self._scenes[index]
        with naming_bookmark(index + 1):
            if scene.paths not in self._data:
                self._data[scene.paths] = OpenData.at(scene.paths)
            return checked_slide(index + 1, scene, self._data[scene.paths].catalogue, self.session.model_list.request)
