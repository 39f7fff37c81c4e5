"""Two models in Data set, the measures in the list of clips, and the grid."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QPointF

import makers
from driver import where
from viewshift.drawing.display_list import middle
from viewshift.drawing.palette import DARK
from viewshift.export.figure.kinds import KINDS
from viewshift.panels.clip_grid import TileMaker
from viewshift.workspaces.compared_models import compared_keys
from viewshift_app.export import save_location
from viewshift_app.export.figure_dialog import FigureDialog


class RightOn:
    """Is right on the clips of some performers, and sure of it by their number."""

    def __init__(self, name, performers):
        self.name, self.performers = name, performers

    def predict(self, clip):
        score = 0.55 + clip.performer / 50
        is_first = (clip.label == 0) == (clip.performer in self.performers)
        return {"scores": [score, 1 - score][:: 1 if is_first else -1], "classes": clip.dataset.classes[:2]}


@pytest.fixture
def data(tmp_path):
    for performer in range(1, 13):
        for camera in (1, 2):
            name = f"S001C00{camera}P{performer:03d}R001A00{1 + performer % 2}"
            makers.write_ntu(tmp_path / "data", name, makers.person(6, seed=performer))
    return tmp_path / "data"


def performers(grid):
    return sorted({clip.performer for clip in grid.clips})


def test_two_models_are_compared_with_the_clips_that_b_fixed_and_broke(bare, data, tmp_path, monkeypatch):
    scene = bare.enter("data set", data, models=[RightOn("old", {1, 2}), RightOn("new", range(2, 13))])
    assert scene.summary.text().startswith("new has the better accuracy, by more than the noise. On 24 clips")
    assert performers(bare.panel("better")) == list(range(3, 13)) and performers(bare.panel("worse")) == [1]
    bare.wait(lambda: bare.view("worse").tiles)
    (tile, *_) = bare.view("worse").tiles.values()
    assert [(answer.model, answer.is_right) for answer in tile.answers] == [("A", True), ("B", False)]

    classes = bare.view("by class")
    bare.click_at(classes, bare.find(classes, lambda hit: hit.value and hit.value.group == "drink water"))
    assert performers(bare.panel("better")) == [4, 6, 8, 10, 12] and not bare.panel("worse").clips

    monkeypatch.setattr(save_location, "ask_where", lambda *_: tmp_path / "table.csv")
    bare.click(bare.control("Table…"))
    bare.settle()
    whole, *_ = csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    assert (whole["better"], whole["worse"]) == ("20", "2") and float(whole["p_value"]) == pytest.approx(
        24 / 2**11, 1e-4
    )

    for kind in ("paired", "grid"):
        bare.click(bare.control("Figure…"))
        bare.wait(lambda: (dialog := bare.window.findChild(FigureDialog)) and dialog.figure)
        dialog = bare.window.findChild(FigureDialog)
        assert dialog.figure.recipe.kind == kind and [one.name for one in dialog.figure.recipe.models] == ["old", "new"]
        assert KINDS[kind].workspace == bare.session.workspace.name
        rows = dialog.figure.numbers.rows
        dialog.close()
        bare.wait(lambda: not bare.window.findChild(FigureDialog))
        if kind == "paired":
            bare.control("List fixed").click()
            bare.settle()
    assert len(rows) == 2 * 10 and bare.window.browser.count.text() == "10 of 24 clips"


def test_a_classifier_behind_a_learned_camera_gets_its_controls(bare, data):
    bare.enter("grid", data, view_model="sbu-va@nucla-va")
    assert compared_keys(bare.session.results.request) == ("sbu-va@nucla-va", "sbu-va", "sbu-va@torso")


def test_the_grid_follows_a_search_by_measure_and_a_bookmark_keeps_it(bare, data):
    bare.enter("grid", data, models=[RightOn("old", {1, 2})])
    browser = bare.window.browser
    browser.search.setText("confidence>")
    assert "Compare confidence with a number" in browser.count.text()
    browser.search.setText("confidence>74 camera=2 sort=-confidence")
    bare.settle()
    assert [clip.performer for clip in bare.panel("grid").clips] == [12, 11, 10]
    assert browser.clips.index(0, 2).data() == "79%"
    scene = bare.session.scene()
    browser.search.clear()
    assert len(bare.panel("grid").clips) == 24
    bare.session.restore(scene)
    bare.settle()
    assert [browser.clips.clip(at).performer for at in range(browser.clips.rowCount())] == [12, 11, 10]

    view = bare.view("grid")
    bare.click_at(view, QPointF(*middle(view.tile_layout.place(1))))
    assert (bare.session.clip.performer, bare.session.workspace.name) == (11, "overview")


def test_a_search_for_broken_clips_runs_both_models_outside_data_set(bare, data):
    bare.enter("grid", data, models=[RightOn("old", {1, 2}), RightOn("new", {2, 3})])
    bare.window.browser.search.setText("change=broken")
    bare.settle()
    assert performers(bare.panel("grid")) == [1]


def test_the_grid_plays_and_makes_only_the_tiles_in_sight(bare, monkeypatch):
    made, tile = [], TileMaker.tile
    monkeypatch.setattr(TileMaker, "tile", lambda maker, clip: made.append(clip) or tile(maker, clip))
    bare.window.resize(1366, 700)
    bare.enter("grid", view_model="torso")
    view, clips = bare.view("grid"), bare.session.catalogue.clips
    bare.wait(lambda: clips[0] in view.tiles)
    bare.settle()
    first = bare.pixels(view)
    assert len(where(first, DARK["left"])) > 500 and len(made) < 50
    bare.playback.seek(25)
    assert np.abs(bare.pixels(view) - first).sum() > 1e5
    view.bar.setValue(view.bar.maximum())
    bare.settle()
    assert clips[-1] in view.tiles and clips[52] not in made
