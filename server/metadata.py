"""Derive the metadata of the install without a window from the project's own, so that the two cannot drift apart."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

WINDOW_ONLY = {"pyqtgraph", "PySide6-Essentials", "threadpoolctl", "vispy"}


class WithoutWindow(MetadataHookInterface):
    """Drop the window's packages, and take the build of OpenCV that needs no system libraries."""

    def update(self, metadata: dict[str, Any]) -> None:
        project = tomllib.loads((Path(self.root).parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        for field in ("version", "description", "requires-python", "scripts"):
            metadata[field] = project[field]
        kept = [line for line in project["dependencies"] if Requirement(line).name not in WINDOW_ONLY]
        metadata["dependencies"] = [line.replace("opencv-python", "opencv-python-headless") for line in kept]
        metadata["optional-dependencies"] = {"pose": project["optional-dependencies"]["pose"]}
