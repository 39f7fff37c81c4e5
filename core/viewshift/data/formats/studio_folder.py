"""Telling the studio's output from real NTU files, whose names and layout it has."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from viewshift.clip import VIEWS, Clip, DataSet
from viewshift.data.io.text import read_text
from viewshift.errors import BadFile
from viewshift.files import refuse_newer

KEY = "studio"
MANIFEST = "viewshift-studio.json"
VERSION = 1


class Origin(BaseModel):
    """Where one rendered clip comes from, and what it shows."""

    source: str  # the clip that posed the mannequin
    label: int | None = Field(ge=0)
    view: int = Field(ge=0, lt=len(VIEWS))


class Manifest(BaseModel):
    """The file at the top of a studio folder, which marks its clips as rendered."""

    version: int = VERSION
    title: str  # of the data that was rendered
    classes: tuple[str, ...]
    fps: float = Field(gt=0, le=1000)
    clips: dict[str, Origin] = {}


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        fields = json.loads(read_text(path))
        refuse_newer(path, fields["version"], VERSION)
        return Manifest.model_validate(fields)
    except (ValidationError, ValueError, KeyError, TypeError, RecursionError):
        raise BadFile(path, "not a whole studio manifest") from None


Studio = tuple[Manifest, DataSet]


def studio_above(folder: Path) -> Studio | None:
    """The studio's output that a folder of one modality is part of."""
    manifest = read_manifest(folder.resolve().parent)
    if manifest is None:
        return None
    return manifest, DataSet(KEY, manifest.title, manifest.classes, manifest.fps, is_studio_output=True)


def marked(clip: Clip, studios: Mapping[Path, Studio]) -> Clip:
    """Mark a clip whose files are in those folders as rendered, and give it the studio's classes."""
    manifest, dataset = next(studios[path.parent] for path in clip.files.values() if path.parent in studios)
    # A run that was killed leaves files that are not listed yet. They are rendered all the same.
    origin = manifest.clips.get(clip.name) or Origin(source="an unfinished run", label=None, view=0)
    label = origin.label if origin.label is not None and origin.label < len(dataset.classes) else None
    note = f"rendered from {origin.source}"
    return replace(clip, dataset=dataset, label=label, view=origin.view, rendered=True, note=note)
