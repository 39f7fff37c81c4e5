"""Laying out the map of joints against time, for the window and for files alike. Lengths have y down."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from viewshift.drawing.line_chart import linear_ticks
from viewshift.drawing.palette import HEAT, Palette, heat_steps
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import ImportanceMap

_SMALLEST_NAME = 0.6  # of the usual size of type. Rows too low for that are named by their limbs


class Label(NamedTuple):
    """A line of text whose middle is at the height `y`."""

    text: str
    x: float
    y: float
    size: float  # as a share of the usual size of type
    align: Literal["left", "center", "right"]
    ink: str = "muted"


class Block(NamedTuple):
    """The rows of one limb of one person."""

    box: Box
    person: int
    joints: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class ImportanceChart:
    """Where each part of an `ImportanceMap` goes. People stand side by side, each with all the frames."""

    importance: ImportanceMap
    panes: list[Box]  # one for each person
    key: Box  # of the ramp of colours
    blocks: list[Block] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def images(self, palette: Palette) -> list[tuple[np.ndarray, Box]]:
        """Give the pixels (H, W, 3) of each block and of the key, each with the box to stretch it over."""
        colours = np.array([palette[ink] for ink in HEAT], np.uint8)
        images = [(colours[None], self.key)]
        for block in self.blocks:
            heat = self.importance.heat[:, block.person, block.joints].T
            pixels = colours[heat_steps(heat)]
            pixels[np.isnan(heat)] = palette["background"]
            images.append((np.ascontiguousarray(pixels), block.box))
        return images

    def cursors(self, frame: float) -> np.ndarray:
        """Give the lines (P, 2, 2) that mark a frame."""
        frames = len(self.importance)
        share = (min(frame, frames - 1) + 0.5) / frames
        return np.array([[(pane.left + share * pane.width, y) for y in (pane.top, pane.bottom)] for pane in self.panes])

    def frame_at(self, x: float) -> int:
        """Find the frame that is nearest to a place along the chart."""
        pane = min(self.panes, key=lambda pane: abs(pane.left + pane.width / 2 - x))
        frames = len(self.importance)
        return int(np.clip((x - pane.left) / pane.width * frames, 0, frames - 1))

    def cell_at(self, x: float, y: float) -> tuple[int, int, int] | None:
        """Find the frame, person and joint at a point, if it is on the map."""
        for box, person, joints in self.blocks:
            if box.left <= x < box.right and box.top <= y < box.bottom:
                return self.frame_at(x), person, joints[int((y - box.top) / box.height * len(joints))]
        return None


def lay_out(importance: ImportanceMap, box: Box, size: float, length: Callable[[str], float]) -> ImportanceChart:
    """Lay a map out in a box. `size` is the usual size of type, and `length` measures a text at that size."""
    _, people, joint_count = importance.values.shape
    names = importance.layout.joints
    top = box.top + (1.3 * size if people > 1 else 0)
    bottom = max(box.bottom - 2.9 * size, top + 1)
    gap = min(0.25 * size, (bottom - top) / 50)
    row = (bottom - top - gap * (len(importance.limbs) - 1)) / joint_count
    names_fit = row >= _SMALLEST_NAME * size
    name_size = min(0.85, 0.92 * row / size) if names_fit else 0.85
    written = names if names_fit else [limb for limb, _ in importance.limbs]
    left = box.left + name_size * max(map(length, written)) + 0.4 * size
    width = max((box.right - left - 0.8 * size * (people - 1)) / people, 1)
    lefts = [left + person * (width + 0.8 * size) for person in range(people)]
    panes = [Box(x, top, x + width, bottom) for x in lefts]

    key, key_labels = _key(importance.scale, Box(box.left, bottom + 1.5 * size, box.right, box.bottom), size, length)
    chart = ImportanceChart(importance, panes, key, labels=key_labels)
    y = top
    for limb, joints in importance.limbs:
        end = y + row * len(joints)
        chart.blocks.extend(Block(Box(x, y, x + width, end), person, joints) for person, x in enumerate(lefts))
        rows = [names[joint] for joint in joints] if names_fit else [limb]
        for place, name in enumerate(rows):
            middle = y + (place + 0.5) * (end - y) / len(rows)
            chart.labels.append(Label(name, left - 0.4 * size, middle, name_size, "right", "text"))
        y = end + gap
    chart.labels.extend(_axis_labels(panes, len(importance), size, length))
    return chart


def _axis_labels(panes: list[Box], frames: int, size: float, length: Callable[[str], float]) -> list[Label]:
    """Number the frames below each pane, and the people above them if there are several."""
    y = panes[0].bottom + 0.7 * size
    labels = [Label("frame", panes[0].left - 0.8 * size, y, 0.8, "right")]
    ticks = linear_ticks(0.5, frames + 0.5, panes[0].width / (length(str(frames)) + 2 * size), least_step=1)
    for person, pane in enumerate(panes):
        if len(panes) > 1:
            labels.append(
                Label(f"person {person + 1}", pane.left + pane.width / 2, pane.top - 0.7 * size, 0.85, "center")
            )
        for number, text in ticks:
            x = pane.left + (number - 0.5) / frames * pane.width
            if x + 0.4 * length(text) <= pane.right:
                labels.append(Label(text, x, y, 0.8, "center"))
    return labels


def _key(scale: float, box: Box, size: float, length: Callable[[str], float]) -> tuple[Box, list[Label]]:
    """Place the ramp of colours in a line, between the words for its two ends."""
    amount = np.format_float_positional(scale, precision=2, fractional=False, trim="-")
    low = f"against, −{amount}"
    high = f"+{amount}, for (log-odds per joint and frame)"
    whole = length(low) + length(high) + 9 * size
    shrink = min(0.8, box.width / whole)
    left = box.left + (box.width - shrink * whole) / 2 + shrink * (length(low) + 0.5 * size)
    y = box.top + 0.7 * size
    ramp = Box(left, y - 0.3 * size, left + 8 * size * shrink, y + 0.3 * size)
    space = 0.5 * size * shrink
    return ramp, [Label(low, ramp.left - space, y, shrink, "right"), Label(high, ramp.right + space, y, shrink, "left")]
