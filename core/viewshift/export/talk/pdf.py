"""A talk as a PDF, with a page for each slide."""

import io
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pypdf import PdfReader, PdfWriter

from viewshift.export.painter import to_bytes
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import FilmShot
from viewshift.file_names import printable
from viewshift.files import replacing
from viewshift.progress import Progress

PAGE_WIDTH = 960  # points: 13⅓ inches, as PowerPoint's wide slides are


def write_pdf(shots: Iterable[FilmShot], path: Path, settings: FilmSettings, progress: Progress) -> None:
    """Write each shot at its bookmark's frame, and at the end of its flight if it has one."""
    size = settings.size_for(".mp4")
    writer = PdfWriter()
    for shot in shots:
        still = replace(shot, step=0)  # a page has no speed to tell of
        drawn = to_bytes(still.film(size, settings).page(shot.start, 1), "pdf", 72)
        writer.append(PdfReader(io.BytesIO(drawn)))
        page = writer.pages[-1]
        page.scale_by(PAGE_WIDTH / size[0])
        page.compress_content_streams()
        writer.add_outline_item(title=" ".join(shot.caption.split()) or printable(shot.sheet.title), page_number=page)
    writer.add_metadata({"/Creator": "viewshift"})
    with replacing(path) as draft:
        writer.write(draft)
        progress("Saving", 1, 1)
