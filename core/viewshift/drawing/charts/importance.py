"""The map of joints against time. People stand side by side, each with all the frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewshift.drawing.charts.chart import Drawing, Hit
from viewshift.drawing.charts.lines import linear_ticks
from viewshift.drawing.display_list import Image, Lines, Mark, Text, middle
from viewshift.drawing.palette import HEAT, heat_steps
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box
from viewshift.geometry.layout_record import Layout

_SMALLEST_NAME = 0.6  # of the usual size of type. Rows too low for that are named by their limbs


@dataclass(frozen=True, eq=False)
class ImportanceMap:
    """How much each joint in each frame speaks for a class, as a map of joints against time."""

    values: np.ndarray  # (T, P, J) log-odds; negative against the class, and NaN where the person is absent
    scale: float  # the size of a value that has full colour
    layout: Layout
    limbs: tuple[tuple[str, tuple[int, ...]], ...]  # the rows from the top: each limb's name, and its joints
    about: str = ""  # a definition of the values, for a tooltip

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def heat(self) -> np.ndarray:
        """The values (T, P, J) as shares of full colour, from -1 to 1."""
        return np.clip(self.values / self.scale, -1, 1)

    def draw(self, box: Box, style: Style) -> Drawing:
        """Draw it with the joints' names, the frames' numbers and its key. A click or a drag picks a frame."""
        layout = _lay_out(self, box, style)
        colours = np.array([style.palette[colour_name] for colour_name in HEAT], np.uint8)
        marks: list[Mark] = [Image(colours[None], layout.key), *layout.labels]
        for rows in layout.limbs:
            heat = self.heat[:, rows.person, rows.joints].T
            pixels = colours[heat_steps(heat)]
            pixels[np.isnan(heat)] = style.palette["background"]
            marks.append(Image(np.ascontiguousarray(pixels), rows.box))

        def cursors(frame: float) -> list[Mark]:
            along = (min(frame, len(self) - 1) + 0.5) / len(self)
            ends = [[(pane.left + along * pane.width, y) for y in (pane.top, pane.bottom)] for pane in layout.panes]
            return [Lines(np.array(ends), style.size / 14, style.palette["text"])]

        def hit(x: float, y: float) -> Hit:
            pane = min(layout.panes, key=lambda pane: abs(middle(pane)[0] - x))
            frame = int(np.clip((x - pane.left) / pane.width * len(self), 0, len(self) - 1))
            for rows, person, joints in layout.limbs:
                if rows.left <= x < rows.right and rows.top <= y < rows.bottom:
                    joint = joints[int((y - rows.top) / rows.height * len(joints))]
                    return Hit(self._readout(frame, person, joint), frame)
            return Hit(value=frame)

        return Drawing(marks, cursors, hit, follows_drag=True)

    def _readout(self, frame: int, person: int, joint: int) -> str:
        values = self.values[:, person, joint]
        if np.isnan(values[frame]):
            return f"Person {person + 1} is not in frame {frame + 1}."
        name = self.layout.joints[joint]
        return f"{name}: {values[frame]:+.2g} in frame {frame + 1}, {np.nansum(values):+.2f} in the whole clip"


class _LimbRows(NamedTuple):
    """The rows of one limb of one person."""

    box: Box
    person: int
    joints: tuple[int, ...]


class _MapLayout(NamedTuple):
    panes: list[Box]  # one for each person
    key: Box  # of the ramp of colours
    limbs: list[_LimbRows]
    labels: list[Text]


def _lay_out(importance: ImportanceMap, box: Box, style: Style) -> _MapLayout:
    size = style.size
    _, people, joint_count = importance.values.shape
    names = importance.layout.joints
    top = box.top + (1.3 * size if people > 1 else 0)
    bottom = max(box.bottom - 2.9 * size, top + 1)
    gap = min(0.25 * size, (bottom - top) / 50)
    row = (bottom - top - gap * (len(importance.limbs) - 1)) / joint_count
    names_fit = row >= _SMALLEST_NAME * size
    name_size = min(0.85, 0.92 * row / size) if names_fit else 0.85
    written = names if names_fit else [limb for limb, _ in importance.limbs]
    left = box.left + name_size * max(map(style.length, written)) + 0.4 * size
    width = max((box.right - left - 0.8 * size * (people - 1)) / people, 1)
    lefts = [left + person * (width + 0.8 * size) for person in range(people)]
    panes = [Box(x, top, x + width, bottom) for x in lefts]

    key, key_labels = _key(importance.scale, Box(box.left, bottom + 1.5 * size, box.right, box.bottom), style)
    chart = _MapLayout(panes, key, [], key_labels)
    y = top
    for limb, joints in importance.limbs:
        end = y + row * len(joints)
        chart.limbs.extend(_LimbRows(Box(x, y, x + width, end), person, joints) for person, x in enumerate(lefts))
        rows = [names[joint] for joint in joints] if names_fit else [limb]
        for place, name in enumerate(rows):
            centre = y + (place + 0.5) * (end - y) / len(rows)
            chart.labels.append(style.scaled(name_size).right(name, left - 0.4 * size, centre))
        y = end + gap
    chart.labels.extend(_axis_labels(panes, len(importance), style))
    return chart


def _axis_labels(panes: list[Box], frames: int, style: Style) -> list[Text]:
    """Number the frames below each pane, and the people above them if there are several."""
    size = style.size
    y = panes[0].bottom + 0.7 * size
    labels = [style.scaled(0.8).right("frame", panes[0].left - 0.8 * size, y, "muted")]
    ticks = linear_ticks(0.5, frames + 0.5, panes[0].width / (style.length(str(frames)) + 2 * size), least_step=1)
    for person, pane in enumerate(panes):
        if len(panes) > 1:
            labels.append(
                style.scaled(0.85).text(f"person {person + 1}", middle(pane)[0], pane.top - 0.7 * size, "muted")
            )
        for number, text in ticks:
            x = pane.left + (number - 0.5) / frames * pane.width
            if x + 0.4 * style.length(text) <= pane.right:
                labels.append(style.scaled(0.8).text(text, x, y, "muted"))
    return labels


def _key(scale: float, box: Box, style: Style) -> tuple[Box, list[Text]]:
    """Place the ramp of colours in a line, between the words for its two ends."""
    size = style.size
    amount = np.format_float_positional(scale, precision=2, fractional=False, trim="-")
    low = f"against, −{amount}"
    high = f"+{amount}, for (log-odds per joint and frame)"
    whole = style.length(low) + style.length(high) + 9 * size
    shrink = min(0.8, box.width / whole)
    left = box.left + (box.width - shrink * whole) / 2 + shrink * (style.length(low) + 0.5 * size)
    y = box.top + 0.7 * size
    ramp = Box(left, y - 0.3 * size, left + 8 * size * shrink, y + 0.3 * size)
    space = 0.5 * size * shrink
    small = style.scaled(shrink)
    return ramp, [small.right(low, ramp.left - space, y, "muted"), small.left(high, ramp.right + space, y, "muted")]
