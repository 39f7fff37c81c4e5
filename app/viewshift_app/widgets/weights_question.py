"""Asking before the pose estimator's weights are downloaded. The window fetches them in no other way."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from viewshift.pose import weights
from viewshift.progress import Progress
from viewshift_app.state.session import Session


def ask_for_weights(parent: QWidget, session: Session, then: Callable[[], None]) -> None:
    """Offer the download, and call `then` once it is done. Enter and Esc both decline."""

    def fetch(progress: Progress) -> Iterator[None]:
        weights.fetch_pose_weights(progress)
        yield None

    def tell(what: str, done: int, total: int) -> None:
        session.status.emit(f"{what}: {done / total:.0%}")

    def end(error: str | None) -> None:
        session.status.emit("")
        if error:
            session.error.emit(error)
        else:
            then()

    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Joints from video")
    box.setText(weights.QUESTION)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    download = box.addButton("Download", QMessageBox.ButtonRole.AcceptRole)
    download.clicked.connect(lambda: session.jobs.start("pose weights", fetch, end, end, tell))
    box.open()
