"""What each colour looks like. On one screen a hue means one thing, and a grey means nothing by itself.

Warm is a body's left, blue its right, and pink the virtual camera. Curves that stand beside such a body take the
`SPARE` colours. A screen that needs the `SERIES`, which have every hue, draws its bodies plain. Colours that meet in a
panel differ for colour-blind eyes too (after Okabe and Ito).
"""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

Colour = tuple[int, int, int]
Palette = Mapping[str, Colour]

SERIES = tuple(f"series {number}" for number in range(1, 11))  # for cameras, models or classes, in this order
SPARE = ("green", "text", "lime", "muted", "deep green", "mint")  # for curves beside a body's sides, in this order
RUNS = tuple(f"series {number}" for number in (3, 8, 6, 10, 7, 5, 4, 9, 2, 1))  # the hues of a body's sides come last
AXES = ("axis x", "lens", "axis z")  # the virtual camera's motion along or about x, y and z
HEAT = tuple(f"heat {step}" for step in range(-16, 17))  # from what speaks most against a class to most for it

_COLOURS: dict[str, tuple[Colour, Colour]] = {  # on dark, on light
    "background": ((24, 26, 32), (255, 255, 255)),
    "text": ((226, 229, 236), (28, 31, 38)),
    "muted": ((154, 161, 178), (92, 99, 114)),
    "floor": ((58, 62, 75), (228, 231, 237)),
    "grid": ((92, 98, 116), (178, 184, 196)),
    "shadow": ((31, 33, 41), (200, 204, 213)),
    "left": ((255, 176, 59), (230, 140, 0)),
    "right": ((72, 196, 226), (0, 114, 178)),
    "middle": ((226, 229, 236), (128, 135, 150)),
    # The second person is the deeper one. On each person, the left is lighter than the right.
    "left 2": ((240, 84, 60), (208, 62, 20)),
    "right 2": ((84, 104, 250), (34, 36, 130)),
    "middle 2": ((122, 129, 148), (44, 48, 60)),
    "plain left": ((240, 242, 246), (186, 191, 202)),
    "plain right": ((150, 157, 174), (84, 90, 106)),
    "faint": ((120, 126, 140), (188, 192, 201)),  # a likely ghost, or another camera's skeleton
    "lens": ((236, 150, 205), (186, 78, 146)),  # the virtual camera
    "axis x": ((132, 204, 60), (112, 176, 24)),
    "axis z": ((244, 246, 250), (34, 37, 46)),
    "pale lens": ((252, 226, 242), (236, 160, 208)),  # stored figures may recolour it
    "deep lens": ((184, 70, 146), (96, 16, 70)),
    "source": ((255, 255, 255), (10, 12, 16)),  # the frame of the camera that a flow model reads
    "cross": ((70, 76, 92), (196, 200, 210)),  # that of the cameras that it predicts
    "mark": ((255, 255, 255), (10, 12, 16)),  # the word "rendered"
    "bar": ((56, 61, 76), (222, 225, 232)),
    "truth": ((104, 112, 134), (164, 171, 188)),  # the bar of a clip's label
    "correct": ((84, 208, 140), (0, 128, 80)),  # an answer, or a change for the better
    "wrong": ((255, 122, 112), (196, 40, 40)),
    "true motion": ((240, 242, 246), (176, 182, 196)),  # it must show on a dark cloud in either theme
    "green": ((52, 200, 124), (0, 150, 84)),
    "lime": ((196, 240, 110), (136, 196, 40)),
    "deep green": ((24, 132, 76), (0, 84, 44)),
    "mint": ((170, 244, 204), (110, 214, 160)),
    "series 1": ((240, 170, 40), (224, 144, 0)),
    "series 2": ((86, 180, 233), (0, 114, 178)),
    "series 3": ((36, 182, 130), (16, 156, 104)),
    "series 4": ((226, 140, 190), (196, 98, 156)),
    "series 5": ((240, 228, 90), (110, 100, 20)),
    "series 6": ((232, 104, 40), (190, 70, 0)),
    "series 7": ((235, 237, 242), (30, 30, 36)),
    "series 8": ((112, 104, 240), (80, 50, 190)),
    "series 9": ((150, 150, 150), (140, 140, 140)),
    "series 10": ((176, 232, 214), (90, 190, 230)),
    # Body parts colour pictures too, which know no theme. The left is warm and the right cool, as on a skeleton.
    "head": ((214, 140, 196), (214, 140, 196)),
    "trunk": ((150, 154, 166), (150, 154, 166)),
    "left arm": ((240, 160, 40), (240, 160, 40)),
    "left hand": ((244, 226, 80), (244, 226, 80)),
    "left leg": ((206, 92, 40), (206, 92, 40)),
    "right arm": ((70, 170, 230), (70, 170, 230)),
    "right hand": ((176, 230, 252), (176, 230, 252)),
    "right leg": ((84, 92, 214), (84, 92, 214)),
}
# Evenly spaced along `HEAT`. The further from zero, the more a colour stands out from the background.
_HEAT_ON_DARK = ((170, 226, 255), (56, 132, 222), (90, 96, 112), (226, 96, 44), (255, 224, 110))
_HEAT_ON_LIGHT = ((14, 66, 156), (104, 166, 224), (222, 224, 230), (244, 148, 56), (176, 24, 20))


def _heat_colours(stops: tuple[Colour, ...]) -> dict[str, Colour]:
    places = np.linspace(0, len(stops) - 1, len(HEAT))
    channels = [np.interp(places, range(len(stops)), one).round().astype(int).tolist() for one in np.transpose(stops)]
    return dict(zip(HEAT, zip(*channels, strict=True), strict=True))


DARK: Palette = {name: pair[0] for name, pair in _COLOURS.items()} | _heat_colours(_HEAT_ON_DARK)
LIGHT: Palette = {name: pair[1] for name, pair in _COLOURS.items()} | _heat_colours(_HEAT_ON_LIGHT)
THEMES = {"dark": DARK, "light": LIGHT}


def series(index: int) -> str:
    """Name the colour of the camera, model or curve at that place in a list."""
    return SERIES[index % len(SERIES)]


def spare(index: int) -> str:
    """Name the colour of the curve at that place in a list, on a screen whose bodies show their sides or their heat."""
    return SPARE[index % len(SPARE)]


def distinct(own: Sequence[str | None], others: Sequence[str] = SERIES) -> list[str]:
    """Give each curve of a plot its own colour, unless it has none or an earlier one has that. It then gets another."""
    kept = [None if name in own[:place] else name for place, name in enumerate(own)]
    free = cycle([name for name in dict.fromkeys([*others, *SERIES]) if name not in kept] or others)
    return [name or next(free) for name in kept]


def heat_steps(heat: np.ndarray) -> np.ndarray:
    """Give the places in `HEAT` of values from -1 to 1. NaN counts as zero."""
    return np.round((np.nan_to_num(heat) + 1) / 2 * (len(HEAT) - 1)).astype(int)


def faded(colour: Colour, palette: Palette) -> Colour:
    """Wash out the colour of a joint that the tracker inferred, towards the floor that it is seen against."""
    red, green, blue = (round(0.42 * own + 0.58 * behind) for own, behind in zip(colour, palette["floor"], strict=True))
    return red, green, blue
