"""The fonts that a text needs, and the room that it takes."""

import re
import unicodedata
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from viewshift.errors import UserError
from viewshift.export.truetype import embeddable
from viewshift.file_names import printable

# Both come with matplotlib. STIX is cut like Times, which the proceedings are set in.
_FAMILIES = {"serif": ["STIXGeneral", "DejaVu Sans"], "sans": ["DejaVu Sans", "STIXGeneral"]}
_STAND_INS = {b"'STIXGeneral'": b"'Times New Roman', Times, serif", b"'DejaVu Sans'": b"Verdana, sans-serif"}


def font_for(text: str, font: str, size: float, pdf: bool = False) -> FontProperties:
    """Choose the fonts for a text: the usual families, then an installed one for each character that they lack."""
    families = list(_FAMILIES[font])
    for character in text:
        unseen = unicodedata.category(character) in ("Cf", "Mn", "Zs")  # joiners and the like need no glyph
        if not any(ord(character) in _characters(family) for family in families):
            family = _installed(character, font)
            if family:
                families.append(family)
            elif not unseen:
                name = unicodedata.name(character, f"U+{ord(character):04X}")
                raise UserError(f"{text!r}: no installed font has {name}; install one that does, such as Noto")
    families[2:] = [embeddable(family, text) if pdf else family for family in families[2:]]
    return FontProperties(family=families, style="normal", weight="normal", stretch="normal", size=size)


def with_stand_ins(svg: bytes) -> bytes:
    """Add fallback fonts of the same widths to an SVG, which only names its fonts, for a viewer that lacks ours."""
    return re.sub(rb'(<text style="[^"]*?)(%b)' % b"|".join(_STAND_INS), lambda m: m[0] + b", " + _STAND_INS[m[2]], svg)


@cache
def _characters(family: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(FontProperties(family=[family]))).get_charmap())


@cache
def _families(font: str) -> list[str]:
    """List the installed font families, in the order to try them."""
    manager = font_manager.fontManager
    listed = {entry.fname for entry in manager.ttflist}
    for path in set(font_manager.findSystemFonts()) - listed:  # matplotlib's list misses what was installed after it
        try:
            manager.addfont(path)
        except (OSError, RuntimeError):  # such as a font of colour bitmaps
            continue
    names = {entry.name for entry in manager.ttflist if entry.style == "normal" and entry.weight == 400}
    usable = [name for name in names if not name.startswith(("Last Resort", "cm", "."))]
    return sorted(usable, key=lambda name: ("Mono" in name, font not in name.lower(), not name.endswith("SC"), name))


@cache
def _installed(character: str, font: str) -> str | None:
    return next((family for family in _families(font) if ord(character) in _characters(family)), None)


@lru_cache(maxsize=4096)
def length(text: str, font: str) -> float:
    """Measure the width of one line of text, in units of its size of type."""
    text = printable(text)
    return text_to_path.get_text_width_height_descent(text, font_for(text, font, 1), False)[0] if text else 0
