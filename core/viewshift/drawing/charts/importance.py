"""The map of joints against time. People stand side by side, each with all the frames."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewshift.drawing.charts.axes import TICK_TYPE, Axis, Scale, axis_labels, horizontal_ticks, number
from viewshift.drawing.charts.chart import Drawing, Hit
from viewshift.drawing.charts.matrix import colour_bar
from viewshift.drawing.display_list import Image, Lines, Mark, middle
from viewshift.drawing.palette import HEAT, heat_steps
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box
from viewshift.geometry.layout_record import Layout

_KEY = 1.75  # the height of the colour bar with its texts, in sizes of type


@dataclass(frozen=True, eq=False)
class ImportanceMap:
    """How much each joint in each frame speaks for a class, as a map of joints against time."""

    values: np.ndarray  # (T, P, J) log-odds; negative against the class, and NaN where the person is absent
    scale: float  # the size of a value that has full colour
    layout: Layout
    limbs: tuple[tuple[str, tuple[int, ...]], ...]  # the rows from the top: each limb's name, and its joints
    about: str = ""  # a definition of the values, for a tooltip
    x: Axis = field(default_factory=lambda: Axis("Frame"))  # of these two, only the labels are used
    y: Axis = field(default_factory=Axis)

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
        full = number(float(f"{self.scale:.2g}"))
        key = colour_bar(colours[None], (f"−{full}", "log-odds per joint and frame", full), layout.key, style)
        marks = [*key, *layout.labels]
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
    key: Box  # for the colour bar and its texts
    limbs: list[_LimbRows]
    labels: list[Mark]


def _lay_out(importance: ImportanceMap, box: Box, style: Style) -> _MapLayout:
    size = style.size
    small = style.scaled(TICK_TYPE)
    frames, people, joint_count = importance.values.shape
    names = importance.layout.joints
    above_key = replace(box, bottom=box.bottom - _KEY * size)
    top = box.top + (small.leading if people > 1 else 0)
    bottom = max(above_key.bottom - small.leading - 0.3 * size - style.leading, top + 1)
    gap = min(0.25 * size, (bottom - top) / 50)
    row = (bottom - top - gap * (len(importance.limbs) - 1)) / joint_count
    names_fit = row >= small.size  # else the rows are named by their limbs
    written = names if names_fit else [limb for limb, _ in importance.limbs]
    left = box.left + max(map(small.length, written)) + 0.5 * size + (style.leading if importance.y.label else 0)
    plot = Box(left, top, box.right - 0.7 * size, bottom)
    width = max((plot.width - size * (people - 1)) / people, 1)
    panes = [replace(plot, left=x, right=x + width) for x in left + np.arange(people) * (width + size)]

    labels: list[Mark] = [*axis_labels(importance.x, importance.y, above_key, plot, style)]
    scale = Scale.of(
        Axis(limits=(0.5, frames + 0.5), whole_numbers=True), np.zeros(0), max(int(width / (2.6 * size)), 4)
    )
    for person, pane in enumerate(panes, 1):
        labels += horizontal_ticks(scale, pane, small)
        if people > 1:
            labels.append(small.text(f"person {person}", middle(pane)[0], top - small.leading / 2))
    limbs: list[_LimbRows] = []
    y = top
    for limb, joints in importance.limbs:
        end = y + row * len(joints)
        limbs += [_LimbRows(replace(pane, top=y, bottom=end), person, joints) for person, pane in enumerate(panes)]
        rows = [names[joint] for joint in joints] if names_fit else [limb]
        for place, name in enumerate(rows):
            labels.append(small.right(name, left - 0.35 * size, y + (place + 0.5) * (end - y) / len(rows)))
        y = end + gap
    return _MapLayout(panes, Box(box.left, above_key.bottom + 0.2 * size, plot.right, box.bottom), limbs, labels)
