"""What opening a file does, whether it is chosen in a dialog or dropped on the window."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from viewshift.launch import is_document
from viewshift.models import card
from viewshift.models.external import python_files
from viewshift.models.external.classifiers.model import SUFFIXES as CLASSIFIER_SUFFIXES
from viewshift.models.external.score_pickles import PICKLE_SUFFIXES
from viewshift.models.references import is_model_path
from viewshift_app.state.model_list import is_run
from viewshift_app.state.session import Session
from viewshift_app.state.session_io import SessionIO
from viewshift_app.widgets.code_consent import CodeConsent

_MODEL_SUFFIXES = (card.SUFFIX, *CLASSIFIER_SUFFIXES, python_files.SUFFIX, *PICKLE_SUFFIXES, ".npz")


def local_path(url: QUrl) -> str:
    """Give the path of a file's URL. Python undoes the escapes, as Qt would lose the bytes that are not UTF-8."""
    still_escaped = QUrl.fromEncoded(bytes(url.toEncoded().data()).replace(b"%", b"%25")).toLocalFile()
    return unquote(still_escaped, errors="surrogateescape")


class FileActions(QObject):
    """Opens data, models, runs, sessions and figures, and asks for them."""

    run_awaited = Signal(object)  # the folder of a run that has no checkpoint to open yet

    def __init__(self, window: QWidget, session: Session, session_io: SessionIO, code_consent: CodeConsent) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._session_io = session_io
        self._code_consent = code_consent
        session.model_wanted.connect(self.choose_models)
        session.folder_wanted.connect(self.add_folder)

    def open(self, paths: Sequence[str]) -> None:
        """Open whatever these paths are: data, results, models, runs, a session or a figure."""
        files_of_code = [path for path in paths if path.lower().endswith(python_files.SUFFIX)]
        models = [path for path in paths if is_model_path(path) or is_run(Path(path))]
        data = [path for path in paths if path not in (*models, *files_of_code)]
        for run in [path for path in models if is_run(Path(path)) and not any(Path(path).glob(f"*{card.SUFFIX}"))]:
            models.remove(run)
            self.run_awaited.emit(Path(run))
        if documents := list(filter(is_document, paths)):
            self._session_io.open(Path(documents[0]), models)
        elif data:
            self._session.open(data, models=models)
        else:
            self._session.open_models(models)
        self.open_models(files_of_code)

    def open_folder(self) -> None:
        """Ask for a data folder, and open it."""
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a data folder"):
            self.open([folder])

    def add_folder(self) -> None:
        """Ask for another folder of the open data, and add it."""
        if folder := QFileDialog.getExistingDirectory(self._window, "Add a folder, such as another modality"):
            self._session.add([folder])

    def choose_models(self) -> None:
        """Ask for the files of some models, and open them."""
        kinds = f"Models, scores and results ({' '.join(f'*{suffix}' for suffix in _MODEL_SUFFIXES)})"
        self.open_models(QFileDialog.getOpenFileNames(self._window, "Open models", filter=kinds)[0])

    def open_models(self, paths: Sequence[str]) -> None:
        """Open these files as models. A Python file is run only if the user then agrees."""
        files_of_code = [path for path in paths if path.lower().endswith(python_files.SUFFIX)]
        self._session.open_models([path for path in paths if path not in files_of_code])
        for path in files_of_code:
            self._code_consent.ask_about_file(Path(path))

    def choose_files(self) -> None:
        """Ask for any files, and open them."""
        self.open(QFileDialog.getOpenFileNames(self._window, "Open clips, results, a session or a figure")[0])
