"""comparison.json, which says what data a comparison's runs are on, so that others are never averaged with them."""

import json
from pathlib import Path
from typing import Any

from viewshift.data.catalogue import Catalogue
from viewshift.data.io.text import read_text
from viewshift.errors import BadFile
from viewshift.files import refuse_newer, require_empty, write_whole
from viewshift.locks import locked
from viewshift.progress import Progress
from viewshift.training import revisions
from viewshift.training.run_data import difference, identity

MANIFEST = "comparison.json"
LOCK = ".lock"  # held while the manifest or the tables are written
VERSION = 2  # 1 had a digest of the clips' names alone


def claim(out: Path, catalogue: Catalogue, pictures: bool, progress: Progress) -> dict[str, Any]:
    """Take an empty folder, or one that holds a comparison on the same data. Returns its manifest."""
    # In this order, as another process writes the manifest before anything else.
    if any(out.glob("[!.]*")) and not (out / MANIFEST).is_file():
        require_empty(out, "comparison")
    given = identity(sorted(catalogue, key=lambda clip: clip.name), pictures, progress)
    with locked(out / LOCK, wait=True):
        stored: dict[str, Any] = {
            "version": VERSION,
            "data": given,
            "revision": revisions.NEWEST,
            "began_with_names_only": False,
        }
        if (out / MANIFEST).is_file():
            stored = _migrated(out / MANIFEST)
        if other := difference(stored["data"], given):
            raise BadFile(out, f"holds a comparison on {other}; choose another folder")
        manifest = stored | {"data": stored["data"] | given}
        write_whole(out / MANIFEST, json.dumps(manifest, indent=1).encode())
    return manifest


def _migrated(path: Path) -> dict[str, Any]:
    """Read a manifest of any version as one of today's."""
    manifest = read_json(path)
    refuse_newer(path, manifest.get("version", VERSION), VERSION)
    if manifest.get("version") == 1:
        return {
            "version": VERSION,
            "data": {"names": manifest.get("clips")},
            "revision": 1,
            "began_with_names_only": True,
        }
    if not isinstance(manifest.get("data"), dict) or not {"revision", "began_with_names_only"} <= manifest.keys():
        raise BadFile(path, "is damaged: it does not say what data the comparison is on")
    return manifest


def read_json(path: Path) -> dict[str, Any]:
    """Read one of a comparison's JSON files."""
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError):
        raise BadFile(path, "not whole JSON; delete it to have it made again") from None
