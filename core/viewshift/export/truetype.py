"""TrueType copies of PostScript-flavoured fonts, such as Noto CJK.

matplotlib declares every font of a PDF as TrueType, and a strict viewer refuses one that is not.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont, newTable
from matplotlib import font_manager

_folder = cache(TemporaryDirectory)


@cache
def embeddable(family: str, text: str) -> str:
    """Name a font that a PDF can embed: the family if it is TrueType, or else a copy of the glyphs `text` needs."""
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    with TTFont(path.path, fontNumber=path.face_index, recalcTimestamp=False) as font:
        if "glyf" in font:
            return family
        subsetter = Subsetter(Options(layout_features=["*"]))
        subsetter.populate(text=text)
        subsetter.subset(font)
        glyphs = {}
        for name, outline in font.getGlyphSet().items():
            pen = TTGlyphPen(None)
            outline.draw(Cu2QuPen(pen, 1, reverse_direction=True))
            glyphs[name] = pen.glyph()
        for table in {"CFF ", "CFF2", "VORG"} & set(font.keys()):
            del font[table]
        font.sfntVersion = "\0\1\0\0"
        font["maxp"] = newTable("maxp")
        builder = FontBuilder(font=font)
        copy = f"{family.replace(' ', '')}-{crc32(text.encode()):08x}"
        builder.isTTF = True
        builder.setupGlyf(glyphs)
        builder.setupMaxp()
        builder.setupNameTable({"familyName": copy, "styleName": "Regular", "psName": copy})
        file = Path(_folder().name, f"{copy}.ttf")
        builder.save(file)
    font_manager.fontManager.addfont(file)
    return copy
