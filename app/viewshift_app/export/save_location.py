"""Asking where to save."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from viewshift.files import refuse_inside


def ask_where(parent: QWidget, title: str, name: str, filters: str, data: tuple[str, ...]) -> Path | None:
    """Ask for a file to write, or give None if the user gives up. A place inside the folders `data` is a UserError.

    The dialog adds the suffix itself, so that it is the real name that it asks about replacing.
    """
    dialog = QFileDialog(parent, title, name, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(filters.partition(")")[0].rpartition(".")[2])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen.rpartition(".")[2].rstrip(")")))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        refuse_inside(path, data)
    return path
