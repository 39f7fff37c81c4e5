"""A talk as a PowerPoint file. A slide's caption is its title, in real text, above a film or a picture."""

import io
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pptx
from PIL import Image
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.presentation import Presentation
from pptx.util import Emu, Pt

from viewshift.drawing.style import Style
from viewshift.export.talk.pdf import PAGE_WIDTH
from viewshift.export.talk.powerpoint_timing import advance_after, play_at_once
from viewshift.export.talk.slides import FPS
from viewshift.export.video.encoder import encode
from viewshift.export.video.film import caption_band, film_style
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import FilmShot, segments
from viewshift.file_names import printable
from viewshift.files import replacing
from viewshift.geometry.cameras import Box
from viewshift.progress import Progress
from viewshift.session_file import SavedScene

_TITLE_ONLY = "Title Only"  # the names of layouts in python-pptx's template
_BLANK = "Blank"
_FONT = "Arial"  # every machine has it or its twin, and it is narrower than the type that the caption was measured in


def write_powerpoint(
    slides: Iterable[tuple[SavedScene, FilmShot]], path: Path, settings: FilmSettings, progress: Progress
) -> None:
    """Write a slide for each shot. Its film is embedded, starts by itself, and loops if its scene plays."""
    size = settings.size_for(".mp4")
    style = film_style(size, settings)
    unit = Pt(PAGE_WIDTH) / size[0]  # PowerPoint's units of length to a pixel
    deck = _empty_deck(Pt(PAGE_WIDTH), Emu(round(size[1] * unit)))
    with replacing(path) as draft:
        for number, (scene, shot) in enumerate(slides, 1):
            slide = deck.slides.add_slide(deck.slide_layouts.get_by_name(_TITLE_ONLY if shot.caption else _BLANK))
            slide.background.fill.solid()
            slide.background.fill.fore_color.rgb = RGBColor(*style.palette["background"])
            top = 0
            if shot.caption:
                band, large = caption_band(shot.caption, size, style)
                _write_title(slide.shapes.title, shot.caption, band, large, unit)
                top = 2 * int(band.bottom / 2)  # the film's sides stay even

            below = (size[0], size[1] - top)
            place = _in_units(Box(0, top, *size), unit)
            shot = replace(shot, caption="")
            film = shot.film(below, settings)
            poster = _png(film.frame(shot.start, 1))
            if shot.step or film.travels:
                once = shot if film.travels else replace(shot, length=shot.one_pass)
                file = draft.with_name(f"slide-{number}.mp4")
                encode(segments(once, below, settings, f"Filming slide {number}", progress), below, FPS, file, progress)
                shape = slide.shapes.add_movie(str(file), *place, poster, "video/mp4")
                play_at_once(slide, shape, once.length / FPS, loop=bool(shot.step))
            else:
                shape = slide.shapes.add_picture(poster, *place)
            _describe(slide, shape, shot)
            if scene.seconds:
                advance_after(slide, scene.seconds)
        _list_notes_master(deck)
        deck.save(str(draft))
        progress("Saving", 1, 1)


def _empty_deck(width: Emu | Pt, height: Emu) -> Presentation:
    """Make a presentation of that size, with layouts that fit it, and nothing of who made python-pptx's template."""
    deck = pptx.Presentation()
    assert deck.slide_width and deck.slide_height
    across = width / deck.slide_width
    down = height / deck.slide_height
    deck.slide_width = width
    deck.slide_height = height
    deck.element.sldSz.attrib.pop("type")  # which says 4:3
    for layout in (deck.slide_master, *deck.slide_layouts):
        for frame in layout.element.xpath(".//p:sp/p:spPr/a:xfrm"):
            frame.x, frame.cx = round(frame.x * across), round(frame.cx * across)
            frame.y, frame.cy = round(frame.y * down), round(frame.cy * down)

    about = deck.core_properties
    about.title = ""
    about.last_modified_by = ""
    about.comments = "Made with viewshift"
    about.created = about.modified = datetime.now(UTC)
    for part in (deck.part, deck.part.package):
        for key, relation in list(part._rels.items()):
            if relation.reltype.endswith(("/thumbnail", "/printerSettings")):
                part.drop_rel(key)
    return deck


def _list_notes_master(deck: Presentation) -> None:
    """Name the layout of the speaker's notes in the presentation, as PowerPoint does and python-pptx does not."""
    relation = deck.part.relate_to(deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    entry = f'<p:notesMasterId r:id="{relation}"/>'
    listing = parse_xml(f"<p:notesMasterIdLst {nsdecls('p', 'r')}>{entry}</p:notesMasterIdLst>")
    deck.element.sldMasterIdLst.addnext(listing)


def _in_units(box: Box, unit: float) -> list[int]:
    """Give a box's left, top, width and height as PowerPoint measures them."""
    return [round(unit * length) for length in (box.left, box.top, box.width, box.height)]


def _write_title(title: Any, caption: str, band: Box, style: Style, unit: float) -> None:
    title.left, title.top, title.width, title.height = _in_units(band, unit)
    frame = title.text_frame
    frame.text = caption
    frame.word_wrap = True
    frame.auto_size = MSO_AUTO_SIZE.NONE
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.CENTER
        for font in (paragraph.font, *(run.font for run in paragraph.runs)):
            font.name = _FONT
            font.size = Pt(max(round(style.size * unit / Pt(1)), 1))
            font.color.rgb = RGBColor(*style.palette["text"])


def _describe(slide: Any, shape: Any, shot: FilmShot) -> None:
    """Put the picture's provenance in the speaker's notes, and its title in the text that a screen reader speaks."""
    title = printable(shot.sheet.title)
    shape.element.xpath(".//p:cNvPr")[0].set("descr", " ".join(title.split()))
    lines = [title, shot.pace, *map(printable, shot.sheet.footnotes)]
    slide.notes_slide.notes_text_frame.text = "\n".join(filter(None, lines))


def _png(frame: np.ndarray) -> io.BytesIO:
    file = io.BytesIO()
    Image.fromarray(frame).convert("RGB").save(file, "png", compress_level=3)
    file.seek(0)
    return file
