"""Reading back what a figure says."""

import csv
import itertools
from xml.etree import ElementTree

from viewshift.drawing.display_list import Clipped, Text
from viewshift.export import fonts


def words_in(svg):
    """Each line of text of an SVG file, in the order in which it was written."""
    return [node.text for node in ElementTree.parse(svg).findall(".//{*}text")]


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def marks_of(marks):
    return [inner for mark in marks for inner in (marks_of(mark.marks) if isinstance(mark, Clipped) else [mark])]


def texts_of(page):
    return [mark for mark in marks_of(page.marks) if isinstance(mark, Text)]


def _box(text, font):
    length, half = text.size * fonts.length(text.text, font), 0.45 * text.size
    before = length * {"left": 0, "center": 0.5, "right": 1}[text.align]
    if text.turned:
        return text.x - half, text.y + before - length, text.x + half, text.y + before
    return text.x - before, text.y - half, text.x - before + length, text.y + half


def overlapping(page):
    """The texts that run off the page, and the pairs that run into each other."""
    boxes = [(text.text, _box(text, page.font)) for text in texts_of(page)]
    found = [name for name, box in boxes if min(box[:2]) < -0.1 or box[2] > page.width + 0.1 or box[3] > page.height]
    for (first, a), (second, b) in itertools.combinations(boxes, 2):
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
            found.append((first, second))
    return found
