"""The colours of print, and a palette with the colours that a user has asked for."""

from collections.abc import Mapping

from matplotlib.colors import is_color_like, to_rgb

from viewshift.drawing.palette import LIGHT, Palette
from viewshift.drawing.style import mixed
from viewshift.errors import UserError

_BLACK = (0, 0, 0)
_WHITE = (255, 255, 255)
# Colours that meet in a figure differ in lightness as well as in hue, so that grey print keeps them apart.
PRINT: Palette = {
    **LIGHT,
    "text": (0, 0, 0),
    "muted": (80, 84, 92),
    "floor": (232, 234, 239),
    "grid": (196, 200, 210),
    "shadow": (208, 211, 219),
    "left": (250, 184, 56),
    "right": (12, 84, 160),
    "middle": (138, 142, 152),
    "faint": (222, 224, 229),
    "left 2": (232, 92, 36),
    "right 2": (58, 18, 116),
    "middle 2": (30, 32, 40),
    "source": (0, 0, 0),
    "cross": (190, 194, 204),
    "series 1": (240, 165, 20),
    "series 2": (10, 70, 140),
    "series 3": (20, 146, 104),
    "correct": (0, 110, 70),
    "wrong": (190, 30, 30),
}
# For a colour, those that follow it when a user replaces it: each is that share of the way to black or white.
_SHADES = {
    "left": (("left 2", _BLACK, 0.4),),
    "right": (("right 2", _BLACK, 0.4),),
    "middle": (("middle 2", _BLACK, 0.6), ("plain left", _WHITE, 0.35), ("plain right", _BLACK, 0.35)),
    "lens": (("deep lens", _BLACK, 0.45),),
}


def recoloured(palette: Palette, colours: Mapping[str, str]) -> Palette:
    """Copy a palette with some colours replaced by colours that the user named."""
    changed = dict(palette)
    for colour_name, colour in colours.items():
        if not is_color_like(colour):
            raise UserError(f"colours: {colour!r} is not a colour; give one such as #0072b2 or navy")
        red, green, blue = (round(255 * part) for part in to_rgb(colour))
        changed[colour_name] = red, green, blue
        for shade, towards, share in _SHADES.get(colour_name, ()):
            if shade not in colours:
                changed[shade] = mixed(changed[colour_name], towards, share)
    return changed
